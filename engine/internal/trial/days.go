package trial

import (
	"iter"

	"github.com/dagtime/dagtime/engine/internal/job"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/tz"
)

// DaySpan is the half-open index range of the runs that are due on one local day.
type DaySpan struct {
	Day                  tz.Wall
	FirstIndex, EndIndex int
}

// IterateDays yields the runs from startIndex on, grouped by their day in zone.
func IterateDays(runs *scheduler.Runs, startIndex int, zone *tz.Zone) iter.Seq[DaySpan] {
	return func(yield func(DaySpan) bool) {
		for first := startIndex; first < runs.Len(); {
			day := zone.ToWall(runs.At(first).RunAfter).TruncateToDay()
			end := max(first+1, runs.Search(GetDayStart(day+tz.Day, zone)))
			if !yield(DaySpan{day, first, end}) {
				return
			}
			first = end
		}
	}
}

// ListDayBoundaryRuns returns the indices of the first and last run of each day in zone, from startIndex on. A
// monotonic value that is equal for both is equal for all runs of that day.
func ListDayBoundaryRuns(yield job.YieldFunc, runs *scheduler.Runs, startIndex int, zone *tz.Zone) (indices []int) {
	for span := range IterateDays(runs, startIndex, zone) {
		yield()
		indices = append(indices, span.FirstIndex)
		if span.EndIndex-1 > span.FirstIndex {
			indices = append(indices, span.EndIndex-1)
		}
	}
	return indices
}

// GetDayStart returns the first instant of day in zone, even if a DST transition skips midnight.
func GetDayStart(day tz.Wall, zone *tz.Zone) tz.Instant {
	resolution := zone.Resolve(day)
	if resolution.Occurrence == tz.Gap {
		return resolution.Later
	}
	return resolution.Earlier
}

// GetMonthStart returns the first day of the month that is months after that of day.
func GetMonthStart(day tz.Wall, months int) tz.Wall {
	t := day.ToTime()
	return tz.WallOf(t.AddDate(0, months, 1-t.Day()))
}
