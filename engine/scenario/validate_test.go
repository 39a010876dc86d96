package scenario

import (
	"bytes"
	"reflect"
	"testing"

	"github.com/dagtime/dagtime/engine/internal/conformancetest"
	"github.com/dagtime/dagtime/engine/internal/message"
)

// Validate and Decode traverse the rules separately, so this test compares them on valid and invalid scenarios.
func TestValidateMatchesDecode(t *testing.T) {
	mutations := []func(s *Scenario, dag *DAG){
		func(*Scenario, *DAG) {},
		func(s *Scenario, _ *DAG) { s.Airflow = s.Airflow.FindOtherMajor() },
		func(s *Scenario, _ *DAG) { s.Until = s.From - Second },
		func(s *Scenario, _ *DAG) { s.Pools = map[string]int{"db": -2} },
		func(s *Scenario, dag *DAG) { s.DAGs = append(s.DAGs, *dag) },
		func(_ *Scenario, dag *DAG) { dag.ID += "_renamed" },
		func(_ *Scenario, dag *DAG) { dag.ID = "a b" },
		func(_ *Scenario, dag *DAG) { dag.StartDate, dag.Catchup = nil, new(true) },
		func(_ *Scenario, dag *DAG) { dag.StartDate, dag.Schedule = nil, Schedule{Kind: Continuous} },
		func(_ *Scenario, dag *DAG) { dag.StartDate, dag.Schedule = nil, Schedule{Kind: DeltaSchedule} },
		func(_ *Scenario, dag *DAG) {
			dag.Schedule.RunImmediately = dag.Schedule.Kind == CronTriggerTimetable
			dag.Schedule.RunImmediatelyWithin = nil
		},
		func(_ *Scenario, dag *DAG) { dag.Schedule = Schedule{Kind: AssetTriggered, Assets: []string{"주문"}} },
		func(_ *Scenario, dag *DAG) { dag.MaxActiveRuns = new(-1) },
		func(_ *Scenario, dag *DAG) { dag.Params = []byte("[]") },
		func(_ *Scenario, dag *DAG) { dag.FailFast = true },
		func(_ *Scenario, dag *DAG) { dag.Tasks = dag.Tasks[len(dag.Tasks)/2:] },
		func(_ *Scenario, dag *DAG) { dag.Tasks = append(dag.Tasks, Task{ID: "no_defaults"}) },
	}
	errorIDs := map[string]bool{}
	for i, c := range conformancetest.Load(t, "*-[0-9].jsonl.gz") {
		s, err := Decode(c.Scenario)
		if err != nil {
			continue
		}
		mutations[i%len(mutations)](s, &s.DAGs[0])
		decoded, expected := Decode(Encode(s))
		s.ReapplyEdits()
		if actual := Validate(s); !reflect.DeepEqual(actual, expected) {
			t.Fatalf("%s: got %v, expected %v", Encode(s), actual, expected)
		}
		if expected != nil {
			errorIDs[message.AsFieldError(expected).Message.ID] = true
			continue
		}
		for _, j := range SortEditIndices(s.Events) {
			actual := AppendJSON(nil, s.Events[j].EditedDAG.ToObject())
			if !bytes.Equal(actual, AppendJSON(nil, decoded.Events[j].EditedDAG.ToObject())) {
				t.Fatalf("%s: the DAG after event %d is %s", Encode(s), j, actual)
			}
		}
	}
	if len(errorIDs) < 12 {
		t.Errorf("the mutations caused only %v", errorIDs)
	}
}

func TestValidateRejectsIncompleteValues(t *testing.T) {
	newScenario := func(schedule Schedule, events ...Event) *Scenario {
		return &Scenario{Airflow: Airflow31, DAGs: []DAG{{ID: "etl", Schedule: schedule}}, Events: events}
	}
	daily, err := ParseCron("@daily")
	if err != nil {
		t.Fatal(err)
	}
	for s, expectedField := range map[*Scenario]string{
		nil:                  "airflow",
		{Airflow: Airflow31}: "dags",
		newScenario(Schedule{Kind: CronSchedule}):                                   "dags[0].schedule",
		newScenario(Schedule{Kind: CronSchedule, Crons: []*Cron{{Text: "@daily"}}}): "dags[0].schedule",
		newScenario(Schedule{Kind: CronTriggerTimetable, Crons: []*Cron{daily}}):    "dags[0].schedule",
		newScenario(Schedule{}, Event{Action: Edit, DagID: "etl"}):                  "events[0].set",
	} {
		if s != nil {
			s.ReapplyEdits()
		}
		if err := message.AsFieldError(Validate(s)); err == nil || err.Field != expectedField {
			t.Errorf("%+v: got %v, expected an error at %s", s, err, expectedField)
		}
	}
}
