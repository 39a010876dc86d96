package impact

import (
	"slices"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/findings"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/rewrite"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/template"
	"github.com/dagtime/dagtime/engine/internal/trial"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// dateSource is a template, or stands for a context key that a Python callable reads.
type dateSource struct {
	template.Source
	// contextKey is empty for a template.
	contextKey string
}

// listSources returns the distinct templates and context keys of dag's tasks.
func listSources(dag *scenario.DAG) (sources []dateSource) {
	isListed := map[string]bool{}
	addSource := func(text, contextKey string, task *scenario.Task) {
		if !isListed[text] {
			isListed[text] = true
			sources = append(sources, dateSource{template.Source{Text: text, Task: task}, contextKey})
		}
	}
	for i := range dag.Tasks {
		task := &dag.Tasks[i]
		for _, text := range task.Templates {
			addSource(text, "", task)
		}
		for _, key := range task.ContextKeys {
			addSource("{{ "+key+" }}", key, task)
		}
	}
	return sources
}

// renderingDiff is how the sources of a DAG render in two runs.
type renderingDiff struct {
	// changed describes the first date that differs, in task changedTaskID.
	changed       message.Message
	changedTaskID string
	// failures are those that only the second run has.
	failures []sourceFailure
}

// sourceFailure is the reason why a source does not render.
type sourceFailure struct {
	dateSource
	reason message.Message
}

// diffRenderings renders the newer DAG's sources for two runs, each with the release of its history.
func (c *dagChange) diffRenderings(
	before, after *scheduler.History, beforeRun, afterRun *scheduler.DagRun,
) (diff renderingDiff) {
	newContext := func(project *findings.Project, h *scheduler.History, run *scheduler.DagRun) *template.Context {
		return trial.Sample{Scenario: project.IsolateDAG(h.ID), History: h, Run: run}.NewContext()
	}
	older, newer := newContext(c.older, before, beforeRun), newContext(c.newer, after, afterRun)
	for _, source := range listSources(c.after) {
		c.yield()
		compiled := template.Compile(source.Text)
		result := compiled.RenderTags(newer.ForTask(source.Task))
		if result.Failure == nil && !diff.changed.IsZero() {
			continue
		}
		switch old := compiled.RenderTags(older.ForTask(source.Task)); {
		case old.Failure != nil:
		case result.Failure == nil:
			diff.changed, diff.changedTaskID = describeChangedTag(source, old.Tags, result.Tags), source.Task.ID
		case !result.Failure.Limit && !rewrite.ReadsRemovedVariable(c.after, source.Text): // That is a finding.
			diff.failures = append(diff.failures, sourceFailure{source, result.Failure.Message})
		}
	}
	return diff
}

// describeChangedTag describes the first date among tags that differs from that in oldTags, or returns a zero Message.
func describeChangedTag(source dateSource, oldTags, tags []template.Tag) message.Message {
	for i, tag := range tags[:min(len(tags), len(oldTags))] {
		if !tag.IsDate || tag.Value == oldTags[i].Value || tag.Source != oldTags[i].Source {
			continue
		}
		args := []any{
			"task", source.Task.ID, "value", scenario.TruncateText(tag.Value),
			"old_value", scenario.TruncateText(oldTags[i].Value),
		}
		if source.contextKey != "" {
			return message.New("impact.dates.callable", append(args, "key", source.contextKey)...)
		}
		return message.New("impact.dates.template", append(args, "template", scenario.TruncateText(tag.Source))...)
	}
	return message.Message{}
}

// addFailures reports failures as one diagnostic, if there are any.
func (c *dagChange) addFailures(
	id string, severity findings.Severity, failures []sourceFailure, details ...message.Message,
) {
	if len(failures) == 0 {
		return
	}
	first := failures[0]
	args := []any{"task", first.Task.ID, "version", c.newer.Scenario.Airflow.Name}
	title := message.New("impact.fails.template", args...)
	if first.contextKey != "" {
		title = message.New("impact.fails.callable", append(args, "key", first.contextKey)...)
	} else {
		details = slices.Insert(details, 0, first.reason)
	}
	if len(failures) > 1 {
		details = append(details, message.New("impact.fails.others", "count", len(failures)-1))
	}
	c.locateTask(c.addDiagnostic(id, severity, title, details...), first.Task.ID)
}

// simulateUnscheduledRun returns the history of the DAG in project with one run: from asset or, if that is empty, from
// the command line with logicalDate, which can be nil. It returns nil if Airflow creates no such run.
func (c *dagChange) simulateUnscheduledRun(
	project *findings.Project, asset string, logicalDate *tz.Instant,
) *scheduler.History {
	s := scheduler.CopyWithoutTasks(project.IsolateDAG(c.after.ID), c.after.ID)
	s.Until, s.DAGs[0].Schedule = trial.ClampInstant(s.From+tz.Hour), scenario.Schedule{}
	s.Events = []scenario.Event{{At: s.From, Action: scenario.Trigger, DagID: c.after.ID, LogicalDate: logicalDate}}
	if asset != "" {
		s.DAGs[0].Schedule = scenario.Schedule{Kind: scenario.AssetTriggered, Assets: []string{asset}}
		task := scenario.NewTask("produce")
		task.Outlets, s.Events[0].DagID = []string{asset}, c.after.ID+".producer"
		s.DAGs = append(s.DAGs, scenario.DAG{ID: s.Events[0].DagID, Tasks: []scenario.Task{task}})
	}
	sim, fieldError := trial.Simulate(c.yield, s)
	if fieldError != nil || sim.DAGs[0].Runs.Len() == 0 {
		return nil
	}
	return sim.DAGs[0]
}

// listUnscheduledFailures returns the sources that start to fail in a run of simulateUnscheduledRun.
func (c *dagChange) listUnscheduledFailures(asset string, logicalDate *tz.Instant) []sourceFailure {
	before := c.simulateUnscheduledRun(c.older, asset, logicalDate)
	after := c.simulateUnscheduledRun(c.newer, asset, logicalDate)
	if before == nil || after == nil {
		return nil
	}
	return c.diffRenderings(before, after, new(before.Runs.At(0)), new(after.Runs.At(0))).failures
}

// addUnscheduledFailures reports the sources that start to fail in the runs that no timetable creates.
// hasScheduledRuns means that the failures that do not depend on the kind of run are reported already.
func (c *dagChange) addUnscheduledFailures(hasScheduledRuns bool) {
	schedule := c.after.Schedule
	isManual := schedule.Kind == scenario.NoSchedule && !c.after.IsUnknown("schedule") &&
		!c.newer.IsTriggered(c.after.ID)
	if hasScheduledRuns && len(schedule.Assets) == 0 {
		return
	}
	datedFailures := c.listUnscheduledFailures("", new(c.newer.Scenario.From))
	if !hasScheduledRuns {
		c.addFailures("template-fails", findings.Error, datedFailures)
	}
	listDatelessFailures := func(asset string) []sourceFailure {
		return slices.DeleteFunc(c.listUnscheduledFailures(asset, nil), func(failure sourceFailure) bool {
			return slices.ContainsFunc(
				datedFailures,
				func(other sourceFailure) bool { return other.Text == failure.Text },
			)
		})
	}
	switch {
	case len(schedule.Assets) > 0:
		c.addFailures("no-logical-date", findings.Error, listDatelessFailures(schedule.Assets[0]),
			message.New("impact.dateless.assets"))
	case isManual:
		c.addFailures("no-logical-date", findings.Warning, listDatelessFailures(""),
			message.New("impact.dateless.manual"))
	}
}

// isStartVariable reports whether the variable name depends on the logical date or the start of the data interval.
func isStartVariable(name string) bool {
	return rewrite.IsDSVariable(name) || name == "ts" || strings.HasPrefix(name, "ts_") ||
		strings.HasSuffix(name, "logical_date") || strings.HasSuffix(name, "execution_date") ||
		strings.Contains(name, "data_interval_start")
}

// isEndVariable reports whether the variable name depends on the end of the data interval.
func isEndVariable(name string) bool {
	return strings.Contains(name, "data_interval_end") || strings.HasPrefix(name, "next_")
}

// readsVariable reports whether a template or a callable of the newer DAG reads a variable that matches.
func (c *dagChange) readsVariable(matches func(name string) bool) bool {
	return slices.ContainsFunc(listSources(c.after), func(source dateSource) bool {
		return slices.ContainsFunc(rewrite.ListVariables(source.Text), matches)
	})
}

// getSeverityIfRead returns Error if a task reads a variable that matches, and otherwise Warning.
func (c *dagChange) getSeverityIfRead(matches func(name string) bool) findings.Severity {
	if c.readsVariable(matches) {
		return findings.Error
	}
	return findings.Warning
}

// getDateSeverity returns the severity of a lost or repeated date.
func (c *dagChange) getDateSeverity() findings.Severity {
	return c.getSeverityIfRead(func(name string) bool { return isStartVariable(name) || isEndVariable(name) })
}
