// Package dagimport reads a DAG file without running it, and writes a scenario as one.
//
// Read follows the file's statements on a model of Python and Airflow. Whatever comes from outside the file is an
// unknown value, and so is all that depends on one: a setting is either right or declared unknown.
package dagimport

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/message"
	py "github.com/dagtime/dagtime/engine/internal/python"
	"github.com/dagtime/dagtime/engine/internal/python/syntax"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// The limits on a file, beside those of package python.
const (
	MaxBytes = 1 << 20
	// MaxIterations bounds one loop, and MaxCalls the calls inside each other.
	MaxIterations = 10_000
	MaxCallDepth  = 25
)

// File is what a DAG file says.
type File struct {
	DAGs  []*DAG
	Notes []Note
	// SuggestedRelease is the version that the file seems written for, or nil. SuggestedAt is the line that shows it.
	SuggestedRelease *scenario.Release
	SuggestedLine    int
	// IsReleaseExplicit is set if Suggested is an exact release, where otherwise it stands for a major version.
	IsReleaseExplicit bool
	// ScenarioTemplates are those that belong to no task, in a file from Write.
	ScenarioTemplates []string
}

// DAG has what is known of a DAG. A setting that is unknown is left out of the scenario.DAG.
type DAG struct {
	scenario.DAG
	// Found is false for one that Airflow would not find, which is given only where the file has no other.
	Found    bool
	Settings []Setting
	// Partial means that there may be other tasks or dependencies. UnknownTasks means that some task's id or setting is unknown.
	Partial, UnknownTasks bool
	Notes                 []Note
	// raisesOnImport is set if constructing the DAG raises, so that no DAG of the file is loaded.
	raisesOnImport bool
}

// State says how a setting got its value.
type State string

// The states.
const (
	StateExplicit State = "read"
	StateDefault  State = "defaulted"
	StateUnknown  State = "unknown"
)

// Setting is one of a DAG's keys or, with Tasks, an argument that these tasks share.
type Setting struct {
	Key   string
	State State
	// Text is the value as it would be typed. For an unknown one it is the file's own fallback, if any.
	Text string
	// Line and Source are where it is set or, for an unknown one, where that comes from. Line is 0 for nowhere.
	Line   int
	Source string
	Reason message.Message
	Tasks  []string
}

// Level is the weight of a Note.
type Level string

// The levels.
const (
	LevelError   Level = "refusal" // Airflow would not load the file
	LevelWarning Level = "caution"
	LevelInfo    Level = "info"
)

// Note is something to know about a line.
type Note struct {
	Level   Level
	Line    int
	Message message.Message
}

// ReadFile reads a source as this version of Airflow would load it. It refuses only one that passes a limit.
func ReadFile(text string, version *scenario.Release) (*File, *message.FieldError) {
	if len(text) > MaxBytes {
		return nil, message.NewFieldError("dagfile.limit.bytes", "limit", MaxBytes>>20)
	}
	parsed, problem := syntax.SplitStatements(text)
	if problem != nil {
		return nil, problem
	}
	file, usedClock, problem := interpretFile(parsed, version, parseTimes[0])
	if problem != nil {
		return nil, problem
	}
	if usedClock {
		later, _, problem := interpretFile(parsed, version, parseTimes[1])
		if problem != nil {
			return nil, problem
		}
		for i := range min(len(file.DAGs), len(later.DAGs)) {
			file.DAGs[i].mergeLaterImport(later.DAGs[i])
		}
	}
	file.addFileCaveats()
	return file, nil
}

// readWrittenHeader reads the release and the scenario's templates from a file that Write produced.
func (r *interpreter) readWrittenHeader(file *File) {
	line, _, _ := strings.Cut(strings.TrimLeft(r.file.Text, "\ufeff"), "\n")
	name, isWritten := strings.CutPrefix(strings.TrimSpace(line), "# Written for Airflow ")
	index := slices.Index(scenario.ListReleaseNames(), name)
	if !isWritten || index < 0 {
		return
	}
	file.SuggestedRelease, file.SuggestedLine, file.IsReleaseExplicit = scenario.Releases[index], 1, true
	items, _ := asSequence(r.thread, r.module.Variables["TEMPLATES"])
	for _, item := range items {
		if source, isText := item.(string); isText {
			file.ScenarioTemplates = append(file.ScenarioTemplates, source)
		}
	}
}

func interpretFile(parsed *syntax.File, version *scenario.Release, now tz.Instant) (file *File, usedClock bool, problem *message.FieldError) {
	clock := &parseClock{now: now}
	thread := &py.Thread{Clock: clock}
	r := &interpreter{
		thread: thread,
		file:   parsed, version: version, module: &py.Scope{}, fragmentEntries: &py.Dict{},
		origins: map[string]*origin{}, unknownItems: map[value]value{}, slotSpans: map[slot]syntax.Span{}, pytzZones: map[value]bool{},
		libraries: map[string]value{}, defaultFactories: map[*py.Dict]value{}, versionHints: map[*scenario.Release]syntax.Span{},
		signatures: buildSignatures(findSignatureRelease(version)), assetNames: map[string]string{},
		daysAgoDates: map[value]bool{},
	}
	r.frame = &frame{scope: r.module}
	err := thread.Run(func() {
		for i := 0; i < len(parsed.Statements); {
			i = r.execTopLevel(i)
		}
		r.resolveDAGs()
		file = r.buildResult()
	})
	if err != nil {
		return nil, false, message.NewFieldError("dagfile.stopped", "line", parsed.FindLine(r.currentSpan), "why", r.describeError(err))
	}
	return file, clock.wasRead, nil
}

// parseClock is the python.Clock of one interpretation of a file.
type parseClock struct {
	now     tz.Instant
	wasRead bool
}

func (c *parseClock) Now() tz.Instant {
	c.wasRead = true
	return c.now
}

// execTopLevel runs the module's statements from the ith, and gives where to go on after a stray `raise` or `break`.
func (r *interpreter) execTopLevel(i int) int {
	statements := r.file.Statements
	if r.execBlock(statements[i:]) == flowNormal {
		return len(statements)
	}
	for i++; i < len(statements) && statements[i].Span().Start <= r.currentSpan.Start; {
		i++
	}
	return i
}

func (r *interpreter) describeError(err *py.Error) message.Message {
	if o := r.origins[err.Message.ID]; o != nil {
		return o.reason
	}
	return err.Message
}

func (r *interpreter) buildResult() *File {
	file, byID := &File{}, map[string]int{}
	for _, d := range r.dags {
		converted := r.convertDAG(d)
		switch duplicateIndex, isDuplicate := byID[converted.ID]; {
		case !isDuplicate || converted.ID == "":
			byID[converted.ID], file.DAGs = len(file.DAGs), append(file.DAGs, converted)
		case d.unknownCondition != nil:
			o := r.getOrigin(d.unknownCondition)
			file.DAGs[duplicateIndex].markDifferencesUnknown(converted, func(s *Setting) { r.setUnknownOrigin(s, o) })
		default:
			r.addFileNote(LevelWarning, d.at, message.New("scenario.duplicate_dag", "id", converted.ID))
			file.DAGs[duplicateIndex] = converted
		}
	}
	for _, diagnostic := range r.file.Diagnostics {
		r.addFileNote(classifyDiagnostic(diagnostic), diagnostic.At, diagnostic.Message)
	}
	for _, version := range scenario.Releases {
		if at, found := r.versionHints[version]; found {
			file.SuggestedRelease, file.SuggestedLine = version, r.file.FindLine(at)
		}
	}
	r.readWrittenHeader(file)
	file.Notes = slices.SortedStableFunc(slices.Values(r.notes), func(a, b Note) int { return cmp.Compare(a.Line, b.Line) })
	return file
}

// markDifferencesUnknown makes unknown whatever another reading of the DAG gives otherwise.
func (d *DAG) markDifferencesUnknown(other *DAG, setReason func(*Setting)) {
	for i := range d.Settings {
		s := &d.Settings[i]
		if s.Tasks != nil || s.Key == "params" {
			continue
		}
		otherSetting := other.FindSetting(s.Key)
		if s.State != StateUnknown && (otherSetting == nil || otherSetting.State == StateUnknown || otherSetting.Text != s.Text) {
			s.State, s.Text = StateUnknown, ""
			setReason(s)
			d.clearSetting(s.Key)
		}
	}
	d.markTemplateDifferences(other)
	encodeTasks := func(d *DAG) string { return string(scenario.AppendJSON(nil, d.ToObject().Get("tasks"))) }
	if encodeTasks(d) != encodeTasks(other) {
		d.Partial, d.UnknownTasks = true, true
		d.Notes = append(d.Notes, Note{LevelWarning, d.Line, message.New("dagfile.tasks_vary")})
	}
}

// markTemplateDifferences removes the templates, and marks the values for templates, that differ in other.
func (d *DAG) markTemplateDifferences(other *DAG) {
	if string(d.Params) != string(other.Params) {
		d.Params = markDifferences(d.Params, other.Params)
		d.FindSetting("params").Text = string(d.Params)
	}
	d.UserDefinedMacros = markDifferences(d.UserDefinedMacros, other.UserDefinedMacros)
	d.UserDefinedFilters = markDifferences(d.UserDefinedFilters, other.UserDefinedFilters)
	d.JinjaEnvironmentKwargs = markDifferences(d.JinjaEnvironmentKwargs, other.JinjaEnvironmentKwargs)
	for i := range min(len(d.Tasks), len(other.Tasks)) {
		task, otherTask := &d.Tasks[i], &other.Tasks[i]
		if task.ID != otherTask.ID {
			continue
		}
		isAbsent := func(source string) bool { return !slices.Contains(otherTask.Templates, source) }
		task.Templates = slices.DeleteFunc(task.Templates, isAbsent)
		task.Params = markDifferences(task.Params, otherTask.Params)
		task.Attributes = markDifferences(task.Attributes, otherTask.Attributes)
		otherTask.Templates, otherTask.Params, otherTask.Attributes = task.Templates, task.Params, task.Attributes
	}
}

// FindSetting finds one of the DAG's own settings. It returns nil for a rare one that the file does not set.
func (d *DAG) FindSetting(key string) *Setting {
	index := slices.IndexFunc(d.Settings, func(s Setting) bool { return s.Key == key && s.Tasks == nil })
	if index < 0 {
		return nil
	}
	return &d.Settings[index]
}

func (d *DAG) clearSetting(key string) {
	switch key {
	case "dag_id":
		d.ID = ""
	case "schedule":
		d.Schedule = scenario.Schedule{}
	case "start_date":
		d.StartDate = nil
	case "end_date":
		d.EndDate = nil
	case "timezone":
		d.Timezone = nil
	case "catchup":
		d.Catchup = nil
	case "max_active_runs":
		d.MaxActiveRuns = nil
	case "max_active_tasks":
		d.MaxActiveTasks = nil
	case "dagrun_timeout":
		d.DagrunTimeout = nil
	case "max_consecutive_failed_dag_runs":
		d.MaxConsecutiveFailedDagRuns = 0
	case "fail_fast":
		d.FailFast = false
	case "template_undefined":
		d.TemplateUndefined = ""
	case "render_template_as_native_obj":
		d.RenderTemplateAsNativeObj = false
	}
}
