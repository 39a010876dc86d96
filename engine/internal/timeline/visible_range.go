package timeline

import (
	"cmp"
	"slices"
	"sort"

	"github.com/dagtime/dagtime/engine/internal/svg"
)

// visibleRange is the part of a series that intersects a window.
type visibleRange struct {
	*series
	// The intervals of the runs with ranks in [first, last) intersect the window.
	first, last int
	// offscreenCount counts the other runs that wait or execute within the window. offscreenRanks contains the first
	// maxOffscreenRows of them.
	offscreenCount int
	offscreenRanks []int
}

// maxOffscreenRows is the maximum number of runs with intervals outside the window that get separate rows.
const maxOffscreenRows = 2

func (t *Track) computeVisibleRange(s *series, w svg.Window) *visibleRange {
	v := &visibleRange{series: s}
	v.first = sort.Search(s.count, func(rank int) bool { return getBarEnd(s.runAtRank(rank)) >= w.From })
	v.last = v.first + sort.Search(s.count-v.first, func(n int) bool {
		return getBarStart(s.runAtRank(v.first+n)) > w.Until
	})
	for _, g := range s.groups {
		from, to := g.rank, g.rank+g.count
		switch {
		case from < v.first && g.end >= w.From:
			to = min(to, v.first)
			if g.firstEnd < w.From {
				from += sort.Search(to-from, func(n int) bool { return t.getRunEnd(s.runAtRank(g.rank+n)) >= w.From })
			}
		case to > v.last && !g.startsOnTime && w.Contains(g.start):
			from = max(from, v.last)
		default:
			continue
		}
		v.offscreenCount += to - from
		for ; from < to && len(v.offscreenRanks) < maxOffscreenRows; from++ {
			v.offscreenRanks = append(v.offscreenRanks, from)
		}
	}
	return v
}

// rowCount returns the number of waterfall rows that the range needs.
func (v *visibleRange) rowCount() int {
	if v.offscreenCount > maxOffscreenRows {
		return v.last - v.first + 1
	}
	return v.last - v.first + v.offscreenCount
}

// listWaterfallRuns lists the runs that have a row of their own in a waterfall, from the top.
func listWaterfallRuns(ranges []*visibleRange) (all []*indexedRun) {
	for _, v := range ranges {
		for rank := v.first; rank < v.last; rank++ {
			all = append(all, v.runAtRank(rank))
		}
		if v.offscreenCount <= maxOffscreenRows {
			for _, rank := range v.offscreenRanks {
				all = append(all, v.runAtRank(rank))
			}
		}
	}
	slices.SortStableFunc(all, func(a, b *indexedRun) int {
		return cmp.Or(cmp.Compare(getBarEnd(a), getBarEnd(b)), cmp.Compare(a.StartedAt, b.StartedAt))
	})
	return all
}
