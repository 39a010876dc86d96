package explain

import (
	"github.com/dagtime/dagtime/engine/internal/cron"
	"github.com/dagtime/dagtime/engine/internal/delta"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// maxDescribedCrons is the maximum number of cron expressions in a description.
const maxDescribedCrons = 4

// DescribeSchedule returns when the runs of schedule are due, without its zone and its AssetMode. It returns the zero
// Message if words would be longer than the source.
func DescribeSchedule(schedule scenario.Schedule) message.Message {
	switch schedule.Kind {
	case scenario.NoSchedule:
		return message.New("words.none")
	case scenario.Once:
		return message.New("words.once")
	case scenario.Continuous:
		return message.New("words.continuous")
	case scenario.AssetTriggered:
		if schedule.AssetCondition != nil {
			return DescribeAssetCondition(schedule)
		}
		return message.New("words.assets", "assets", schedule.Assets, "count", len(schedule.Assets))
	case scenario.EventsTimetable:
		return message.New("words.events", "count", len(schedule.EventDates))
	}
	if length := DescribeDuration(schedule.Delta); !length.IsZero() {
		return message.New("words.every", "length", length)
	}
	return describeCrons(schedule.Crons)
}

func describeCrons(expressions []*cron.Expression) (description message.Message) {
	for i, expression := range expressions {
		next := expression.Describe()
		if next.IsZero() || i == maxDescribedCrons {
			return message.Message{}
		}
		if i > 0 {
			next = message.New("words.several", "first", description, "second", next)
		}
		description = next
	}
	return description
}

// DescribeDuration returns the zero Message unless d is a positive duration in whole months and seconds.
func DescribeDuration(d delta.Delta) message.Message {
	if d != (delta.Delta{IsRelative: d.IsRelative, Months: d.Months, Length: d.Length}) || d.Months < 0 ||
		d.Length < 0 ||
		d.Length%tz.Second != 0 {
		return message.Message{}
	}
	seconds := d.Length / tz.Second
	counts := [...]int64{
		int64(d.Months / 12),
		int64(d.Months % 12),
		seconds / 86400,
		seconds / 3600 % 24,
		seconds / 60 % 60,
		seconds % 60,
	}
	var length message.Message
	for i, id := range [...]string{
		"words.years", "words.months", "words.days", "words.hours", "words.minutes", "words.seconds",
	} {
		switch unit := message.New(id, "count", int(counts[i])); {
		case counts[i] == 0:
		case length.IsZero():
			length = unit
		default:
			length = message.New("words.and_unit", "larger", length, "smaller", unit)
		}
	}
	return length
}
