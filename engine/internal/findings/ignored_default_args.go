package findings

import (
	"slices"

	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/scenario"
)

// getIgnoredSeverity returns the severity of an argument of the DAG that is set in default_args.
func (rc *ruleContext) getIgnoredSeverity(name string) Severity {
	version := rc.Versions[0]
	hasTicks := version.DAG.HasUnknownSchedule() ||
		version.Schedule.Kind != scenario.NoSchedule && version.Schedule.Kind != scenario.AssetTriggered
	switch name {
	case "schedule", "schedule_interval", "timetable":
		return Error
	case "tags", "max_active_tasks", "concurrency":
		return Note
	case "catchup":
		if !hasTicks {
			return Note
		}
	case "max_active_runs": // Without catchup, runs overlap only if one outlasts the schedule's period.
		if !hasTicks || !version.Catchup && !version.DAG.IsUnknown("catchup") {
			return Note
		}
	}
	return Warning
}

// checkIgnoredDefaultArgs reports arguments of DAG in default_args, at the line of the most severe one.
func checkIgnoredDefaultArgs(rc *ruleContext) *Finding {
	dag := rc.getDAG()
	if len(dag.IgnoredDefaultArgs) == 0 {
		return nil
	}
	worst, names := dag.IgnoredDefaultArgs[0], []string(nil)
	for _, argument := range dag.IgnoredDefaultArgs {
		names = append(names, argument.Name)
		if rc.getIgnoredSeverity(argument.Name).GetRank() < rc.getIgnoredSeverity(worst.Name).GetRank() {
			worst = argument
		}
	}
	f := newFinding(
		rc.getIgnoredSeverity(worst.Name), message.New("findings.ignored.title", "names", describeNames(names)),
	)
	f.File, f.Line = dag.Locate(worst.File, worst.Line)
	if version := rc.Versions[0]; slices.Contains(names, "catchup") && version.Catchup {
		f.addDetail(message.New("findings.ignored.catchup_on"))
	}
	f.addDetail(message.New("findings.ignored.detail", "count", len(names)))
	return f
}
