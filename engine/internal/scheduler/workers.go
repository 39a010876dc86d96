package scheduler

import (
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// executor counts the running tries of the scheduler or of one backfill job.
type executor struct{ runningCount int }

// startTry starts or resumes a try of ti on owner, and sets a timer for its end or its next check.
func (s *Simulation) startTry(ti *TaskInstance, owner *executor, ignorePast bool) {
	node := ti.currentNode()
	ti.executor = owner
	owner.runningCount++
	if node == nil || s.release.WorkerChecksDependencies && !ti.checkDeps(stageWorker, ignorePast).isMet() {
		ti.setState(TaskQueued, ByScheduler)
		s.rejectedInstances = append(s.rejectedInstances, ti)
		return
	}
	ti.setState(TaskRunning, ByScheduler)
	if ti.operatorTry.isOpen() {
		s.setPoll(ti.operatorTry, s.instant, rankWorker)
		return
	}
	if willFail := s.shouldTryFail(ti, node); !willFail && node.GetClass().IsSensor() {
		s.startSensor(ti, node)
	} else {
		end := ti.newHeapEntry(int64(s.instant+secondsToDuration(node.Duration)), int64(s.sequence))
		end.willFail = willFail
		s.timers.push(end)
	}
	s.retryCount += min(int(ti.startedTryCount), 1)
	ti.startedTryCount++
	if s.retryCount > MaxRetries {
		s.err = message.NewFieldError("scheduler.too_many_tries", "limit", MaxRetries).WithField("until")
	}
}

// shouldTryFail reports whether a failure rule of node matches the try of ti that starts now.
func (s *Simulation) shouldTryFail(ti *TaskInstance, node *Node) bool {
	if s.isWarmingUp() {
		return false
	}
	for _, rule := range node.Fails {
		if rule.LogicalDate == nil && rule.From <= s.instant && s.instant < rule.Until ||
			rule.LogicalDate != nil && *rule.LogicalDate == truncateToSecond(ti.run.LogicalDate) &&
				int(ti.startedTryCount) < scenario.ValueOr(rule.Tries, unlimited) {
			return true
		}
	}
	return false
}

// endTries fires the due timers, then releases the executor slots of stopped tries. Their pool slots are already
// released.
func (s *Simulation) endTries() {
	for s.findNextTimer() <= s.instant {
		s.fireTimer(s.timers.pop())
		s.sequence++
		s.changed = true
	}
	for _, ti := range s.rejectedInstances {
		s.stoppedExecutors = append(s.stoppedExecutors, ti.executor)
		if ti.State == TaskQueued {
			ti.handleFailure(ByWorker)
		}
	}
	for _, e := range s.stoppedExecutors {
		e.runningCount--
		s.sequence++
		s.slotsChanged = true
	}
	s.rejectedInstances, s.stoppedExecutors = s.rejectedInstances[:0], s.stoppedExecutors[:0]
}

// findNextTimer returns the instant of the earliest timer that is not stale, or tz.MaxInstant.
func (s *Simulation) findNextTimer() tz.Instant {
	for ; len(s.timers) > 0; s.timers.pop() {
		if first := &s.timers[0]; !s.isStale(first) {
			return tz.Instant(first.sortKey[0])
		}
	}
	return tz.MaxInstant
}

func (s *Simulation) fireTimer(timer heapEntry) {
	if run := s.runs[timer.index]; timer.taskIndex == noTask {
		run.invalidateAllDeps()
		run.dag.mayStartRuns = true
		return
	}
	switch ti := s.getInstance(&timer); {
	case ti.State != TaskRunning:
		ti.invalidateDeps()
	case timer.willFail:
		ti.failTry(true)
	case ti.currentNode() != nil && ti.currentNode().GetClass() == scenario.TriggerDagRunOperator:
		s.executeTrigger(ti, ti.currentNode())
	default:
		s.completeTry(ti)
	}
}

func (ti *TaskInstance) handleFailure(cause Cause) {
	if ti.tryNumber <= ti.maxTries {
		ti.setState(TaskUpForRetry, cause)
	} else {
		ti.setState(TaskFailed, cause)
	}
}

// setRunTimer sets a timer that invalidates run at instant, if that is in the future.
func (s *Simulation) setRunTimer(instant tz.Instant, run *DagRun) {
	instant = truncateToSecond(instant)
	if instant > s.instant {
		s.timers.push(heapEntry{sortKey: [3]int64{int64(instant)}, index: run.index, taskIndex: noTask})
	}
}

func (s *Simulation) setTaskTimer(instant tz.Instant, ti *TaskInstance) {
	if instant > s.instant {
		s.timers.push(ti.newHeapEntry(int64(instant), 0))
	}
}
