package engine_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"testing"
	"testing/fstest"
	"time"

	"github.com/dagtime/dagtime/engine"
	"github.com/dagtime/dagtime/engine/internal/conformancetest"
	"github.com/dagtime/dagtime/engine/scenario"
)

// recordedSensor is how often a real ExternalTaskSensor requested a date in 2027 that its DAG does not have.
type recordedSensor struct {
	DagID         string `json:"dag_id"`
	TaskID        string `json:"task_id"`
	ExternalDagID string `json:"external_dag_id"`
	MissCount     int    `json:"miss_count"`
}

func importRecordedDeployment(t *testing.T, e *engine.Engine, c conformancetest.Case) engine.Deployment {
	var project struct{ Files map[string]string }
	if err := json.Unmarshal(c.JSON, &project); err != nil {
		t.Fatal(err)
	}
	files := fstest.MapFS{}
	for path, text := range project.Files {
		files[path] = &fstest.MapFile{Data: []byte(text)}
	}
	result := must(e.ImportProject(t.Context(), files, engine.ProjectOptions{Airflow: c.Airflow}))
	return result.NewDeployment(time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC))
}

func TestCheckProjectMatchesRecordedSensorsAndAdvise(t *testing.T) {
	e, sensorCount := must(engine.New(engine.Options{})), 0
	for _, c := range conformancetest.Load(t, "project*.jsonl.gz") {
		d := importRecordedDeployment(t, e, c)
		if len(d.Scenario.DAGs) == 0 {
			continue
		}
		var checked, advised []string
		for _, group := range must(e.CheckProject(t.Context(), d, engine.AnalysisOptions{WorkerCount: 2})) {
			for _, f := range group.Diagnostics {
				if f.ID != "missing-dag" {
					checked = append(checked, fmt.Sprintln(f.ID, f.DagID, f.TaskID, f.File, f.Line, f.Code))
				}
			}
		}
		d.Scenario.Until += scenario.Day
		found, err := e.Advise(t.Context(), d.Scenario)
		if err != nil {
			t.Errorf("%s: %v", c.Name, err)
			continue
		}
		for _, f := range found {
			advised = append(advised, fmt.Sprintln(f.ID, f.DagID, f.TaskID, f.File, f.Line, f.Code))
		}
		slices.Sort(checked)
		slices.Sort(advised)
		if !slices.Equal(checked, advised) {
			t.Errorf("%s: CheckProject returns %q, and Advise %q", c.Name, checked, advised)
		}
		var expected struct{ Sensors []recordedSensor }
		c.DecodeExpected(t, &expected)
		for _, sensor := range expected.Sensors {
			if d.Scenario.FindDAG(sensor.ExternalDagID) == nil {
				continue
			}
			sensorCount++
			isReported := slices.ContainsFunc(found, func(f engine.Finding) bool {
				return f.ID == "sensor-misses" && f.DagID == sensor.DagID && f.TaskID == sensor.TaskID
			})
			if isReported != (sensor.MissCount > 0) {
				t.Errorf("%s: sensor-misses is reported: %t, for %+v", c.Name, isReported, sensor)
			}
		}
	}
	if sensorCount == 0 {
		t.Error("the cases contain no sensor")
	}
}

func TestProjectAnalysesCanBeCancelled(t *testing.T) {
	e := must(engine.New(engine.Options{}))
	older, newer := importSalesProject(e, "2.10", "0 2 * * *"), importSalesProject(e, "3.1", "0 3 * * *")
	newOptions := func() (context.Context, engine.AnalysisOptions) {
		ctx, cancel := context.WithCancel(t.Context())
		return ctx, engine.AnalysisOptions{WorkerCount: 2, OnProgress: func(int, int) { cancel() }}
	}
	ctx, options := newOptions()
	_, checkErr := e.CheckProject(ctx, older, options)
	ctx, options = newOptions()
	_, upgradeErr := e.AnalyzeUpgrade(ctx, older, newer, options)
	ctx, options = newOptions()
	_, diffErr := e.DiffDeployments(ctx, older, newer, options)
	for _, err := range []error{checkErr, upgradeErr, diffErr} {
		if !errors.Is(err, context.Canceled) {
			t.Errorf("error %v, expected context.Canceled", err)
		}
	}
}
