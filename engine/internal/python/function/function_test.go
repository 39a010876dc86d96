package function

import (
	"slices"
	"strings"
	"testing"

	py "github.com/dagtime/dagtime/engine/internal/python"
)

type emptyEnvironment struct{}

func (emptyEnvironment) GetContext(*py.Thread) py.Value                       { return &py.Dict{} }
func (emptyEnvironment) GetMacros() py.Value                                  { return py.NotImplemented }
func (emptyEnvironment) ResolveMissing(*py.Thread, py.Value, string) py.Value { return nil }

// describeCall calls the function of source without arguments, and returns the repr of its result or the error.
func describeCall(source string) (text string) {
	program, err := Compile(source)
	if err != nil {
		return "syntax error"
	}
	thread := &py.Thread{}
	err = thread.Run(func() {
		callee, _ := program.Load(thread, emptyEnvironment{})
		text = py.Repr(thread, py.Call(thread, callee, nil, nil))
	})
	switch {
	case err == nil:
		return text
	case err.Kind == py.UnknownResult:
		return "unknown"
	case err.Kind == py.LimitExceeded:
		return "limit"
	}
	return strings.TrimSpace("raises " + GetClassName(err))
}

func wrapBody(body string) string { return "def f():\n " + strings.ReplaceAll(body, "\n", "\n ") }

var bodyCases = []struct{ body, expected string }{
	{"pass", "None"},
	{"a, (b, c) = 1, (2, 3)\na += b\nreturn a * c", "9"},
	{"a, *b = 1, 2, 3\nd = {}\nd |= {a: b}\nreturn d, int(2**53 + 1)", "({1: [2, 3]}, 9007199254740993)"},
	{"r = [1]\nfor i in r:\n if i < 3: r.append(i + 1)\nreturn r", "[1, 2, 3]"},
	{"x = 2\nif x == 1: return 'a'\nelif x == 2: return 'b'\nelse: return 'c'", "'b'"},
	{
		"r = []\nfor i in range(9):\n if i % 2: continue\n if i > 4: break\n r += [i]\nelse: r = 0\nreturn r",
		"[0, 2, 4]",
	},
	{"d = date(2024, 3, 2)\nwhile d.weekday() > 4: d -= timedelta(days=1)\nreturn str(d)", "'2024-03-01'"},
	{"def g(a, b=2, *c, d=4, **e): return a, b, c, d, e\nreturn g(1, 3, 5, x=6)", "(1, 3, (5,), 4, {'x': 6})"},
	{"return (lambda a: a)()", "raises"},
	{"return [x * y for x in (1, 2) if x > 1 for y in (3, 4)], {k: 1 for k in 'a'}", "([6, 8], {'a': 1})"},
	{"return 1 in {1, 2}, sorted({'b', 'a'}), len(set('aa')), bool(set())", "(True, ['a', 'b'], 1, False)"},
	{"return max([1, -3], key=abs), sum(x for x in (1, 2)), list(zip('a', 'b'))", "(-3, 3, [('a', 'b')])"},
	{"return isinstance(pendulum.datetime(2024, 1, 1), datetime), isinstance(1, (str, list))", "(True, False)"},
	{"import calendar\nreturn calendar.monthrange(2024, 2), calendar.isleap(2100)", "((3, 29), False)"},
	{"return pendulum.datetime(2024, 3, 4).day_of_week == pendulum.MONDAY", "True"},
	{"import datetime as dt\nreturn dt.date.fromisoformat('2024-03-04').isoweekday()", "1"},
	{"return datetime.timedelta(1) == timedelta(1), datetime(2024, 1, 2).day", "(True, 2)"},
	{"from dateutil import tz\nreturn datetime(2024, 1, 2, tzinfo=tz.gettz('Asia/Seoul')).tzname()", "'KST'"},
	{"import logging\nlogging.getLogger(__name__).info('%s', __unknown__)\nprint(f'{__unknown__}')\nreturn 1", "1"},
	{"print({}['a'])", "raises KeyError"},

	{"raise AirflowSkipException(f'{__unknown__}')", "raises AirflowSkipException"},
	{"from airflow.exceptions import AirflowFailException as E\nraise E", "raises AirflowFailException"},
	{"try: raise AirflowSkipException()\nexcept Exception: return 1", "1"},
	{"try: raise AirflowSkipException()\nexcept ValueError: return 1", "raises AirflowSkipException"},
	{"try: int('x')\nexcept KeyError: return 1\nexcept (TypeError, ValueError) as e: raise", "raises ValueError"},
	{"r = []\ntry: r.append(1)\nexcept: pass\nelse: r.append(2)\nfinally: r.append(3)\nreturn r", "[1, 2, 3]"},
	{"try: [][0]\nfinally: return 1", "1"},
	{"assert 1 > 2, 'text'", "raises AssertionError"},
	{"return 'a'.year", "raises AttributeError"},

	{"import os\nreturn 1", "unknown"},
	{"return open('x')", "unknown"},
	{"try: return undefined_name\nexcept Exception: return 1", "unknown"},
	{"try: float('x')\nexcept ValueError: return 1", "unknown"},
	{"with x: pass", "unknown"},
	{"return 1\nyield 2", "unknown"},
	{"return pendulum.no_such_name", "unknown"},
	{"return list({'a', 'b'})", "unknown"},
	{"return {1} == {1}", "unknown"},
	{"return any(1 / x for x in (1, 0))", "unknown"},
	{"return datetime.now()", "unknown"},

	{"while True: pass", "limit"},
	{"return f()", "limit"},
	{"try:\n while 1: pass\nexcept: return 1", "limit"},
	{"return (1", "syntax error"},
}

func TestCallFunction(t *testing.T) {
	for _, c := range bodyCases {
		if actual := describeCall(wrapBody(c.body)); actual != c.expected {
			t.Errorf("%s\nexpected %s, got %s", c.body, c.expected, actual)
		}
	}
}

func TestCompileRequiresFunction(t *testing.T) {
	for _, source := range []string{"", "# comment", "x = 1", "def f(): pass\nimport os"} {
		if _, err := Compile(source); err == nil {
			t.Errorf("expected an error for %q", source)
		}
	}
}

func TestSplitSource(t *testing.T) {
	prelude, expression, arguments := Split("N = 1\nop_args = [2]\ndef f(x):\n    return timedelta(N + x)")
	expected := "from datetime import timedelta\nN = 1\ndef f(x):\n    return timedelta(N + x)"
	if prelude != expected || expression != "f" || !slices.Equal(arguments, []string{"op_args=[2]"}) {
		t.Errorf("got %q, %q, %q", prelude, expression, arguments)
	}
	prelude, expression, _ = Split("lambda d: d - datetime.timedelta(1)")
	if prelude != "import datetime" || expression != "lambda d: d - datetime.timedelta(1)" {
		t.Errorf("got %q, %q", prelude, expression)
	}
}

// FuzzCallFunction checks that no source causes a Go panic.
func FuzzCallFunction(f *testing.F) {
	for _, c := range bodyCases {
		f.Add(wrapBody(c.body))
	}
	for _, body := range []string{"else: pass", "except: pass", "raise", "raise 1 +", "assert", "x: int", "'a': 1",
		"import", "from . import x", "a.b = 1", "return *a", "x[1:2] = 3", "@x\ndef g(): pass", "return print[0]"} {
		f.Add(wrapBody(body))
	}
	for name := range strings.FieldsSeq("isinstance range len repr format abs chr ord divmod round int float next " +
		"sorted min enumerate zip map filter sum dict set date date.fromisoformat") {
		for _, arguments := range []string{"", "None", "x=1", "{1}, (1,)", "(1,), print"} {
			f.Add("lambda: " + name + "(" + arguments + ")")
		}
	}
	f.Fuzz(func(t *testing.T, source string) {
		if describeCall(source) == "" {
			t.Errorf("expected a result or an error for %q", source)
		}
		Split(source)
	})
}
