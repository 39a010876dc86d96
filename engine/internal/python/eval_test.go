package python_test

import (
	"testing"

	py "github.com/dagtime/dagtime/engine/internal/python"
	"github.com/dagtime/dagtime/engine/internal/python/dates"
	"github.com/dagtime/dagtime/engine/internal/python/syntax"
)

// moduleHost is a Host whose only variables are the modules of package dates.
type moduleHost struct{ thread *py.Thread }

func (moduleHost) ResolveVariable(n *syntax.Node, _ *py.Scope) py.Value {
	if module := dates.ImportModule(n.Text); module != nil {
		return module
	}
	return py.NotImplemented
}

func (h moduleHost) ResolveMissing(_ *syntax.Node, owner, key py.Value) py.Value {
	panic(py.NewItemError(h.thread, owner, key))
}

func (moduleHost) EvalExtension(*syntax.Node, *py.Scope) py.Value { return py.NotImplemented }

func evaluateSource(source string) (text string) {
	node, failure := syntax.Parse(source, syntax.Python)
	if failure != nil {
		return failure.Message.ID
	}
	thread := &py.Thread{}
	evaluator := py.Evaluator{Thread: thread, Host: moduleHost{thread}}
	err := thread.Run(func() { text = py.Str(thread, evaluator.Eval(node, nil)) })
	if err != nil {
		return err.Message.ID
	}
	return text
}

// Package template tests the Jinja dialect against recorded cases.
var pythonRows = [][2]string{
	{"-2 ** 2, 2 ** 3 ** 2, ~1", "(-4, 512, -2)"},
	{"[*'ab', 1], {**{'a': 1}, 'b': .5}", "(['a', 'b', 1], {'a': 1, 'b': 0.5})"},
	{`f"{1 + 1:>{2 * 2}}|{'a'!r}|{{}}|{1 != 2 = }" r'\n'`, `   2|'a'|{}|1 != 2 = True\n`},
	{"('''a\n'b''' # comment\n  'c')", "a\n'bc"},
	{"None is not None", "False"},
	{"{'a': 1}.a", "python.no_key"},
	{"1 if 2", "python.expected_at_end"},
	{"a >> [b, c]", "python.unknown.not_implemented"},
	{
		"[x for x, y in z if x], {1}, {k: 1 for k in z}, lambda a, *b, c=1, **d: (e := a)",
		"python.unknown.not_implemented",
	},
	{"pendulum.datetime(2024, 3, 10, 2, 30, tz='America/New_York')", "2024-03-10 03:30:00-04:00"},
	{"pendulum.parse('2024-01-02', tz='Asia/Seoul') + pendulum.duration(days=1)", "2024-01-03 00:00:00+09:00"},
	{`datetime.datetime(2024, 1, 1,
		tzinfo=datetime.timezone(datetime.timedelta(hours=9)))`, "2024-01-01 00:00:00+09:00"},
	{"datetime.datetime(2024, 7, 1, tzinfo=zoneinfo.ZoneInfo('Europe/Paris')).tzname()", "CEST"},
}

func TestPythonDialect(t *testing.T) {
	for _, row := range pythonRows {
		if actual := evaluateSource(row[0]); actual != row[1] {
			t.Errorf("%s: expected %s, got %s", row[0], row[1], actual)
		}
	}
}

func FuzzEvaluate(f *testing.F) {
	for _, row := range pythonRows {
		f.Add(row[0])
	}
	f.Fuzz(func(t *testing.T, source string) {
		if first, second := evaluateSource(source), evaluateSource(source); first != second {
			t.Errorf("nondeterministic result: %s, then %s", first, second)
		}
	})
}
