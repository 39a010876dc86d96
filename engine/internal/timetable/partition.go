package timetable

import (
	"cmp"
	"time"

	"github.com/ncruces/go-strftime"

	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// Partitioned is CronPartitionTimetable. Its runs are due like those of a CronTriggerTimetable, and have a partition
// instead of a logical date. NextDagRunInfo represents a run by the empty interval at its run_after.
type Partitioned struct {
	*triggerTimetable
	runOffset int
	keyFormat string
	zone      *tz.Zone
	release   *scenario.Release
}

func newPartitioned(schedule scenario.Schedule, release *scenario.Release) *Partitioned {
	return &Partitioned{
		newCronTrigger(schedule.Crons[0], schedule, release), schedule.RunOffset,
		cmp.Or(schedule.KeyFormat, scenario.DefaultKeyFormat), schedule.Timezone, release,
	}
}

// GetPartitionDate returns the tick that is run_offset ticks from runAfter, or tz.Unset if there is none.
func (p *Partitioned) GetPartitionDate(runAfter tz.Instant) tz.Instant {
	date := runAfter
	for range p.runOffset {
		date = p.getNext(date)
	}
	for range -p.runOffset {
		date = p.getPrevious(date)
	}
	return date
}

// FormatKey returns the partition key of date.
func (p *Partitioned) FormatKey(date tz.Instant) string {
	offsetSeconds := 0
	if p.release.PartitionKeysUseTimetableZone {
		offsetSeconds = int(p.zone.FindPeriod(date).Offset / tz.Second)
	}
	return strftime.Format(p.keyFormat, date.UTC().In(time.FixedZone("", offsetSeconds)))
}

// LocalizeBound returns the instant at which the timetable's zone has the wall time that bound has in UTC.
func (p *Partitioned) LocalizeBound(bound tz.Instant) tz.Instant {
	return p.zone.ToInstant(tz.Wall(bound))
}
