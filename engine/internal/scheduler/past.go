package scheduler

import (
	"iter"

	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/timetable"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// defaultPastLength is how long an already_running DAG without a start_date is assumed to have run.
const defaultPastLength = 366 * tz.Day

// pastRuns is the runs of an already_running DAG that were due before the scenario's From.
type pastRuns struct {
	dag *dag
	// datedNodes has one task for each distinct pair of start_date and end_date.
	datedNodes []*Node
	// prototypes is keyed by which of datedNodes have an instance.
	prototypes map[string]*DagRun
	// materialized caches WithTasks by logical date.
	materialized map[tz.Instant]*DagRun
	// skippingNodes have an operator that can skip. prototypesByDate then caches the prototype for a logical date.
	skippingNodes    []*Node
	prototypesByDate map[tz.Instant]*DagRun
	// plannedAt is the time of the parse that planned the first run after them, or tz.Unset.
	plannedAt tz.Instant
	// isEvaluating is true during evaluateOutcomes.
	isEvaluating bool
}

// IsAlreadyRunning reports whether the DAG was unpaused before the scenario's From.
func (h *History) IsAlreadyRunning() bool { return h.RunningSince.IsSet() }

// IsPast reports whether the run was created before the scenario's From.
func (r *DagRun) IsPast() bool { return r.isPast }

// IsModified reports whether an event has changed the run.
func (r *DagRun) IsModified() bool { return r.isModified }

// FindNextRun returns the index of the first scheduled or asset-triggered run that is due at or after
// the scenario's From.
func (h *History) FindNextRun() (index int, found bool) {
	from := truncateToSecond(h.Versions[0].Scenario.From)
	for index, run := range h.Runs.Window(h.Runs.Search(from), h.Runs.Len()) {
		if run.idType != Manual && run.idType != Backfill {
			return index, true
		}
	}
	return h.Runs.Len(), false
}

// ResultRuns yields Runs without the past runs that no event has changed. Each run is valid until the next,
// and must not be modified.
func (h *History) ResultRuns() iter.Seq[*DagRun] {
	return func(yield func(*DagRun) bool) {
		for i := range h.Runs.segments {
			s := &h.Runs.segments[i]
			if s.run == nil && s.span.past != nil || s.run != nil && s.run.isPast && !s.run.isModified {
				continue
			}
			if s.run != nil {
				if !yield(s.run) {
					return
				}
				continue
			}
			for _, run := range h.Runs.Window(s.index, s.index+s.count()) {
				if !yield(run) {
					return
				}
			}
		}
	}
}

// readPastRestriction returns the bounds of all past runs. A dynamic date is evaluated at the scenario's From.
func (d *dag) readPastRestriction() timetable.TimeRestriction {
	return d.dagVersion.RestrictionAt(d.sim.from - tz.Second)
}

// readRunningSince returns when the DAG was unpaused, or tz.Unset if it is deployed at the scenario's From.
func (d *dag) readRunningSince() tz.Instant {
	from, dagVersion := d.sim.from, d.dagVersion
	start := d.readPastRestriction().Earliest
	switch {
	case !dagVersion.DAG.AlreadyRunning || start >= from:
		return tz.Unset
	case start.IsSet():
		return start
	case dagVersion.Schedule.Kind == scenario.DeltaTriggerTimetable:
		return tz.Unset // Its ticks count from the unpause, which is not known.
	}
	return max(from-defaultPastLength, tz.Instant(tz.MinWall))
}

func newPastRuns(d *dag) *pastRuns {
	p := &pastRuns{dag: d, prototypes: map[string]*DagRun{}, materialized: map[tz.Instant]*DagRun{}}
	p.prototypesByDate, p.plannedAt = map[tz.Instant]*DagRun{}, tz.Unset
	seen := map[[2]scenario.Date]bool{}
	for _, node := range d.dagVersion.Graph.Order {
		if node.CanSkip() {
			p.skippingNodes = append(p.skippingNodes, node)
		}
		absent := scenario.Date{DaysAgo: -1}
		dates := [2]scenario.Date{scenario.ValueOr(node.StartDate, absent), scenario.ValueOr(node.EndDate, absent)}
		if !seen[dates] {
			seen[dates], p.datedNodes = true, append(p.datedNodes, node)
		}
	}
	return p
}

func (p *pastRuns) newSpan(sequence timetable.IntervalSequence) span {
	return span{intervals: sequence, count: sequence.Len(), dagVersion: p.dag.Versions[0], reason: OnTime, past: p}
}

// planSpans returns the runs that are due before the scenario's From, as the loop would create them on time.
func (p *pastRuns) planSpans() []span {
	d, s := p.dag, p.dag.sim
	if d.dagVersion.Schedule.Kind == scenario.Continuous && !d.dagVersion.DAG.HasUnknownSchedule() {
		return p.planContinuousSpans()
	}
	table, r := d.dagVersion.Timetable, d.readPastRestriction()
	var spans []span
	var irregular []timetable.DataInterval
	// latest is the last interval with a run. last can be a later one whose logical date was a duplicate.
	latest, last := timetable.None, timetable.None
	r.Now = d.RunningSince - tz.Second
	for stepCount := 0; r.Now < s.from; stepCount++ {
		if stepCount > MaxIdleSteps {
			s.err = message.NewFieldError("scheduler.past_too_long", "dag", d.ID).
				WithField(d.formatFieldPath("start_date"))
			return nil
		}
		info := table.NextDagRunInfo(last, r)
		due := truncateToSecond(info.End)
		switch {
		case info.Outcome != timetable.Planned && info.RetryAt > r.Now:
			r.Now = info.RetryAt
		case info.Outcome == timetable.Planned && due >= s.from:
			p.plannedAt, r.Now = r.Now, s.from
		case info.Outcome != timetable.Planned, info.End <= last.End && r.Catchup:
			r.Now = s.from
		case !r.Catchup && r.Now < due-tz.Second: // The last parse before the run is due decides.
			r.Now = due - tz.Second
		case info.End <= last.End:
			r.Now = tz.Floor(r.Now, tz.Minute) + tz.Minute
		case info.Start <= latest.Start:
			r.Now, last = max(r.Now, due+1), info.DataInterval
		default:
			latest = info.DataInterval
			sequence := timetable.BuildRegularSequence(table, latest, r, s.from-1)
			if sequence.Len() < minSpanLength {
				irregular = append(irregular, latest)
			} else {
				spans = append(p.appendListedSpan(spans, irregular), p.newSpan(sequence))
				latest, irregular = sequence.At(sequence.Len()-1), nil
			}
			r.Now, last = max(r.Now, truncateToSecond(latest.End)+1), latest
		}
	}
	return p.appendListedSpan(spans, irregular)
}

// appendListedSpan appends a span of intervals to spans, unless intervals is empty.
func (p *pastRuns) appendListedSpan(spans []span, intervals []timetable.DataInterval) []span {
	if len(intervals) == 0 {
		return spans
	}
	return append(spans, p.newSpan(timetable.NewListedSequence(intervals)))
}

// planContinuousSpans returns back-to-back runs. Their dates come from the scheduler's clock, and so have a fraction.
func (p *pastRuns) planContinuousSpans() []span {
	d, from := p.dag, p.dag.sim.from
	r := d.readPastRestriction()
	end := from - 1
	if r.Latest.IsSet() {
		end = min(end, r.Latest)
	}
	duration := p.getDuration(timetable.DataInterval{Start: end, End: end})
	canStart := r.Earliest.IsSet() || d.sim.release.ContinuousWithoutStartDate
	if duration == 0 || end <= d.RunningSince+duration || !canStart {
		return nil
	}
	return []span{p.newSpan(timetable.NewUniformSequence(d.RunningSince+1, duration, end))}
}
