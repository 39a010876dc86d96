package timetable

import (
	"github.com/dagtime/dagtime/engine/internal/cron"
	"github.com/dagtime/dagtime/engine/internal/tz"
)

// hourlyTicks repeats the ticks of its first hour.
type hourlyTicks struct {
	firstHour []tz.Instant
	length    int
}

func (h hourlyTicks) Len() int { return h.length }

func (h hourlyTicks) At(index int) tz.Instant {
	return h.firstHour[index%len(h.firstHour)] + tz.Instant(index/len(h.firstHour))*tz.Hour
}

// indexHourlyTicks is indexCronTicks for an expression that repeats every hour. Its ticks continue across a transition
// by whole hours. It returns nil if first is within a day of any other transition.
func indexHourlyTicks(counter *cron.Counter, z *tz.Zone, first, last tz.Instant) tickSequence {
	offset := z.FindPeriod(first).Offset
	period := z.FindPeriod(first - tz.Day)
	for (period.Offset-offset)%tz.Hour == 0 && period.End <= last+tz.Day {
		period = z.FindPeriod(period.End)
	}
	if (period.Offset-offset)%tz.Hour != 0 {
		last = min(last, period.Start-tz.Day)
	}
	if last < first {
		return nil
	}
	hour := cronTicks{counter.IndexTicks(z.ToWall(first), z.ToWall(first)+tz.Hour), offset}
	h := hourlyTicks{firstHour: make([]tz.Instant, hour.Len())}
	for i := range h.firstHour {
		h.firstHour[i] = hour.At(i)
		if h.firstHour[i] <= last {
			h.length += int((last-h.firstHour[i])/tz.Hour) + 1
		}
	}
	return h
}
