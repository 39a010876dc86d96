package dagimport

import (
	"slices"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/message"
	py "github.com/dagtime/dagtime/engine/internal/python"
	"github.com/dagtime/dagtime/engine/internal/python/syntax"
	"github.com/dagtime/dagtime/engine/internal/words"
	"github.com/dagtime/dagtime/engine/scenario"
)

// isUnconditional reports whether the current statement certainly runs, outside any `try`.
func (r *interpreter) isUnconditional() bool {
	return r.branchDepth == 0 && !r.suppressesErrors
}

// reportImportError reports that Airflow raises at the current statement. A statement that may not run is not reported.
func (r *interpreter) reportImportError(span syntax.Span, m message.Message) {
	if r.isUnconditional() {
		r.addFileNote(LevelError, span, m)
	}
}

// certainExceptions contains the error ids of package python for which real Python certainly raises too.
var certainExceptions = words.NewSet("python.unknown_timezone python.field_out_of_range")

// rejectException reports an exception of a call or an operator if Python certainly raises it too.
func (r *interpreter) rejectException(span syntax.Span, err *py.Error) {
	if err.Kind == py.Exception && certainExceptions[err.Message.ID] {
		r.reportImportError(span, message.New("dagfile.raises", "why", err.Message))
	}
}

// dateConstructorErrors maps a constructor to the keywords that users pass to it by mistake.
var dateConstructorErrors = map[string]string{
	"datetime":  "tz timezone tzinfo",
	"timedelta": "day hour minute second week month months year years",
}

// checkDateCall reports a call of a date constructor that failed because of a keyword that it lacks.
func (r *interpreter) checkDateCall(name string, c *call, result value) {
	o := r.getOrigin(result)
	if o == nil || o.reason.ID != "python.unexpected_keyword" || o.span != c.span {
		return
	}
	isMistake := func(keyword py.Keyword) bool { return words.Contains(dateConstructorErrors[name], keyword.Name) }
	if slices.ContainsFunc(c.keywords, isMistake) {
		r.reportImportError(c.span, message.New("dagfile.raises", "why", o.reason))
	}
}

// checkKeywords reports the keywords of c that are neither parameters of baseClass nor among ownParameters.
func (r *interpreter) checkKeywords(class, baseClass, ownParameters string, c *call) {
	parameters := r.signatures[baseClass]
	for _, keyword := range c.keywords {
		name := keyword.Name
		if parameters[name] != 0 || words.Contains(ownParameters, name) {
			continue
		}
		r.thread.AddSteps(100)
		firstRelease := findFirstReleaseWith(baseClass, name)
		switch {
		case !r.release.AcceptsDeprecatedArguments &&
			(name == "provide_context" || firstRelease == scenario.Airflow210):
			r.reportImportError(keyword.Span, describeRemovedParameter(name, r.release))
		case firstRelease != nil:
			r.rejectLaterName(name, firstRelease, keyword.Span)
		default:
			names := parameters.listNames(simulatedEffect, noEffect, unknownEffect)
			r.reportImportError(
				keyword.Span, describeUnknownKeyword(class, name, append(names, strings.Fields(ownParameters)...)),
			)
		}
	}
}

// rejectLaterName reports an argument or import that exists only from firstRelease, and suggests that release.
func (r *interpreter) rejectLaterName(name string, firstRelease *scenario.Release, span syntax.Span) {
	if !r.isUnconditional() {
		return
	}
	r.addReleaseHint(firstRelease, span)
	r.reportImportError(
		span, message.New("dagfile.added_later", "name", name, "version", r.release.Name, "first", firstRelease.Name),
	)
}

func describeRemovedParameter(name string, release *scenario.Release) message.Message {
	if replacement := renamedParameters[name]; replacement != "" {
		return message.New("dagfile.removed_argument", "name", name, "version", release.Name, "instead", replacement)
	}
	return message.New("dagfile.deleted_argument", "name", name, "version", release.Name)
}

func describeUnknownKeyword(class, name string, parameters []string) message.Message {
	name = scenario.TruncateText(name)
	nearest := message.FindNearest(name, parameters)
	switch {
	case class == "DAG" && words.Contains("timezone tz tzinfo", name):
		return message.New("dagfile.timezone_keyword", "name", name)
	case class == "DAG" && (isTaskSetting[name] || name == "owner"):
		return message.New("dagfile.task_keyword", "name", name)
	case nearest != "":
		return message.New("dagfile.misspelled_keyword", "class", class, "name", name, "nearest", nearest)
	}
	return message.New("dagfile.unknown_keyword", "class", class, "name", name)
}

// checkDAGCall validates the arguments of Airflow's own DAG constructor.
func (r *interpreter) checkDAGCall(d *dag, c *call) {
	r.checkKeywords("DAG", "DAG", "", c)
	r.checkArgumentTypes(dagArgumentTypes, c)
	if r.release.CatchupMustBeBool { // Airflow 3 converts the value instead.
		r.checkArgumentTypes(map[string]string{"catchup": "bool"}, c)
	}
	if r.release.DAGArgumentsAreKeywordOnly && len(c.values) > 1 {
		r.reportImportError(c.span, message.New("dagfile.positional_argument", "version", r.release.Name))
	}
	for _, keyword := range c.keywords {
		if words.Contains("schedule_interval timetable concurrency fail_stop default_view orientation", keyword.Name) {
			r.addReleaseHint(scenario.Airflow210, keyword.Span)
		} else if keyword.Name == "fail_fast" {
			r.addReleaseHint(scenario.Airflow30, keyword.Span)
		}
		isSecondSchedule := renamedParameters[keyword.Name] == "schedule" &&
			d.arguments.GetByName("schedule") != nil
		// Airflow 2's default timetable is None, and its check counts only arguments that are truthy.
		if isSecondSchedule && r.release.HasScheduleInterval && isKnownTruthy(keyword.Value) &&
			isKnownTruthy(d.arguments.GetByName("schedule")) {
			r.reportImportError(keyword.Span, message.New("dagfile.two_schedules", "name", keyword.Name))
		}
	}
}

// checkOperatorCall validates the arguments of an operator whose parameters are all known.
func (r *interpreter) checkOperatorCall(t *task, c *call) {
	if t.spec == nil || !t.spec.isComplete {
		return
	}
	if len(c.values) > 0 {
		r.reportImportError(c.span, message.New("dagfile.positional_operator_argument", "class", t.class))
	}
	for _, name := range []string{"task_id", "bash_command", "python_callable"} {
		isRequired := name == "task_id" || words.Contains(t.spec.parameters, name)
		if isRequired && firstNonNil(c.getArgument(-1, name), r.lookupEntry(t.defaults, name)) == nil && t.dag != nil {
			r.rejectMissingArgument(t.class, name, c.span)
		}
	}
	r.checkOperatorKeywords(t, c)
}

// checkOperatorKeywords validates the keywords of a constructor, of partial() or of @task. t.spec must be complete.
func (r *interpreter) checkOperatorKeywords(t *task, c *call) {
	r.checkArgumentTypes(operatorArgumentTypes, c)
	parameters := t.spec.parameters
	if r.release.AcceptsDeprecatedArguments && words.Contains(parameters, "python_callable") {
		parameters += " provide_context" // Accepted with a deprecation warning.
	}
	r.checkKeywords(t.class, "BaseOperator", parameters, c)
}

func (r *interpreter) rejectMissingArgument(function, name string, span syntax.Span) {
	reason := message.New("python.missing_argument", "function", function, "name", name)
	r.reportImportError(span, message.New("dagfile.raises", "why", reason))
}

// checkGroupID validates the id of a new group. name is the id as given, and id includes the parent's prefix.
func (r *interpreter) checkGroupID(d *dag, name, id string, span syntax.Span) {
	isInvalid := func(letter rune) bool { return letter == '.' || !scenario.IsIDRune(letter) }
	switch {
	case strings.ContainsFunc(name, isInvalid):
		r.reportImportError(span, message.New("dagfile.bad_group_id", "id", scenario.TruncateText(name)))
	case name != "" && (d.groupsByID[id] != nil || d.tasksByID[id] != nil):
		r.reportImportError(span, message.New("dagfile.duplicate_group", "id", scenario.TruncateText(id)))
	}
}

// checkUnboundName reports a well-known name that is not imported, unless the text is probably an excerpt.
func (r *interpreter) checkUnboundName(name string, span syntax.Span) {
	isWellKnown := words.Contains("datetime timedelta timezone pendulum pytz os", name) || airflowNames[name] ||
		strings.HasSuffix(name, "Operator") || strings.HasSuffix(name, "Sensor")
	m := r.getCurrentModule()
	isWholeFile := (m.importsDAG || r.loader != nil) && !m.hasUnknownNames && len(r.file.Diagnostics) == 0
	if isWellKnown && isWholeFile {
		r.reportImportError(span, message.New("dagfile.not_imported", "name", scenario.TruncateText(name)))
	}
}

// classifyDiagnostic returns LevelError for a syntax error that is unlikely to come from copying an excerpt.
func classifyDiagnostic(diagnostic syntax.Diagnostic) Level {
	if words.Contains("dagfile.missing_comma dagfile.missing_quotes", diagnostic.Message.ID) ||
		diagnostic.IsInvalidLiteral {
		return LevelError
	}
	return LevelWarning
}
