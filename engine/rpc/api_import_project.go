package rpc

import (
	"context"

	"github.com/dagtime/dagtime/engine"
	"github.com/dagtime/dagtime/engine/scenario"
)

// publicProject represents the type ImportedProject of web/engine.d.ts.
type publicProject struct{}

type importProjectRequest struct {
	Files          map[string]string `json:"files"`
	Airflow        string            `json:"airflow"`
	DAGDirectories []string          `json:"dagDirectories"`
	ImportRoots    []string          `json:"importRoots"`
	// Answers has null for a variable that is not set.
	Answers map[string]*string `json:"answers"`
}

func (e *Server) importProject(request importProjectRequest) (response encodedJSON[publicProject], err error) {
	options := engine.ProjectOptions{
		Airflow: request.Airflow, DAGDirectories: request.DAGDirectories, ImportRoots: request.ImportRoots,
		Answers: map[string]string{},
	}
	for key, answer := range request.Answers {
		if answer == nil {
			options.UnsetVariables = append(options.UnsetVariables, key)
		} else {
			options.Answers[key] = *answer
		}
	}
	fsys, err := e.newEngine().NewProjectFS(request.Files, nil)
	if err != nil {
		return response, err
	}
	imported, err := e.newEngine().ImportProject(context.Background(), fsys, options)
	if err != nil {
		return response, err
	}
	response.text = scenario.AppendJSON(nil, append(
		encodeImportResult(imported), scenario.Member{Key: "config", Value: imported.Config.ToObject()},
		scenario.Member{Key: "project", Value: encodeProject(imported.Project)},
	))
	return response, nil
}

func encodeProject(project *engine.Project) scenario.Object {
	release := scenario.Object{
		{Key: "source", Value: string(project.ReleaseSource)}, {Key: "message", Value: project.ReleaseReason.Text},
	}
	if project.ReleaseFile != "" {
		release = append(release, encodeLocation(project.ReleaseFile, project.ReleaseLine)...)
	}
	importErrors, variables := []any{}, []any{}
	for _, importError := range project.ImportErrors {
		importErrors = append(importErrors, append(
			scenario.Object{{Key: "id", Value: importError.ID}, {Key: "message", Value: importError.Message}},
			encodeLocation(importError.File, importError.Line)...,
		))
	}
	for _, variable := range project.Variables {
		locations := []any{}
		for _, location := range variable.Locations {
			locations = append(locations, encodeLocation(location.File, location.Line))
		}
		variables = append(variables, scenario.Object{
			{Key: "key", Value: variable.Key}, {Key: "defaults", Value: encodeStrings(variable.Defaults)},
			{Key: "locations", Value: locations}, {Key: "dag_ids", Value: encodeStrings(variable.DagIDs)},
			{Key: "answered", Value: variable.IsAnswered},
		})
	}
	return scenario.Object{
		{Key: "dag_directories", Value: encodeStrings(project.DAGDirectories)},
		{Key: "import_roots", Value: encodeStrings(project.ImportRoots)},
		{Key: "dag_files", Value: encodeStrings(project.DAGFiles)}, {Key: "release", Value: release},
		{Key: "import_errors", Value: importErrors}, {Key: "variables", Value: variables},
	}
}

func encodeLocation(file string, line int) scenario.Object {
	return scenario.Object{{Key: "file", Value: file}, {Key: "line", Value: line}}
}
