package findings

import (
	"slices"

	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/rewrite"
	"github.com/dagtime/dagtime/engine/scenario"
)

// listRemovedVariableReaders returns the groups that read a removed variable. All DAGs share the scenario-level
// templates, so only the first DAG with a known schedule reports those.
func (rc *ruleContext) listRemovedVariableReaders() []rewrite.Group {
	isFirst := rc.ID == rc.project.firstDagID
	return slices.DeleteFunc(slices.Clone(rc.getGroups()), func(group rewrite.Group) bool {
		return group.GetTaskID() == "" && !isFirst || rewrite.ListRemovedVariables(rc.getDAG(), group) == nil
	})
}

func checkRemovedVariables(rc *ruleContext) *Finding {
	groups := rc.listRemovedVariableReaders()
	if len(groups) == 0 {
		return nil
	}
	names := rewrite.ListRemovedVariables(rc.getDAG(), groups...)
	f := newFinding(
		Note, message.New("findings.removed.title", "names", describeNames(names)),
		message.New("findings.removed.after_upgrade"),
	)
	if !rc.scenario.Airflow.HasExecutionDate {
		f.Severity, f.Details[0] = Error, message.New("findings.removed.fails", "version", rc.scenario.Airflow.Name)
	}
	f.TaskID = groups[0].GetTaskID()
	if !rc.getDAG().HasUnknownSchedule() {
		f.listRemedies = func() []remedy { return rc.listUpgradeRemedies(f, groups, names) }
	}
	return f
}

// listUpgradeRemedies adds the replacement of each of names to f, and returns the remedy that applies them all.
func (rc *ruleContext) listUpgradeRemedies(f *Finding, groups []rewrite.Group, names []string) []remedy {
	upgrade := rewrite.PlanUpgrade(rc.scenario, rc.ID, groups, rc.budget)
	if upgrade == nil || !rc.budget.yieldAndCheckBudget() {
		return nil
	}
	f.Details = append(f.Details, upgrade.DescribeReplacements(names)...)
	label := message.New("findings.fix.replace", "count", len(names))
	if upgrade.PinsTimetable && len(upgrade.Expressions) > 0 {
		f.addDetail(message.New("findings.removed.dates_differ"))
		label = message.New("findings.fix.replace_and_retime", "count", len(names))
		if rc.IsAlreadyRunning() && !rc.scenario.Airflow.HasExecutionDate {
			f.addDetail(message.New("findings.removed.already_running"))
		}
	}
	for _, edit := range upgrade.Edits {
		f.EditedSources = append(f.EditedSources, edit.Source.Text)
	}
	return []remedy{{label: label, apply: func(s *scenario.Scenario) { upgrade.Apply(s, upgrade.Edits...) }}}
}
