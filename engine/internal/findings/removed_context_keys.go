package findings

import (
	"slices"

	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/rewrite"
	"github.com/dagtime/dagtime/engine/internal/template"
	"github.com/dagtime/dagtime/engine/scenario"
)

// contextUse is a read of a context key by the Python callable of task.
type contextUse struct {
	scenario.SourceName
	task *scenario.Task
}

// listRemovedContextUses returns the reads of removed context keys, those that raise first.
func listRemovedContextUses(dag *scenario.DAG) []contextUse {
	var required, optional []contextUse
	for i := range dag.Tasks {
		task := &dag.Tasks[i]
		uses := slices.Clone(task.ContextUses)
		for _, key := range task.ContextKeys {
			if !slices.ContainsFunc(uses, func(use scenario.SourceName) bool { return use.Name == key }) {
				uses = append(uses, scenario.SourceName{Name: key, File: task.File, Line: task.Line})
			}
		}
		for _, use := range uses {
			switch {
			case !template.IsLegacy(use.Name):
			case use.IsOptional:
				optional = append(optional, contextUse{use, task})
			default:
				required = append(required, contextUse{use, task})
			}
		}
	}
	return append(required, optional...)
}

// checkRemovedContextKeys is checkRemovedVariables for Python callables.
func checkRemovedContextKeys(rc *ruleContext) *Finding {
	uses := listRemovedContextUses(rc.getDAG())
	if len(uses) == 0 {
		return nil
	}
	var names []string
	for _, use := range uses {
		if !slices.Contains(names, use.Name) {
			names = append(names, use.Name)
		}
	}
	first, release := uses[0], rc.scenario.Airflow
	args := []any{"task", first.task.ID, "name", first.Name, "version", release.Name}
	f := newFinding(Note, message.New("findings.removed.title_context", "names", describeNames(names)))
	switch {
	case len(first.task.ContextUses) == 0: // context_keys alone does not record whether the code has a default.
		f.addDetail(message.New("findings.removed.callable_reads", args...))
		if !release.HasExecutionDate {
			f.Severity = Error
		}
	case release.HasExecutionDate && first.IsOptional:
		f.addDetail(message.New("findings.removed.callable_default_after_upgrade", args...))
	case release.HasExecutionDate:
		f.addDetail(message.New("findings.removed.callable_after_upgrade", args...))
	case first.IsOptional:
		f.Severity = Warning
		f.addDetail(message.New("findings.removed.callable_default", args...))
	default:
		f.Severity = Error
		f.addDetail(message.New("findings.removed.callable_fails", args...))
	}
	f.TaskID = first.task.ID
	f.File, f.Line = rc.getDAG().Locate(first.File, first.Line)
	f.listRemedies = func() []remedy {
		rc.addContextReplacements(f, names)
		return nil // The scenario does not contain the callable's source, so there is no edit to simulate.
	}
	return f
}

// addContextReplacements adds to f the Python expressions that have the values of names in Airflow 2.
func (rc *ruleContext) addContextReplacements(f *Finding, names []string) {
	if rc.getDAG().HasUnknownSchedule() {
		return
	}
	upgrade := rewrite.PlanUpgrade(rc.scenario, rc.ID, rewrite.ListContextGroups(names), rc.budget)
	if upgrade == nil {
		return
	}
	for name, expression := range upgrade.Expressions {
		upgrade.Expressions[name] = rewrite.ConvertToPython(expression)
	}
	f.Details = append(f.Details, upgrade.DescribeReplacements(names)...)
	f.Code = upgrade.Expressions[names[0]]
	if upgrade.PinsTimetable && len(upgrade.Expressions) > 0 {
		f.addDetail(message.New("findings.removed.dates_differ"))
	}
}
