package scenario_test

import (
	"errors"
	"fmt"
	"time"

	"github.com/dagtime/dagtime/engine/scenario"
)

func ExampleValidate() {
	daily, _ := scenario.ParseCron("0 5 * * *")
	seoul, _ := scenario.LoadZone("Asia/Seoul")
	now := time.Date(2024, 3, 1, 0, 0, 0, 0, time.UTC)
	s := &scenario.Scenario{
		Airflow: scenario.Airflow210,
		From:    scenario.NewInstant(now),
		Until:   scenario.NewInstant(now.AddDate(0, 0, 7)),
		DAGs: []scenario.DAG{{
			ID:       "etl",
			Timezone: seoul,
			Schedule: scenario.Schedule{Kind: scenario.CronSchedule, Crons: []*scenario.Cron{daily}},
		}},
	}
	if err, ok := errors.AsType[*scenario.FieldError](scenario.Validate(s)); ok {
		fmt.Println(err)
	}
	s.DAGs[0].StartDate = scenario.NewDate(now)
	fmt.Println(scenario.Validate(s))
	// Output:
	// dags[0].start_date: scenario.start_date_required (version=2.10)
	// <nil>
}
