package trial

import (
	"cmp"
	"slices"

	"github.com/dagtime/dagtime/engine/internal/job"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/tz"
)

// Pairing matches each run of Downstream with the run of Upstream that its ExternalTaskSensor should wait for.
type Pairing struct {
	Yield                job.YieldFunc
	Downstream, Upstream *scheduler.History
	// Zone determines the boundaries of Days.
	Zone *tz.Zone
	// WaitsForNext means that a run waits for the next upstream run instead of the latest.
	WaitsForNext bool
	// PairRuns sets Days and RunCount.
	Days     []PairedDay
	RunCount int
}

// PairedDay contains the run pairs of one day. Days with the same signature share their pairs.
type PairedDay struct {
	Day   tz.Wall
	Pairs *[]RunPair
}

// RunPair is a downstream run's index and logical date, and the logical date of the upstream run that it requires.
type RunPair struct {
	RunIndex                     int
	DownstreamDate, UpstreamDate tz.Instant
}

// FindUpstreamIndex returns the index of the upstream run that a run due at due requires. It may be out of range.
func (r *Pairing) FindUpstreamIndex(due tz.Instant) int {
	if r.WaitsForNext {
		return r.Upstream.Runs.Search(tz.Floor(due, tz.Second))
	}
	return r.Upstream.Runs.Search(tz.Floor(due, tz.Second)+tz.Second) - 1
}

// PairRuns pairs a year of runs. Except near DST transitions, a day with many runs reuses the pairs of an earlier day
// on which both DAGs have the same run count and the same first and last times.
func (r *Pairing) PairRuns() {
	const minRunsToShare = 8
	type daySignature [10]tz.Instant
	pairsBySignature, runs, upstreamRuns := map[daySignature]*[]RunPair{}, r.Downstream.Runs, r.Upstream.Runs
	if upstreamRuns.Len() == 0 {
		return
	}
	upstreamZone := GetScheduleZone(r.Upstream)
	startIndex := max(FindFirstFutureIndex(r.Downstream), runs.Search(upstreamRuns.At(0).RunAfter))
	for span := range IterateDays(runs, startIndex, r.Zone) {
		r.Yield()
		first, last := runs.At(span.FirstIndex), runs.At(span.EndIndex-1)
		low, high := r.FindUpstreamIndex(first.RunAfter), r.FindUpstreamIndex(last.RunAfter)
		if high >= upstreamRuns.Len() {
			break
		}
		start := GetDayStart(span.Day, r.Zone)
		firstUpstream := upstreamRuns.At(low)
		lastUpstream := upstreamRuns.At(high)
		key := daySignature{
			tz.Instant(span.EndIndex - span.FirstIndex),
			tz.Instant(high - low),
			first.LogicalDate - start,
			first.RunAfter - start,
			last.LogicalDate - start,
			firstUpstream.LogicalDate - start,
			firstUpstream.RunAfter - start,
			lastUpstream.LogicalDate - start,
			lastUpstream.RunAfter - start,
		}
		isNearTransition := r.Zone.FindNextTransition(start-tz.Day).At < start+2*tz.Day ||
			upstreamZone.FindNextTransition(start-tz.Day).At < start+2*tz.Day
		key[9] = tz.Instant(r.Zone.FindPeriod(start).Offset)
		if isNearTransition || span.EndIndex-span.FirstIndex < minRunsToShare {
			key[9] = start
		}
		if pairsBySignature[key] == nil {
			pairs := []RunPair{{span.FirstIndex, first.LogicalDate, firstUpstream.LogicalDate}}
			for index, run := range runs.Window(span.FirstIndex+1, span.EndIndex) {
				r.Yield()
				upstreamDate := upstreamRuns.At(r.FindUpstreamIndex(run.RunAfter)).LogicalDate
				pairs = append(pairs, RunPair{index, run.LogicalDate, upstreamDate})
			}
			pairsBySignature[key] = &pairs
		}
		r.Days = append(r.Days, PairedDay{span.Day, pairsBySignature[key]})
		r.RunCount += span.EndIndex - span.FirstIndex
	}
}

// GetScheduleZone returns the time zone in which the schedule of h is evaluated.
func GetScheduleZone(h *scheduler.History) *tz.Zone {
	return cmp.Or(h.Versions[0].Schedule.Timezone, h.Versions[0].Zone)
}

// ListDistinctPairs returns the pairs of each distinct day, and for each pair the number of days that share it.
func (r *Pairing) ListDistinctPairs() (pairs []RunPair, weights []int) {
	days := map[*[]RunPair]int{}
	for _, day := range r.Days {
		days[day.Pairs]++
	}
	for _, day := range r.Days {
		if count := days[day.Pairs]; count > 0 {
			pairs = append(pairs, *day.Pairs...)
			weights = append(weights, slices.Repeat([]int{count}, len(*day.Pairs))...)
			delete(days, day.Pairs)
		}
	}
	return pairs, weights
}

// FindModalDelta returns the most frequent difference between the logical dates of a pair.
func (r *Pairing) FindModalDelta() (best tz.Instant) {
	counts, maxCount := map[tz.Instant]int{}, 0
	pairs, weights := r.ListDistinctPairs()
	for i, p := range pairs {
		distance := tz.Floor(p.DownstreamDate-p.UpstreamDate, tz.Second)
		counts[distance] += weights[i]
		if counts[distance] > maxCount {
			best, maxCount = distance, counts[distance]
		}
	}
	return best
}

// FindFirstFutureIndex returns the index of the first run that is due after the deploy time.
func FindFirstFutureIndex(history *scheduler.History) int {
	return history.Runs.Search(history.Versions[0].Scenario.From + 1)
}
