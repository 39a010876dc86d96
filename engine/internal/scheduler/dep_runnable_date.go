package scheduler

import "github.com/dagtime/dagtime/engine/internal/tz"

// runnableDateDep rejects a logical date in the future or after end_date, like Airflow 2's RunnableExecDateDep.
type runnableDateDep struct{}

func (*runnableDateDep) appliesTo(*Node) bool { return true }

func (*runnableDateDep) evaluate(c depContext) depVerdict {
	d := c.ti.run.dag
	dagVersion, parsedAt := d.dagVersion, d.parsedAt
	if c.snapshot != nil {
		dagVersion, parsedAt = d.VersionAt(c.snapshot.At), c.snapshot.At
	}
	endDate := dagVersion.resolveTaskEndDate(c.node, parsedAt)
	return depVerdict{failure: checkLogicalDate(c.ti.run, endDate, c.getInstant())}
}

func (*runnableDateDep) addReason(c depContext, status *DepStatus) {
	if status.Kind == FutureLogicalDate {
		status.Until = c.ti.run.LogicalDate
	}
}

// checkLogicalDate returns the reason why run cannot execute at instant, or "". endDate may be tz.Unset.
func checkLogicalDate(run *DagRun, endDate, instant tz.Instant) DepKind {
	switch {
	case run.LogicalDate >= instant+tz.Second:
		return FutureLogicalDate
	case endDate.IsSet() && run.LogicalDate > endDate:
		return AfterEndDate
	}
	return ""
}
