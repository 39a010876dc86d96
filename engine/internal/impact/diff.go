package impact

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/findings"
	"github.com/dagtime/dagtime/engine/internal/job"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/trial"
	"github.com/dagtime/dagtime/engine/scenario"
)

// DeploymentDiff is what deploying new DAG files over running ones does.
type DeploymentDiff struct {
	// Summary contains complete sentences.
	Summary []message.Message
	// DAGs is sorted by the highest severity, then by id. It omits each DAG on whose runs the deployment has no effect.
	DAGs []DAGChange
}

// ChangeKind is how a deployment changes a DAG.
type ChangeKind string

// The kinds of change.
const (
	Added    ChangeKind = "added"
	Removed  ChangeKind = "removed"
	Renamed  ChangeKind = "renamed"
	Changed  ChangeKind = "changed"
	Affected ChangeKind = "affected" // the DAG is unchanged, and depends on one that is not
)

// DAGChange is the effect of a deployment on one DAG or, if DagID is empty, on one file that does not load.
type DAGChange struct {
	// PreviousID is set for a renamed DAG.
	DagID, PreviousID string
	Kind              ChangeKind
	File              string
	Line              int
	// Diagnostics is not empty, and sorted by severity.
	Diagnostics []findings.Diagnostic
}

// deploymentChange is a change of the DAG files.
type deploymentChange struct {
	change
	// isEdited contains the DAGs of newer that older lacks or defines differently, and isRemoved those that no longer
	// load.
	isEdited, isRemoved map[string]bool
	// wasUnread contains the files of older that may define DAGs that its scenario lacks.
	wasUnread map[string]bool
	// previousIDs maps the id of each renamed DAG to its id in older.
	previousIDs map[string]string
}

// DiffDeployments reports the effect of deploying newer over older, whose DAGs are running.
func DiffDeployments(older, newer Deployment, options Options) *DeploymentDiff {
	now := newer.Scenario.From
	c := &deploymentChange{
		older: newRunningProject(older.Scenario, now, older.IsComplete), zone: options.Zone,
		newer: newRunningProject(newer.Scenario, now, newer.IsComplete), isRescheduled: map[string]bool{},
		isEdited: map[string]bool{}, isRemoved: map[string]bool{},
	}
	dags := c.newer.Scenario.DAGs
	for i := range dags {
		options.Workers.Yield()
		before := c.older.FindDAG(dags[i].ID)
		c.isRescheduled[dags[i].ID] = c.hasOtherTimetable(before, &dags[i])
		c.isEdited[dags[i].ID] = c.isRescheduled[dags[i].ID] || encodeBehavior(before) != encodeBehavior(&dags[i])
	}
	removals := c.listRemovals(older, newer)
	c.buildTransition()
	c.wasUnread = older.listBrokenFiles()
	for _, file := range older.PartialFiles {
		c.wasUnread[file] = true
	}
	results := make([]DAGChange, len(dags))
	options.Workers.ForEach(len(dags), func(yield job.YieldFunc, _, index int) {
		results[index] = c.analyzeDeployment(yield, &dags[index])
	})
	var changes []DAGChange
	for _, result := range append(removals, results...) {
		result.Diagnostics = options.removeIgnored(result.Diagnostics)
		if len(result.Diagnostics) > 0 {
			changes = append(changes, result)
		}
	}
	slices.SortStableFunc(changes, func(a, b DAGChange) int {
		return cmp.Or(
			a.Diagnostics[0].Severity.GetRank()-b.Diagnostics[0].Severity.GetRank(),
			cmp.Compare(a.DagID, b.DagID),
		)
	})
	return &DeploymentDiff{c.summarize(changes), changes}
}

// listRemovals returns the files that no longer load, and the DAGs of older that newer lacks and has not renamed.
// It sets c.isRemoved and c.previousIDs.
func (c *deploymentChange) listRemovals(older, newer Deployment) (changes []DAGChange) {
	isBroken := newer.listBrokenFiles()
	for _, d := range listNewImportErrors(older, newer) {
		changes = append(changes, DAGChange{
			DagID: d.DagID, Kind: Changed, File: d.File, Line: d.Line, Diagnostics: []findings.Diagnostic{d},
		})
	}
	var removed []*scenario.DAG
	for i := range c.older.Scenario.DAGs {
		dag := &c.older.Scenario.DAGs[i]
		if c.newer.FindDAG(dag.ID) == nil {
			c.isRemoved[dag.ID] = isBroken[dag.File] || !slices.Contains(newer.PartialFiles, dag.File)
			if !isBroken[dag.File] {
				removed = append(removed, dag)
			}
		}
	}
	c.previousIDs, removed = c.matchRenames(removed)
	for _, dag := range removed {
		removal, kind := dagChange{before: dag}, Removed
		if c.isRemoved[dag.ID] {
			removal.addDiagnostic("dag-removed", findings.Note, message.New("impact.removed.title"))
		} else {
			kind = Changed
			removal.addNotAnalyzed(message.New("impact.removed.unknown"))
		}
		changes = append(changes, DAGChange{dag.ID, "", kind, dag.File, dag.Line, removal.diagnostics})
	}
	return changes
}

// matchRenames pairs each of removed with the only added DAG that has its task ids, and its file or its schedule. It
// returns the ids of the pairs, and the remaining elements of removed.
func (c *deploymentChange) matchRenames(removed []*scenario.DAG) (map[string]string, []*scenario.DAG) {
	previousIDs := map[string]string{}
	getKeys := []func(*scenario.DAG) string{
		func(dag *scenario.DAG) string { return dag.File + " " + strings.Join(listTaskIDs(dag), " ") },
		encodeBehavior,
	}
	for _, getKey := range getKeys {
		addedIDs, removedCounts := map[string][]string{}, map[string]int{}
		for i := range c.newer.Scenario.DAGs {
			dag := &c.newer.Scenario.DAGs[i]
			if c.older.FindDAG(dag.ID) == nil && previousIDs[dag.ID] == "" && !dag.IsUnknown("dag_id") {
				key := getKey(dag)
				addedIDs[key] = append(addedIDs[key], dag.ID)
			}
		}
		for _, dag := range removed {
			removedCounts[getKey(dag)]++
		}
		removed = slices.DeleteFunc(removed, func(dag *scenario.DAG) bool {
			key := getKey(dag)
			isRenamed := len(addedIDs[key]) == 1 && removedCounts[key] == 1 && !dag.IsUnknown("dag_id")
			if isRenamed {
				previousIDs[addedIDs[key][0]], c.isRemoved[dag.ID] = dag.ID, true
			}
			return isRenamed
		})
	}
	return previousIDs, removed
}

// analyzeDeployment returns the change of after.
func (c *deploymentChange) analyzeDeployment(yield job.YieldFunc, after *scenario.DAG) DAGChange {
	result := DAGChange{
		DagID:      after.ID,
		PreviousID: c.previousIDs[after.ID],
		Kind:       Changed,
		File:       after.File,
		Line:       after.Line,
	}
	dag := &dagChange{
		change: &c.change, yield: yield, before: c.older.FindDAG(cmp.Or(result.PreviousID, after.ID)), after: after,
		findsFixes: true,
	}
	dependsOnChange := slices.ContainsFunc(after.Tasks, func(task scenario.Task) bool {
		return c.isEdited[task.GetLinkedDagID()] || c.isRemoved[task.GetLinkedDagID()]
	})
	switch {
	case result.PreviousID != "":
		result.Kind = Renamed
	case dag.before == nil:
		result.Kind = Added
	case !c.isEdited[after.ID] && !dependsOnChange:
		return result
	case !c.isEdited[after.ID]:
		result.Kind = Affected
	}
	switch err := scenario.Validate(c.newer.IsolateDAG(after.ID)); {
	case err != nil:
		dag.addNotAnalyzed(message.AsFieldError(err).Message)
	case result.Kind == Added && c.wasUnread[after.File]:
		result.Kind = Changed
		dag.addNotAnalyzed(message.New("impact.added.unknown"))
	case result.Kind == Added, result.Kind == Renamed:
		dag.addFirstRuns()
	case c.isRescheduled[after.ID]:
		dag.addScheduleChange()
	}
	if dag.before != nil {
		dag.addTaskChanges()
	}
	dag.addNewFindings()
	dag.addRemovedTargets(c.isRemoved)
	result.Diagnostics = findings.SortDiagnostics(dag.diagnostics)
	return result
}

// addFirstRuns reports a DAG that Airflow has no runs of, because it is added or renamed.
func (c *dagChange) addFirstRuns() {
	index := len(c.diagnostics)
	if c.before == nil {
		c.addDiagnostic("dag-added", findings.Note,
			message.New("impact.added.title", "schedule", describeSchedule(c.after)))
	} else {
		c.addDiagnostic("dag-renamed", findings.Warning,
			message.New("impact.renamed.title", "dag", c.before.ID), message.New("impact.renamed.detail"))
	}
	if key := findUnknownKey(c.after, "catchup", "end_date"); key != "" {
		c.addNotAnalyzed(message.New("impact.unknown_key", "key", key))
		return
	}
	if c.after.Schedule.Kind == scenario.Continuous {
		return
	}
	s := trial.IsolateDAG(c.newer.Scenario, *c.after)
	s.DAGs[0].AlreadyRunning = false
	history, fieldError := trial.SimulateDAG(c.yield, s)
	if fieldError != nil {
		c.addNotAnalyzed(fieldError.Message)
		return
	}
	count := c.addImmediateRuns(history, 0)
	if count < history.Runs.Len() {
		next := history.Runs.At(count)
		c.diagnostics[index].Details = append(c.diagnostics[index].Details, message.New(
			"impact.added.next", "when", c.describeInstant(history, next.RunAfter), "date", describeDate(&next),
		))
	}
	if count > 0 && c.before != nil && findUnknownKey(c.before) == "" {
		c.addRepeatedRun(new(history.Runs.At(count - 1)))
	}
}

// addScheduleChange reports a running DAG whose schedule, dates, zone or catchup change.
func (c *dagChange) addScheduleChange() {
	title := message.New("impact.schedule.title", "changes", c.describeChangedKeys())
	index := len(c.diagnostics)
	c.addDiagnostic("schedule-changed", findings.Note, title)
	if err := scenario.Validate(c.older.IsolateDAG(c.before.ID)); err != nil {
		c.addNotAnalyzed(message.AsFieldError(err).Message)
		return
	}
	t := c.simulateTransition("catchup", "end_date")
	if t == nil {
		return
	}
	d := &c.diagnostics[index]
	before, after := c.findLastingDifference(t)
	switch {
	case before != nil || after != nil:
		d.Details = append(d.Details, c.describeDifference(t, before, after))
		if after == nil {
			d.Severity = findings.Warning
		}
		c.addCutover(t, c.getDateSeverity())
	case t.Actual.Runs.Len() > 0:
		d.Details = append(d.Details, message.New("impact.schedule.no_effect"))
	}
}

// addTaskChanges notes the tasks that are added or removed, if both graphs are known.
func (c *dagChange) addTaskChanges() {
	if c.before.IsUnknown("tasks") || c.after.IsUnknown("tasks") {
		return
	}
	oldIDs, ids := listTaskIDs(c.before), listTaskIDs(c.after)
	addChange := func(messageID string, taskIDs []string) {
		if len(taskIDs) > 0 {
			title := message.New(messageID, "tasks", findings.DescribeIDs(taskIDs))
			c.addDiagnostic("tasks-changed", findings.Note, title)
		}
	}
	addChange("impact.tasks.added", subtractSorted(ids, oldIDs))
	addChange("impact.tasks.removed", subtractSorted(oldIDs, ids))
}

// addRemovedTargets reports each sensor or trigger on a DAG in isRemoved, instead of the finding missing-dag.
func (c *dagChange) addRemovedTargets(isRemoved map[string]bool) {
	for i := range c.after.Tasks {
		task := &c.after.Tasks[i]
		if !isRemoved[task.GetLinkedDagID()] {
			continue
		}
		c.diagnostics = slices.DeleteFunc(c.diagnostics, func(d findings.Diagnostic) bool {
			return d.ID == "missing-dag" && d.TaskID == task.ID
		})
		args := []any{"task", task.ID, "dag", task.GetLinkedDagID()}
		title := message.New("impact.removed_target.sensor", args...)
		if task.GetClass() == scenario.TriggerDagRunOperator {
			title = message.New("impact.removed_target.trigger", args...)
		}
		c.locateTask(c.addDiagnostic("missing-dag", findings.Error, title), task.ID)
	}
}

func (c *deploymentChange) summarize(changes []DAGChange) (sentences []message.Message) {
	var counts []message.Message
	for _, kind := range []ChangeKind{Added, Removed, Renamed, Changed, Affected} {
		count := 0
		for _, change := range changes {
			if change.Kind == kind {
				count++
			}
		}
		if count > 0 {
			counts = append(counts, message.New("impact.diff."+string(kind), "count", count))
		}
	}
	sentences = []message.Message{message.New("impact.diff.none")}
	if counts != nil {
		timestamp := trial.DescribeInstant(c.newer.Scenario.From, cmp.Or(c.zone, c.newer.Scenario.GetDefaultZone()))
		sentences = []message.Message{message.New("impact.diff.counts", "counts", counts, "when", timestamp)}
	}
	unknownCount := 0
	for i := range c.newer.Scenario.DAGs {
		if c.newer.Scenario.DAGs[i].HasUnknownSchedule() {
			unknownCount++
		}
	}
	if unknownCount > 0 {
		sentences = append(sentences, message.New("impact.diff.unknown", "count", unknownCount))
	}
	return sentences
}
