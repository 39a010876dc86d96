package scheduler

import "github.com/dagtime/dagtime/engine/internal/tz"

// retryPeriodDep requires that retry_delay has elapsed, like Airflow's NotInRetryPeriodDep.
type retryPeriodDep struct{}

// appliesTo ignores retries, because clearing a running instance also makes it up_for_retry.
func (*retryPeriodDep) appliesTo(*Node) bool { return true }

func (*retryPeriodDep) isResumptionDep() {}

func (*retryPeriodDep) evaluate(c depContext) depVerdict {
	if c.ti.State == TaskUpForRetry && c.ti.getRetryInstant(c.node, c.getInstant()) > c.getInstant() {
		return depVerdict{failure: RetryDelay}
	}
	return depVerdict{}
}

func (*retryPeriodDep) addReason(c depContext, status *DepStatus) {
	status.Until = c.ti.getRetryInstant(c.node, c.getInstant())
}

// getRetryInstant returns the earliest start of the next try of an instance that is up_for_retry at t.
func (ti *TaskInstance) getRetryInstant(node *Node, t tz.Instant) tz.Instant {
	return ti.changeAt(t).At + secondsToDuration(node.RetryDelay)
}
