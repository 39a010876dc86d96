package timeline

import (
	"cmp"
	"slices"
	"sort"

	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/svg"
	"github.com/dagtime/dagtime/engine/internal/tz"
)

// Track is one history in a chart. Reuse it across renderings, because it contains an index of the runs.
type Track struct {
	// Title is drawn above the track, unless it is empty.
	Title string
	// Selected is an index into the history's runs, or -1.
	Selected int

	history *scheduler.History
	labels  *labelCache
	// deployTime and end are the scenario's From and Until.
	deployTime, end tz.Instant
	// series contains one element for each kind that has runs.
	series []*series
	// rowCount is the height in rows. It is independent of the window, so that panning does not change the layout.
	rowCount    int
	legendItems legendItems

	// linkedTracks are drawn below this track, and links as arrows between them. isLinked means that both are set.
	linkedTracks []*Track
	links        []dagLink
	isLinked     bool
}

// series contains the runs of one kind, sorted by interval. A run's rank is its index in that order.
type series struct {
	*runKind
	runs   *scheduler.Runs
	groups []*runGroup
	count  int
}

// runGroup is adjacent runs that start together or, if startsOnTime, each at its run_after.
type runGroup struct {
	rank, index, count int
	// from and due bound their intervals. start is the first one's, or Unset.
	from, due, start tz.Instant
	// firstEnd and end are the results of getRunEnd for the first and the last run.
	firstEnd, end tz.Instant
	startsOnTime  bool
	failed        bool
}

// NewTrack indexes a history whose simulation has ended.
func NewTrack(history *scheduler.History) *Track {
	s := history.Versions[0].Scenario
	t := &Track{Selected: -1, history: history, deployTime: s.From, end: s.Until}
	all := make([]series, len(kinds))
	for _, runs := range []*scheduler.Runs{history.Skipped(), history.Runs} {
		t.rowCount += runs.Len()
		for _, span := range runs.Spans() {
			index := findKindIndex(span.Reason)
			all[index].runs, all[index].groups = runs, append(all[index].groups, t.newRunGroup(runs, span))
		}
	}
	for index := range all {
		if s := &all[index]; s.groups != nil {
			s.runKind, t.legendItems = &kinds[index], t.legendItems|legendFirstKind<<index
			s.rankGroups()
			t.series = append(t.series, s)
		}
	}
	t.legendItems.addIf(legendIncomplete, history.Skipped().Incomplete)
	t.rowCount = min(max(t.rowCount, minRows), maxRows)
	return t
}

func (t *Track) newRunGroup(runs *scheduler.Runs, span scheduler.Span) *runGroup {
	first, last := runAt(runs, span.First), runAt(runs, span.First+span.Count-1)
	g := &runGroup{
		index:        span.First,
		count:        span.Count,
		from:         getBarStart(first),
		due:          getBarEnd(last),
		start:        first.StartedAt,
		firstEnd:     t.getRunEnd(first),
		end:          t.getRunEnd(last),
		startsOnTime: first.StartedAt != last.StartedAt,
		failed:       first.State == scheduler.RunFailed,
	}
	hasBar := first.State != "" && first.Interval.IsSet()
	t.legendItems.addIf(legendInterval, hasBar && first.Interval.Start < first.Interval.End)
	t.legendItems.addIf(legendEmptyInterval, hasBar && first.Interval.Start == first.Interval.End)
	t.legendItems.addIf(legendFailed, g.failed)
	t.legendItems.addIf(legendWaiting, first.State != "" && !g.start.IsSet())
	t.legendItems.addIf(legendRunning, g.start.IsSet() && g.firstEnd > g.start)
	return g
}

func (s *series) rankGroups() {
	// The history sorts a manual run by its trigger time, which may be far from its interval.
	if s.reason == scheduler.Triggered {
		var singletonGroups []*runGroup
		for _, g := range s.groups {
			for index := g.index; index < g.index+g.count; index++ {
				single, run := *g, runAt(s.runs, index)
				single.index, single.count, single.from, single.due = index, 1, getBarStart(run), getBarEnd(run)
				singletonGroups = append(singletonGroups, &single)
			}
		}
		slices.SortStableFunc(singletonGroups, func(a, b *runGroup) int { return cmp.Compare(a.due, b.due) })
		s.groups = singletonGroups
	}
	for _, g := range s.groups {
		g.rank = s.count
		s.count += g.count
	}
}

// getBarStart returns the start of the data interval or, for a run without one, run_after.
func getBarStart(run *indexedRun) tz.Instant {
	if run.Interval.IsSet() {
		return run.Interval.Start
	}
	return run.RunAfter
}

func getBarEnd(run *indexedRun) tz.Instant {
	if run.Interval.IsSet() {
		return run.Interval.End
	}
	return run.RunAfter
}

// getRunEnd returns EndedAt, or the end of the simulation for an active run. It is tz.Unset for a skipped interval.
func (t *Track) getRunEnd(run *indexedRun) tz.Instant {
	if run.IsActive() {
		return t.end
	}
	return run.EndedAt
}

// getRunExtent returns the time range that the bar and markers of run cover.
func (t *Track) getRunExtent(run *indexedRun) svg.Window {
	w := svg.Window{From: getBarStart(run), Until: max(getBarEnd(run), t.getRunEnd(run))}
	if run.StartedAt.IsSet() {
		w.From = min(w.From, run.StartedAt)
	}
	return w
}

// indexedRun is a run or a skipped interval, with its index in its list.
type indexedRun struct {
	scheduler.DagRun
	index int
}

// runAt returns the run at index, or nil if index is out of range.
func runAt(runs *scheduler.Runs, index int) *indexedRun {
	if index < 0 || index >= runs.Len() {
		return nil
	}
	return &indexedRun{scheduler.GetExecutedRun(runs, index), index}
}

func (s *series) runAtRank(rank int) *indexedRun {
	g := s.groups[sort.Search(len(s.groups), func(i int) bool { return s.groups[i].rank > rank })-1]
	return runAt(s.runs, g.index+rank-g.rank)
}
