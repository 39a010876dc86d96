package trial

import (
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/tz"
)

// DayRanges merges days, added in ascending order, into ranges of the same kind.
type DayRanges struct {
	// DayCount is the number of distinct days added.
	DayCount int
	ranges   []dayRange
	isOpen   bool
}

type dayRange struct {
	first, last tz.Wall
	kind        string
	description message.Message
}

// AddDay records day. It extends the last range if that is open and has the same kind, and otherwise starts a range
// with description.
func (d *DayRanges) AddDay(day tz.Wall, kind string, description message.Message) {
	day = day.TruncateToDay()
	if len(d.ranges) > 0 {
		last := &d.ranges[len(d.ranges)-1]
		if last.last == day {
			d.isOpen = true
			return
		}
		if d.isOpen && last.kind == kind {
			last.last = day
			d.DayCount++
			return
		}
	}
	d.ranges, d.isOpen = append(d.ranges, dayRange{day, day, kind, description}), true
	d.DayCount++
}

// CloseRange makes the next day start a new range. Call it for a day that is not added.
func (d *DayRanges) CloseRange() { d.isOpen = false }

// DescribeRanges returns one message for each range.
func (d *DayRanges) DescribeRanges() (lines []message.Message) {
	for _, s := range d.ranges {
		first := DescribeDay(s.first)
		line := message.New("proposal.day", "day", first, "what", s.description)
		if s.first != s.last {
			line = message.New("proposal.days", "first", first, "last", DescribeDay(s.last), "what", s.description)
		}
		lines = append(lines, line)
	}
	return lines
}

// DescribeDays is DescribeRanges without the descriptions.
func (d *DayRanges) DescribeDays() (days []message.Message) {
	for _, s := range d.ranges {
		text := DescribeDay(s.first)
		if s.first != s.last {
			text = message.New("proposal.day_range", "first", text, "last", DescribeDay(s.last))
		}
		days = append(days, text)
	}
	return days
}
