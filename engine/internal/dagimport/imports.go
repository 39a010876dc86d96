package dagimport

import (
	"cmp"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/cron"
	"github.com/dagtime/dagtime/engine/internal/message"
	py "github.com/dagtime/dagtime/engine/internal/python"
	"github.com/dagtime/dagtime/engine/internal/python/dates"
	"github.com/dagtime/dagtime/engine/internal/python/syntax"
	"github.com/dagtime/dagtime/engine/internal/words"
	"github.com/dagtime/dagtime/engine/scenario"
)

// implicitImports maps the names that a fragment may use without an import to their import paths.
var implicitImports = map[string]string{
	"datetime":      "datetime.datetime",
	"timedelta":     "datetime.timedelta",
	"timezone":      "datetime.timezone",
	"dt":            "datetime",
	"date":          "datetime.date",
	"relativedelta": "dateutil.relativedelta.relativedelta",
	"ZoneInfo":      "zoneinfo.ZoneInfo",
}

var airflowNames = words.NewSet(
	`DAG dag task task_group TaskGroup chain chain_linear cross_downstream Label Dataset Asset Param days_ago
	Variable TriggerRule WeightRule WeekDay State models`,
)

func getRootName(path string) string {
	root, _, _ := strings.Cut(path, ".")
	return root
}

func getLastName(path string) string { return path[strings.LastIndexByte(path, '.')+1:] }

// getOwnerName returns the second-to-last component of path.
func getOwnerName(path string) string { return getLastName(getParentPath(path)) }

// execImport executes an `import` or `from` statement. After an error that the file does not catch, execution
// continues so that its DAGs can be shown.
func (r *interpreter) execImport(s *syntax.Statement) py.Flow {
	errorCount := r.importErrorCount
	if s.Keyword == "from" {
		r.importNames(s)
	} else {
		for _, alias := range s.Names {
			r.importAlias(alias, s.Span())
		}
	}
	if r.importErrorCount > errorCount && r.branchDepth > 0 {
		return py.FlowRaise
	}
	return py.FlowNormal
}

// importAlias executes `import name` or `import name as alias`.
func (r *interpreter) importAlias(alias syntax.Alias, span syntax.Span) {
	name, path := alias.As, alias.Name
	m := r.requireModule(path, span)
	if name == "" {
		name, path = getRootName(path), getRootName(path)
	}
	if m != nil {
		r.setName(name, r.importModule(path, span), span)
	} else if root := r.modules[path]; root != nil && root.directories != nil {
		r.possibleExceptionCount++
		r.setName(name, r.importModule(path, span), span)
	} else {
		r.importExternalName(name, path, span)
	}
}

func (r *interpreter) importNames(s *syntax.Statement) {
	moduleName, span := s.Name, s.Span()
	if r.loader != nil {
		moduleName = resolveRelativeName(s.Name, r.getCurrentModule().getPackageName())
	}
	if moduleName == "" {
		moduleName = s.Name
		r.raiseImportError(span, message.New("dagfile.relative_import", "name", scenario.TruncateText(s.Name)))
	}
	var m *module
	if !strings.HasPrefix(moduleName, ".") {
		m = r.requireModule(moduleName, span)
	}
	for _, alias := range s.Names {
		switch name := cmp.Or(alias.As, alias.Name); {
		case m == nil:
			r.importExternalName(name, moduleName+"."+alias.Name, span)
		case name == "*":
			r.importPublicNames(m, span)
		default:
			r.setName(name, r.importFromModule(m, alias.Name, span), span)
		}
	}
}

// importExternalName binds name, which may be "*", to the dotted path of something outside the project.
func (r *interpreter) importExternalName(name, path string, span syntax.Span) {
	isStandard := standardModules[getRootName(path)]
	if !r.checkImport(path, span) && r.branchDepth > 0 {
		r.recordException("ImportError")
		r.importErrorCount++
		return
	}
	if !isStandard {
		r.possibleExceptionCount++
	}
	if name != "*" {
		r.setName(name, r.resolvePath(path, span), span)
		return
	}
	moduleName := getParentPath(path)
	if moduleName != "datetime" {
		r.getCurrentModule().hasUnknownNames = true
	}
	if !isStandard {
		r.markScopeUnknown(r.frame.scope, r.newUnknownAt("dagfile.unknown.changed", span))
	} else if library := dates.ImportModule(moduleName); library != nil {
		for _, name := range py.GetClass(library).ListNames() {
			r.setName(name, r.resolvePath(moduleName+"."+name, span), span)
		}
	}
}

func (r *interpreter) addReleaseHint(release *scenario.Release, span syntax.Span) {
	if _, found := r.releaseHints[release]; !found {
		r.releaseHints[release] = findInnermostSpan(r.listCallSpans(span), 0)
	}
}

// resolvePath returns the value of the dotted import path if it is implemented, or else an unknown value that records
// path.
func (r *interpreter) resolvePath(path string, span syntax.Span) value {
	root, name, owner := getRootName(path), getLastName(path), getOwnerName(path)
	switch {
	case builtinNames[path] && path != "itertools.chain":
		return &nativeFunction{name: name, call: func(c *call) value { return r.callBuiltin(name, c) }}
	case path == "sys.path" && r.loader != nil:
		return r.getSysPath()
	case r.findPathConstant(path) != nil:
		return r.findPathConstant(path)
	case path == "typing.TYPE_CHECKING":
		return false
	case root == "airflow" && (owner == "TriggerRule" || owner == "WeightRule"):
		return py.NewEnumMember(r.thread, enumClass, name, strings.ToLower(name))
	case root == "airflow" && owner == "WeekDay" && findISOWeekday(name) > 0:
		return py.NewEnumMember(r.thread, enumClass, name, findISOWeekday(name))
	case root == "airflow" && words.Contains("State TaskInstanceState DagRunState DagRunType", owner) &&
		name == strings.ToUpper(name) && name != "NONE":
		return py.NewEnumMember(r.thread, enumClass, name, strings.ToLower(strings.TrimSuffix(name, "_JOB")))
	case root == "airflow" && owner == "timezone" && name == "utc", root == "pytz" && strings.EqualFold(name, "utc"):
		return dates.PendulumUTC
	case path == "airflow.settings.TIMEZONE" && r.loader != nil:
		if r.config.DefaultTimezone == nil {
			return dates.PendulumUTC
		}
		return dates.GetPendulumZone(r.config.DefaultTimezone)
	case path == "pendulum.DateTime":
		return &nativeFunction{call: func(c *call) value {
			date := r.callValue(dates.DateTimeType, c)
			if isNaive(date) {
				return date
			}
			return dates.ToPendulum(r.thread, date)
		}}
	case path == "pendulum.tz":
		return r.newUnknown(
			&origin{reason: message.New("dagfile.unknown.not_computed"), span: span, path: path, sideEffectFree: true},
		)
	case path == "pendulum.from_format":
		return &nativeFunction{call: r.callFromFormat}
	case path == "pendulum.tz.timezone", path == "pendulum.Timezone", path == "pendulum.tz.timezone.Timezone":
		path = "pendulum.timezone"
	}
	if v := dates.ImportModule(root); v != nil {
		for _, name := range strings.Split(path, ".")[1:] {
			v = r.getAttribute(v, name, span)
		}
		return v
	}
	reason := message.New("dagfile.unknown.imported", "name", scenario.TruncateText(path))
	r.thread.CheckTextSize(len(path))
	return r.newUnknown(&origin{reason: reason, span: span, path: path, sideEffectFree: isSideEffectFree(root)})
}

// resolveUnboundName returns the value of a name that the file never binds: a built-in, an implicit import, or unknown.
func (r *interpreter) resolveUnboundName(name string, span syntax.Span) value {
	switch {
	case name == "__name__":
		return mainModuleName
	case name == "__doc__":
		return r.newPureUnknown(span)
	case implicitImports[name] != "":
		return r.resolvePath(implicitImports[name], span)
	case builtinNames[name], standardModules[name]:
		return r.resolvePath(name, span)
	case airflowNames[name], strings.HasSuffix(name, "Timetable"), strings.HasSuffix(name, "TimeSchedule"):
		return r.resolvePath("airflow."+name, span)
	case name == "__file__":
		return r.newUnknown(&origin{reason: message.New("dagfile.unknown.file"), span: span, sideEffectFree: true})
	}
	r.possibleExceptionCount++
	return r.newUnknown(
		&origin{
			reason: message.New("dagfile.unknown.undefined", "name", scenario.TruncateText(name)),
			span:   span, path: name,
		},
	)
}

func describeUnknownCall(path string) message.Message {
	switch {
	case path == "os.getenv", strings.HasPrefix(path, "os.environ."):
		return message.New("dagfile.unknown.environment")
	case getOwnerName(path) == "Variable":
		return message.New("dagfile.unknown.variable")
	}
	return message.New("dagfile.unknown.call", "name", scenario.TruncateText(path))
}

// evalInvalidExpression returns the source text if it is an unquoted cron expression or preset, or else an unknown
// value.
func (r *interpreter) evalInvalidExpression(span syntax.Span) value {
	text := r.getText(span)
	if _, fieldError := cron.Parse(text); fieldError != nil && text != "@once" && text != "@continuous" {
		return r.newUnknownAt("dagfile.unknown.broken", span)
	}
	for i := len(r.file.Diagnostics) - 1; i >= max(len(r.file.Diagnostics)-maxNotes, 0); i-- {
		if diagnostic := &r.file.Diagnostics[i]; diagnostic.At == span {
			diagnostic.Message = message.New("dagfile.missing_quotes", "text", text)
		}
	}
	return text
}
