package scheduler

import (
	"cmp"
	"slices"

	"github.com/dagtime/dagtime/engine/scenario"
)

// CopyWithoutTasks returns a scenario that has only the DAG dagID and its events, without tasks.
func CopyWithoutTasks(s *scenario.Scenario, dagID string) *scenario.Scenario {
	copied := &scenario.Scenario{Airflow: s.Airflow, Config: s.Config, From: s.From, Until: s.Until}
	if dag := s.FindDAG(dagID); dag != nil {
		copied.DAGs = []scenario.DAG{*removeTasks(s, *dag)}
	}
	for _, event := range s.Events {
		if event.DagID != dagID {
			continue
		}
		if event.EditedDAG != nil {
			event.EditedDAG = removeTasks(s, *event.EditedDAG)
		}
		copied.Events = append(copied.Events, event)
	}
	return copied
}

// removeTasks returns dag without tasks. It keeps the start_date and end_date that the tasks gave its timetable.
func removeTasks(s *scenario.Scenario, dag scenario.DAG) *scenario.DAG {
	compareDates := func(a, b *scenario.Date) int {
		return cmp.Compare(s.ResolveDate(&dag, a, s.From), s.ResolveDate(&dag, b, s.From))
	}
	startDates, endDates := listBoundingDates(&dag)
	if len(startDates) > 0 {
		dag.StartDate = slices.MinFunc(startDates, compareDates)
	}
	if len(endDates) > 0 {
		dag.EndDate = slices.MaxFunc(endDates, compareDates)
	}
	dag.Tasks = nil
	if dag.Schedule.AssetMode != "" { // The copy has no producer, so only the timetable remains.
		dag.Schedule = dag.Schedule.WithoutAssets()
	}
	return &dag
}
