package dagimport

import (
	"slices"
	"strconv"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/input"
	"github.com/dagtime/dagtime/engine/internal/message"
	py "github.com/dagtime/dagtime/engine/internal/python"
	"github.com/dagtime/dagtime/engine/internal/python/dates"
	"github.com/dagtime/dagtime/engine/internal/python/syntax"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// locatedValue is an argument with its source span. value is nil if the argument is omitted.
type locatedValue struct {
	value value
	span  syntax.Span
}

// dagConverter converts an interpreted dag to a DAG, applying Airflow's defaults and validation.
type dagConverter struct {
	*interpreter
	source *dag
	result *DAG
}

// findEntry returns the entry of dict for the first of names that it contains.
func (r *interpreter) findEntry(dict *py.Dict, names ...string) locatedValue {
	for _, name := range names {
		if v := dict.GetByName(name); v != nil {
			return locatedValue{v, r.slotSpans[slot{dict: dict, name: name}]}
		}
	}
	return locatedValue{value: r.unknownItems[dict]}
}

func (entry locatedValue) isSet() bool { return entry.value != nil && entry.value != py.None }

const maxExcerptBytes = 200

func (r *interpreter) getSourceExcerpt(span syntax.Span) string {
	text := r.getText(span)
	if len(text) > maxExcerptBytes {
		text = strings.ToValidUTF8(text[:maxExcerptBytes], "") + "…"
	}
	return strings.Join(strings.Fields(text), " ")
}

func (r *interpreter) setLocation(s *Setting, span syntax.Span) {
	s.File, s.Line = r.locateSpan(span)
	s.Source = r.getSourceExcerpt(span)
}

func (r *interpreter) setUnknownOrigin(s *Setting, o *origin) {
	s.State, s.Reason, s.Text = StateUnknown, o.reason, ""
	r.setLocation(s, o.span)
	if s.Source == "" {
		s.Line = 0
	}
	if text, ok := o.defaultValue.(string); ok {
		s.Text = text
	}
}

// newSetting returns the Setting for entry. read stores a known value and returns its text; it may raise.
func (r *interpreter) newSetting(key string, entry locatedValue, fallback string, read func(v value) string) Setting {
	s := Setting{Key: key, State: StateDefault, Text: fallback}
	if entry.value == nil {
		return s
	}
	result := entry.value
	if !isUnknown(result) {
		result = r.tryCompute(entry.span, func() value { return read(toPlainValue(entry.value)) })
	}
	if o := r.getOrigin(result); o != nil {
		r.setUnknownOrigin(&s, o)
		return s
	}
	s.State, s.Text = StateExplicit, py.AsStr(result)
	if entry.span.End > 0 {
		r.setLocation(&s, entry.span)
	}
	return s
}

func (d dagConverter) addSetting(key string, entry locatedValue, fallback string, read func(v value) string) {
	d.result.Settings = append(d.result.Settings, d.newSetting(key, entry, fallback, read))
}

// addOptionalSetting adds the Setting of a rare argument only if the file sets it, under key or under one of aliases.
func (d dagConverter) addOptionalSetting(key string, read func(v value) string, aliases ...string) {
	names := append(slices.Clip(aliases), key)
	if slices.ContainsFunc(names, func(name string) bool { return d.source.arguments.GetByName(name) != nil }) {
		d.addSetting(key, d.findEntry(d.source.arguments, names...), "", read)
	}
}

func (d dagConverter) addNote(level Level, span syntax.Span, m message.Message) {
	d.appendNote(&d.result.Notes, level, span, m)
}

func (r *interpreter) convertDAG(source *dag) *DAG {
	result := &DAG{Found: source.isRegistered, IsImported: source.isImported, Notes: source.notes}
	result.File, result.Line = r.locateSpan(findInnermostSpan(source.callSpans, 0))
	d, arguments := dagConverter{r, source, result}, source.arguments
	d.addSetting("dag_id", r.findEntry(arguments, "dag_id"), "", func(v value) string {
		result.ID = py.AsStr(v)
		return result.ID
	})
	d.convertSchedule()
	d.convertDates()
	d.addSetting(
		"catchup",
		r.findEntry(arguments, "catchup"),
		py.Repr(r.thread, r.release.CatchupByDefault),
		func(v value) string {
			if _, isBool := v.(bool); !isBool {
				py.RaiseWrongType(v, "bool")
			}
			result.Catchup = new(py.IsTruthy(v))
			return py.Repr(r.thread, v)
		},
	)
	newCountConverter := func(field **int) func(value) string {
		return func(v value) string {
			*field = new(convertToCount(v))
			return strconv.Itoa(**field)
		}
	}
	d.addSetting(
		"max_active_runs", r.findEntry(arguments, "max_active_runs"), strconv.Itoa(scenario.DefaultMaxActiveRuns),
		newCountConverter(&result.MaxActiveRuns),
	)
	d.addSetting(
		"max_active_tasks", r.findEntry(arguments, "concurrency", "max_active_tasks"),
		strconv.Itoa(scenario.DefaultMaxActiveTasks), newCountConverter(&result.MaxActiveTasks),
	)
	d.addSetting("dagrun_timeout", r.findEntry(arguments, "dagrun_timeout"), "None", func(v value) string {
		if v == py.None {
			return "None"
		}
		result.DagrunTimeout = new(timedeltaToSeconds(v))
		return input.FormatSeconds(*result.DagrunTimeout)
	})
	d.addOptionalSetting("max_consecutive_failed_dag_runs", func(v value) string {
		result.MaxConsecutiveFailedDagRuns = convertToCount(v)
		return py.Repr(r.thread, v)
	})
	d.addOptionalSetting("fail_fast", func(v value) string {
		result.FailFast = py.IsTruthy(v)
		return py.Repr(r.thread, result.FailFast)
	}, "fail_stop")
	if r.release.HasAllowedRunTypes {
		d.addOptionalSetting("allowed_run_types", d.readAllowedRunTypes)
	}
	d.convertParams()
	d.readJinjaSettings()
	d.convertTasks()
	d.widenDatesToTasks()
	d.addArgumentCaveats()
	d.validateSchedule()
	d.validateTasks()
	d.readTags()
	d.readOwner()
	d.readIgnoredDefaultArgs()
	d.checkCondition()
	sortNotes(result.Notes)
	return result
}

func (d dagConverter) readAllowedRunTypes(v value) string {
	if v == py.None {
		return "None"
	}
	py.RequireKnown(d.findUnknown(v))
	runTypes := d.toNames(v)
	if slices.ContainsFunc(runTypes, func(name string) bool { return !slices.Contains(scenario.RunTypes, name) }) {
		py.NotImplemented.Raise()
	}
	d.result.AllowedRunTypes = runTypes
	return strings.Join(runTypes, ", ")
}

func timedeltaToSeconds(v value) int {
	length, ok := v.(*dates.Timedelta)
	if !ok {
		py.RaiseWrongType(v, "timedelta")
	}
	return length.Length / tz.Second
}

// checkCondition reports a DAG that is created conditionally.
func (d dagConverter) checkCondition() {
	if d.source.unknownCondition != nil {
		d.setUnknownOrigin(&d.result.condition, d.getOrigin(d.source.unknownCondition))
		d.addNote(
			LevelWarning, d.source.span,
			message.New(
				"dagfile.conditional", "source", d.getSourceExcerpt(d.getOrigin(d.source.unknownCondition).span),
			),
		)
	}
}
