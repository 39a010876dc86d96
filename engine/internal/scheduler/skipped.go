package scheduler

import (
	"maps"
	"slices"

	"github.com/dagtime/dagtime/engine/internal/timetable"
)

// gap is a range of skipped intervals between two runs: those that catchup would create with the initial start_date.
type gap struct {
	dagVersion  *DagVersion
	restriction timetable.TimeRestriction
	// first is the first skipped interval, and next is the interval of the following run.
	first, next timetable.DataInterval
	reason      Reason
}

func (g *gap) containsRun(info timetable.DagRunInfo) bool {
	return info.Outcome == timetable.Planned && info.Start < g.next.Start && info.End < g.next.End
}

// recordGap records the intervals that are skipped between the last automated run and next.
func (d *dag) recordGap(next timetable.DataInterval) {
	last, dagVersion := d.store.getLastPlannedInterval(d.dagVersion), d.dagVersion
	g := gap{dagVersion: dagVersion, next: next}
	switch {
	case !dagVersion.Catchup:
		g.reason = SkippedWithoutCatchup
	case dagVersion.HasDynamicBounds():
		g.reason = SkippedByDynamicStart
	case d.resumesFromManualRun:
		g.reason = SkippedAfterManualRun
	default:
		return
	}
	g.restriction = dagVersion.RestrictionAt(dagVersion.DeployedAt)
	if !last.IsSet() && !g.restriction.Earliest.IsSet() {
		return
	}
	g.restriction.Catchup, g.restriction.Now = true, d.sim.now
	info := dagVersion.Timetable.NextDagRunInfo(last, g.restriction)
	// A trigger timetable applies start_date only before its first run, unless catchup is off.
	if info.Outcome == timetable.Planned && info.End < g.restriction.Earliest {
		info = dagVersion.Timetable.NextDagRunInfo(timetable.None, g.restriction)
	}
	if g.containsRun(info) {
		g.first = info.DataInterval
		d.gaps = append(d.gaps, g)
	}
}

func (d *dag) recordDuplicateDate(interval timetable.DataInterval) {
	if d.duplicateDateRuns == nil {
		d.duplicateDateRuns = map[timetable.DataInterval]*DagRun{}
	}
	d.duplicateDateRuns[interval] = new(d.dagVersion.newScheduledRun(interval, SkippedDuplicateDate))
}

// Skipped returns the intervals that have no run, each as a DagRun with an empty state.
func (h *History) Skipped() *Runs {
	if h.skipped != nil {
		return h.skipped
	}
	builder := skippedRunsBuilder{history: h, listed: slices.Collect(maps.Values(h.duplicateDateRuns))}
	for i := range h.gaps {
		builder.addGap(&h.gaps[i])
	}
	h.skipped = mergeRuns(builder.listed, builder.spans)
	h.skipped.Incomplete = len(builder.listed) >= MaxListedRuns
	return h.skipped
}

type skippedRunsBuilder struct {
	history *History
	listed  []*DagRun
	spans   []span
}

func (s *skippedRunsBuilder) addGap(g *gap) {
	for info := (timetable.DagRunInfo{DataInterval: g.first}); g.containsRun(info) && len(s.listed) < MaxListedRuns; {
		interval := s.addSpan(g, info.DataInterval)
		// A backfill or a manual run may have this logical date.
		if _, exists := s.history.FindRun(interval.Start); !exists {
			s.listed = append(s.listed, new(g.dagVersion.newScheduledRun(interval, g.reason)))
		}
		info = g.dagVersion.Timetable.NextDagRunInfo(interval, g.restriction)
		if info.End <= interval.End {
			return
		}
	}
}

// addSpan adds the regular intervals from planned on, all but the last, which it returns.
func (s *skippedRunsBuilder) addSpan(g *gap, planned timetable.DataInterval) timetable.DataInterval {
	if s.history.spansDisabled || len(s.spans) > 0 && planned.End <= s.spans[len(s.spans)-1].lastInterval().End {
		return planned
	}
	skipped := span{dagVersion: g.dagVersion, reason: g.reason}
	dateLimit := g.next.Start
	if run, found := s.history.store.findFirstFrom(planned.Start); found {
		dateLimit = min(dateLimit, run.LogicalDate)
	}
	if !skipped.fillIntervals(planned, g.restriction, g.next.End-1, dateLimit) {
		return planned
	}
	s.spans = append(s.spans, skipped)
	return skipped.intervalAt(skipped.count)
}
