// Package dagwrite formats a scenario as the Python source of a DAG file.
package dagwrite

import (
	"maps"
	"slices"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/input"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

const (
	indent    = "    "
	lineWidth = 88
)

// writer generates one file. User text is emitted only as a string literal, as an ASCII identifier, or as an
// operator's function that compiles.
type writer struct {
	scenario *scenario.Scenario
	body     strings.Builder
	// imports maps each module to the names imported from it. A nil list means `import module`.
	imports map[string][]string
	// hasUnknownValue is set once the file refers to the variable UNKNOWN.
	hasUnknownValue bool
	// callableNames maps a result of formatContextReads to the function that prints those reads.
	callableNames map[string]string
	// functions is keyed by the source of an operator's function.
	functions map[string]functionReference
	// bindings maps the module's names to their definitions. See listBindings.
	bindings map[string]string
}

// Write returns the DAGs of s as a Python file for its Airflow release. omissions describe what the file cannot
// express.
func Write(s *scenario.Scenario) (text string, omissions []message.Message) {
	w := &writer{scenario: s, imports: map[string][]string{}, callableNames: map[string]string{}}
	if len(s.Templates) > 0 {
		w.writeLine("\n" + formatBracketed("", "TEMPLATES = [", quoteStrings(s.Templates), "]"))
	}
	w.writeFunctions()
	w.writeCallables()
	for i := range s.DAGs {
		w.writeDAG(&s.DAGs[i])
	}
	return w.formatHeader() + w.body.String(), listOmissions(s)
}

func listOmissions(s *scenario.Scenario) []message.Message {
	hasTask := func(condition func(scenario.Task) bool) bool {
		return slices.ContainsFunc(s.DAGs, func(d scenario.DAG) bool { return slices.ContainsFunc(d.Tasks, condition) })
	}
	messages := []message.Message{message.New("dagfile.left_out.switch_on")}
	add := func(condition bool, m message.Message) {
		if condition {
			messages = append(messages, m)
		}
	}
	add(len(s.Events) > 0, message.New("dagfile.left_out.events"))
	add(hasTask(func(scenario.Task) bool { return true }), message.New("dagfile.left_out.durations"))
	add(hasTask(func(t scenario.Task) bool { return len(t.Fails) > 0 }), message.New("dagfile.left_out.failures"))
	add(
		len(s.Pools) > 0,
		message.New("dagfile.left_out.pools", "names", strings.Join(slices.Sorted(maps.Keys(s.Pools)), ", ")),
	)
	if config, ok := s.ToObject().Get("config").(scenario.Object); ok {
		var keys []string
		for _, member := range config {
			keys = append(keys, member.Key)
		}
		add(true, message.New("dagfile.left_out.config", "names", strings.Join(keys, ", ")))
	}
	add(hasTask(func(t scenario.Task) bool { return len(t.Assume) > 0 }), message.New("operator.omitted_assumptions"))
	hasOnlyOperators := len(s.DAGs[0].Tasks) > 0 && findFirstPlainTask(s.DAGs[0].Tasks) < 0
	add(hasTask(losesTemplates) || hasOnlyOperators && len(s.Templates) > 0, message.New("operator.omitted_templates"))
	add(slices.ContainsFunc(s.DAGs, losesTimezone), message.New("dagfile.left_out.timezone"))
	var unknownKeys []string
	for _, d := range s.DAGs {
		unknownKeys = append(unknownKeys, d.Unknown...)
	}
	slices.Sort(unknownKeys)
	add(unknownKeys != nil, message.New("dagwrite.unknown", "names", strings.Join(slices.Compact(unknownKeys), ", ")))
	return messages
}

// losesTimezone reports whether d has a timezone that its start_date cannot express.
func losesTimezone(d scenario.DAG) bool {
	if d.Timezone == nil || d.StartDate == nil {
		return d.Timezone != nil
	}
	return d.StartDate.IsRelative && d.StartDate.Base == scenario.UTCMidnight && d.Timezone != tz.UTC
}

func (w *writer) writeLine(text string) { w.body.WriteString(text + "\n") }

// addImport imports name from module, or on Airflow 3 from moduleInSDK if that is not empty. It returns name.
func (w *writer) addImport(name, module, moduleInSDK string) string {
	if w.scenario.Airflow.TaskSDK && moduleInSDK != "" {
		module = moduleInSDK
	}
	if !slices.Contains(w.imports[module], name) {
		w.imports[module] = append(w.imports[module], name)
	}
	return name
}

// addImportsFor adds the imports for the identifiers in code, and returns code.
func (w *writer) addImportsFor(code string) string {
	for _, word := range listIdentifiers(code) {
		switch {
		case word == "pendulum", word == "jinja2", word == "json", word == "os":
			w.imports[word] = nil
		case word == "datetime", word == "timedelta", word == "time":
			w.addImport(word, "datetime", "")
		case word == "relativedelta", slices.Contains(strings.Fields("MO TU WE TH FR SA SU"), word):
			w.addImport(word, "dateutil.relativedelta", "")
		case word == "AssetOrTimeSchedule":
			w.addImport(word, "airflow.timetables.assets", "")
		case word == "DatasetOrTimeSchedule":
			w.addImport(word, "airflow.timetables.datasets", "")
		case strings.HasPrefix(word, "Asset"), strings.HasPrefix(word, "Dataset"):
			w.addImport(word, "airflow.datasets", "airflow.sdk")
		case word == string(scenario.EventsTimetable):
			w.addImport(word, "airflow.timetables.events", "")
		case word == string(scenario.CronPartitionTimetable):
			w.addImport(word, "airflow.sdk", "")
		case strings.HasSuffix(word, "TriggerTimetable"):
			w.addImport(word, "airflow.timetables.trigger", "")
		case strings.HasSuffix(word, "Timetable"):
			w.addImport(word, "airflow.timetables.interval", "")
		}
	}
	return code
}

// formatHeader returns the release's marker comment, the imports, and the definition of UNKNOWN if the body uses it.
func (w *writer) formatHeader() string {
	var lines []string
	definitions := ""
	if w.hasUnknownValue {
		definitions = "\n# Replace each use of UNKNOWN: the imported file did not determine that value.\n" +
			w.addImportsFor(`UNKNOWN = json.loads(os.getenv("UNKNOWN", "{}"))`) + "\n"
	}
	write := func(module string) {
		if names, used := w.imports[module]; used && names == nil {
			lines = append(lines, "import "+module)
		} else if used {
			lines = append(lines, "from "+module+" import "+strings.Join(slices.Sorted(slices.Values(names)), ", "))
		}
		delete(w.imports, module)
	}
	write("json")
	write("os")
	write("datetime")
	if lines != nil {
		lines = append(lines, "")
	}
	write("jinja2")
	write("pendulum")
	for _, module := range slices.Sorted(maps.Keys(w.imports)) {
		write(module)
	}
	return "# Written for Airflow " + w.scenario.Airflow.Name + "\n" + strings.Join(lines, "\n") + "\n" + definitions
}

// formatBracketed returns items between opening and closing, on one line if they fit in lineWidth, or else one per
// line.
func formatBracketed(margin, opening string, items []string, closing string) string {
	text := margin + opening + strings.Join(items, ", ") + closing
	if len(text) <= lineWidth && !strings.Contains(text, "\n") {
		return text
	}
	return formatMultiline(margin, opening, items, closing)
}

func formatMultiline(margin, opening string, items []string, closing string) string {
	inner := "\n" + margin + indent
	return margin + opening + inner + strings.Join(items, ","+inner) + ",\n" + margin + closing
}

// formatNested is formatBracketed for the value of an argument that is indented by one level.
func formatNested(opening string, items []string, closing string) string {
	return strings.TrimPrefix(formatBracketed(indent, opening, items, closing), indent)
}

func (w *writer) writeDAG(d *scenario.DAG) {
	arguments := []string{"dag_id=" + quoteString(d.ID), "schedule=" + w.formatSchedule(d)}
	settings := *d
	if !d.IsUnknown("catchup") {
		settings.Catchup = new(w.scenario.ResolveCatchup(d))
	}
	for _, member := range settings.ToObject() {
		if argument := w.formatDAGArgument(d, member); argument != "" {
			arguments = append(arguments, argument)
		}
	}
	taskArguments, shared := w.formatTaskArguments(d)
	if d.StartDate == nil && d.HasNullStartDate {
		shared = append(shared, `"start_date": None`)
	}
	if shared != nil {
		arguments = append(arguments, formatNested("default_args={", shared, "}"))
	}
	w.writeLine("\n" + formatMultiline("", "with "+w.addImport("DAG", "airflow", "airflow.sdk")+"(", arguments, "):"))
	w.writeTasks(d.Tasks, taskArguments)
}

// formatDAGArgument returns member as a keyword argument of DAG, or "" if it is none or is written separately.
func (w *writer) formatDAGArgument(d *scenario.DAG, member scenario.Member) string {
	name := member.Key
	switch {
	case slices.Contains(strings.Fields("dag_id already_running tags owner file line ignored_default_args"), name):
		return ""
	case name == "template_undefined":
		return name + "=" + w.addImportsFor("jinja2."+d.TemplateUndefined)
	case name == "allowed_run_types":
		var items []string
		for _, runType := range d.AllowedRunTypes {
			memberName := strings.Replace(strings.ToUpper(runType), "BACKFILL", "BACKFILL_JOB", 1)
			items = append(items, w.addImport("DagRunType", "airflow.utils.types", "")+"."+memberName)
		}
		return formatNested(name+"=[", items, "]")
	case name == "fail_fast":
		name = w.scenario.Airflow.FailFastArgument
	}
	if text := w.formatValue(member, d.Timezone); text != "" {
		return name + "=" + text
	}
	return ""
}

func (w *writer) formatSchedule(d *scenario.DAG) string {
	schedule := d.Schedule
	switch text, isText := schedule.ToJSONValue().(string); {
	case d.IsUnknown("schedule"):
		return w.addImportsFor(`os.getenv("SCHEDULE")`)
	case isText:
		return quoteString(text)
	case len(schedule.Assets) > 0:
		return w.formatAssetSchedule(schedule)
	}
	return w.addImportsFor(input.FormatCompleteSchedule(schedule))
}

func (w *writer) formatAssetSchedule(schedule scenario.Schedule) string {
	assetClass := "Dataset"
	if w.scenario.Airflow.AssetsHaveNames {
		assetClass = "Asset"
	}
	return w.addImportsFor(input.FormatAssetSchedule(schedule, assetClass))
}
