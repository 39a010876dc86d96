package function

import (
	"slices"
	"strings"

	py "github.com/dagtime/dagtime/engine/internal/python"
	"github.com/dagtime/dagtime/engine/internal/python/dates"
	"github.com/dagtime/dagtime/engine/internal/words"
)

// library is a built-in or imported module, class or function.
type library struct {
	opaque
	// path is the canonical dotted path. That of a built-in, or of a name exported by Airflow, has no module.
	path string
	// base, unless nil, implements calls and the attributes that resolvePath does not.
	base        py.Value
	environment Environment
}

var weekdayNames = strings.Fields("MONDAY TUESDAY WEDNESDAY THURSDAY FRIDAY SATURDAY SUNDAY")

// FindImplicitImport returns the import path of a name that a function can use without an import, or "".
func FindImplicitImport(name string) string {
	switch name {
	case "datetime", "timedelta", "date":
		return "datetime." + name
	case "pendulum":
		return name
	case "relativedelta":
		return "dateutil.relativedelta.relativedelta"
	case SkipException:
		return "airflow.exceptions." + name
	case "get_current_context":
		return "airflow.operators.python." + name
	}
	return ""
}

// IsBuiltin reports whether name is an implemented built-in.
func IsBuiltin(name string) bool {
	return findBaseClass(name) != "" && !strings.HasPrefix(name, "Airflow") ||
		words.Contains("print dict set frozenset isinstance range len str repr format bool abs chr ord divmod round "+
			"int float list tuple iter next reversed sorted min max enumerate zip map filter any all sum", name)
}

// IsImplemented reports whether the value of the dotted import path is implemented.
func IsImplemented(path string) (isImplemented bool) {
	thread := &py.Thread{}
	return thread.Run(func() { isImplemented = resolvePath(thread, nil, path) != nil }) == nil && isImplemented
}

func isOutputPath(path string) bool {
	level, isLogging := strings.CutPrefix(path, "logging.")
	return path == "print" || path == "pprint.pprint" ||
		isLogging && words.Contains("debug info warning warn error exception critical log", level)
}

// resolvePath returns the value of a dotted import path, or nil if it is not implemented.
func resolvePath(thread *py.Thread, environment Environment, path string) py.Value {
	owner, name, _ := strings.CutLast(path, ".")
	weekday := slices.Index(weekdayNames, name)
	switch {
	case path == "airflow" || strings.HasPrefix(path, "airflow."):
		return resolveAirflowPath(environment, path)
	case weekday >= 0 && words.Contains("calendar pendulum pendulum.WeekDay", owner):
		return weekday
	case path == "pytz.utc", path == "pytz.UTC":
		return dates.StandardUTC
	case path == "pendulum.tz.timezone":
		path = "pendulum.timezone"
	case path == "datetime.date", path == "datetime.time":
		return &library{path: path, base: py.GetAttribute(thread, dates.ImportModule("datetime"), name)}
	case isOutputPath(path), words.Contains("datetime pendulum pendulum.tz pendulum.DateTime pendulum.WeekDay pytz "+
		"logging logging.getLogger pprint calendar calendar.monthrange calendar.isleap datetime.date.today "+
		"datetime.date.fromisoformat json json.loads", path):
		return &library{path: path}
	}
	names := strings.Split(path, ".")
	v := dates.ImportModule(names[0])
	for _, name := range names[1:] {
		if v != nil {
			v = py.GetAttribute(thread, v, name)
		}
	}
	if _, isUnknown := v.(py.Unknown); isUnknown {
		return nil
	}
	return v
}

// resolveAirflowPath ignores the module of most names, because it differs between releases.
func resolveAirflowPath(environment Environment, path string) py.Value {
	owner, name, _ := strings.CutLast(path, ".")
	_, owner, _ = strings.CutLast("."+owner, ".")
	switch {
	case owner == "DagRunType" && words.Contains("MANUAL SCHEDULED BACKFILL_JOB", name):
		return strings.ToLower(strings.TrimSuffix(name, "_JOB"))
	case owner == "timezone" && name == "utc":
		return dates.PendulumUTC
	case findBaseClass(name) != "", name == "get_current_context", owner == "timezone" && name == "utcnow",
		owner == "macros" && words.Contains("ds_add ds_format", name):
		return &library{path: name, environment: environment}
	case path == "airflow",
		words.Contains("exceptions macros timezone utils types sdk operators python DagRunType", name):
		return &library{path: path}
	}
	return nil
}

// getAttribute returns nil if the attribute name is not implemented.
func (l *library) getAttribute(thread *py.Thread, environment Environment, name string) py.Value {
	v := resolvePath(thread, environment, l.path+"."+name)
	if v == nil && l.base != nil {
		return py.GetAttribute(thread, l.base, name)
	}
	return v
}

// Call implements python.Function.
func (l *library) Call(thread *py.Thread, values []py.Value, keywords []py.Keyword) py.Value {
	switch {
	case l.base != nil:
		return py.Call(thread, l.base, values, keywords)
	case isOutputPath(l.path):
		return py.None
	case l.path == "logging.getLogger":
		return &library{path: "logging"}
	case findBaseClass(l.path) != "":
		return &exception{err: newException(l.path)}
	}
	return requireImplemented(l.callFunction(thread, &py.Args{Values: values, Keywords: keywords}))
}

func (l *library) callFunction(thread *py.Thread, a *py.Args) py.Value {
	switch l.path {
	case "get_current_context":
		return l.environment.GetContext(thread)
	case "ds_add", "ds_format":
		return py.Call(thread, py.GetAttribute(thread, l.environment.GetMacros(), l.path), a.Values, a.Keywords)
	case "utcnow":
		return dates.NewStandardDateTime(thread.Now(), dates.PendulumUTC)
	case "datetime.date.today", "datetime.date.fromisoformat":
		method := strings.TrimPrefix(l.path, "datetime.date.")
		if len(a.Str(0)) > len("2006-01-02") {
			py.RaiseBadValue(thread, method, a.Get(0))
		}
		return py.CallMethod(thread, py.CallMethod(thread, dates.DateTimeType, method, a.Values...), "date")
	case "calendar.isleap":
		return countDaysInMonth(thread, a.Get(0), 2) == py.Value(29)
	case "calendar.monthrange":
		dayCount := countDaysInMonth(thread, a.Get(0), a.Get(1))
		firstDay := py.CallMethod(thread, dates.ImportModule("datetime"), "date", a.Get(0), a.Get(1), 1)
		return py.Tuple{py.CallMethod(thread, firstDay, "weekday"), dayCount}
	case "json.loads":
		return callBuiltin(thread, "loads", a)
	}
	return callBuiltin(thread, l.path, a)
}

func countDaysInMonth(thread *py.Thread, year, month py.Value) py.Value {
	pendulum := dates.ImportModule("pendulum")
	firstDay := py.CallMethod(thread, pendulum, "date", requireImplemented(year), requireImplemented(month), 1)
	return py.GetAttribute(thread, firstDay, "days_in_month")
}

// callBuiltin adds to Builtins the functions whose results a DAG file represents differently.
func callBuiltin(thread *py.Thread, name string, a *py.Args) py.Value {
	if len(a.Values) > 0 && words.Contains("set frozenset len sorted min max any all sum", name) {
		a.Values = append([]py.Value{IgnoreOrder(a.Values[0])}, a.Values[1:]...)
	}
	switch name {
	case "dict":
		return py.NewDict(thread, a)
	case "set", "frozenset":
		return newSet(thread, py.ListItems(thread, a.GetOr(0, py.Tuple{})))
	case "isinstance":
		return slices.ContainsFunc(listClasses(a.Get(1)), func(class py.Value) bool {
			return words.Contains(listSubclassNames(class), py.GetTypeName(a.Get(0)))
		})
	}
	result := Builtins{Thread: thread, Host: directHost{thread}}.Call(name, a)
	if result != nil && words.Contains("reversed enumerate zip map filter", name) {
		return py.NewGenerator(py.ListItems(thread, result))
	}
	return result
}

// listSubclassNames returns the names of class and its subclasses. It raises if class is not implemented.
func listSubclassNames(class py.Value) string {
	var path string
	if imported, isLibrary := class.(*library); isLibrary {
		path = imported.path
	}
	switch {
	case class == py.Value(dates.DateTimeType), path == "datetime":
		return "datetime DateTime"
	case path == "datetime.date":
		return "date Date datetime DateTime"
	case path == "pendulum.DateTime":
		return "DateTime"
	case path == "int":
		return "int bool WeekDay"
	case !words.Contains("str float bool list tuple dict", path):
		py.NotImplemented.Raise()
	}
	return path
}

// directHost is the BuiltinHost for values that are either known or raise.
type directHost struct{ thread *py.Thread }

func (h directHost) ListItems(v py.Value) []py.Value { return py.ListItems(h.thread, v) }

func (h directHost) Add(left, right py.Value) py.Value {
	return py.ApplyBinary(h.thread, "+", left, right)
}

func (h directHost) Apply(function py.Value, values ...py.Value) py.Value {
	return py.Call(h.thread, function, values, nil)
}
