package scheduler

import (
	"slices"

	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// suspendedDep keeps an instance deferred, or up_for_reschedule until its next simulated poke, like Airflow's
// ReadyToRescheduleDep.
type suspendedDep struct{}

// appliesTo ignores the operator, which an edit can remove while an instance is suspended.
func (*suspendedDep) appliesTo(*Node) bool { return true }

func (*suspendedDep) isResumptionDep() {}

func (*suspendedDep) evaluate(c depContext) depVerdict {
	if c.ti.State == TaskDeferred || c.ti.State == TaskUpForReschedule && c.ti.operatorTry.checkAt > c.getInstant() {
		return depVerdict{failure: AwaitsPoke}
	}
	return depVerdict{}
}

// addReason adds nothing, because Snapshot.checkOperator describes a suspended instance.
func (*suspendedDep) addReason(depContext, *DepStatus) {}

// setRescheduleTimer makes the instance schedulable at instant, which may be the current one.
func (s *Simulation) setRescheduleTimer(try *operatorTry, instant tz.Instant) {
	try.checkAt = instant
	s.timers.push(try.ti.newHeapEntry(int64(instant), 0))
}

// planContendedPokes sets a timer for each poke up to next that may not get a slot on time, because its delay shifts
// all later pokes. No state changes before next.
func (s *Simulation) planContendedPokes(next tz.Instant) {
	s.rescheduled = slices.DeleteFunc(s.rescheduled, func(try *operatorTry) bool { return !try.isOpen() })
	isExecutorFull := s.executor.runningCount >= s.parallelism()
	for _, try := range s.rescheduled {
		ti := try.ti
		instant := s.roundUpToCheck(try, s.instant)
		if instant > next || instant >= try.checkAt || ti.State != TaskUpForReschedule {
			continue
		}
		if isExecutorFull || ti.run.dag.paused || !ti.checkDeps(stageQueue, false).isMet() {
			s.setRescheduleTimer(try, instant)
		} else if (next-instant)%try.interval == 0 && next < try.checkAt && ti.hasCustomLimit() {
			s.setRescheduleTimer(try, next) // It competes with the instances that are scheduled at next.
		}
	}
}

// hasCustomLimit reports whether a concurrency limit other than Airflow's defaults applies to ti.
func (ti *TaskInstance) hasCustomLimit() bool {
	d := ti.run.dag
	return ti.Node.pool.capacity() < scenario.DefaultPoolSlots || ti.Node.MaxActiveTIsPerDAG != nil ||
		d.dagVersion.DAG.MaxActiveTasks != nil || d.sim.Scenario.Config.Parallelism != nil
}

// findSharedDeadline returns the deadline of a retry in reschedule mode if Release.ReschedulesShareTimeout. It counts
// from the first reschedule of the first try since the last clear, so without one there is no timeout.
func (try *operatorTry) findSharedDeadline(retries int) tz.Instant {
	firstTryNumber := try.ti.maxTries - int32(retries) + 1
	for first := try; first != nil; first = first.previous {
		if first.tryNumber == firstTryNumber && (first == try || first.hasWaited) {
			return first.Deadline
		}
	}
	return tz.MaxInstant
}
