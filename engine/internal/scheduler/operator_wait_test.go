package scheduler

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// decodeDAGs returns a scenario from 2024-01-10. settings are further JSON members, each followed by a comma.
func decodeDAGs(t fatalReporter, release, settings, until string, dags ...string) *scenario.Scenario {
	source := fmt.Sprintf(`{"airflow":%q,%s"from":"2024-01-10T00:00:00Z","until":"%s:00Z","dags":[%s]}`,
		release, settings, until, strings.Join(dags, ","))
	s, err := scenario.Decode([]byte(source))
	if err != nil {
		t.Fatalf("%s: %v", source, err)
	}
	return s
}

func simulateDAGs(t fatalReporter, release, settings, until string, dags ...string) *Simulation {
	sim, err := Simulate(decodeDAGs(t, release, settings, until, dags...))
	if err != nil {
		t.Fatalf("%v: %v", dags, err)
	}
	return sim
}

// formatDAG returns the JSON of a DAG whose first run is due on 2024-01-10.
func formatDAG(id, cron string, tasks ...string) string {
	return fmt.Sprintf(`{"dag_id":%q,"schedule":%q,"start_date":"2024-01-10","tasks":[%s]}`,
		id, cron, strings.Join(tasks, ","))
}

// formatSensor returns the JSON of an ExternalTaskSensor on the DAG "up", with further arguments.
func formatSensor(arguments string) string {
	return `{"task_id":"wait","operator":{"class":"ExternalTaskSensor","external_dag_id":"up"` + arguments + `}}`
}

func formatTries(ti *TaskInstance) string {
	var lines []string
	for _, try := range ti.AppendTries(nil) {
		lines = append(lines, formatShort(try.StartedAt)+"-"+formatShort(try.EndedAt)+" "+try.Outcome.String())
	}
	return strings.Join(lines, ", ")
}

func getFirstInstance(h *History) *TaskInstance { return &h.ListRunsWithTasks()[0].Tasks[0] }

// eagerCondition makes the loop simulate every check.
type eagerCondition struct{ waitCondition }

func (c eagerCondition) evaluate(now tz.Instant) (OperatorOutcome, tz.Instant) {
	outcome, _ := c.waitCondition.evaluate(now)
	return outcome, now
}

func simulateEveryCheck(s *scenario.Scenario) *Simulation {
	sim := New(s)
	for !sim.Step(1) {
		for i := range sim.polls {
			try := sim.getInstance(&sim.polls[i]).operatorTry
			if _, isEager := try.condition.(eagerCondition); !isEager {
				try.condition = eagerCondition{try.condition}
			}
		}
	}
	return sim
}

func drawSensorScenario(t *rapid.T) *scenario.Scenario {
	drawText := func(label string, values ...string) string { return rapid.SampledFrom(values).Draw(t, label) }
	drawSeconds := func(label string, maxCount int) int { return 300 * rapid.IntRange(1, maxCount).Draw(t, label) }
	pool := drawText("pool", "default_pool", "db")
	upstream := fmt.Sprintf(`{"task_id":"a","pool":"db","duration":%d}`, drawSeconds("duration", 14))
	sensor := fmt.Sprintf(`{"task_id":"wait","pool":%q,"priority_weight":%s,"retries":1,"operator":{%s,%s,`+
		`"poke_interval":%d,"timeout":%d}}`, pool, drawText("priority", "0", "5"),
		drawText("class", `"class":"ExternalTaskSensor","external_dag_id":"up"`,
			`"class":"ExternalTaskSensor","external_dag_id":"up","external_task_ids":["a"]`,
			`"class":"BaseSensorOperator"`),
		drawText("mode", `"mode":"poke"`, `"mode":"reschedule"`, `"mode":"reschedule"`, `"deferrable":true`),
		drawSeconds("poke_interval", 5), drawSeconds("timeout", 30))
	event := drawText("event", `"do":"pause","dag_id":"down"`, `"do":"pause","dag_id":"up"`,
		`"do":"clear","dag_id":"down","logical_date":"2024-01-10T01:00:00Z"`,
		`"do":"clear","dag_id":"up","logical_date":"2024-01-10T01:00:00Z"`)
	settings := fmt.Sprintf(`"pools":{"db":%s},"events":[{"at":"2024-01-10T02:20:00Z",%s},`+
		`{"at":"2024-01-10T03:05:00Z","do":"unpause","dag_id":"down"}],`, drawText("slots", "1", "2"), event)
	return decodeDAGs(t, drawText("release", "2.10", "3.4"), settings, "2024-01-10T08:00",
		formatDAG("down", "0 * * * *", sensor), formatDAG("up", drawText("cron", "0 * * * *", "0 */2 * * *"), upstream))
}

func TestOmittedChecksDoNotChangeTheResult(t *testing.T) {
	describeTries := func(sim *Simulation) (text string) {
		for _, h := range sim.DAGs {
			for _, run := range h.ListRunsWithTasks() {
				text += fmt.Sprintln(h.ID, formatShort(run.LogicalDate), formatTries(&run.Tasks[0]))
			}
		}
		return text
	}
	rapid.Check(t, func(t *rapid.T) {
		s := drawSensorScenario(t)
		sim, _ := Simulate(s)
		if actual, expected := describeTries(sim), describeTries(simulateEveryCheck(s)); actual != expected {
			t.Fatalf("actual\n%sexpected\n%s", actual, expected)
		}
	})
}

func TestWaitLogsNoChangeForEachPoke(t *testing.T) {
	sim := simulateDAGs(t, "3.1", "", "2024-01-18T00:00",
		formatDAG("down", "0 0 10 * *", formatSensor(`,"mode":"reschedule"`)), formatDAG("up", "0 1 * * *"))
	ti := getFirstInstance(sim.DAGs[0])
	if actual, expected := formatTries(ti), "10T00:00-17T00:00 failed"; actual != expected {
		t.Errorf("tries are %q, expected %q", actual, expected)
	}
	if count := len(ti.ListChanges()); count != 6 {
		t.Errorf("a week of pokes logged %d changes, expected 6", count)
	}
	if outcome := ti.OperatorResultAt(tz.MaxInstant).Outcome; outcome != SensorTimedOut {
		t.Errorf("outcome is %q, expected %q", outcome, SensorTimedOut)
	}
}

func TestSensorOnMissingDAGPassesAfterItsDuration(t *testing.T) {
	for _, arguments := range []string{`,"timeout":1`, `,"mode":"reschedule"`, `,"deferrable":true`} {
		dag := formatDAG("down", "0 0 * * *", formatSensor(arguments))
		h := simulateDAGs(t, "3.4", "", "2024-01-12T00:00", dag).DAGs[0]
		if actual, expected := formatTries(getFirstInstance(h)), "10T00:00-10T00:01 success"; actual != expected {
			t.Errorf("%s: tries are %q, expected %q", arguments, actual, expected)
		}
		if len(h.OperatorCaveats) != 1 || h.OperatorCaveats[0].Message.ID != "operator.caveat.sensed_dag_missing" {
			t.Errorf("%s: caveats are %v", arguments, h.OperatorCaveats)
		}
	}
}

func TestSensorSeesRunsInSpans(t *testing.T) {
	const pastRuns = `{"dag_id":"up","schedule":"0 * * * *","start_date":"2023-01-01","already_running":true,` +
		`"tasks":[{"task_id":"a"}]}`
	for _, row := range []struct{ upstream, arguments, expected string }{
		{pastRuns, `,"execution_delta":{"timedelta":{"days":30}},"external_task_ids":["a"]`,
			"10T00:00-10T00:00 success"},
		{pastRuns, `,"execution_delta":{"timedelta":{"days":30}}`, "10T00:00-10T00:00 success"},
		{formatDAG("up", "0 * * * *"), `,"execution_delta":{"timedelta":{"hours":-20}},"poke_interval":420`,
			"10T00:00-10T20:04 success"},
	} {
		sim := simulateDAGs(t, "3.1", "", "2024-01-12T00:00",
			formatDAG("down", "0 0 * * *", formatSensor(row.arguments)), row.upstream)
		if actual := formatTries(getFirstInstance(sim.DAGs[0])); actual != row.expected {
			t.Errorf("%s: tries are %q, expected %q", row.arguments, actual, row.expected)
		}
		if len(sim.DAGs[1].store.spans) == 0 {
			t.Errorf("%s: the sensed DAG has no span", row.arguments)
		}
	}
}

func TestBackfillJobResumesSuspendedSensors(t *testing.T) {
	const backfill = `"events":[{"at":"2024-01-10T00:00:00Z","do":"backfill","dag_id":"down",` +
		`"start_date":"2024-01-01T00:00:00Z","end_date":"2024-01-01T00:00:00Z"}],`
	for _, mode := range []string{`"mode":"reschedule"`, `"deferrable":true`} {
		sim := simulateDAGs(t, "2.10", backfill, "2024-01-10T06:00",
			`{"dag_id":"down","schedule":"0 0 * * *","start_date":"2024-01-01","catchup":false,"tasks":[`+
				`{"task_id":"wait","duration":600,"operator":{"class":"BaseSensorOperator",`+mode+`}}]}`)
		ti := getFirstInstance(sim.DAGs[0])
		if actual := formatTries(ti); actual != "10T00:00-10T00:10 success" || ti.run.Type != Backfill {
			t.Errorf("%s: tries of the %s run are %q", mode, ti.run.Type, actual)
		}
	}
}

func TestDeferredInstanceCountsPerTaskFromAirflow32(t *testing.T) {
	for release, expected := range map[string]TaskState{"3.1": TaskDeferred, "3.2": TaskScheduled} {
		sim := simulateDAGs(t, release, "", "2024-01-10T01:30", formatDAG("down", "0 * * * *",
			`{"task_id":"wait","duration":7200,"max_active_tis_per_dag":1,`+
				`"operator":{"class":"BaseSensorOperator","deferrable":true}}`))
		ti := &sim.DAGs[0].ListRunsWithTasks()[1].Tasks[0]
		chain := sim.SnapshotAt(sim.Scenario.Until).BuildChain(ti)
		if ti.State != expected || chain.Status != Progressing || chain.Root().Kind != AwaitsTime {
			t.Errorf("%s: state is %q, expected %q; the root is %q", release, ti.State, expected, chain.Root().Kind)
		}
	}
}

func TestSensorsThatFillAPoolAreADeadlock(t *testing.T) {
	sensor := strings.Replace(formatSensor(""), "{", `{"pool":"db",`, 1)
	for slotCount, expected := range map[int]ChainStatus{1: Deadlock, 2: Progressing} {
		sim := simulateDAGs(t, "3.1", fmt.Sprintf(`"pools":{"db":%d},`, slotCount), "2024-01-10T00:30",
			formatDAG("down", "0 0 * * *", sensor), formatDAG("up", "0 0 * * *",
				`{"task_id":"a"}`, `{"task_id":"b","pool":"db","duration":3600,"upstream":["a"]}`))
		chain := sim.SnapshotAt(sim.Scenario.Until).BuildChain(getFirstInstance(sim.DAGs[0]))
		if chain.Status != expected {
			t.Errorf("%d slots: status is %d, expected %d", slotCount, chain.Status, expected)
		}
	}
}

func formatTrigger(dagID string, duration int) string {
	return fmt.Sprintf(`{"task_id":"start","duration":%d,"operator":{"class":"TriggerDagRunOperator",`+
		`"trigger_dag_id":%q}}`, duration, dagID)
}

func TestTriggerCycleIsBounded(t *testing.T) {
	for duration, expected := range map[int][2]int{0: {2, 1}, 600: {7, 0}} {
		dag := formatDAG("a", "0 0 * * *", formatTrigger("a", duration))
		h := simulateDAGs(t, "3.4", "", "2024-01-10T01:00", dag).DAGs[0]
		if actual := [2]int{h.Runs.Len(), len(h.OperatorCaveats)}; actual != expected {
			t.Errorf("duration %d: run and caveat counts are %v, expected %v", duration, actual, expected)
		}
	}
}

func TestHorizonIncludesTriggeredRuns(t *testing.T) {
	s := decodeDAGs(t, "3.1", "", "2024-01-10T01:00", formatDAG("a", "0 0 * * *", formatTrigger("b", 600)),
		`{"dag_id":"b","schedule":null,"tasks":[{"task_id":"work","duration":7200}]}`)
	s.Until = ComputeHorizon(s)
	sim, _ := Simulate(s)
	parents, children := sim.DAGs[0].Runs, sim.DAGs[1].Runs
	if children.Len() != parents.Len() || children.At(children.Len()-1).State != RunSuccess {
		t.Errorf("%d runs triggered %s", parents.Len(), formatRuns(children, formatDueAndStart))
	}
}

// BenchmarkYearOfSensors simulates 50 daily DAGs of two tasks. The first is plain, or senses the run of another DAG.
func BenchmarkYearOfSensors(b *testing.B) {
	for _, mode := range [][2]string{
		{"plain", ""}, {"poke", `"mode":"poke"`}, {"reschedule", `"mode":"reschedule"`},
		{"deferred", `"deferrable":true`},
	} {
		dags := []string{formatDAG("up", "0 23 * * *", `{"task_id":"a"}`)}
		for i := range 50 {
			first := `{"task_id":"wait"}`
			if mode[1] != "" {
				first = formatSensor(
					fmt.Sprintf(`,"execution_delta":{"timedelta":{"minutes":%d}},%s`, 25*i-23*60, mode[1]))
			}
			dags = append(dags, formatDAG(fmt.Sprint("d", i), fmt.Sprintf("%d %d * * *", 25*i%60, 25*i/60),
				first, `{"task_id":"load","upstream":["wait"]}`))
		}
		s := decodeDAGs(b, "3.4", `"config":{"parallelism":64},`, "2025-01-10T00:00", dags...)
		if mode[0] != "poke" { // Only poke mode needs a slot for each of the 50 sensors.
			s.Config.Parallelism = nil
		}
		b.Run(mode[0], func(b *testing.B) {
			for b.Loop() {
				sim, err := Simulate(s)
				if err != nil || getFirstInstance(sim.DAGs[1]).State != TaskSuccess {
					b.Fatal("the first sensor did not pass", err)
				}
			}
		})
	}
}
