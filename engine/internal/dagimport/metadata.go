package dagimport

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/message"
	py "github.com/dagtime/dagtime/engine/internal/python"
	"github.com/dagtime/dagtime/engine/internal/python/syntax"
	"github.com/dagtime/dagtime/engine/internal/words"
	"github.com/dagtime/dagtime/engine/scenario"
)

// The parameters of DAG that Airflow ignores in default_args.
const (
	dagOnlySettings = `schedule schedule_interval timetable catchup max_active_runs max_active_tasks concurrency
		dagrun_timeout max_consecutive_failed_dag_runs fail_fast fail_stop`
	dagOnlyOptions = `tags is_paused_upon_creation template_searchpath user_defined_macros user_defined_filters
		access_control sla_miss_callback`
)

var dagOnlyNames = strings.Fields(dagOnlySettings + " " + dagOnlyOptions)

// newSourceName locates name at span. Its File is empty for the DAG file.
func (r *interpreter) newSourceName(name string, span syntax.Span) scenario.SourceName {
	result := scenario.SourceName{Name: name}
	if span != (syntax.Span{}) {
		result.File, result.Line = r.locateSpan(span)
	}
	if result.File == r.file.path {
		result.File = ""
	}
	return result
}

// readTags stores the tags that are known.
func (d dagConverter) readTags() {
	items, isSequence := asSequence(d.thread, d.source.arguments.GetByName("tags"))
	for _, item := range removeDuplicates(d.thread, items) {
		tag, isText := toPlainValue(item).(string)
		if isSequence && isText && len(d.result.Tags) < scenario.MaxListLength {
			d.result.Tags = append(d.result.Tags, tag)
		}
	}
}

const defaultOwner = "airflow"

// readOwner stores the owners of the tasks, unless one is unknown or all have the default.
func (d dagConverter) readOwner() {
	var owners []string
	for _, t := range d.source.tasks {
		v := firstNonNil(t.getArgument(d.thread, "owner"), t.unknownKeywords, d.unknownItems[t.defaults], defaultOwner)
		owner, isText := toPlainValue(v).(string)
		if !isText {
			return
		}
		owners = append(owners, owner)
	}
	slices.Sort(owners)
	if joined := strings.Join(slices.Compact(owners), ", "); joined != defaultOwner {
		d.result.Owner = joined
	}
}

// readIgnoredDefaultArgs reports the DAG arguments in default_args, where Airflow ignores them.
func (d dagConverter) readIgnoredDefaultArgs() {
	namesByLine := map[scenario.SourceName][]string{}
	for _, name := range dagOnlyNames {
		if d.source.defaults.GetByName(name) == nil {
			continue
		}
		entry := d.findEntry(d.source.defaults, name)
		entry.span = cmp.Or(entry.span, d.source.span)
		if d.wouldTakeEffect(name, entry.value) {
			d.result.IgnoredDefaultArgs = append(d.result.IgnoredDefaultArgs, d.newSourceName(name, entry.span))
		}
		if line := d.newSourceName("", entry.span); words.Contains(dagOnlySettings, name) {
			namesByLine[line] = append(namesByLine[line], name)
		}
	}
	for _, names := range namesByLine { // The notes are sorted later.
		span := cmp.Or(d.findEntry(d.source.defaults, names[0]).span, d.source.span)
		d.addNote(LevelWarning, span, message.New("dagfile.in_default_args", "name", strings.Join(names, ", ")))
	}
}

// wouldTakeEffect reports whether the DAG lacks the argument name, and v is not known to be its default.
func (d dagConverter) wouldTakeEffect(name string, v value) bool {
	key := cmp.Or(renamedParameters[name], name)
	names := []string{key}
	for oldName, newName := range renamedParameters {
		if newName == key {
			names = append(names, oldName)
		}
	}
	if entry := d.findEntry(d.source.arguments, names...); entry.value != nil {
		isConfigured := entry.span == (syntax.Span{}) && !isUnknown(entry.value)
		return isConfigured && !isIdentical(v, entry.value)
	}
	switch key {
	case "schedule":
		return v != py.None || d.release.DailyScheduleByDefault
	case "catchup":
		return v != value(d.release.CatchupByDefault)
	case "max_active_runs":
		return v != value(scenario.DefaultMaxActiveRuns)
	case "max_active_tasks":
		return v != value(scenario.DefaultMaxActiveTasks)
	case "is_paused_upon_creation":
		return v != value(true) && v != py.None
	}
	return d.mayBeTruthy(v)
}
