package scheduler

import (
	"cmp"
	"iter"
	"slices"
	"sort"

	"github.com/dagtime/dagtime/engine/internal/tz"
)

// Runs is an ordered list of runs. It can contain millions, so access it through Len, At and Window.
type Runs struct {
	// Incomplete is true if the list is truncated at MaxListedRuns. Only a list of skipped intervals can be.
	Incomplete bool

	segments []segment
	length   int
}

// segment is one listed run, or part of a span.
type segment struct {
	index int
	run   *DagRun
	span  *span
	// lastRunAfter is the run_after of its last run.
	lastRunAfter tz.Instant
}

func (s *segment) count() int {
	if s.run != nil {
		return 1
	}
	return s.span.count
}

// loadRun sets run to the run at index, which counts from the start of the list.
func (s *segment) loadRun(run *DagRun, index int) {
	if s.run != nil {
		*run = *s.run
	} else {
		s.span.loadRun(run, index-s.index)
	}
}

func (s *segment) getLastRunAfter() tz.Instant {
	if s.run != nil {
		return s.run.RunAfter
	}
	return s.span.lastInterval().End
}

func compareForResult(a, b *DagRun) int {
	if order := cmp.Compare(truncateToSecond(a.RunAfter), truncateToSecond(b.RunAfter)); order != 0 {
		return order
	}
	idA, _ := a.ID()
	idB, _ := b.ID()
	return cmp.Or(cmp.Compare(idA, idB), cmp.Compare(a.RunAfter, b.RunAfter))
}

// mergeRuns merges listed into spans, splitting a span where a listed run falls inside it.
func mergeRuns(listed []*DagRun, spans []span) *Runs {
	listed = slices.Clone(listed)
	slices.SortStableFunc(listed, compareForResult)
	runs := &Runs{segments: make([]segment, 0, len(listed)+len(spans))}
	// The spans that precede every listed run, such as years of past runs, need no comparison.
	spans = slices.Clone(spans)
	leadingCount := sort.Search(len(spans), func(i int) bool {
		return len(listed) > 0 && truncateToSecond(listed[0].RunAfter) <= spans[i].lastInterval().End
	})
	for i := range leadingCount {
		runs.appendSegment(segment{span: &spans[i]})
	}
	for _, remaining := range spans[leadingCount:] {
		if len(listed) == 0 || truncateToSecond(listed[0].RunAfter) > remaining.lastInterval().End {
			runs.appendSegment(segment{span: &remaining})
			continue
		}
		last := remaining.runAt(remaining.count - 1)
		for ; len(listed) > 0 && compareForResult(listed[0], &last) < 0; listed = listed[1:] {
			countBefore := 0
			if truncateToSecond(listed[0].RunAfter) >= truncateToSecond(remaining.intervalAt(0).End) {
				countBefore = sort.Search(remaining.count, func(i int) bool {
					return compareForResult(listed[0], new(remaining.runAt(i))) < 0
				})
				runs.appendSegment(segment{span: new(remaining.slice(0, countBefore))})
			}
			runs.appendSegment(segment{run: listed[0]})
			remaining = remaining.slice(countBefore, remaining.count)
		}
		runs.appendSegment(segment{span: &remaining})
	}
	for _, run := range listed {
		runs.appendSegment(segment{run: run})
	}
	return runs
}

func (r *Runs) appendSegment(s segment) {
	if s.count() > 0 {
		s.index, s.lastRunAfter = r.length, s.getLastRunAfter()
		r.segments, r.length = append(r.segments, s), r.length+s.count()
	}
}

// Len returns the number of runs.
func (r *Runs) Len() int { return r.length }

func (r *Runs) findSegment(index int) int {
	return sort.Search(len(r.segments), func(i int) bool { return r.segments[i].index > index }) - 1
}

// At returns the run at index, which must be less than Len.
func (r *Runs) At(index int) (run DagRun) {
	r.segments[r.findSegment(index)].loadRun(&run, index)
	return run
}

// Window yields the runs with indices in [from, to), clamped to the list. Each pointer is valid until the next.
func (r *Runs) Window(from, to int) iter.Seq2[int, *DagRun] {
	return func(yield func(int, *DagRun) bool) {
		var run DagRun
		index, end := max(from, 0), min(to, r.length)
		for segmentIndex := r.findSegment(index); index < end; segmentIndex++ {
			s := &r.segments[segmentIndex]
			for ; index < min(end, s.index+s.count()); index++ {
				s.loadRun(&run, index)
				if !yield(index, &run) {
					return
				}
			}
		}
	}
}

// Search returns the index of the first run whose run_after is not before t, or Len.
func (r *Runs) Search(t tz.Instant) int {
	index := sort.Search(len(r.segments), func(i int) bool { return r.segments[i].lastRunAfter >= t })
	if index == len(r.segments) {
		return r.length
	}
	s := &r.segments[index]
	if s.run != nil {
		return s.index
	}
	return s.index + s.span.countEndsBefore(t)
}

// Span is a range of adjacent runs with one reason and one state, which all start on time or all start together. A DST
// transition does not split it, so there are few unless tasks delay runs.
type Span struct {
	First, Count int
	Reason       Reason
	IsPast       bool
}

// Spans partitions the list into spans.
func (r *Runs) Spans() (spans []Span) {
	var previous, run DagRun
	for i := range r.segments {
		s := &r.segments[i]
		if s.run != nil {
			run = *s.run
		} else {
			s.span.loadRunStart(&run, 0)
		}
		isSameGroup := run.StartedAt == previous.StartedAt || startsOnTime(&run) && startsOnTime(&previous)
		isSameGroup = isSameGroup && run.isPast == previous.isPast && run.RerunCause == previous.RerunCause
		if i > 0 && isSameGroup && run.Reason == previous.Reason && run.State == previous.State {
			spans[len(spans)-1].Count += s.count()
		} else {
			spans = append(spans, Span{s.index, s.count(), run.Reason, run.isPast})
		}
		previous = run
	}
	return spans
}

func startsOnTime(run *DagRun) bool {
	return run.Reason == OnTime && run.StartedAt == truncateToSecond(run.RunAfter)
}
