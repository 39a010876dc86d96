package trial

import (
	"slices"

	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/template"
	"github.com/dagtime/dagtime/engine/scenario"
)

const (
	maxPreviews         = 3
	maxPreviewedSources = 200
)

// Sample is a run for which the templates of Scenario are rendered. History may come from a simulation without
// Scenario's tasks, or of another release. Run is nil if the DAG has no run.
type Sample struct {
	Scenario *scenario.Scenario
	History  *scheduler.History
	Run      *scheduler.DagRun
}

// WithRelease returns a copy of s that renders templates with the context of release.
func (s Sample) WithRelease(release *scenario.Release) Sample {
	s.Scenario = new(*s.Scenario)
	s.Scenario.Airflow = release
	return s
}

// NewContext returns the run's template context, with the release and the tasks of s.Scenario.
func (s Sample) NewContext() *template.Context {
	run, dagVersion, dag := *s.Run, *s.Run.Version, *s.Run.Version.DAG
	if len(dag.Tasks) == 0 {
		dag.Tasks = s.Scenario.FindDAG(dag.ID).Tasks
	}
	run.Version, dagVersion.Scenario, dagVersion.DAG = &dagVersion, s.Scenario, &dag
	return template.NewContext(s.History, &run)
}

// Render returns the result of a source with its tags, or nil if s.Run is nil.
func (s Sample) Render(source template.Source) *template.Result {
	if s.Run == nil {
		return nil
	}
	return new(template.Compile(source.Text).RenderTags(s.NewContext().ForTask(source.Task)))
}

func (s Sample) listSources() []template.Source {
	return template.ListSources(s.Scenario, s.Scenario.FindDAG(s.History.ID))
}

// Preview is one of the user's templates, rendered before and after a fix.
type Preview struct {
	// Source is the template before the fix.
	Source template.Source
	// Run is the run that After belongs to or, if After is nil, that Before belongs to.
	Run *scheduler.DagRun
	// Before and After are nil for a side without a run.
	Before, After *template.Result
}

// IsChanged reports whether the fix changes the rendered value.
func (p Preview) IsChanged() bool { return !isSameResult(p.Before, p.After) }

func isSameResult(a, b *template.Result) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.Text == b.Text && (a.Failure == nil) == (b.Failure == nil)
}

func containsDate(result *template.Result) bool {
	return result != nil && slices.ContainsFunc(result.Tags, func(tag template.Tag) bool { return tag.IsDate })
}

// ListPreviews renders the templates on both sides of a fix. It returns up to maxPreviews whose source or value
// changes or, if there is none, the first that contains a date.
func ListPreviews(before, after Sample) []Preview {
	oldSources, newSources := before.listSources(), after.listSources()
	var changed, unchanged []Preview
	renderCount := 0
	for i, source := range oldSources[:min(len(oldSources), len(newSources))] {
		isEdited := source.Text != newSources[i].Text
		if len(changed) == maxPreviews || renderCount >= maxPreviewedSources && !isEdited {
			continue
		}
		renderCount++
		preview := Preview{source, after.Run, before.Render(source), after.Render(newSources[i])}
		if after.Run == nil {
			preview.Run = before.Run
		}
		isDuplicate := slices.ContainsFunc(changed, func(other Preview) bool {
			return isSameResult(other.Before, preview.Before) && isSameResult(other.After, preview.After)
		})
		switch {
		case preview.Run == nil || isDuplicate:
		case !isEdited && !containsDate(preview.Before) && !containsDate(preview.After):
		case isEdited || preview.IsChanged():
			changed = append(changed, preview)
		case unchanged == nil:
			unchanged = []Preview{preview}
		}
	}
	if changed == nil {
		return unchanged
	}
	return changed
}
