package rpc

import (
	"encoding/json"
	"maps"
	"strings"
	"testing"

	"github.com/dagtime/dagtime/engine/internal/formedit"
	"github.com/dagtime/dagtime/engine/internal/link"
)

const dailyAtFive = "schedule=0 5 * * *&start_date=2027-01-07&timezone=UTC&catchup=true&from=2027-01-10T06:00&"

func (p *tasksPage) callMethod(method string, request, response any) {
	p.Helper()
	text, _ := json.Marshal(request)
	if err := json.Unmarshal(p.server.Call(method, text), response); err != nil {
		p.Fatal(err)
	}
}

func (p *tasksPage) getNotes() []inputNote {
	var response struct{ Notes []inputNote }
	p.callMethod("inputNotes", struct{}{}, &response)
	if response.Notes == nil {
		p.Fatal("notes is null, expected a list")
	}
	return response.Notes
}

func (p *tasksPage) getCommand(eventPrefix string) string {
	var form struct {
		Events map[string]struct{ Command string }
	}
	p.callMethod("taskForm", struct{}{}, &form)
	return form.Events[eventPrefix].Command
}

func (p *tasksPage) listFailedDates() string {
	var dates []string
	for run := range p.server.currentSession.Simulation.DAGs[0].ResultRuns() {
		if run.State == "failed" {
			dates = append(dates, run.LogicalDate.UTC().Format("01-02T15:04"))
		}
	}
	return strings.Join(dates, " ")
}

func TestFailureTypedAsDayFailsThatDaysRun(t *testing.T) {
	const trigger = "&event1.do=trigger&event1.at=2027-01-12T12:00&event1.logical_date=2027-01-11"
	for _, row := range []struct{ keys, expected string }{
		{"task.a.fails=2027-01-11", "01-11T05:00"},
		{"default_args.fails=2027-01-11 x1; 2027-01-13", "01-11T05:00 01-13T05:00"},
		{"task.a.fails=2027-01-11&airflow=3.1", "01-11T05:00"},
		{"task.a.fails=2027-01-11&timezone=Asia/Seoul", "01-10T20:00"},
		{"task.a.fails=2027-01-11&already_running=true", "01-11T05:00"},
		{"task.a.fails=2027-01-11&schedule=timedelta(days=1)&start_date=2027-01-07T09:30", "01-11T09:30"},
		{"event1.do=edit&event1.at=2027-01-10T07:00&event1.set.task.a.fails=2027-01-11", "01-11T05:00"},
		// A date that already named a run keeps its meaning.
		{"task.a.fails=2027-01-08&schedule=@hourly", "01-08T00:00"},
		{"task.a.fails=2027-01-11" + trigger, "01-11T00:00"},
	} {
		p := openTasks(t, dailyAtFive+"tasks=a&"+row.keys)
		if actual := p.listFailedDates(); actual != row.expected || len(p.getNotes()) > 0 {
			t.Errorf("%s: failed %q, expected %q; notes %v", row.keys, actual, row.expected, p.getNotes())
		}
	}
}

func TestInputsWithoutEffectGetANoteAndAWorkingFix(t *testing.T) {
	const (
		event    = "event1.at=2027-01-12T12:00&event1.do="
		backfill = event + "backfill&event1.start_date=2027-01-07T05:00&event1.end_date=2027-01-09T05:00&"
	)
	for _, row := range []struct{ keys, expectedNote, expectedFix string }{
		{"task.a.fails=2027-01-11T06:00", "No simulated run has the logical date 2027-01-11T06:00", "2027-01-11T05:00"},
		{"task.a.fails=2027-01-12 x2&schedule=0 5 * * 1", "The nearest is 2027-01-11T05:00", "2027-01-11T05:00 x2"},
		{"task.a.fails=2027-01-11&schedule=None", "No simulated run has a logical date", ""},
		{"task.a.fails=2027-01-11T07:00..2027-01-11T08:00", "No simulated try starts", ""},
		{"task.a.fails=2027-01-07&already_running=true", "counts as successful", ""},
		{event + "unpause", "is not paused", ""},
		{event + "pause&event2.do=pause&event2.at=2027-01-12T12:00", "already paused", ""},
		{event + "edit&event1.set.catchup=true", "already has", ""},
		{event + "trigger&until=2027-01-11", "is after until (2027-01-11", "Extend until"},
		{event + "mark_success&event1.task_id=a&event1.logical_date=2027-01-08", "already in that state", ""},
		{event + "clear&event1.logical_date=2027-01-08T04:00", "no such run", "Use 2027-01-08T05:00"},
		{event + "clear&event1.logical_date=2027-01-08&event1.downstream=false", "without a task_id",
			"Remove downstream"},
		{backfill + "airflow=2.10", "reruns nothing: all 3", "Use --reset-dagruns"},
		{backfill + "tasks=None", "reruns nothing: all 3", "Use --reset-dagruns"},
		{backfill + "already_running=true", "reruns nothing: all 3", "Use --reset-dagruns"},
		{backfill + "event1.rerun_failed_tasks=true", "reruns nothing", "Use --reset-dagruns"},
		{backfill + "airflow=3.1", "reruns nothing", "Use --reprocess-behavior completed"},
		{backfill + "airflow=3.1&event1.reset_dagruns=true", "no --reset-dagruns",
			"Use --reprocess-behavior completed"},
		{backfill + "event1.reprocess_behavior=completed", "no --reprocess-behavior", "Use --reset-dagruns"},
	} {
		p := openTasks(t, dailyAtFive+"tasks=a&"+row.keys)
		notes := p.getNotes()
		if len(notes) != 1 || !strings.Contains(notes[0].Message, row.expectedNote) {
			t.Errorf("%s: notes %v, expected %q", row.keys, notes, row.expectedNote)
			continue
		}
		fix, keys := "", formedit.Changes{}
		if notes[0].Fix != nil {
			fix, keys = notes[0].Fix.Message, notes[0].Fix.Changes
		} else if notes[0].Fixes != nil {
			fix, keys[notes[0].Field] = notes[0].Fixes[0], notes[0].Fixes[0]
		}
		p.applyChanges(keys)
		if fix != row.expectedFix || fix != "" && len(p.getNotes()) > 0 {
			t.Errorf("%s: fix %q, expected %q; notes after it: %v", row.keys, fix, row.expectedFix, p.getNotes())
		}
	}
}

func TestRejectedEventHasNoCommand(t *testing.T) {
	p := openTasks(t, dailyAtFive+"airflow=3.1&event1.do=backfill&event1.at=2027-01-12&event1.start_date=2027-01-07"+
		"&event1.end_date=2027-01-09&event1.reset_dagruns=true")
	if command := p.getCommand("event1."); command != "" {
		t.Errorf("the rejected backfill has the command %q", command)
	}
	p.applyChanges(formedit.Changes{"until": "2027-01-11"})
	if command := p.getCommand("event1."); command == "" || strings.Contains(command, "--reset-dagruns") {
		t.Errorf("the backfill after until has the command %q", command)
	}
}

func TestSelectedDatesSnapToLogicalDates(t *testing.T) {
	const delta = "schedule=timedelta(hours=30)&start_date=2027-01-01T03:00&"
	for _, row := range []struct{ keys, from, until, expected string }{
		{"airflow=2.10", "2027-01-07T13:00", "2027-01-09T01:00", "2027-01-07T05:00..2027-01-08T05:00"},
		{"airflow=2.10", "2027-01-08T05:00", "2027-01-08T05:00", "2027-01-08T05:00..2027-01-08T05:00"},
		{"airflow=3.1", "2027-01-07T13:00", "2027-01-09T06:00", "2027-01-08T05:00..2027-01-09T05:00"},
		{"timetable=CronTriggerTimetable&interval=3d", "2027-01-05T05:00", "2027-01-06T05:00",
			"2027-01-08T05:00..2027-01-09T05:00"},
		{delta + "airflow=2.10", "2027-01-02T12:00", "2027-01-04", "2027-01-02T09:00..2027-01-03T15:00"},
		{delta + "airflow=2.10", "2026-12-30", "2027-01-01", "2026-12-29T15:00..2026-12-30T21:00"},
		{delta + "airflow=3.1", "2027-01-02", "2027-01-04", "2027-01-02T09:00..2027-01-03T15:00"},
		{delta + "already_running=true", "2027-01-02T12:00", "2027-01-04", "2027-01-02T09:00..2027-01-03T15:00"},
		{"schedule=relativedelta(months=1)&start_date=2026-09-15", "2026-07-20", "2026-10-20",
			"2026-07-15..2026-10-15"},
	} {
		p, keys := openTasks(t, dailyAtFive+row.keys), formedit.Changes{}
		p.callMethod("backfillSpan", map[string]string{"from": row.from, "until": row.until}, &keys)
		if actual := keys["event1.start_date"] + ".." + keys["event1.end_date"]; actual != row.expected {
			t.Errorf("%s, %s to %s: %s, expected %s", row.keys, row.from, row.until, actual, row.expected)
		}
	}
}

func TestRenameUpdatesReferences(t *testing.T) {
	const original = "tasks=a >> load; b >> load&task.load.retries=2&view.task=load&dag=my_dag&caveats=sensor:load" +
		"&event1.do=clear&event1.at=2027-01-12&event1.logical_date=2027-01-08&event1.task_id=load" +
		"&event2.do=edit&event2.at=2027-01-13&event2.dag_id=my_dag&event2.set.task.load.retries=3" +
		"&dag2.schedule=None&dag2.tasks=load&dag2.task.load.retries=4" +
		"&event3.do=clear&event3.at=2027-01-12&event3.run_id=x&event3.dag_id=dag2&event3.task_id=load"
	renamed := formedit.Changes{
		"task.load.retries": "", "task.db.save.retries": "2", "view.task": "db.save", "caveats": "sensor:db.save",
		"event1.task_id": "db.save", "event2.set.task.load.retries": "", "event2.set.task.db.save.retries": "3",
	}
	for _, row := range []struct {
		key, text string
		expected  formedit.Changes
	}{
		{"tasks", "a >> db.save; b >> db.save", renamed},
		{"tasks", "first >> a >> db.save; b >> db.save", renamed},
		{"tasks", "a >> load >> c; b >> load", formedit.Changes{}},
		{"tasks", "a >> ", formedit.Changes{}},
		{"dag2.tasks", "save", formedit.Changes{"dag2.task.load.retries": "", "dag2.task.save.retries": "4",
			"event3.task_id": "save"}},
		{"dag_id", "etl", formedit.Changes{"dag": "etl", "event2.dag_id": "etl"}},
		{"dag2.dag_id", "report", formedit.Changes{"event3.dag_id": "report"}},
	} {
		p := openTasks(t, dailyAtFive+original)
		var response struct{ Pairs []link.Pair }
		p.callMethod("applyRename", renameRequest{p.listPairs(), row.key, row.text}, &response)
		actual, expected := formedit.Changes{}, maps.Clone(p.keys)
		for _, pair := range response.Pairs {
			actual[pair.Key] = pair.Value
		}
		maps.Copy(expected, row.expected)
		expected[row.key] = row.text
		maps.DeleteFunc(expected, func(_, value string) bool { return value == "" })
		if !maps.Equal(actual, expected) {
			t.Errorf("%s=%s:\n%v\nexpected\n%v", row.key, row.text, actual, expected)
		}
	}
}

func TestUnlimitedPoolCanBeResized(t *testing.T) {
	p := openTasks(t, dailyDAG+"at=2024-01-04T10:00&tasks=x; y&default_args.pool=etl&pools=etl:Unlimited, db:-1")
	if reason := p.getExplanation("y 01-01"); !strings.Contains(reason, "has been running") {
		t.Errorf("in an unlimited pool: %s", reason)
	}
	keys := formedit.Changes{}
	p.callMethod("resizePool", resizePoolRequest{Name: "etl", Slots: 1}, &keys)
	p.applyChanges(keys)
	reason := p.getExplanation("y 01-01")
	if keys["pools"] != "db:unlimited,etl:1" || !strings.Contains(reason, "etl is full") {
		t.Errorf("with pools=%s: %s", keys["pools"], reason)
	}
}
