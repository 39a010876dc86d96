package engine

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/dagtime/dagtime/engine/internal/dagimport"
	"github.com/dagtime/dagtime/engine/scenario"
)

// ImportOptions configures ImportDAGs.
type ImportOptions struct {
	// Airflow is a release name such as "3.1". If it is empty, the release is the one that the source suggests, or
	// else FallbackAirflow, or else scenario.DefaultRelease.
	Airflow, FallbackAirflow string
	// File is copied to each DAG and note.
	File string
}

// ImportResult contains the DAGs that Airflow would find in a file or a project.
type ImportResult struct {
	Airflow *scenario.Release
	// DAGs is sorted by id. DAG.Unknown lists the keys that the file does not determine.
	DAGs []scenario.DAG
	// Pools maps each named pool of a task to scenario.UnlimitedSlots.
	Pools map[string]int
	// Templates lists the file's fully known Jinja sources, sorted and without duplicates.
	Templates []string
	Notes     []ImportNote
	// Config contains the scheduling options of a project's airflow.cfg, Dockerfile or Compose file.
	Config scenario.Config
	// Project is nil in a result of ImportDAGs.
	Project *Project
}

// ImportNote is a diagnostic for a line of a DAG file.
type ImportNote struct {
	ID, Message string
	// Level has the values of the JavaScript API's ImportNote.level.
	Level string
	File  string
	Line  int
	// DAG is nil for a note on the whole file.
	DAG *scenario.DAG
}

// ImportDAGs extracts the DAGs from the Python code in source without executing it.
// The work is bounded by a step limit, so ctx is checked only at the start.
func (e *Engine) ImportDAGs(ctx context.Context, source string, options ImportOptions) (*ImportResult, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	file, release, fieldError := dagimport.ImportFile(dagimport.Request{
		Source: source, Airflow: options.Airflow, Fallback: options.FallbackAirflow, File: options.File,
	})
	if fieldError != nil {
		return nil, e.localizeError(fieldError)
	}
	result := &ImportResult{Airflow: release, Pools: map[string]int{}, Templates: slices.Clone(file.ScenarioTemplates)}
	result.Notes = e.convertNotes(file.Notes, options.File, nil)
	slices.SortStableFunc(file.DAGs, func(a, b *dagimport.DAG) int { return cmp.Compare(a.ID, b.ID) })
	for _, dag := range file.DAGs {
		if dag.Found {
			result.addDAG(dag.DAG)
			result.Notes = append(result.Notes, e.convertNotes(dag.Notes, options.File, &dag.DAG)...)
		}
	}
	result.compactTemplates()
	return result, nil
}

func (r *ImportResult) compactTemplates() {
	slices.Sort(r.Templates)
	r.Templates = slices.DeleteFunc(slices.Compact(r.Templates), func(source string) bool {
		return strings.Contains(source, scenario.UnknownMarker)
	})
}

func (r *ImportResult) addDAG(dag scenario.DAG) {
	r.DAGs = append(r.DAGs, dag)
	for _, task := range dag.Tasks {
		r.Templates = append(r.Templates, task.Templates...)
		if task.Pool != scenario.DefaultPool && task.Pool != "" {
			r.Pools[task.Pool] = scenario.UnlimitedSlots
		}
	}
}

func (e *Engine) convertNotes(notes []dagimport.Note, file string, dag *scenario.DAG) (converted []ImportNote) {
	for _, note := range notes {
		note.File = file
		converted = append(converted, e.convertNote(note, dag))
	}
	return converted
}

func (e *Engine) convertNote(note dagimport.Note, dag *scenario.DAG) ImportNote {
	return ImportNote{
		ID: note.Message.ID, Message: e.catalogue.FormatText(note.Message), Level: string(note.Level),
		File: note.File, Line: note.Line, DAG: dag,
	}
}

// NewScenario returns a scenario that simulates the imported DAGs between from and until.
func (r *ImportResult) NewScenario(from, until time.Time) *scenario.Scenario {
	return &scenario.Scenario{
		Airflow: r.Airflow, From: scenario.NewInstant(from), Until: scenario.NewInstant(until),
		Config: r.Config, DAGs: slices.Clone(r.DAGs), Pools: maps.Clone(r.Pools),
	}
}
