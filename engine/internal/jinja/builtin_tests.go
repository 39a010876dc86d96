package jinja

import (
	"slices"
	"strings"

	py "github.com/dagtime/dagtime/engine/internal/python"
)

// Tests lists Jinja's tests. The signatures omit the tested value.
var Tests = &py.Class{
	Name: "test",
	Members: `defined() undefined() none() boolean() true() false() integer() float() number() string() mapping()
		sequence() iterable() callable() escaped() lower() upper() odd() even() divisibleby(num) in(seq)
		sameas(other) filter() test() eq(/b) equalto(/b) ==(/b) ne(/b) !=(/b) gt(/b) greaterthan(/b) >(/b) ge(/b)
		>=(/b) lt(/b) lessthan(/b) <(/b) le(/b) <=(/b)`,
}

var comparisonNames = strings.Fields("eq == equalto == ne != gt > greaterthan > ge >= lt < lessthan < le <= sameas is")

func applyTest(thread *py.Thread, v py.Value, a *py.Args) bool {
	switch a.Name {
	case "defined", "undefined":
		return isUndefined(v) == (a.Name == "undefined")
	case "none":
		return v == py.None
	case "true", "false":
		return v == (a.Name == "true")
	case "iterable":
		return py.IsIterable(thread, v)
	case "callable":
		return isUndefined(v) || py.IsCallable(v)
	case "boolean", "integer", "float", "number", "string", "mapping", "sequence", "escaped":
		return !isUndefined(v) && hasType(v, a.Name)
	case "lower", "upper":
		return py.IsTruthy(py.CallMethod(thread, py.Str(thread, v), "is"+a.Name))
	case "odd", "even", "divisibleby":
		return py.Equal(thread, py.ApplyBinary(thread, "%", v, a.GetOr(0, 2)), py.AsInt(a.Name == "odd"))
	case "filter":
		return Filters.FindMember(py.Str(thread, v)) != nil
	case "test":
		return Tests.FindMember(py.Str(thread, v)) != nil
	}
	operator := a.Name
	if index := slices.Index(comparisonNames, operator); index >= 0 && index%2 == 0 {
		operator = comparisonNames[index+1]
	}
	return py.Compare(thread, operator, v, a.Get(0))
}

func hasType(v py.Value, test string) bool {
	switch name := py.GetTypeName(v); test {
	case "boolean":
		return name == "bool"
	case "integer":
		return name == "int"
	case "float":
		return name == "float"
	case "number":
		return name == "bool" || name == "int" || name == "float"
	case "string":
		return name == "str"
	case "mapping":
		return name == "dict"
	case "sequence":
		return name == "dict" || py.IsSequence(v)
	}
	return py.GetClass(v).Name == "Markup"
}
