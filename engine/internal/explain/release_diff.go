package explain

import (
	"slices"

	"github.com/dagtime/dagtime/engine/internal/job"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/template"
	"github.com/dagtime/dagtime/engine/scenario"
)

// ReleaseDiff is a simulation and its counterpart on the other major release of Airflow.
type ReleaseDiff struct {
	// other is nil if validationError is set.
	current, other  *scheduler.Simulation
	otherRelease    *scenario.Release
	validationError *message.FieldError
}

// ComputeReleaseDiff simulates the scenario of current on the other major release.
func ComputeReleaseDiff(yield job.YieldFunc, current *scheduler.Simulation) *ReleaseDiff {
	diff := &ReleaseDiff{current: current, otherRelease: current.Scenario.Airflow.FindOtherMajor()}
	variant := *current.Scenario
	variant.Airflow, variant.Templates = diff.otherRelease, nil
	diff.validationError = message.AsFieldError(scenario.Validate(&variant))
	if diff.validationError == nil {
		diff.other = template.NewSimulation(&variant)
		yield.RunSteps(diff.other.Step)
	}
	return diff
}

// Describe returns one sentence on how the first runs of history differ on the other release.
// It returns the zero Message if the DAG's schedule is unknown, or if the other simulation exceeded a limit.
func (d *ReleaseDiff) Describe(history *scheduler.History) message.Message {
	if history.Versions[0].DAG.HasUnknownSchedule() {
		return message.Message{}
	}
	if d.validationError != nil {
		return message.New("contrast.refused", "version", d.otherRelease.Name, "why", d.validationError.Message)
	}
	if d.other.Err() != nil {
		return message.Message{}
	}
	current := newInitialRuns(d.current, history)
	other := newInitialRuns(d.other, d.other.DAGs[slices.Index(d.current.DAGs, history)])
	other.zone = current.zone
	switch clauses := listDifferences(current, other); {
	case len(clauses) == 1:
		return message.New("contrast.one", "version", d.otherRelease.Name, "first", clauses[0])
	case len(clauses) == 2:
		return message.New("contrast.two", "version", d.otherRelease.Name, "first", clauses[0], "second", clauses[1])
	case current.selectRunIndex() < current.FirstIndex:
		return message.New("contrast.none_either", "version", d.otherRelease.Name)
	}
	return message.New("contrast.same", "version", d.otherRelease.Name)
}

// listDifferences returns at most two clauses: one on the overdue runs and one on the headline's run.
func listDifferences(current, other *initialRuns) (clauses []message.Message) {
	switch {
	case current.overdueCount == other.overdueCount:
	case other.overdueCount == 0:
		clauses = append(clauses, message.New("contrast.none_at_once"))
	default:
		clauses = append(clauses, message.New("contrast.at_once", "count", other.overdueCount))
	}
	startID := "contrast.first_on_time"
	if current.IsAlreadyRunning() {
		startID = "contrast.next_run"
	}
	currentHasRun := current.selectRunIndex() >= current.FirstIndex
	otherHasRun := other.selectRunIndex() >= other.FirstIndex
	switch {
	case current.firstOnTime >= 0 && other.firstOnTime < 0:
		return append(clauses,
			message.New("contrast.none_on_time", "until", current.formatInstant(current.scenario.Until)))
	case other.firstOnTime >= 0 && (current.firstOnTime < 0 ||
		current.runs.At(current.firstOnTime).RunAfter != other.runs.At(other.firstOnTime).RunAfter):
		return append(clauses, other.describeRun(startID, other.firstOnTime))
	case current.firstOnTime < 0 && clauses != nil, !currentHasRun && !otherHasRun:
		return clauses
	case !currentHasRun || !otherHasRun:
		return append(clauses, message.New("contrast.runs", "count", other.runs.Len()-other.FirstIndex))
	}
	run := message.New("contrast.that_run")
	if current.firstOnTime >= 0 && !current.IsAlreadyRunning() {
		run = message.New("contrast.on_time_run")
	}
	switch currentRun, otherRun := current.runs.At(current.selectRunIndex()), other.runs.At(other.selectRunIndex()); {
	case formatDS(currentRun) != formatDS(otherRun) && formatDS(otherRun) == "":
		return append(clauses, message.New("contrast.no_ds"))
	case formatDS(currentRun) != formatDS(otherRun):
		return append(clauses, message.New("contrast.ds", "run", run, "ds", formatDS(otherRun)))
	case currentRun.LogicalDate != otherRun.LogicalDate:
		return append(clauses,
			message.New("contrast.logical_date", "run", run, "when", current.formatInstant(otherRun.LogicalDate)))
	case currentRun.Interval != otherRun.Interval:
		return append(clauses, message.New("contrast.interval", "run", run))
	}
	return clauses
}
