package scheduler

import (
	"slices"

	"github.com/dagtime/dagtime/engine/internal/cron"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// The forecast proves that a simulation will exceed a limit on its size, without simulating the tasks. It assumes that
// the limit holds. That bounds the work of all tasks, then the time for which a DAG can be at max_active_runs, and then
// the ticks that get no run. If the other ticks exceed the limit, the assumption is false. Durations are in seconds.

const (
	// forecastDivisor delays the forecast until this fraction of a limit is used, so a small simulation has none.
	forecastDivisor = 32
	// forecastSteps is a Step budget that suffices for any schedule that spans can represent.
	forecastSteps = 20_000
)

// sizeLimit is a limit on the sum of getWeight over all runs.
type sizeLimit struct {
	messageID string
	maxSize   int
	getWeight func(*dag) int
}

func newInstanceLimit(maxSize int) sizeLimit {
	return sizeLimit{"scheduler.too_many_task_instances", maxSize, func(d *dag) int {
		return len(d.TaskIDs) * min(len(d.Versions[0].Graph.Order), 1)
	}}
}

func newListedRunLimit(maxSize int) sizeLimit {
	return sizeLimit{"scheduler.too_many_runs", maxSize, func(d *dag) int {
		return min(len(d.Versions[0].Graph.Order), 1)
	}}
}

func newResultRunLimit(maxSize int) sizeLimit {
	return sizeLimit{"engine.too_many_runs", maxSize, func(*dag) int { return 1 }}
}

func (l sizeLimit) newError() *message.FieldError {
	return message.NewFieldError(l.messageID, "limit", l.maxSize).WithField("until")
}

// checkSizeLimits sets s.err if the runs or the task instances exceed a limit, or are certain to.
func (s *Simulation) checkSizeLimits() {
	maxRuns := MaxListedRuns
	if s.maxResultRuns > 0 {
		maxRuns = min(maxRuns, s.maxResultRuns)
	}
	switch {
	case s.taskInstanceCount > MaxTaskInstances:
		s.err = newInstanceLimit(MaxTaskInstances).newError()
	case len(s.runs) > MaxListedRuns:
		s.err = newListedRunLimit(MaxListedRuns).newError()
	case s.hasForecast || s.isWarmingUp():
	case s.taskInstanceCount > MaxTaskInstances/forecastDivisor:
		s.forecastLimit(newInstanceLimit(MaxTaskInstances))
	case len(s.runs) > maxRuns/forecastDivisor && maxRuns == MaxListedRuns:
		s.forecastLimit(newListedRunLimit(maxRuns))
	case len(s.runs) > maxRuns/forecastDivisor:
		s.forecastLimit(newResultRunLimit(maxRuns))
	}
}

func (s *Simulation) forecastLimit(limit sizeLimit) {
	s.hasForecast = true
	if s.mustExceed(limit) {
		s.err = limit.newError()
	}
}

// mustExceed reports whether the simulation is certain to exceed limit. The warm-up must have ended.
func (s *Simulation) mustExceed(limit sizeLimit) bool {
	f := newForecast(s)
	if !f.mayExceed(limit) || !f.boundSaturation(limit) {
		return false
	}
	size := 0
	for _, d := range s.dags {
		if weight := limit.getWeight(d); weight > 0 && size <= limit.maxSize {
			size += weight * f.estimateMinRuns(d)
		}
	}
	return size > limit.maxSize
}

type forecast struct {
	*Simulation
	// until is before the first event that adds other tasks than those of the DAGs' first versions. untilByDAG is
	// before each DAG's first event.
	until      tz.Instant
	untilByDAG map[string]tz.Instant
	// saturation bounds the time for which each pool is full. The key nil is for parallelism.
	saturation map[*Pool]float64
}

func newForecast(s *Simulation) *forecast {
	f := &forecast{s, s.Scenario.Until, map[string]tz.Instant{}, map[*Pool]float64{}}
	for _, event := range s.Scenario.Events {
		before := max(truncateToSecond(event.At)-tz.Second, s.Scenario.From)
		if until, exists := f.untilByDAG[event.DagID]; !exists || before < until {
			f.untilByDAG[event.DagID] = before
		}
		if event.Action == scenario.Backfill || slices.Contains(event.EditedKeys, "tasks") {
			f.until = min(f.until, before)
		}
	}
	return f
}

// mayExceed is false if the ticks are too few for estimateMinRuns to exceed limit. It is much faster.
func (f *forecast) mayExceed(limit sizeLimit) bool {
	size := 0.0
	for _, d := range f.dags {
		version, start := d.Versions[0], f.from
		if version.Catchup && !d.IsAlreadyRunning() && version.bounds.Earliest.IsSet() {
			start = min(start, version.bounds.Earliest)
		}
		if period := version.findMinPeriod(); period > 0 {
			size += float64(limit.getWeight(d)) * float64((f.until-start)/tz.Second) / period
		}
	}
	return size > float64(limit.maxSize)
}

// boundSaturation sets f.saturation from the work of the runs that limit admits. It returns false if that has no bound.
func (f *forecast) boundSaturation(limit sizeLimit) bool {
	maxRequests := map[*Pool]int{}
	for _, d := range f.dags {
		for _, node := range d.Versions[0].Graph.Order {
			if node.hasUnboundedWork() {
				return false
			}
			maxRequests[node.pool] = max(maxRequests[node.pool], node.PoolSlots, 1)
		}
	}
	for _, d := range f.dags {
		runWork := map[*Pool]float64{}
		for _, node := range d.Versions[0].Graph.Order {
			work, capacity, maxRequest := node.boundWork(), node.pool.capacity(), maxRequests[node.pool]
			runWork[nil] += work / float64(max(f.parallelism(), 1))
			if capacity/maxRequest < f.parallelism() { // Otherwise parallelism is reached first.
				runWork[node.pool] += work * float64(node.PoolSlots) / float64(max(capacity-maxRequest+1, 1))
			}
		}
		// The limit may exclude the runs of the warm-up, and each event can rerun a run.
		runCount := limit.maxSize/max(limit.getWeight(d), 1) + 1 + len(f.runs) + len(f.Scenario.Events)
		for pool, work := range runWork {
			f.saturation[pool] = max(f.saturation[pool], work*float64(runCount))
		}
	}
	return f.parallelism() > 0
}

// estimateMinRuns returns a lower bound on the runs of d from the scenario's From on.
func (f *forecast) estimateMinRuns(d *dag) int {
	version, until := d.Versions[0], f.until
	if dagUntil, hasEvent := f.untilByDAG[d.ID]; hasEvent {
		until = min(until, dagUntil)
	}
	period := version.findMinPeriod()
	if period == 0 || d.spansDisabled || version.mayStall() {
		return 0
	}
	// The DAG is at max_active_runs for at most sharedDelay plus runDelay for each run.
	runDelay, isCounted := version.boundRunDelay(), map[*Pool]bool{}
	sharedDelay := f.saturation[nil] + runDelay*float64(min(len(d.store.listed), maxWarmUpRuns))
	for _, node := range version.Graph.Order {
		if !isCounted[node.pool] {
			sharedDelay, isCounted[node.pool] = sharedDelay+f.saturation[node.pool], true
		}
	}
	length := float64((until - f.from) / tz.Second)
	if sharedDelay >= length {
		return 0
	}
	// Both ends of the range, and each DST transition, can cost a run.
	const minTransitionInterval = 90 * tz.Day
	tickCount := f.countTicks(version, until) - 3 - int((until-f.from)/minTransitionInterval)
	afterCatchingUp := (float64(tickCount)*period - sharedDelay) / (period + runDelay)
	whileCatchingUp := (length - sharedDelay) / max(runDelay, 1e-6)
	return int(max(min(afterCatchingUp, whileCatchingUp), 0))
}

// countTicks returns the number of runs that version has up to until if it has no tasks, or 0 if that is slow to count.
func (f *forecast) countTicks(version *DagVersion, until tz.Instant) int {
	s := f.Scenario
	sim := New(&scenario.Scenario{
		Airflow: s.Airflow, Config: s.Config, From: s.From, Until: until,
		DAGs: []scenario.DAG{*removeTasks(s, *version.DAG)},
	})
	if !sim.Step(forecastSteps) || sim.err != nil {
		return 0
	}
	return sim.RunCount()
}

// findMinPeriod returns the shortest time between two ticks, ignoring DST. It returns 0 unless the schedule is one cron
// expression or a fixed delta, within static bounds.
func (d *DagVersion) findMinPeriod() float64 {
	schedule := &d.Schedule
	switch {
	case d.HasDynamicBounds() || schedule.AssetMode != "" || !schedule.Interval.IsFixed() || len(schedule.Crons) > 1:
		return 0
	case len(schedule.Crons) == 1:
		return findMinCronPeriod(schedule.Crons[0], tz.Wall(d.DeployedAt))
	case schedule.Delta.IsFixed():
		return float64(max(schedule.Delta.Length, 0) / tz.Second)
	}
	return 0
}

// findMinCronPeriod measures the ticks of the first matching day from start, as if the next day matched too.
func findMinCronPeriod(expression *cron.Expression, start tz.Wall) float64 {
	cursor := expression.NewCursor()
	first, exists := cursor.Next(start.TruncateToDay() - tz.Second)
	if !exists {
		return 0
	}
	period, tick := tz.Wall(tz.Day), first
	for range expression.CountTicksPerDay() - 1 {
		next, _ := cursor.Next(tick)
		period, tick = min(period, next-tick), next
	}
	return float64(min(period, first+tz.Day-tick) / tz.Second)
}

// mayStall reports whether a run can stay active for longer than its tasks take, or can pause the DAG.
func (d *DagVersion) mayStall() bool {
	mayEndUnsuccessfully, waitsForOtherRuns := d.timeout > 0, d.DAG.MaxConsecutiveFailedDagRuns > 0
	for _, node := range d.Graph.Order {
		maxInstances := scenario.ValueOr(node.MaxActiveTIsPerDAG, 1)
		fitsPool := !node.pool.Missing && max(node.PoolSlots, 1) <= node.pool.capacity()
		if node.maySuspend() || maxInstances < 1 || !fitsPool {
			return true
		}
		mayEndUnsuccessfully = mayEndUnsuccessfully || node.mayFail() || node.StartDate != nil
		waitsForOtherRuns = waitsForOtherRuns || node.isDeadlockExempt
	}
	return d.MaxActiveRuns < 1 || d.MaxActiveTasks < 1 || mayEndUnsuccessfully && waitsForOtherRuns
}

// boundRunDelay returns the time that one run can keep the DAG at max_active_runs while no shared limit is reached.
// Either a limit of the DAG's own is then reached, or the critical paths of its runs progress.
func (d *DagVersion) boundRunDelay() (delay float64) {
	ends, criticalPath := make([]float64, len(d.Graph.Nodes)), 0.0
	for _, node := range d.Graph.Order {
		work, start := node.boundWork(), 0.0
		delay += work / float64(min(d.MaxActiveTasks, scenario.ValueOr(node.MaxActiveTIsPerDAG, unlimited)))
		for _, parent := range node.Parents {
			start = max(start, ends[parent.Index])
		}
		ends[node.Index] = start + work + node.countMaxRetries()*float64(node.RetryDelay)
		criticalPath = max(criticalPath, ends[node.Index])
	}
	if d.Graph.dependsOnPast { // Only the oldest run is certain to progress.
		return delay + criticalPath
	}
	return delay + criticalPath/float64(d.MaxActiveRuns)
}

// boundWork returns the longest time for which an instance holds a slot, unless hasUnboundedWork.
func (n *Node) boundWork() float64 {
	duration := n.Duration
	if class := n.GetClass(); class.IsSensor() && !n.maySuspend() {
		if class != scenario.OtherSensor {
			duration = max(duration, scenario.ValueOr(n.Operator.Timeout, scenario.DefaultSensorTimeout))
		}
		duration += max(scenario.ValueOr(n.Operator.PokeInterval, scenario.DefaultPokeInterval), 1)
	}
	return (1 + n.countMaxRetries()) * float64(duration)
}

func (n *Node) countMaxRetries() float64 {
	if n.mayFail() {
		return float64(n.Retries)
	}
	return 0
}

// mayFail includes an end_date, because a worker fails an instance that is after it.
func (n *Node) mayFail() bool {
	return len(n.Fails) > 0 || n.EndDate != nil || n.Operator != nil && n.GetClass() != scenario.EmptyOperator
}

// maySuspend reports whether a try can wait without a slot.
func (n *Node) maySuspend() bool { return n.Operator != nil && n.selectWaitMode() != waitRunning }

// hasUnboundedWork reports whether the task is a trigger that waits in its slot, or that reruns another DAG's run.
func (n *Node) hasUnboundedWork() bool {
	return n.Operator != nil && (n.Operator.WaitForCompletion && !n.maySuspend() || n.Operator.ResetDagRun)
}
