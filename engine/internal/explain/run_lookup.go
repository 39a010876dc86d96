package explain

import (
	"strings"
	"time"

	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// maxCandidates is the number of neighboring runs that a lookup compares with the referenced date.
const maxCandidates = 100

// RunLookup explains the dates of a real run, or why the simulation has no such run.
type RunLookup struct {
	// RunIndex is an index into the DAG's runs, or -1.
	RunIndex int
	Summary  message.Message
	Details  []message.Message
}

// runResolver resolves one RunReference against one DAG. date is its run_after if isRunAfter, or else its logical date.
type runResolver struct {
	*initialRuns
	reference  RunReference
	date       tz.Instant
	isRunAfter bool
}

// LookUpRun finds the simulated run that reference identifies.
func LookUpRun(sim *scheduler.Simulation, history *scheduler.History, reference RunReference) RunLookup {
	r := runResolver{initialRuns: newInitialRuns(sim, history), reference: reference}
	switch {
	case reference.LogicalDate.IsSet():
		r.date = reference.LogicalDate
	case reference.RunAfter.IsSet():
		r.date, r.isRunAfter = reference.RunAfter, true
	default:
		r.date, r.isRunAfter = reference.IDDate, r.idContainsRunAfter() || reference.LacksLogicalDate
	}
	runID := scenario.TruncateText(reference.RunID)
	index := r.findIndex(r.runs)
	switch {
	case index >= 0:
		return RunLookup{index, message.New("lookup.found", "id", runID, "number", index+1), r.explainRun(index)}
	case history.Versions[0].DAG.HasUnknownSchedule():
		reason := message.New("headline.unknown_schedule")
		return RunLookup{-1, message.New("lookup.absent", "id", runID), []message.Message{reason}}
	case !reference.isPlannedByTimetable():
		return RunLookup{-1, message.New("lookup.triggered", "id", runID), r.explainTriggeredRun()}
	}
	return RunLookup{-1, message.New("lookup.absent", "id", runID), append(r.explainID(), r.explainAbsence()...)}
}

// FindTriggeredRun returns a reference to the manual run whose run id is runID, which need not contain a date.
func FindTriggeredRun(history *scheduler.History, runID string) (reference RunReference, found bool) {
	runs := history.FirstAttempts()
	for _, span := range runs.Spans() {
		if span.Reason != scheduler.Triggered {
			continue
		}
		for _, run := range runs.Window(span.First, span.First+span.Count) {
			id, _ := run.ID()
			if id == runID {
				reference = parseRunID(id)
				reference.RunAfter = tz.Floor(run.RunAfter, tz.Second)
				return reference, true
			}
		}
	}
	return reference, false
}

func (r runResolver) idContainsRunAfter() bool {
	if r.reference.Type == scheduler.Scheduled {
		return r.scenario.Airflow.ScheduledRunIDUsesRunAfter
	}
	return r.scenario.Airflow.RunAfterOrdersRuns
}

// findIndex returns the index in runs of the referenced run, or -1. Dates match to the second.
func (r runResolver) findIndex(runs *scheduler.Runs) int {
	index := runs.Search(r.date)
	// runs is ordered by run_after, which can be far from the logical date.
	if !r.isRunAfter {
		run, exists := r.FindRun(r.date)
		if exists {
			index = runs.Search(tz.Floor(run.RunAfter, tz.Second))
		}
	}
	for index, run := range runs.Window(index, index+maxCandidates) {
		date := run.LogicalDate
		if r.isRunAfter {
			date = run.RunAfter
		}
		isPlanned := run.Type == scheduler.Scheduled || run.Type == scheduler.Backfill
		if date.IsSet() && tz.Floor(date, tz.Second) == r.date && isPlanned == r.reference.isPlannedByTimetable() {
			return index
		}
	}
	return -1
}

// explainID states which date the run id contains, if the lookup relied on it.
func (r runResolver) explainID() []message.Message {
	if r.date != r.reference.IDDate || r.reference.LogicalDate.IsSet() && r.idContainsRunAfter() {
		return nil
	}
	id := "lookup.id_is_logical_date"
	if r.isRunAfter {
		id = "lookup.id_is_run_after"
	}
	return []message.Message{message.New(id, "version", r.scenario.Airflow.Name)}
}

func (r runResolver) explainRun(index int) []message.Message {
	run := r.runs.At(index)
	details := append(r.explainID(), r.explainDates(run)...)
	simulatedID, isExact := run.ID()
	simulated := parseRunID(simulatedID)
	if isExact && (simulated.Type != r.reference.Type || simulated.IDDate != r.reference.IDDate) {
		details = append(details, message.New("lookup.other_id", "id", simulatedID, "version", r.scenario.Airflow.Name))
	}
	return details
}

// explainDates derives a run's data interval, logical date and ds from one another.
func (r runResolver) explainDates(run scheduler.DagRun) []message.Message {
	if _, hasPartition := run.GetPartition(); hasPartition {
		return []message.Message{message.New("headline.partitioned")}
	}
	if !run.LogicalDate.IsSet() {
		return []message.Message{message.New("lookup.no_logical_date", "when", r.formatInstant(run.RunAfter))}
	}
	var id string
	switch {
	case run.Type == scheduler.Manual || run.Type == scheduler.OperatorTriggered:
		id = "lookup.manual_interval"
	case run.Type != scheduler.Scheduled && run.Type != scheduler.Backfill:
		id = "lookup.asset_interval"
	case run.Interval.Start == run.Interval.End:
		id = "lookup.empty_interval"
	default:
		id = "lookup.interval"
	}
	var details []message.Message
	if run.Interval.IsSet() {
		start, end := r.formatInstant(run.Interval.Start), r.formatInstant(run.Interval.End)
		details = append(details, message.New(id, "start", start, "end", end))
	}
	return append(details,
		message.New("lookup.ds", "utc", run.LogicalDate.UTC().Format(time.DateTime), "ds", formatDS(run)))
}

// explainTriggeredRun infers the dates of a manual or asset-triggered run that no event of the scenario creates.
func (r runResolver) explainTriggeredRun() []message.Message {
	details := r.explainID()
	run := scheduler.DagRun{Type: r.reference.Type, LogicalDate: r.date, RunAfter: r.date}
	run.Interval.Start, run.Interval.End = tz.Unset, tz.Unset
	switch {
	case r.reference.LacksLogicalDate:
		run.LogicalDate = tz.Unset
	case r.isRunAfter:
		return append(details, message.New("lookup.needs_row"))
	case run.Type == scheduler.Manual && r.reference.RunAfter.IsSet():
		run.Interval = r.VersionAt(r.date).Timetable.InferManualDataInterval(r.reference.RunAfter)
	case run.Type == scheduler.Manual:
		run.Interval = r.VersionAt(r.date).Timetable.InferManualDataInterval(r.date)
	}
	return append(details, r.explainDates(run)...)
}

// explainAbsence returns the reason why the simulation has no scheduled run with the referenced date.
func (r runResolver) explainAbsence() []message.Message {
	restriction := r.VersionAt(r.date).RestrictionAt(r.scenario.From)
	skippedIndex := r.findIndex(r.Skipped())
	lastIndex := r.runs.Len() - 1
	isPastLastRun := lastIndex < 0 || r.date > r.runs.At(lastIndex).LogicalDate
	var reason message.Message
	switch {
	case skippedIndex >= 0:
		reason = message.New("lookup." + string(r.Skipped().At(skippedIndex).Reason))
	case r.date < restriction.Earliest:
		reason = message.New("lookup.before_start_date", "when", r.formatInstant(restriction.Earliest))
	case restriction.Latest.IsSet() && r.date > restriction.Latest:
		reason = message.New("lookup.after_end_date", "when", r.formatInstant(restriction.Latest))
	case r.date > r.scenario.Until,
		isPastLastRun && r.NextRunInfo.End > r.scenario.Until && r.date >= r.NextRunInfo.Start:
		reason = message.New("lookup.after_until", "when", r.formatInstant(r.scenario.Until))
	case r.IsPausedAt(r.date):
		reason = message.New("lookup.paused", "when", r.formatInstant(r.date))
	default:
		reason = message.New("lookup.off_schedule", "when", r.formatInstant(r.date))
	}
	if !r.Versions[0].DAG.AlreadyRunning && r.date < r.scenario.From && r.date >= restriction.Earliest {
		return []message.Message{reason, message.New("lookup.new_dag", "when", r.formatInstant(r.scenario.From))}
	}
	return []message.Message{reason}
}

// ResolveRunText looks up text, which is a run id or a row of `airflow dags list-runs`, in the DAG that it names or
// else in history. It returns the history that it searched, or nil if text is not a run reference.
func ResolveRunText(
	sim *scheduler.Simulation,
	history *scheduler.History,
	text string,
) (*scheduler.History, RunLookup) {
	reference, found := ParseRunReference(text, sim.Scenario.Airflow)
	if !found {
		reference, found = FindTriggeredRun(history, strings.TrimSpace(text))
	}
	if !found {
		return nil, RunLookup{}
	}
	for _, other := range sim.DAGs {
		if other.ID == reference.DagID {
			history = other
		}
	}
	dag := history.Versions[0].DAG
	// A single DAG with the default dag_id matches any dag_id.
	isUnnamed := !dag.IsImported() && len(sim.DAGs) == 1 && dag.ID == scenario.DefaultDAGID(1)
	lookup := RunLookup{RunIndex: -1, Summary: message.New("lookup.other_dag",
		"id", scenario.TruncateText(reference.RunID), "dag", scenario.TruncateText(reference.DagID))}
	if reference.DagID == "" || reference.DagID == history.ID || isUnnamed || dag.IsUnknown("dag_id") {
		lookup = LookUpRun(sim, history, reference)
	}
	return history, lookup
}
