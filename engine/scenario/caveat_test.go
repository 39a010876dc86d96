package scenario

import "testing"

func TestTryThatCanExceedExecutionTimeoutGetsACaveat(t *testing.T) {
	timeout := new(3600)
	for name, row := range map[string]struct {
		task          Task
		expectedCount int
	}{
		"equal duration":  {Task{Duration: 3600, ExecutionTimeout: timeout}, 0},
		"longer duration": {Task{Duration: 3601, ExecutionTimeout: timeout}, 1},
		"poking sensor":   {Task{Operator: &Operator{Class: ExternalTaskSensor, ExecutionTimeout: timeout}}, 1},
		"deferred sensor": {
			Task{Operator: &Operator{Class: ExternalTaskSensor, Deferrable: true, ExecutionTimeout: timeout}}, 0,
		},
		"rescheduled sensor": {
			Task{ExecutionTimeout: timeout, Operator: &Operator{Class: TimeSensor, Mode: RescheduleMode}}, 0,
		},
	} {
		dag := DAG{Tasks: []Task{row.task, row.task}}
		if caveats := dag.ListCaveats(); len(caveats) != row.expectedCount {
			t.Errorf("%s: got the caveats %v, expected %d", name, caveats, row.expectedCount)
		}
	}
}
