package timeline

import (
	"slices"

	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/svg"
	"github.com/dagtime/dagtime/engine/internal/tz"
)

const (
	// Time limits an optional extension of the default window to this multiple of its length.
	maxExtensionFactor = 6
	// maxRunsToIncludeEvent is the maximum number of runs in a default window that is extended to an event.
	maxRunsToIncludeEvent = 40
	// visiblePastRunCount is the number of runs before `from` in the window of an already running DAG.
	visiblePastRunCount = 2
)

func extendWindow(w svg.Window, t tz.Instant) svg.Window {
	if !t.IsSet() {
		return w
	}
	return svg.Window{From: min(w.From, t), Until: max(w.Until, t)}
}

// DefaultWindow returns the window that contains the deploy time, the first runs after it, and start_date if that is
// close.
func (c *Chart) DefaultWindow() svg.Window {
	runCount := 4
	if c.Width < 560 {
		runCount = 3
	}
	return c.fitTracks(func(t *Track) svg.Window { return t.computeDefaultWindow(runCount) })
}

// FullWindow returns the window that contains all runs and the simulated range.
func (c *Chart) FullWindow() svg.Window {
	return c.fitTracks(func(t *Track) svg.Window {
		w := extendWindow(svg.Window{From: t.deployTime, Until: t.end}, t.startDate())
		for _, s := range t.series {
			w = extendWindow(extendWindow(w, s.groups[0].from), s.groups[len(s.groups)-1].due)
		}
		return w
	})
}

// fitTracks returns the union of getWindow over all tracks, with margins for the zone names and the last marker.
func (c *Chart) fitTracks(getWindow func(*Track) svg.Window) svg.Window {
	w := getWindow(c.Tracks[0])
	for _, t := range c.Tracks[1:] {
		other := getWindow(t)
		w = extendWindow(extendWindow(w, other.From), other.Until)
	}
	if w.Length() == 0 {
		w = svg.Window{From: w.From - tz.Hour, Until: w.Until + tz.Hour}
	}
	left, right := c.MeasureGutter()+4, max(24, c.Width/25)
	inner := svg.Scale{Window: w, Width: max(c.Width-left-right, c.Width/2)}
	return svg.Window{From: inner.ToInstant(-left), Until: inner.ToInstant(inner.Width + right)}.Clamp()
}

func (t *Track) startDate() tz.Instant {
	return t.history.Versions[0].RestrictionAt(t.deployTime).Earliest
}

// countBetween counts the runs and skipped intervals whose run_after is in [from, until].
func (t *Track) countBetween(from, until tz.Instant) (count int) {
	for _, runs := range []*scheduler.Runs{t.history.Runs, t.history.Skipped()} {
		count += runs.Search(until+1) - runs.Search(from)
	}
	return count
}

// computeWindowAfter returns the range of the first count runs after instant, or an empty window at instant if there is
// none.
func (t *Track) computeWindowAfter(instant tz.Instant, count int) svg.Window {
	w, first := svg.Window{From: instant, Until: instant}, t.history.Runs.Search(instant+1)
	for index := first; index < min(first+count, t.history.Runs.Len()); index++ {
		run := runAt(t.history.Runs, index)
		if index == first {
			w.From = min(getBarStart(run), run.RunAfter)
		}
		w.Until = max(w.Until, run.RunAfter, run.StartedAt, run.EndedAt)
	}
	return w
}

func (t *Track) computeDefaultWindow(runCount int) svg.Window {
	start, w := t.startDate(), t.computeWindowAfter(t.deployTime, runCount)
	if t.history.Runs.Len() == 0 && t.history.Versions[0].DAG.AlreadyRunning && start < t.deployTime {
		return svg.Window{From: t.deployTime, Until: t.end}
	}
	if t.history.Runs.Len() == 0 {
		return extendWindow(svg.Window{From: t.deployTime, Until: t.end}, start)
	}
	isRunning := t.history.IsAlreadyRunning()
	if isRunning && t.history.FirstIndex == t.history.Runs.Len() { // The schedule has ended: show its last runs.
		lastDue := t.history.Runs.At(t.history.FirstIndex - 1).RunAfter
		w = t.includeOverdueRuns(svg.Window{From: lastDue, Until: lastDue}, runCount)
		if t.deployTime-w.Until <= maxExtensionFactor*w.Length() {
			w = extendWindow(w, t.deployTime)
		}
		return w
	}
	// Omit a deploy time long before the first run, which would compress the runs.
	if t.countBetween(w.From, w.Until) < 2 || w.From-t.deployTime <= maxExtensionFactor*w.Length() {
		w = extendWindow(w, t.deployTime)
	}
	switch overdue := t.countBetween(tz.Unset, t.deployTime); {
	case isRunning:
		w = t.includeOverdueRuns(extendWindow(w, t.deployTime), visiblePastRunCount)
	case overdue+runCount <= maxWaterfallRows-2:
		w = t.includeOverdueRuns(w, overdue)
		for index := range t.history.Runs.Search(t.deployTime + 1) { // With tasks, they may wait for one another.
			w = extendWindow(w, t.getRunEnd(runAt(t.history.Runs, index)))
		}
	default:
		w = t.includeOverdueRuns(w, runCount)
	}
	if start.IsSet() && t.countBetween(start, w.From) <= 1 && w.From-start <= maxExtensionFactor*w.Length() {
		w = extendWindow(w, start)
	}
	for _, instant := range t.listChangeInstants() {
		if t.countBetween(w.From, instant) > maxRunsToIncludeEvent {
			continue
		}
		if until := t.computeWindowAfter(instant, 2).Until; t.countBetween(w.From, until) <= maxRunsToIncludeEvent {
			w = extendWindow(w, until)
		}
	}
	for _, s := range t.series {
		if s.reason == scheduler.Triggered || s.reason == scheduler.Backfilled {
			if g := s.groups[0]; g.start <= w.Until && t.countBetween(g.from, w.Until) <= maxRunsToIncludeEvent {
				w = extendWindow(extendWindow(extendWindow(w, g.from), g.due), g.end)
			}
		}
	}
	return w
}

// includeOverdueRuns extends w over the last count intervals that were due at the deploy time.
func (t *Track) includeOverdueRuns(w svg.Window, count int) svg.Window {
	runs, skipped := t.history.Runs, t.history.Skipped()
	run, skip := runAt(runs, runs.Search(t.deployTime+1)-1), runAt(skipped, skipped.Search(t.deployTime+1)-1)
	for range count {
		if run != nil && (skip == nil || run.RunAfter >= skip.RunAfter) {
			w, run = extendWindow(w, getBarStart(run)), runAt(runs, run.index-1)
		} else if skip != nil {
			w, skip = extendWindow(w, getBarStart(skip)), runAt(skipped, skip.index-1)
		}
	}
	return w
}

// listChangeInstants returns the instants of the events, end_date and the next DST transition, within the simulated
// range.
func (t *Track) listChangeInstants() (instants []tz.Instant) {
	d := t.history.Versions[0]
	instants = append(instants, d.RestrictionAt(t.deployTime).Latest, d.Zone.FindNextTransition(t.deployTime).At)
	for _, event := range d.Scenario.Events {
		if event.DagID == t.history.ID {
			instants = append(instants, event.At)
		}
	}
	return slices.DeleteFunc(instants, func(instant tz.Instant) bool {
		return instant < t.deployTime || instant > t.end
	})
}
