// Package rewrite changes the user's templates without changing what they mean. Localize moves a template's dates
// into a time zone, and PlanUpgrade replaces the variables that Airflow 3 removed. Findings, template cards and
// Compare all offer the edits of this package.
package rewrite

import (
	"slices"

	"github.com/dagtime/dagtime/engine/internal/template"
	"github.com/dagtime/dagtime/engine/internal/trial"
	"github.com/dagtime/dagtime/engine/scenario"
)

// Template is a source with the variables that it reads.
type Template struct {
	template.Source
	uses []variableUse
}

// Group is the templates whose dates belong together: one scenario-level template, or all those of one task.
type Group []Template

// ListGroups returns the groups of a DAG as first deployed, then those that its edits add.
func ListGroups(s *scenario.Scenario, dagID string) (groups []Group) {
	dags := []*scenario.DAG{s.FindDAG(dagID)}
	for _, event := range s.Events {
		if event.DagID == dagID && event.EditedDAG != nil {
			dags = append(dags, event.EditedDAG)
		}
	}
	isListed := map[sourceKey]bool{}
	for _, dag := range dags {
		for _, source := range template.ListSources(s, dag) {
			if isListed[newSourceKey(source)] {
				continue
			}
			isListed[newSourceKey(source)] = true
			if len(groups) == 0 || source.Task == nil || groups[len(groups)-1][0].Task != source.Task {
				groups = append(groups, nil)
			}
			groups[len(groups)-1] = append(groups[len(groups)-1], Template{source, listUses(source.Text)})
		}
	}
	return groups
}

// GetTaskID returns the id of the task that owns the group, or "" for a scenario-level template.
func (g Group) GetTaskID() string { return newSourceKey(g[0].Source).taskID }

// Reads reports whether a template of the group reads one of the variables.
func (g Group) Reads(names ...string) bool {
	return slices.ContainsFunc(g, func(t Template) bool {
		return slices.ContainsFunc(t.uses, func(u variableUse) bool { return slices.Contains(names, u.name) })
	})
}

// ReadsAsValue is Reads without the uses whose tag is part of a name, such as "table_{{ ds }}" or "{{ ds }}/data".
func (g Group) ReadsAsValue(names ...string) bool {
	return slices.ContainsFunc(g, func(t Template) bool {
		return slices.ContainsFunc(t.uses, func(u variableUse) bool {
			return slices.Contains(names, u.name) && !t.isPartOfName(u)
		})
	})
}

type sourceKey struct{ taskID, text string }

func newSourceKey(source template.Source) sourceKey {
	if source.Task == nil {
		return sourceKey{text: source.Text}
	}
	return sourceKey{source.Task.ID, source.Text}
}

// Edit replaces the text of a source.
type Edit struct {
	Source template.Source
	Text   string
}

// ApplyEdits changes the templates of a DAG in s, which must come from trial.CopyScenario.
func ApplyEdits(s *scenario.Scenario, dagID string, edits []Edit) {
	texts := map[sourceKey]string{}
	for _, edit := range edits {
		texts[newSourceKey(edit.Source)] = edit.Text
		// An import also lists the sources of tasks at the scenario's level.
		texts[sourceKey{text: edit.Source.Text}] = edit.Text
	}
	replaceSources := func(taskID string, sources []string) []string {
		sources = slices.Clone(sources)
		for i, source := range sources {
			if text, isEdited := texts[sourceKey{taskID, source}]; isEdited {
				sources[i] = text
			}
		}
		return sources
	}
	s.Templates = replaceSources("", s.Templates)
	trial.VisitDagVersions(s, dagID, func(dag *scenario.DAG) {
		dag.Tasks = slices.Clone(dag.Tasks)
		for i := range dag.Tasks {
			dag.Tasks[i].Templates = replaceSources(dag.Tasks[i].ID, dag.Tasks[i].Templates)
		}
	})
}
