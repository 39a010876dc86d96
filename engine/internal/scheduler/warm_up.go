package scheduler

import (
	"cmp"
	"slices"

	"github.com/dagtime/dagtime/engine/internal/timetable"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// The warm-up is the time before the scenario's From that the loop simulates. It has the last past runs, which may
// still be running at From, hold slots, or have asset events pending. Earlier past runs stay in spans.

// maxWarmUpRuns is the maximum number of past runs of one DAG that the loop simulates.
const maxWarmUpRuns = 200

// loadPastRuns creates the past runs of each already_running DAG, and sets s.instant to the start of the warm-up.
func (s *Simulation) loadPastRuns() {
	for _, d := range s.dags {
		d.RunningSince = d.readRunningSince()
		if d.IsAlreadyRunning() && s.err == nil {
			d.past = newPastRuns(d)
			d.store.spans = d.past.planSpans()
		}
	}
	if !slices.ContainsFunc(s.DAGs, (*History).IsAlreadyRunning) {
		return
	}
	for i, start := range s.planWarmUp() {
		d := s.dags[i]
		if d.past != nil {
			d.startWarmUpAt(start)
		}
		// Until then the DAG is neither parsed nor scheduled.
		d.paused, d.precomputedUntil = true, d.activatesAt-1
		s.instant = min(s.instant, d.activatesAt)
	}
	s.activateTriggeredDAGs()
	for _, d := range s.dags {
		d.recordPastAssetEvents()
	}
}

// planWarmUp returns for each DAG the instant from which its runs can affect the state at From.
func (s *Simulation) planWarmUp() []tz.Instant {
	bounds := estimateRunDurations(s.Scenario)
	startTimes, assetStart := make([]tz.Instant, len(s.dags)), s.from
	isLinked := make([]bool, len(s.dags))
	var linkedWork tz.Instant
	var joined []*dag
	producers := s.indexProducers()
	for i, consumer := range s.dags {
		assets := consumer.dagVersion.Schedule.Assets
		if len(assets) == 0 || consumer.past == nil {
			continue
		}
		isLinked[i] = true
		for _, asset := range consumer.scheduleAssets {
			for _, producer := range producers[asset] {
				// The last run may not have ended. A consumer of several assets needs one more to synchronize.
				assetStart = min(assetStart, producer.findPastDue(1+min(len(assets), 2)))
				isLinked[producer.index] = true
				if len(assets) > 1 && len(producer.store.spans) > 0 {
					joined = append(joined, producer)
				}
			}
		}
	}
	for i, d := range s.dags {
		startTimes[i] = s.from - bounds[i]
		if d.mayDelayOtherRuns(bounds[i]) { // The runs that delay those which reach From are simulated too.
			startTimes[i] -= bounds[i]
		}
		if isLinked[i] {
			linkedWork = max(linkedWork, bounds[i])
		}
	}
	assetStart = alignToFirstProducer(assetStart-2*linkedWork, joined)
	for i := range s.dags {
		if isLinked[i] {
			startTimes[i] = assetStart
		}
	}
	return startTimes
}

// alignToFirstProducer returns the due time, at or before start, of a run of the producer that ran first. With equal
// periods, that order permanently determines which events a consumer of several assets combines.
func alignToFirstProducer(start tz.Instant, producers []*dag) tz.Instant {
	if len(producers) == 0 {
		return start
	}
	first := slices.MinFunc(producers, func(a, b *dag) int {
		return cmp.Or(cmp.Compare(a.store.spans[0].intervalAt(0).End, b.store.spans[0].intervalAt(0).End),
			cmp.Compare(a.index, b.index))
	})
	runs := mergeRuns(nil, first.store.spans)
	return min(start, truncateToSecond(runs.At(max(runs.Search(start+1)-1, 0)).RunAfter))
}

// mayDelayOtherRuns reports whether the DAG's runs, which take at most duration, can wait for one another
// or for those of other DAGs.
func (d *dag) mayDelayOtherRuns(duration tz.Instant) bool {
	s, spec, graph := d.sim.Scenario, d.dagVersion.DAG, d.dagVersion.Graph
	isLimited := func(node *Node) bool {
		return node.MaxActiveTIsPerDAG != nil || node.pool.capacity() < scenario.DefaultPoolSlots
	}
	return s.Config.Parallelism != nil || spec.MaxActiveTasks != nil || graph.dependsOnPast ||
		spec.Schedule.Kind == scenario.Continuous || slices.ContainsFunc(graph.Order, isLimited) ||
		duration > computeCriticalPath(spec, nil)
}

// indexProducers maps the identity of each asset to the DAGs that have it as an outlet.
func (s *Simulation) indexProducers() map[string][]*dag {
	producers := map[string][]*dag{}
	for _, d := range s.dags {
		for _, node := range d.dagVersion.Graph.Order {
			for _, asset := range s.listAssetKeys(node.Outlets) {
				if list := producers[asset]; len(list) == 0 || list[len(list)-1] != d {
					producers[asset] = append(list, d)
				}
			}
		}
	}
	return producers
}

// findPastDue returns when the countFromEnd-th last past run was due, or the first if there are fewer.
func (d *dag) findPastDue(countFromEnd int) tz.Instant {
	due := d.sim.from
	for _, s := range slices.Backward(d.store.spans) {
		due = truncateToSecond(s.intervalAt(max(s.count-countFromEnd, 0)).End)
		countFromEnd -= s.count
		if countFromEnd <= 0 {
			break
		}
	}
	return due
}

// startWarmUpAt removes the runs due at or after start from the spans, so that the loop simulates them.
func (d *dag) startWarmUpAt(start tz.Instant) {
	spans := d.store.spans
	if len(d.dagVersion.Schedule.Assets) > 0 {
		d.activatesAt, d.assetQueue.consumedAt = min(start, d.sim.from), start
	}
	start = max(start, d.findPastDue(maxWarmUpRuns))
	for len(spans) > 0 && spans[len(spans)-1].lastInterval().End >= start {
		last := &spans[len(spans)-1]
		count := last.countEndsBefore(start)
		d.activatesAt, last.count = min(d.activatesAt, truncateToSecond(last.intervalAt(count).End)), count
		if count == 0 {
			spans = spans[:len(spans)-1]
		}
	}
	if len(spans) == 0 && d.dagVersion.Schedule.Kind != scenario.AssetTriggered && d.activatesAt < d.sim.from {
		// Without catchup, the first interval depends on when the DAG is first parsed.
		d.activatesAt = min(d.activatesAt, truncateToSecond(d.RunningSince))
	}
	if len(spans) == 0 && d.dagVersion.Schedule.Kind == scenario.Continuous {
		d.activatesAt = max(truncateToSecond(d.RunningSince), d.sim.from-3*computeCriticalPath(d.dagVersion.DAG, nil))
	}
	d.store.setSpans(spans)
	d.pastRunCount = d.store.countRuns()
}

// recordPastAssetEvents adds one event for each outlet that represents all runs in spans. The first data interval of a
// consumer that is deployed at From includes them.
func (d *dag) recordPastAssetEvents() {
	if len(d.store.spans) == 0 {
		return
	}
	interval := timetable.DataInterval{Start: d.store.spans[0].intervalAt(0).Start, End: d.store.latest.Interval.End}
	event := assetEvent{d.sim.instant - tz.Second, interval}
	for _, node := range d.dagVersion.Graph.Order {
		for _, asset := range d.sim.listAssetKeys(node.Outlets) {
			d.sim.assetEvents[asset] = append(d.sim.assetEvents[asset], event)
		}
	}
}

// activateDAGs starts scheduling the DAGs whose warm-up begins now. At From it ends the warm-up.
func (s *Simulation) activateDAGs() (isChanged bool) {
	if s.instant == s.from {
		for _, d := range s.dags {
			d.markActive()
		}
	}
	for d := s.findNextDAG(s.awakeDAGs, nil); d != nil; d = s.findNextDAG(s.awakeDAGs, d) {
		if d.activatesAt == s.instant || s.instant == s.from {
			d.paused, d.needsParse, isChanged = false, true, true
			d.markActive()
		}
		if s.instant == s.from && d.past != nil {
			d.repeatLastParse()
			d.invalidateRunningRuns()
		}
	}
	return isChanged
}

// repeatLastParse applies max_active_runs at From, but plans as of the last parse before it. From is no deployment of
// an already running DAG, and just after a DST gap a cron's plan without catchup depends on the time of the parse.
func (d *dag) repeatLastParse() {
	s, parsedAt := d.sim, d.parsedAt
	if d.activatesAt == s.from {
		parsedAt = d.past.plannedAt
	}
	if parsedAt.IsSet() && len(d.dagVersion.Schedule.Crons) > 0 && len(d.dagVersion.dynamicDates) == 0 {
		now := s.now
		s.now = parsedAt
		d.parseFile()
		s.now = now
	}
}

func (s *Simulation) isWarmingUp() bool { return s.instant < s.from }

// ignoresMaxActiveRuns is true in the warm-up, so that past runs start when due. A @continuous DAG needs the limit.
func (d *dag) ignoresMaxActiveRuns() bool {
	return d.sim.isWarmingUp() && d.dagVersion.Schedule.Kind != scenario.Continuous
}
