package engine

import (
	"cmp"
	"context"
	"io/fs"
	"slices"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/dagimport"
	"github.com/dagtime/dagtime/engine/internal/job"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/project"
	"github.com/dagtime/dagtime/engine/scenario"
)

// ProjectOptions configures ImportProject. Paths are slash-separated and relative to the root of the file system.
type ProjectOptions struct {
	// Airflow is a release name such as "3.1". If it is empty, the release is the one that the project pins, or else
	// FallbackAirflow if the source allows it, or else the one that the source suggests.
	Airflow, FallbackAirflow string
	// DAGDirectories and ImportRoots replace the detected ones if they are not empty.
	DAGDirectories, ImportRoots []string
	// Files, if not empty, restricts the DAG files to these files and directories. Imports resolve as usual.
	Files []string
	// Answers maps a ProjectVariable.Key to the variable's value.
	Answers map[string]string
	// UnsetVariables lists the keys of variables that are not set, so that the code's own defaults apply.
	UnsetVariables []string
	// WorkerCount is the number of files that are imported in parallel. The result does not depend on it.
	// With 0 or 1, ImportProject starts no goroutine.
	WorkerCount int
	// OnProgress, if not nil, is called on the caller's goroutine after each DAG file.
	OnProgress func(doneCount, totalCount int)
}

// Project describes how a directory tree was imported.
type Project struct {
	// DAGDirectories are searched for DAG files, and ImportRoots for modules.
	DAGDirectories, ImportRoots []string
	ReleaseSource               ReleaseSource
	// ReleaseFile and ReleaseLine locate the pin or the import that determined the release.
	ReleaseFile string
	ReleaseLine int
	// ReleaseReason is a sentence that names the release and its source.
	ReleaseReason Message
	// DAGFiles lists the files that pass .airflowignore and safe mode, sorted.
	DAGFiles []string
	// ImportErrors has one entry for each file that Airflow would list as broken, sorted by file.
	ImportErrors []ImportError
	// Variables is sorted by key, and includes the answered ones.
	Variables []ProjectVariable
}

// ReleaseSource is the origin of a project's Airflow release.
type ReleaseSource string

// The sources of a release.
const (
	ReleaseFromOption   ReleaseSource = "option"
	ReleaseFromPin      ReleaseSource = "pin"
	ReleaseFromImports  ReleaseSource = "imports" // a lower bound that the DAG files imply
	ReleaseFromFallback ReleaseSource = "fallback"
)

// ImportError is the first error of a file. ImportResult.Notes also contains it.
type ImportError struct {
	ID, Message, File string
	Line              int
	// DAGs are those of the file that Airflow does not load. They are not in ImportResult.DAGs.
	DAGs []scenario.DAG
}

// ProjectVariable is an environment variable or Airflow Variable that determines a DAG's id, schedule, dates or zone.
type ProjectVariable struct {
	// Key is "env:NAME" or "var:NAME".
	Key, Name string
	// IsAirflowVariable is false for an environment variable.
	IsAirflowVariable bool
	// Defaults lists the distinct default values in the source.
	Defaults  []string
	Locations []Location
	// DagIDs lists the DAGs that are unknown for lack of an answer, sorted.
	DagIDs     []string
	IsAnswered bool
}

// Location is a line of a project's file.
type Location struct {
	File string
	Line int
}

// ImportProject extracts the DAGs that Airflow would find in fsys, without executing any code. fsys is an Airflow home,
// a repository that contains some, or a DAGs directory. The ids of the result's DAGs are unique: a DAG with "dag_id" in
// DAG.Unknown has one that is derived from its file name.
func (e *Engine) ImportProject(ctx context.Context, fsys fs.FS, options ProjectOptions) (*ImportResult, error) {
	var imported *project.Result
	var fieldError *message.FieldError
	err := job.Run(ctx, func(yield job.YieldFunc) {
		imported, fieldError = project.Import(fsys, project.Options(options), yield)
	})
	if err != nil || fieldError != nil {
		return nil, cmp.Or(err, e.localizeError(fieldError.ToError()))
	}
	result := &ImportResult{
		Airflow: imported.Release, Config: imported.Config, Pools: map[string]int{},
		DAGs: make([]scenario.DAG, 0, len(imported.DAGs)), Project: e.convertProject(imported),
	}
	for _, dag := range imported.DAGs {
		result.addDAG(*dag)
	}
	for _, note := range imported.Notes {
		result.Notes = append(result.Notes, e.convertNote(note.Note, note.DAG))
	}
	result.compactTemplates()
	return result, nil
}

func (e *Engine) convertProject(imported *project.Result) *Project {
	converted := &Project{
		DAGDirectories: imported.DAGDirectories, ImportRoots: imported.ImportRoots, DAGFiles: imported.DAGFiles,
		ReleaseSource: ReleaseSource(imported.Source), ReleaseFile: imported.File, ReleaseLine: imported.Line,
		ReleaseReason: e.localizeMessage(imported.Reason),
	}
	for _, importError := range imported.ImportErrors {
		converted.ImportErrors = append(converted.ImportErrors, ImportError{
			ID: importError.Message.ID, Message: e.catalogue.FormatText(importError.Message),
			File: importError.File, Line: importError.Line, DAGs: importError.DAGs,
		})
	}
	for _, variable := range imported.Variables {
		converted.Variables = append(converted.Variables, convertVariable(variable))
	}
	return converted
}

func convertVariable(variable project.Variable) ProjectVariable {
	_, name, _ := strings.Cut(variable.Key, ":")
	converted := ProjectVariable{
		Key: variable.Key, Name: name, IsAirflowVariable: strings.HasPrefix(variable.Key, dagimport.VariablePrefix),
		DagIDs: variable.DagIDs, IsAnswered: variable.IsAnswered,
	}
	for _, read := range variable.Reads {
		converted.Locations = append(converted.Locations, Location{read.File, read.Line})
		if read.HasDefault && !slices.Contains(converted.Defaults, read.Default) {
			converted.Defaults = append(converted.Defaults, read.Default)
		}
	}
	converted.Locations = slices.Compact(converted.Locations)
	return converted
}

// NewProjectFS returns a file system for ImportProject. files maps paths to text; a path may have backslashes or a
// leading "./". unreadPaths are files that exist, for directory listings, but whose content is unknown.
func (e *Engine) NewProjectFS(files map[string]string, unreadPaths []string) (fs.FS, error) {
	fsys, fieldError := project.NewMemoryFS(files, unreadPaths)
	return fsys, e.localizeError(fieldError.WithField("files").ToError())
}

// OpenProjectZip returns a file system for ImportProject with the content of a zip archive.
func (e *Engine) OpenProjectZip(data []byte) (fs.FS, error) {
	fsys, fieldError := project.OpenZip(data)
	return fsys, e.localizeError(fieldError.ToError())
}
