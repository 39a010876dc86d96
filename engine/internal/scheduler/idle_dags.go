package scheduler

import "github.com/dagtime/dagtime/engine/internal/tz"

// The loop visits only the DAGs in Simulation.awakeDAGs and Simulation.changedDAGs, so an idle DAG costs nothing.

// markActive makes the loop visit the DAG. Call it after any change to the DAG or its runs.
func (d *dag) markActive() {
	d.sim.awakeDAGs.add(d)
	d.sim.changedDAGs.add(d)
}

// sleepUntilDue sets the DAG's timers at the end of an instant, and removes it from awakeDAGs.
func (d *dag) sleepUntilDue() {
	s := d.sim
	if dueAt := d.findNextInstant(); dueAt != d.dueAt {
		d.dueAt = dueAt
		s.dueTimers.pushDAG(dueAt, d)
	}
	parseAt := d.findNextParse()
	if d.needsParse {
		parseAt = tz.Unset
	}
	parseAt = max(parseAt, d.precomputedUntil+1)
	if s.isDue(parseAt) {
		return
	}
	s.awakeDAGs.remove(d)
	if parseAt < d.dueAt && parseAt != d.parseTimerAt {
		d.parseTimerAt = parseAt
		s.parseTimers.pushDAG(parseAt, d)
	}
}

// pushDAG adds a timer for d, unless instant is tz.MaxInstant.
func (h *minHeap) pushDAG(instant tz.Instant, d *dag) {
	if instant != tz.MaxInstant {
		h.push(heapEntry{sortKey: [3]int64{int64(instant)}, index: int32(d.index)})
	}
}

// findNextDueTimer returns the earliest dueAt of all DAGs.
func (s *Simulation) findNextDueTimer() tz.Instant {
	for ; len(s.dueTimers) > 0; s.dueTimers.pop() {
		if first := &s.dueTimers[0]; s.dags[first.index].dueAt == tz.Instant(first.sortKey[0]) {
			return tz.Instant(first.sortKey[0])
		}
	}
	return tz.MaxInstant
}

// wakeDueDAGs fires the timers of the DAGs at the start of an instant.
func (s *Simulation) wakeDueDAGs() {
	for s.findNextDueTimer() <= s.instant {
		s.dags[s.dueTimers.pop().index].markActive()
	}
	for len(s.parseTimers) > 0 && s.isDue(tz.Instant(s.parseTimers[0].sortKey[0])) {
		s.dags[s.parseTimers.pop().index].markActive()
	}
}
