package dagimport

import (
	"slices"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/message"
	py "github.com/dagtime/dagtime/engine/internal/python"
	"github.com/dagtime/dagtime/engine/internal/python/dates"
	"github.com/dagtime/dagtime/engine/internal/python/syntax"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// taskCaveatNotes lists the note for each kind of caveat whose subject is a task.
var taskCaveatNotes = []struct {
	kind      scenario.CaveatKind
	messageID string
}{
	{scenario.CaveatTrigger, "dagfile.unsimulated.other_dag"},
	{scenario.CaveatMapping, "dagfile.unsimulated.mapping"},
	{scenario.CaveatAssumedOutcome, "dagfile.operator.assumed_outcome"},
	{scenario.CaveatAssumedCount, "dagfile.operator.assumed_count"},
	{scenario.CaveatAssumedWait, "dagfile.operator.assumed_wait"},
}

const maxListedTaskIDs = 5

func joinTaskIDs(tasks []*task) string {
	var ids []string
	for _, t := range tasks[:min(len(tasks), maxListedTaskIDs)] {
		ids = append(ids, t.id)
	}
	if len(tasks) > maxListedTaskIDs {
		ids = append(ids, "…")
	}
	return strings.Join(ids, ", ")
}

func (d *DAG) addCaveat(kind scenario.CaveatKind, subject string) {
	caveat := scenario.Caveat{Kind: kind, Subject: subject}
	if !slices.Contains(d.Caveats, caveat) {
		d.Caveats = append(d.Caveats, caveat)
	}
}

func (d dagConverter) addTaskCaveatNotes() {
	for _, row := range taskCaveatNotes {
		var tasks []*task
		for _, caveat := range d.result.Caveats {
			if caveat.Kind == row.kind {
				tasks = append(tasks, d.source.tasksByID[caveat.Subject])
			}
		}
		if len(tasks) > 0 {
			d.addNote(LevelInfo, tasks[0].span, message.New(row.messageID, "tasks", joinTaskIDs(tasks)))
		}
	}
}

func (d dagConverter) addArgumentCaveat(name string, span syntax.Span) {
	count := len(d.result.Caveats)
	d.result.addCaveat(scenario.CaveatArgument, name)
	if len(d.result.Caveats) > count {
		d.addNote(LevelInfo, span, message.New("dagfile.unsimulated.argument", "name", scenario.TruncateText(name)))
	}
}

// addArgumentCaveats declares each argument that may change runs and is not simulated.
func (d dagConverter) addArgumentCaveats() {
	for _, name := range d.signatures["DAG"].listNames(unknownEffect) {
		if d.differsFromDefault(name, d.source.arguments.GetByName(name)) {
			d.addArgumentCaveat(name, d.source.span)
		}
	}
	names := d.signatures["BaseOperator"].listNames(unknownEffect)
	for i, t := range d.source.tasks {
		for _, name := range names {
			v := t.getArgument(d.thread, name)
			affectsRuns := d.differsFromDefault(name, v)
			if name == "execution_timeout" {
				task := &d.result.Tasks[i]
				if task.Operator == nil || task.Operator.ExecutionTimeout == nil {
					task.ExecutionTimeout = convertExecutionTimeout(v)
				}
				affectsRuns = task.MayExceedExecutionTimeout()
			}
			if affectsRuns {
				d.addArgumentCaveat(name, t.span)
			}
		}
	}
}

// convertExecutionTimeout returns timeout in seconds, or nil unless it is a known, positive timedelta.
func convertExecutionTimeout(timeout value) *int {
	delta, isTimedelta := timeout.(*dates.Timedelta)
	if !isTimedelta || delta.Length <= 0 {
		return nil
	}
	return new(min(max(delta.Length/tz.Second, 1), scenario.MaxSeconds))
}

// differsFromDefault accepts nil, for an argument that is not given.
func (d dagConverter) differsFromDefault(name string, v value) bool {
	defaultTruth := name == "ignore_first_depends_on_past" && d.release.NewTaskIgnoresPast
	return v != nil && (isUnknown(v) || py.IsTruthy(v) != defaultTruth)
}

// listUnknownKeys returns the scenario keys that the file does not determine.
func (d *DAG) listUnknownKeys() []string {
	var keys []string
	for _, setting := range d.Settings {
		if setting.State == StateUnknown && setting.Tasks == nil {
			keys = append(keys, setting.Key)
		}
	}
	if d.UnknownTasks || d.Partial {
		keys = append(keys, "tasks")
	}
	return keys
}

// addFileCaveats fills each DAG's Unknown, and adds the caveats that depend on the whole file.
func (f *File) addFileCaveats() {
	isError := func(note Note) bool { return note.Level == LevelError }
	f.IsRejected = slices.ContainsFunc(f.Notes, isError) ||
		slices.ContainsFunc(f.DAGs, func(d *DAG) bool { return d.raisesOnImport })
	for _, d := range f.DAGs {
		d.Unknown = d.listUnknownKeys()
		if f.IsRejected || slices.ContainsFunc(d.Notes, isError) {
			d.addCaveat(scenario.CaveatNotLoaded, "")
		}
		if !d.Found {
			d.addCaveat(scenario.CaveatNotFound, "")
		}
		slices.SortStableFunc(d.Caveats, func(a, b scenario.Caveat) int {
			return slices.Index(scenario.CaveatKinds, a.Kind) - slices.Index(scenario.CaveatKinds, b.Kind)
		})
	}
}
