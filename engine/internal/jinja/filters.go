package jinja

import (
	"math"
	"strconv"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/message"
	py "github.com/dagtime/dagtime/engine/internal/python"
	"github.com/dagtime/dagtime/engine/internal/python/dates"
	"github.com/dagtime/dagtime/engine/internal/python/syntax"
)

// Filters lists the filters. The signatures omit the filtered value.
var Filters = &py.Class{
	Name: "filter",
	Members: `ds() ds_nodash() ts() ts_nodash() ts_nodash_with_tz() default(default_value?,boolean?)
		d(default_value?,boolean?) int(default?,base?) float(default?) string() abs() round(precision?,method?)
		filesizeformat(binary?) tojson(indent?) attr(name) pprint() replace(old,new,count?) upper() lower()
		capitalize() title() trim(chars?) center(width?) format(...) truncate(length?,killwords?,end?,leeway?)
		indent(width?,first?,blank?) wordcount() urlencode() escape() e() forceescape() safe() striptags()
		xmlattr(autospace?) wordwrap(width?,break_long_words?,wrapstring?,break_on_hyphens?) length() count() list()
		first() last() reverse() join(d?,attribute?) sort(reverse?,case_sensitive?,attribute?)
		unique(case_sensitive?,attribute?) min(case_sensitive?,attribute?) max(case_sensitive?,attribute?)
		sum(attribute?,start?) map(...) select(...) reject(...) selectattr(...) rejectattr(...)
		batch(linecount,fill_with?) slice(slices,fill_with?) groupby(attribute,default?,case_sensitive?) items()
		dictsort(case_sensitive?,by?,reverse?) random()`,
	Unimplemented: "urlize",
}

// Random represents a randomly generated value.
var Random = py.Unknown{Reason: "template.unknown.random"}

func getFunctionTable(kind syntax.Kind) *py.Class {
	if kind == syntax.Test {
		return Tests
	}
	return Filters
}

func newMissingFunctionError(table *py.Class, name string, span syntax.Span) *py.Error {
	err := py.NewError("template.no_filter", "name", name)
	if table == Tests {
		err = py.NewError("template.no_test", "name", name)
	}
	err.Span = span
	if table == Filters && (strings.Contains(name, "date") || strings.Contains(name, "time")) {
		err.Hint = message.New("template.hint.date_filter")
		return err
	}
	return err.AddSuggestion(name, table.ListNames())
}

// applyFunction applies a filter or a test.
func applyFunction(
	thread *py.Thread, table *py.Class, name string, v py.Value, values []py.Value, keywords []py.Keyword,
) py.Value {
	m := table.FindMember(name)
	if m == nil {
		panic(newMissingFunctionError(table, name, syntax.Span{}))
	}
	if m.IsUnimplemented {
		return py.NotImplemented
	}
	if (name == "default" || name == "d") && len(values) == 1 && len(keywords) == 0 && !isUndefined(v) {
		return v // The default is unused, so it may be Unknown.
	}
	a := m.Bind(thread, values, keywords)
	if _, unknown := v.(py.Unknown); unknown {
		return v
	}
	thread.Enter()
	defer thread.Leave()
	if table == Tests {
		return applyTest(thread, v, a)
	}
	return applyFilter(thread, v, a)
}

func isUndefined(v py.Value) bool {
	_, ok := v.(*py.Undefined)
	return ok
}

func applyFilter(thread *py.Thread, v py.Value, a *py.Args) py.Value {
	switch a.Name {
	case "ds", "ds_nodash", "ts", "ts_nodash", "ts_nodash_with_tz":
		return ApplyDateFilter(thread, v, a.Name)
	case "default", "d":
		if isUndefined(v) || a.Bool(1) && !py.IsTruthy(v) {
			return a.GetOr(0, "")
		}
		return v
	case "int":
		return toInt(thread, v, a)
	case "float":
		if float, ok := toFloat(thread, v); ok {
			return float
		}
		return a.GetOr(0, 0.0)
	case "abs":
		return py.ApplyUnary(thread, "abs", v)
	case "round":
		return roundNumber(thread, v, a)
	case "filesizeformat":
		return formatFileSize(thread, v, a.Bool(0))
	case "tojson":
		options := py.JSONEncoder{Indent: a.GetOr(0, py.None), Separators: py.None, Default: py.None, SortKeys: true}
		return py.NewMarkup(thread, jsonEscapes.Replace(options.Dump(thread, v)))
	case "attr":
		if found := py.GetAttribute(thread, v, a.Str(0)); found != nil {
			return found
		}
		return &py.Undefined{BuildError: func() *py.Error { return py.NewAttributeError(thread, v, a.Str(0)) }}
	case "pprint":
		if text := py.Repr(thread, sortDictKeys(thread, v)); len(text) <= 80 {
			return text
		}
		return py.NotImplemented // Line wrapping is not implemented.
	}
	if result := applySequenceFilter(thread, v, a); result != nil {
		return result
	}
	return applyTextFilter(thread, v, a)
}

var jsonEscapes = strings.NewReplacer("<", `\u003c`, ">", `\u003e`, "&", `\u0026`, "'", `\u0027`)

// ApplyDateFilter applies Airflow's date filter name to v. The variables of the same names use it too.
func ApplyDateFilter(thread *py.Thread, v py.Value, name string) py.Value {
	if v == py.None {
		return v
	}
	if date, ok := v.(*dates.DateTime); ok && name == "ds" { // Fast path for the most common call.
		return date.Strftime(thread, "%Y-%m-%d")
	}
	method, format := "strftime", []py.Value{"%Y-%m-%d"}
	switch name {
	case "ds_nodash":
		format[0] = "%Y%m%d"
	case "ts_nodash":
		format[0] = "%Y%m%dT%H%M%S"
	case "ts", "ts_nodash_with_tz":
		method, format = "isoformat", nil
	}
	function := py.GetAttribute(thread, v, method)
	if function == nil {
		py.Raise("template.filter_needs_date", "name", name, "type", py.GetTypeName(v))
	}
	text := py.Call(thread, function, format, nil)
	if name == "ts_nodash_with_tz" {
		return strings.ReplaceAll(strings.ReplaceAll(py.AsStr(text), "-", ""), ":", "")
	}
	return text
}

func toFloat(thread *py.Thread, v py.Value) (float64, bool) {
	py.RequireKnown(v)
	if text, ok := py.Unwrap(v).(string); ok {
		thread.CheckTextSize(len(text))
		return py.ParseFloat(text)
	}
	return py.TryFloat(v)
}

func toInt(thread *py.Thread, v py.Value, a *py.Args) py.Value {
	integer, ok := py.TryInt(v)
	text, isText := py.Unwrap(v).(string)
	if isText {
		thread.CheckTextSize(len(text))
		integer, ok = py.ParseInt(text, a.Int(1, 10))
	}
	if ok {
		return integer
	}
	if float, ok := toFloat(thread, v); ok && !math.IsNaN(float) && (!isText || !math.IsInf(float, 0)) {
		return py.Truncate(thread, float)
	}
	return a.GetOr(0, 0)
}

func roundNumber(thread *py.Thread, v py.Value, a *py.Args) py.Value {
	method, roundFunc := py.AsStr(a.GetOr(1, "common")), math.Floor
	switch method {
	case "common":
		if a.Get(0) == py.None {
			return py.Truncate(thread, math.RoundToEven(py.AsFloat(v)))
		}
		return py.Round(v, a.Int(0, 0))
	case "ceil":
		roundFunc = math.Ceil
	case "floor":
	default:
		py.RaiseBadValue(thread, a.Name, method)
	}
	unit := py.ApplyBinary(thread, "**", 10, a.GetOr(0, 0))
	scaled := py.AsFloat(py.ApplyBinary(thread, "*", v, unit))
	return py.ApplyBinary(thread, "/", py.Truncate(thread, roundFunc(scaled)), unit)
}

func formatFileSize(thread *py.Thread, v py.Value, binary bool) string {
	size, ok := toFloat(thread, v)
	base, prefixes, suffix := 1000.0, "kMGTPEZY", "B"
	if binary {
		base, prefixes, suffix = 1024, "KMGTPEZY", "iB"
	}
	switch {
	case !ok:
		py.RaiseBadValue(thread, "filesizeformat", v)
	case size == 1:
		return "1 Byte"
	case size < base:
		return strconv.Itoa(py.Truncate(thread, size)) + " Bytes"
	}
	unit := base * base
	for ; size >= unit && len(prefixes) > 1; prefixes = prefixes[1:] {
		unit *= base
	}
	return py.Format(thread, base*size/unit, ".1f") + " " + prefixes[:1] + suffix
}

func sortDictKeys(thread *py.Thread, v py.Value) py.Value {
	thread.Enter()
	defer thread.Leave()
	sortNested := func(item py.Value) py.Value { return sortDictKeys(thread, item) }
	switch v := v.(type) {
	case py.Tuple:
		return py.Tuple(mapItems(thread, v, sortNested))
	case *py.List:
		return py.NewList(thread, mapItems(thread, v.Items, sortNested))
	case *py.Dict:
		byKey := func(pair py.Value) py.Value {
			return py.Tuple{py.GetTypeName(py.GetFirstItem(thread, pair)) == "str", py.GetFirstItem(thread, pair)}
		}
		pairs := newSortedList(thread, mapItems(thread, v.ListPairs(thread), sortNested), byKey, false)
		return py.NewDict(thread, &py.Args{Values: []py.Value{pairs}})
	}
	return v
}
