package export

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// MaxResultRuns is the maximum number of runs in a JSON result or a CSV file.
const MaxResultRuns = 100_000

// bytesPerRun is the estimated JSON length of a run without tasks or templates.
const bytesPerRun = 400

// EncodeResult returns the JSON result of sim. It appends bytes directly, because encoding/json takes twice as long for
// 10,000 runs.
func EncodeResult(sim *scheduler.Simulation, catalogue message.Catalogue) []byte {
	rendered := newRenderer(sim.Scenario, catalogue)
	text := append(make([]byte, 0, 64+sim.RunCount()*bytesPerRun), `{"runs":[`...)
	for _, history := range SortHistories(sim) {
		objectPrefix, tasks := formatRunPrefix(history), newTaskWriter(history)
		for run := range history.ResultRuns() {
			text = appendRun(append(AppendComma(text), objectPrefix...), run)
			text = append(rendered.appendRunRendered(tasks.appendTasks(text, run, rendered), history, run), '}')
		}
	}
	return append(appendSummary(append(text, ']'), sim, catalogue), '}')
}

func formatRunPrefix(history *scheduler.History) []byte {
	return scenario.AppendJSON([]byte(`{"dag_id":`), history.ID)
}

// appendSummary appends the members of the result that follow "runs".
func appendSummary(text []byte, sim *scheduler.Simulation, catalogue message.Catalogue) []byte {
	if len(sim.RejectedEvents) > 0 {
		text = append(append(text, `,"refused_events":`...), EncodeJSON(listRejectedEvents(sim, catalogue))...)
	}
	unknown, caveats := listCaveats(sim.Scenario)
	if len(unknown) > 0 {
		text = append(append(text, `,"unknown":`...), EncodeJSON(unknown)...)
	}
	if len(caveats) > 0 {
		text = append(append(text, `,"caveats":`...), EncodeJSON(caveats)...)
	}
	if assumptions := listAssumptions(sim, catalogue); len(assumptions) > 0 {
		text = append(append(text, `,"assumptions":`...), EncodeJSON(assumptions)...)
	}
	return text
}

// SortHistories returns a copy of sim.DAGs in the order of their ids.
func SortHistories(sim *scheduler.Simulation) []*scheduler.History {
	byID := func(a, b *scheduler.History) int { return cmp.Compare(a.ID, b.ID) }
	return slices.SortedFunc(slices.Values(sim.DAGs), byID)
}

// unknownKeys are the keys that one DAG's file does not determine.
type unknownKeys struct {
	DagID string   `json:"dag_id"`
	Keys  []string `json:"keys"`
}

type dagCaveat struct {
	DagID   string              `json:"dag_id"`
	Kind    scenario.CaveatKind `json:"kind"`
	Subject string              `json:"subject,omitempty"`
}

func listCaveats(s *scenario.Scenario) (unknown []unknownKeys, caveats []dagCaveat) {
	for i := range s.DAGs {
		dag := &s.DAGs[i]
		if len(dag.Unknown) > 0 {
			unknown = append(unknown, unknownKeys{dag.ID, dag.Unknown})
		}
		for _, caveat := range dag.ListCaveats() {
			caveats = append(caveats, dagCaveat{dag.ID, caveat.Kind, caveat.Subject})
		}
	}
	return unknown, caveats
}

type resultMessage struct {
	ID      string         `json:"id"`
	Message string         `json:"message"`
	Parts   []message.Part `json:"parts"`
}

func formatResultMessage(m message.Message, catalogue message.Catalogue) resultMessage {
	return resultMessage{m.ID, catalogue.FormatText(m), catalogue.FormatParts(m)}
}

// assumption is an outcome of a task that the simulation could not compute.
type assumption struct {
	DagID  string `json:"dag_id"`
	TaskID string `json:"task_id"`
	resultMessage
}

func listAssumptions(sim *scheduler.Simulation, catalogue message.Catalogue) (assumptions []assumption) {
	for _, history := range SortHistories(sim) {
		for _, caveat := range history.OperatorCaveats {
			text := formatResultMessage(caveat.Message, catalogue)
			assumptions = append(assumptions, assumption{history.ID, caveat.TaskID, text})
		}
	}
	return assumptions
}

// rejectedEvent is an event that Airflow rejects. EventIndex is an index into Scenario.Events.
type rejectedEvent struct {
	EventIndex int `json:"event"`
	resultMessage
}

func listRejectedEvents(sim *scheduler.Simulation, catalogue message.Catalogue) []rejectedEvent {
	rejected := make([]rejectedEvent, len(sim.RejectedEvents))
	for i, rejection := range sim.RejectedEvents {
		rejected[i] = rejectedEvent{rejection.EventIndex, formatResultMessage(rejection.Reason, catalogue)}
	}
	return rejected
}

// appendRun appends the JSON members of run. Its id, type, state and reason never need escaping.
func appendRun(text []byte, run *scheduler.DagRun) []byte {
	text, _ = run.AppendID(append(text, `,"run_id":"`...))
	text = appendRunStatus(append(text, '"'), run)
	text = appendInstant(text, `,"logical_date":`, run.LogicalDate)
	text = appendInstant(text, `,"run_after":`, run.RunAfter)
	text = appendInstant(text, `,"data_interval_start":`, run.Interval.Start)
	text = appendInstant(text, `,"data_interval_end":`, run.Interval.End)
	text = appendPartition(text, run)
	text = appendInstant(text, `,"started_at":`, run.StartedAt)
	return appendInstant(text, `,"ended_at":`, run.EndedAt)
}

func appendRunStatus(text []byte, run *scheduler.DagRun) []byte {
	text = append(append(text, `,"run_type":"`...), run.Type...)
	text = append(append(text, `","state":"`...), run.State...)
	return append(append(append(text, `","reason":"`...), run.Reason...), '"')
}

// appendPartition appends partition_key and partition_date, if run has a partition or its DAG is partitioned.
func appendPartition(text []byte, run *scheduler.DagRun) []byte {
	partition, hasPartition := run.GetPartition()
	switch {
	case hasPartition:
		text = scenario.AppendJSON(append(text, `,"partition_key":`...), partition.Key)
	case run.Version.IsPartitioned():
		text = append(text, `,"partition_key":null`...)
	default:
		return text
	}
	return appendInstant(text, `,"partition_date":`, partition.Date)
}

func appendInstant(text []byte, key string, t tz.Instant) []byte {
	text = append(text, key...)
	if !t.IsSet() {
		return append(text, "null"...)
	}
	return append(tz.Wall(t).Append(append(text, '"')), 'Z', '"')
}

// EncodeJSON panics if value is not encodable, which is a programming error.
func EncodeJSON(value any) []byte {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return text
}

// AppendComma appends a separator to text unless text ends with the opening bracket of a JSON array.
func AppendComma(text []byte) []byte {
	if text[len(text)-1] == '[' {
		return text
	}
	return append(text, ',')
}
