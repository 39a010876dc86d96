package engine_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"strings"
	"time"

	"github.com/dagtime/dagtime/engine"
)

const (
	exampleLink = "https://docs.example/#schedule=0+5+*+*+*&start_date=2025-03-01&timezone=Asia/Seoul&catchup=true" +
		"&from=2025-03-03&until=2025-03-04T12:00&template={{ds}}"
	exampleSource = `import pendulum
from airflow import DAG
from airflow.operators.bash import BashOperator

with DAG("etl", schedule="0 5 * * *", start_date=pendulum.datetime(2025, 3, 1, tz="Asia/Seoul"), catchup=True):
    BashOperator(task_id="load", bash_command="load {{ ds }}")
`
)

// must returns value, and exits if err is not nil.
func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func ExampleEngine_Simulate() {
	e := must(engine.New(engine.Options{}))
	s := must(e.ParseLink(exampleLink, time.Now()))
	simulation := must(e.Simulate(context.Background(), s, engine.SimulateOptions{}))
	for run := range simulation.Runs() {
		fmt.Println(run.StartedAt.Format(time.RFC3339), "ds", run.Rendered[0].Text)
	}
	// Output:
	// 2025-03-02T15:00:00Z ds 2025-02-28
	// 2025-03-02T20:00:00Z ds 2025-03-01
	// 2025-03-03T20:00:00Z ds 2025-03-02
}

func ExampleEngine_ImportDAGs() {
	e, ctx := must(engine.New(engine.Options{})), context.Background()
	imported := must(e.ImportDAGs(ctx, exampleSource, engine.ImportOptions{Airflow: "2.10"}))
	from := time.Date(2025, 3, 2, 0, 0, 0, 0, time.UTC)
	simulation := must(e.Simulate(ctx, imported.NewScenario(from, from.Add(time.Hour)), engine.SimulateOptions{}))
	for run := range simulation.Runs() {
		task := run.Tasks[0]
		fmt.Println(run.DagID, task.TaskID, task.State, task.Rendered["load {{ ds }}"].Text)
	}
	// Output: etl load success load 2025-02-28
}

func ExampleEngine_Advise() {
	e := must(engine.New(engine.Options{}))
	for _, finding := range must(e.Advise(context.Background(), must(e.ParseLink(exampleLink, time.Now())))) {
		if finding.ID == "ds-not-local-date" {
			preview := finding.Fix.Previews[0]
			fmt.Println(preview.Template, preview.Before.Text, "becomes", preview.After.Text)
		}
	}
	// Output: {{ds}} 2025-03-01 becomes 2025-03-02
}

func ExampleEngine_FormatLink() {
	e := must(engine.New(engine.Options{}))
	s := must(e.DecodeScenario([]byte(`{"airflow": "3.1", "from": "2025-03-03T00:00:00Z",
		"until": "2025-03-05T00:00:00Z", "dags": [{"dag_id": "etl", "schedule": "@daily"}]}`)))
	fmt.Println(must(e.FormatLink(s, engine.LinkOptions{})))
	// Output: #v1&airflow=3.1&dag_id=etl&schedule=@daily&from=2025-03-03&until=2025-03-05&v=1
}

func ExampleEngine_Export() {
	e := must(engine.New(engine.Options{}))
	document := must(e.Export(context.Background(), exampleLink, engine.CSV, engine.ExportOptions{}))
	for line := range strings.Lines(document.Text) {
		fmt.Println(strings.Split(line, ",")[1])
	}
	// Output:
	// run_id
	// scheduled__2025-02-28T20:00:00+00:00
	// scheduled__2025-03-01T20:00:00+00:00
	// scheduled__2025-03-02T20:00:00+00:00
}

func ExampleError() {
	_, err := must(engine.New(engine.Options{})).ParseLink("#airflow=3.1&schedule=@dayly", time.Now())
	if inputError, ok := errors.AsType[*engine.Error](err); ok {
		fmt.Println(inputError.Field, inputError.ID, inputError.Fixes)
	}
	// Output: schedule cron.unknown_preset [@daily]
}
