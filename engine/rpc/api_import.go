package rpc

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/dagtime/dagtime/engine"
	"github.com/dagtime/dagtime/engine/internal/delta"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

type importRequest struct {
	Source string `json:"source"`
	// Airflow and Fallback are as in dagimport.Request.
	Airflow  string `json:"airflow"`
	Fallback string `json:"fallback"`
	// File, if not empty, is copied to each DAG and note.
	File string `json:"file"`
}

func (e *Server) importDags(request importRequest) (response encodedJSON[publicImport], err error) {
	options := engine.ImportOptions{Airflow: request.Airflow, FallbackAirflow: request.Fallback, File: request.File}
	imported, err := e.newEngine().ImportDAGs(context.Background(), request.Source, options)
	if err != nil {
		return response, err
	}
	response.text = scenario.AppendJSON(nil, encodeImportResult(imported))
	return response, nil
}

func encodeImportResult(imported *engine.ImportResult) scenario.Object {
	dags, pools, notes := []any{}, scenario.Object{}, []any{}
	for i, dag := range imported.DAGs {
		members := encodeImportedDAG(&imported.DAGs[i])
		if imported.Project != nil && dag.IsUnknown("dag_id") { // Notes and variables refer to the derived id.
			members = slices.Insert(members, 0, scenario.Member{Key: "dag_id", Value: dag.ID})
		}
		dags = append(dags, members)
	}
	for _, name := range slices.Sorted(maps.Keys(imported.Pools)) {
		pools = append(pools, scenario.Member{Key: name, Value: imported.Pools[name]})
	}
	for _, note := range imported.Notes {
		notes = append(notes, encodeImportNote(note))
	}
	return scenario.Object{
		{Key: "airflow", Value: imported.Airflow.Name}, {Key: "dags", Value: dags}, {Key: "pools", Value: pools},
		{Key: "templates", Value: encodeStrings(imported.Templates)}, {Key: "notes", Value: notes},
	}
}

func encodeStrings(texts []string) []any {
	items := make([]any, len(texts))
	for i, text := range texts {
		items[i] = text
	}
	return items
}

func encodeImportNote(note engine.ImportNote) scenario.Object {
	object := scenario.Object{
		{Key: "id", Value: note.ID}, {Key: "level", Value: note.Level},
		{Key: "line", Value: note.Line}, {Key: "message", Value: note.Message},
	}
	if note.DAG != nil {
		object = append(object, scenario.Member{Key: "dag_id", Value: note.DAG.ID})
	}
	if note.File != "" {
		object = append(object, scenario.Member{Key: "file", Value: note.File})
	}
	return object
}

// encodeImportedDAG follows the conventions of conformance/record_import.py.
func encodeImportedDAG(dag *scenario.DAG) scenario.Object {
	settings := *dag
	settings.Tasks = nil
	o := slices.DeleteFunc(settings.ToObject(), func(m scenario.Member) bool {
		return dag.IsUnknown(m.Key) || m.Key == "dag_id" && dag.ID == ""
	})
	tasks := []any{}
	byID := func(a, b scenario.Task) int { return cmp.Compare(a.ID, b.ID) }
	for _, task := range slices.SortedFunc(slices.Values(dag.Tasks), byID) {
		task.Upstream = slices.Sorted(slices.Values(task.Upstream))
		members := task.ToObject()
		if len(task.Upstream) == 0 {
			members = slices.Insert(members, 1, scenario.Member{Key: "upstream", Value: []any{}})
		}
		tasks = append(tasks, members)
	}
	return append(convertDeltasToSeconds(o), scenario.Member{Key: "tasks", Value: tasks})
}

func convertDeltasToSeconds(o scenario.Object) scenario.Object {
	for i, member := range o {
		if schedule, ok := member.Value.(scenario.Schedule); ok {
			member.Value = schedule.ToJSONValue()
		}
		switch value := member.Value.(type) {
		case scenario.Object:
			o[i].Value = convertDeltasToSeconds(value)
		case delta.Delta:
			if !value.IsRelative {
				o[i].Value = scenario.Object{
					{Key: "timedelta", Value: scenario.Object{{Key: "seconds", Value: int(value.Length / tz.Second)}}},
				}
			}
		}
	}
	return o
}
