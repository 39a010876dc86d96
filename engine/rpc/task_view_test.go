package rpc

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/dagtime/dagtime/engine/internal/formedit"
	"github.com/dagtime/dagtime/engine/internal/link"
)

// tasksPage is a fake page: form keys, and a server that has simulated them.
type tasksPage struct {
	testing.TB
	server *Server
	keys   formedit.Changes
}

const dailyDAG = "schedule=@daily&start_date=2024-01-01&catchup=true&from=2024-01-04T10:00&"

func openTasks(t testing.TB, text string) *tasksPage {
	p, keys := &tasksPage{t, newTestServer(), formedit.Changes{}}, formedit.Changes{}
	for pair := range strings.SplitSeq(text, "&") {
		key, value, _ := strings.Cut(pair, "=")
		keys[key] = value
	}
	p.applyChanges(keys)
	return p
}

func (p *tasksPage) listPairs() (pairs []link.Pair) {
	for _, key := range slices.Sorted(maps.Keys(p.keys)) {
		pairs = append(pairs, link.Pair{Key: key, Value: p.keys[key]})
	}
	return pairs
}

func (p *tasksPage) applyChanges(c formedit.Changes) {
	maps.Copy(p.keys, c)
	loadSession(p, p.server, openRequest{Pairs: p.listPairs()})
}

type decodedTaskResponse struct {
	Why     localizedExplanation
	Actions map[string]formedit.Changes
	Ways    []verifiedRemedy
	Done    bool
	Cell    *cellKeys
	SVG     string
}

// callTaskMethod calls method with cell selected. cell is a task id and a date, such as "load 01-03", or "".
func (p *tasksPage) callTaskMethod(method, cell string, extraArgs ...any) (response decodedTaskResponse) {
	task, day, _ := strings.Cut(cell, " ")
	request := map[string]any{
		"at":     p.keys["at"],
		"task":   task,
		"run":    "scheduled__2024-" + day + "T00:00:00+00:00",
		"window": map[string]int{"w": 900, "h": 400},
	}
	for i := 0; i < len(extraArgs); i += 2 {
		request[extraArgs[i].(string)] = extraArgs[i+1]
	}
	text, _ := json.Marshal(request)
	if err := json.Unmarshal(p.server.Call(method, text), &response); err != nil {
		p.Fatal(err)
	}
	return response
}

func (p *tasksPage) getExplanation(cell string) string {
	var sentences []string
	reason := p.callTaskMethod("taskDetails", cell).Why
	for _, link := range reason.Links {
		sentences = append(sentences, link.Message)
	}
	for _, note := range reason.Notes {
		sentences = append(sentences, note.Message)
	}
	return strings.Join(sentences, " ")
}

func (p *tasksPage) listRemedies(cell string) []verifiedRemedy {
	for {
		if response := p.callTaskMethod("taskWaysOut", cell, "pairs", p.listPairs(), "budget", 500); response.Done {
			return response.Ways
		}
	}
}

func TestBlockedTasksHaveExplanationsAndVerifiedRemedies(t *testing.T) {
	const (
		past     = "tasks=a >> b&default_args.depends_on_past=true&"
		oneSlot  = "max_active_runs=1&pools=etl:1&default_args.pool=etl&at=2024-01-04T10:00&"
		deadlock = past + "max_active_runs=1&event1.do=clear&event1.at=2024-01-04T10:02:30" +
			"&event1.logical_date=2024-01-01"
	)
	for _, row := range []struct{ keys, cell, reason, remedies string }{
		{past + "task.b.fails=2024-01-02 x1", "b 01-03", "b of 01-03 waits for b of 01-02, which failed" +
			" (depends_on_past).", "Clear b of 01-02; Mark b of 01-02 successful"},
		{past + "task.b.fails=2024-01-02", "b 01-03", "which failed", "Mark b of 01-02 successful"},
		{"tasks=a >> b&task.b.depends_on_past=true&task.a.fails=2024-01-02", "b 01-03",
			"b of 01-02 is upstream_failed because a of 01-02 failed.", "Mark a of 01-02 successful"},
		{"tasks=a >> b&task.a.wait_for_downstream=true&task.b.fails=2024-01-02", "a 01-03",
			"waits for b of 01-02, which failed (wait_for_downstream)", "Mark b of 01-02 successful"},
		{deadlock, "b 01-02", "This is a deadlock", "Raise max_active_runs to 2; Mark b of 01-01 successful"},
		{deadlock, "a 01-01", "This is a deadlock", "Raise max_active_runs to 2; Mark b of 01-01 successful"},
		{deadlock + "&dagrun_timeout=1h&at=2024-01-04T10:30", "b 01-02",
			"dagrun_timeout fails a waiting run on Thu 4 Jan, 11:02 UTC.",
			"Raise max_active_runs to 2; Mark b of 01-01 successful"},
		{oneSlot + "tasks=x; y&task.x.priority_weight=7&task.y.priority_weight=3", "y 01-01",
			"the pool etl is full. x of 01-01 went first: priority 7 against 3.", ""},
		{oneSlot + "tasks=x; y", "y 01-01", "Real Airflow may start them the other way round.", ""},
		{oneSlot + "tasks=x&dag2.schedule=@once&dag2.start_date=2023-01-01&dag2.tasks=z&dag2.task.z.pool=etl",
			"x 01-01", "z of 01-01 in dag2 went first: both have priority 1, and its logical date is earlier.", ""},
		{oneSlot + "tasks=x&task.x.pool_slots=3", "x 01-01", "its pool_slots is 3, and the pool etl has 1 in all.",
			"Give the pool etl 3 slots"},
		{oneSlot + "tasks=x", "x 01-02", "The scheduler creates no more runs meanwhile", ""},
		{"at=2024-01-04T10:00&parallelism=1&tasks=x", "x 01-02",
			"its parallelism of 1. x of 01-01 had its slot before", ""},
		{"at=2024-01-04T10:00&max_active_tasks=1&tasks=x", "x 01-02", "max_active_tasks, 1, is reached.", ""},
		{"at=2024-01-04T10:00&task.x.max_active_tis_per_dag=1&tasks=x", "x 01-02",
			"max_active_tis_per_dag, 1, is reached.", ""},
		{"max_active_tasks=0&tasks=x", "x 01-01", "never starts, because max_active_tasks is 0.",
			"Mark x of 01-01 successful"},
		{"tasks=x&task.x.pool=nowhere", "x 01-01", "the pool nowhere does not exist", "Give the pool nowhere a slot"},
		{"tasks=x&task.x.fails=always&task.x.retries=1&at=2024-01-04T10:02", "x 01-01",
			"retry_delay, until Thu 4 Jan, 10:06 UTC.", ""},
		{"tasks=a >> b&event1.do=pause&event1.at=2024-01-04T10:00:30", "b 01-01", "the DAG is paused",
			"Unpause the DAG"},
		{"tasks=a&event1.do=clear&event1.at=2024-01-06&event1.logical_date=2024-01-01&event2.do=backfill" +
			"&event2.at=2024-01-05T12:00&event2.start_date=2024-01-01&event2.end_date=2024-01-01", "a 01-01",
			"a backfill that has ended", "Backfill the date of a of 01-01 again"},
		{"tasks=a >> b&dagrun_timeout=30s", "b 01-01", "its run has ended. This run failed because it ran past" +
			" its dagrun_timeout.", ""},
		{"tasks=a&max_active_runs=1&event1.do=clear&event1.at=2024-01-04T10:01:30" +
			"&event1.logical_date=2024-01-01&at=2024-01-04T10:01:30", "a 01-01",
			"max_active_runs is 1, and the run of 01-02 is still running.", ""},
	} {
		p := openTasks(t, dailyDAG+row.keys)
		var remedies []string
		for _, remedy := range p.listRemedies(row.cell) {
			remedies = append(remedies, remedy.Message)
		}
		reason := p.getExplanation(row.cell)
		if !strings.Contains(reason, row.reason) || strings.Join(remedies, "; ") != row.remedies {
			t.Errorf("%s\n%s: %s\nways: %s", row.keys, row.cell, reason, remedies)
		}
	}
}

func TestLongDependencyChainIsTruncated(t *testing.T) {
	p := openTasks(t, dailyDAG+"tasks=b&task.b.depends_on_past=true&task.b.fails=2024-01-02")
	reason := p.callTaskMethod("taskDetails", "b 01-13").Why
	if len(reason.Links) != 7 || reason.OmittedCount != 4 ||
		!strings.Contains(reason.Links[6].Message, "01-02, which failed") {
		t.Errorf("%d links, %d skipped: %s", len(reason.Links), reason.OmittedCount, p.getExplanation("b 01-13"))
	}
}

func TestActionsChangeTaskState(t *testing.T) {
	for _, row := range []struct{ keys, actions, reason string }{
		{"task.a.retries=2", "fail", "failed on Thu 4 Jan, 10:13 UTC, with no retry left"},
		{"task.a.retries=2", "fail clear", "succeeded"},
		{"task.a.retries=0", "fail stop_failing", "succeeded on Thu 4 Jan, 10:01"},
		{"default_args.fails=2024-01-02", "stop_failing", "succeeded"},
		// The run is created at this very instant, after its events.
		{"at=2024-01-04T10:00", "mark_failed", "was marked failed on Thu 4 Jan, 10:00:01"},
		{"until=2024-01-04T10:02&event7.do=pause&event7.at=2024-02-01", "clear_downstream",
			"succeeded on Thu 4 Jan, 10:04"},
		{"event1.do=edit&event1.at=2024-01-04T10:00&event1.set.task.a.fails=2024-01-01", "fail", "failed"},
	} {
		p := openTasks(t, dailyDAG+"tasks=a >> b&"+row.keys)
		for action := range strings.FieldsSeq(row.actions) {
			p.applyChanges(p.callTaskMethod("taskDetails", "a 01-02").Actions[action])
		}
		reason := p.getExplanation("a 01-02")
		if !strings.Contains(reason, row.reason) || len(p.server.currentSession.Simulation.RejectedEvents) > 0 {
			t.Errorf("%s, %s: %s %v", row.keys, row.actions, reason, p.keys)
		}
	}
}

func TestARunWithoutADateCanBeFailedAndCleared(t *testing.T) {
	p := openTasks(
		t,
		dailyDAG+"airflow=3.1&tasks=a&task.a.outlets=sales&dag2.schedule=[Asset('sales')]&dag2.tasks=z"+
			"&at=2024-01-05T12:00",
	)
	cell := p.callTaskMethod("taskMove", "", "dag", "dag2").Cell
	details := func() decodedTaskResponse {
		return p.callTaskMethod("taskDetails", "z", "dag", "dag2", "run", cell.Run)
	}
	for _, step := range [][2]string{{"fail", "failed"}, {"clear", "has been running since Fri 5 Jan, 12:00"}} {
		if p.applyChanges(details().Actions[step[0]]); !strings.Contains(details().Why.Links[0].Message, step[1]) {
			t.Errorf("after %s: %s %v", step[0], details().Why.Links[0].Message, p.keys)
		}
	}
}

func TestEveryCellOfEditedDAGIsExplainedAtEveryInstant(t *testing.T) {
	p := openTasks(
		t,
		dailyDAG+"airflow=3.1&tasks=a >> b >> c&default_args.depends_on_past=true&default_args.duration=9h"+
			"&until=2024-01-08"+
			"&event1.do=edit&event1.at=2024-01-05&event1.set.tasks=a >> d&event2.do=edit&event2.at=2024-01-07"+
			"&event2.set.tasks=None",
	)
	p.callTaskMethod("taskPosition", "")
	for _, instant := range p.server.currentSession.tasks.replay.Instants {
		p.keys["at"] = instant.String()
		for _, cell := range []string{"a 01-01", "b 01-02", "c 01-03", "d 01-01", "d 01-04", "c 01-06"} {
			reason := p.getExplanation(cell)
			if reason == "" || strings.ContainsAny(reason, "{}") || strings.Contains(reason, "wait.") {
				t.Errorf("%s at %s: %q", cell, instant, reason)
			}
			for _, method := range []string{"taskGrid", "taskGantt", "taskGraph", "taskStuck"} {
				p.callTaskMethod(method, cell, "reveal", "cell")
			}
			p.listRemedies(cell)
		}
	}
}

func BenchmarkTasks(b *testing.B) {
	var chains []string
	for chain := range 10 {
		chains = append(
			chains,
			strings.ReplaceAll("Xa >> Xb >> Xc >> Xd >> Xe >> Xf >> Xg >> Xh >> Xi >> Xj", "X", fmt.Sprint("t", chain)),
		)
	}
	p := openTasks(
		b,
		"schedule=@daily&start_date=2024-01-01&from=2024-01-01&until=2025-01-01&pools=etl:8&default_args.pool=etl"+
			"&default_args.depends_on_past=true&at=2024-03-02T00:05&tasks="+strings.Join(chains, ";"),
	)
	b.Run("simulate", func(b *testing.B) {
		for b.Loop() {
			p.applyChanges(nil)
		}
	})
	b.Run("index", func(b *testing.B) {
		for b.Loop() {
			p.server.currentSession.tasks = nil
			p.callTaskMethod("taskGantt", "")
		}
	})
	for _, method := range []string{"taskPosition", "taskGrid", "taskDetails", "taskGantt", "taskGraph", "taskStuck"} {
		request := []byte(
			`{"at":"2024-03-02T00:05","task":"t5h","run":"scheduled__2024-03-01T00:00:00+00:00","reveal":"cell"` +
				`,"window":{"w":900,"h":400}}`,
		)
		b.Run(method, func(b *testing.B) {
			for b.Loop() {
				b.ReportMetric(float64(len(p.server.Call(method, request))), "bytes")
			}
		})
	}
}
