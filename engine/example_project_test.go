package engine_test

import (
	"context"
	"fmt"
	"log"
	"testing/fstest"
	"time"

	"github.com/dagtime/dagtime/engine"
)

// importSalesProject imports a daily DAG with the given cron expression, and a DAG that waits for it at 05:00.
func importSalesProject(e *engine.Engine, release, cron string) engine.Deployment {
	const imports = "from datetime import datetime, timedelta\nfrom airflow import DAG\n"
	result, err := e.ImportProject(context.Background(), fstest.MapFS{
		"dags/sales.py": {Data: []byte(imports + `from airflow.operators.bash import BashOperator
with DAG("sales", schedule="` + cron + `", start_date=datetime(2026, 1, 1), catchup=False):
    BashOperator(task_id="load", bash_command="load {{ ds }}")
`)},
		"dags/report.py": {Data: []byte(imports + `from airflow.sensors.external_task import ExternalTaskSensor
with DAG("report", schedule="0 5 * * *", start_date=datetime(2026, 1, 1), catchup=False):
    ExternalTaskSensor(task_id="wait", external_dag_id="sales", execution_delta=timedelta(hours=3))
`)},
	}, engine.ProjectOptions{Airflow: release})
	if err != nil {
		log.Fatal(err)
	}
	return result.NewDeployment(time.Date(2027, 1, 10, 12, 0, 0, 0, time.UTC))
}

func ExampleEngine_CheckProject() {
	e, _ := engine.New(engine.Options{})
	groups, err := e.CheckProject(
		context.Background(), importSalesProject(e, "2.10", "0 3 * * *"), engine.AnalysisOptions{WorkerCount: 2},
	)
	if err != nil {
		log.Fatal(err)
	}
	for _, group := range groups {
		fmt.Println(group.Title)
		for _, d := range group.Diagnostics {
			fmt.Printf("%s:%d: %s\n%s\n", d.File, d.Line, d.Title, d.Code)
		}
	}
	// Output:
	// Sensors that find no upstream run
	// dags/report.py:5: wait waits for a run that sales never has.
	// execution_delta=timedelta(hours=2),
}

func ExampleEngine_AnalyzeUpgrade() {
	e, _ := engine.New(engine.Options{})
	older, newer := importSalesProject(e, "2.10", "0 2 * * *"), importSalesProject(e, "3.1", "0 2 * * *")
	report, err := e.AnalyzeUpgrade(context.Background(), older, newer, engine.AnalysisOptions{})
	if err != nil {
		log.Fatal(err)
	}
	for _, group := range report.Groups {
		fmt.Println(group.Diagnostics[0].DagID+":", group.Diagnostics[0].Title)
	}
	fmt.Println(report.Config)
	// Output:
	// sales: The run due on Mon 11 Jan 2027, 02:00 UTC gets ds 2027-01-11 instead of ds 2027-01-10.
	// sales: No run gets the ds 2027-01-10.
	// [scheduler]
	// create_cron_data_intervals = True
}

func ExampleEngine_DiffDeployments() {
	e, _ := engine.New(engine.Options{})
	older, newer := importSalesProject(e, "3.1", "0 2 * * *"), importSalesProject(e, "3.1", "0 3 * * *")
	diff, err := e.DiffDeployments(context.Background(), older, newer, engine.AnalysisOptions{})
	if err != nil {
		log.Fatal(err)
	}
	for _, change := range diff.DAGs {
		fmt.Println(change.DagID, change.Kind+":", change.Diagnostics[0].Title)
	}
	// Output:
	// report affected: wait waits for a run that sales never has.
	// sales changed: Two runs share the ds 2027-01-10.
}
