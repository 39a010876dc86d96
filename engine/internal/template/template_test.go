package template

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/dagtime/dagtime/engine/internal/conformancetest"
)

// newTestContext returns the context of the first run of a daily DAG in Seoul. Its logical date is 2023-07-31 15:00
// UTC.
func newTestContext(t testing.TB, version string) *Context {
	sim := simulateScenario(
		t,
		fmt.Appendf(nil, `{"airflow": %q, "from": "2023-08-04T01:00:00Z", "until": "2023-08-04T02:00:00Z",
		"dags": [{"dag_id": "report", "schedule": "0 0 * * *", "start_date": "2023-08-01T00:00:00",
		"timezone": "Asia/Seoul", "catchup": true, "params": {"regions": ["eu"]}}]}`, version),
	)
	run := sim.DAGs[0].Runs.At(0)
	return NewContext(sim.DAGs[0], &run)
}

func TestUnknownPartsAreMarkedAndTheRestIsRendered(t *testing.T) {
	context := newTestContext(t, "2.10")
	for _, row := range [][2]string{
		{"{{ var.value.db }}.t_{{ ds }}", "«{{ var.value.db }}».t_2023-07-31"},
		{
			"{{ conn.db.host | upper }} {{ ti.xcom_pull('a') }}",
			"«{{ conn.db.host | upper }}» «{{ ti.xcom_pull('a') }}»",
		},
		{"{% set x = var.json.a %}{{ ds }}{{ x.b }}", "2023-07-31«{{ x.b }}»"},
		{"{% set x = 1 %}{% if var.value.a %}{% set x = 2 %}{% endif %}{{ x }}", "«{{ x }}»"},
		{"{% set l = [] %}{% do l.append(var.value.a) %}{{ l | length }} {{ ds }}", "«{{ l | length }}» 2023-07-31"},
		{"{% if var.value.a %}x{% endif %}{{ ds }}", "«{% if var.value.a %}x{% endif %}»2023-07-31"},
		{"{{ ds | default(var.value.a) }} {{ var.value.a is defined }}", "2023-07-31 «{{ var.value.a is defined }}»"},
		{
			"{{ '-'.join([var.value.a]) }}{{ 1 + var.value.a }}",
			"«{{ '-'.join([var.value.a]) }}»«{{ 1 + var.value.a }}»",
		},
		{
			"{{ macros.datetime.now() | ts_nodash }} {{ macros.datetime.now() }}",
			"20230804T010000 «{{ macros.datetime.now() }}»",
		},
		{
			"{{ macros.random() }}{{ 2 ** 64 }}{{ [1, 2] | random }}{{ ds | select }}{}",
			"«{{ macros.random() }}»«{{ 2 ** 64 }}»«{{ [1, 2] | random }}»«{{ ds | select }}»{}",
		},
	} {
		source, expected := row[0], row[1]
		actual := ""
		for _, segment := range Compile(source).Render(context).Segments {
			if segment.Reason.IsZero() {
				actual += segment.Text
			} else {
				actual += "«" + segment.Text + "»"
			}
		}
		if actual != expected {
			t.Errorf("%s: expected %s, got %s", source, expected, actual)
		}
	}
	pattern := Compile("{{ dag_run.start_date }}").Render(context).Segments[0].Pattern
	if pattern != "2023-08-04 01:00:00.??????+00:00" {
		t.Errorf("unexpected pattern %q", pattern)
	}
}

func TestFailuresHaveSpanAndFix(t *testing.T) {
	context := newTestContext(t, "3.1")
	for _, row := range [][3]string{
		{"{{ execution_date }}", "execution_date", ""},
		{"😀\n{{ logical_date - timedelta(1) }}", "timedelta", "macros.timedelta"},
		{"{{ ds_nodahs }}", "ds_nodahs", "ds_nodash"},
		{"{{ var.value.a ~ dss }}", "dss", "ds"},
		{"{{ logical_date.add(day=1) }}", "day", "days"},
		{"{{ logical_date.yeer }}", "yeer", "year"},
		{"{{ params['region'] }}", "'region'", "'regions'"},
		{"{{ ds | uper }}", "uper", "upper"},
		{"{{ 1 + (ds - 1) }}", "(ds - 1)", ""},
		{"{{ macros.ds_add({{ ds }}, 1) }}", "{{", ""},
	} {
		failure := Compile(row[0]).Render(context).Failure
		if failure == nil {
			t.Fatalf("%s does not fail", row[0])
		}
		units := []rune(strings.ReplaceAll(row[0], "😀", ".."))
		if spanText := string(units[failure.Start:failure.End]); spanText != row[1] || failure.Fix != row[2] {
			t.Errorf("%s fails at %q with the fix %q", row[0], spanText, failure.Fix)
		}
	}
}

func TestLimitsReportTheirMessageID(t *testing.T) {
	context := newTestContext(t, "2.10")
	for _, row := range [][2]string{
		{strings.Repeat("x", 65<<10), "template.limit.source"},
		{"{{ " + strings.Repeat("(", 200), "python.limit.nesting"},
		{"{{ " + strings.Repeat("1+", 200) + "1 }}", "python.limit.nesting"},
		{strings.Repeat("{% if 1 %}", 200), "python.limit.nesting"},
		{"{{ range(10**9) }}", "python.limit.items"},
		{"{{ [1] * 10**9 }}", "python.limit.items"},
		{"{{ 'x' * 10**9 }}", "python.limit.text"},
		{"{{ '%999999999d' % 1 }}", "python.limit.text"},
		{"{{ ('x' * 9999).replace('x', 'y' * 9999) }}", "python.limit.text"},
		{"{% macro f() %}{{ f() }}{% endmacro %}{{f()}}", "python.limit.nesting"},
		{"{% set l = [] %}{% do l.append(l) %}{{ l }}", "python.limit.depth"},
		{"{% for i in range(9999) %}{% for j in range(9999) %}{% endfor %}{% endfor %}", "python.limit.steps"},
		{
			"{% set n = namespace(l=1) %}{% for i in range(80) %}{% set n.l = [n.l, n.l] %}{% endfor %}{{ n.l }}",
			"python.limit.steps",
		},
	} {
		source, expected := row[0], row[1]
		actual := Compile(source).Render(context).Failure
		if actual == nil || !actual.Limit || actual.Message.ID != expected {
			t.Errorf("%.50s: expected %s, got %+v", source, expected, actual)
		}
	}
}

func TestParamsAreResetAfterRendering(t *testing.T) {
	context := newTestContext(t, "2.10")
	Compile("{% do params.regions.append('us') %}").Render(context)
	if actual := Compile("{{ params.regions }}").Render(context).Text; actual != "['eu']" {
		t.Error(actual)
	}
}

func TestVariablesMarkRemovedAndDeprecated(t *testing.T) {
	for version, expected := range map[string]string{"2.10": "2023-08-01 false true", "3.1": " true false"} {
		variables := newTestContext(t, version).ListVariables()
		v := variables[slices.IndexFunc(variables, func(v Variable) bool { return v.Name == "tomorrow_ds" })]
		actual := fmt.Sprintf("%s %t %t", v.Text, v.Removed, v.Deprecated)
		if actual != expected || v.Replacement != "macros.ds_add(ds, 1)" {
			t.Errorf("%s: %+v", version, v)
		}
	}
}

func TestReplacementsEqualLegacyVariables(t *testing.T) {
	context := newTestContext(t, "2.10")
	for name, replacement := range replacements {
		result := Compile("{{ " + name + " == " + replacement + " }}").Render(context)
		if result.Text != "True" && !strings.HasPrefix(name, "triggering") {
			t.Errorf("%s: %s", name, formatResult(result))
		}
	}
}

func TestListUsesOmitsAssignedVariables(t *testing.T) {
	actual := fmt.Sprint(
		Compile("é{% set a = ds %}{% for i in range(2) %}{{ a ~ i ~ next_ds }}{% endfor %}").ListUses(),
	)
	if expected := "[{ds {12 14}} {next_ds {51 58}}]"; actual != expected {
		t.Errorf("expected %s, got %s", expected, actual)
	}
}

func TestCompletion(t *testing.T) {
	context := newTestContext(t, "3.1")
	for source, expected := range map[string]string{
		"x_{{ ds_n": "ds_nodash=20230731",
		"{{ 1 + logical_date.in_timezone('Asia/Seoul').ho": "hour=0",
		"{{ logical_date.add(days=1) | d":                  "ds=2023-08-01",
		"{{ macros.ds_add(ds, params.":                     "regions=['eu']",
		"{% set local = logical_date %}{% if local.isow":   "isoweekday=1",
		"{{ ds is str": "string=True",
		"{{ executio":  "",
		"{{ ds }} d":   "",
		"{{ 'd":        "",
	} {
		actual := ""
		if items := context.Complete(source, len(source)).Items; len(items) > 0 {
			actual = items[0].Name + "=" + items[0].Value
		}
		if actual != expected {
			t.Errorf("%s: expected the first item %q, got %q", source, expected, actual)
		}
	}
}

func TestEveryMessageHasEnglishText(t *testing.T) {
	id := regexp.MustCompile(`"((?:python|template)\.[a-z_.]+)"`)
	for _, pattern := range []string{"*.go", "../jinja/*.go", "../python/*.go", "../python/*/*.go"} {
		paths, _ := filepath.Glob(pattern)
		for _, path := range paths {
			code, _ := os.ReadFile(path)
			for _, match := range id.FindAllSubmatch(code, -1) {
				if english[string(match[1])] == "" {
					t.Errorf("%s: message %s has no English text", path, match[1])
				}
			}
		}
	}
}

func FuzzRender(f *testing.F) {
	for _, path := range conformancetest.ListFiles(f, "templates*.txt") {
		text, _ := os.ReadFile(path)
		for line := range strings.Lines(string(text)) {
			f.Add(line, uint8(len(line)/2))
		}
	}
	context := newTestContext(f, "3.1")
	f.Fuzz(func(t *testing.T, source string, cursor uint8) {
		compiled := Compile(source)
		first, second := compiled.Render(context), compiled.Render(context)
		if formatResult(first) != formatResult(second) {
			t.Errorf("nondeterministic result: %s, then %s", formatResult(first), formatResult(second))
		}
		compiled.ListUses()
		context.Complete(source, int(cursor))
	})
}

func BenchmarkRender(b *testing.B) {
	first := newTestContext(b, "2.10")
	for name, source := range map[string]string{
		"ds":    "{{ ds }}",
		"chain": "{{ data_interval_end.in_timezone('Asia/Tokyo').subtract(days=1) | ds }}",
		"loop":  "{% for i in range(7) %}'{{ macros.ds_add(ds, -i) }}'{{ ', ' if not loop.last }}{% endfor %}",
	} {
		compiled := Compile(source)
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				compiled.Render(NewContext(first.history, &first.run))
			}
		})
	}
}

// No argument of a member, a filter or a test may cause a Go run-time panic.
func TestNoMemberPanicsOnInvalidArguments(t *testing.T) {
	context := newTestContext(t, "2.10")
	values := strings.Fields(`'é' '' 0 -1 -9223372036854775807 1e308 none [] [1] {1:2} logical_date nothing`)
	owners := append(strings.Fields(`logical_date.date() logical_date.time() logical_date.naive()
		dag_run.logical_date dag.timezone (logical_date-logical_date) macros macros.datetime macros.time macros.json
		macros.dateutil.tz macros.dateutil.parser macros.dateutil.relativedelta dag ti range(3) (ds|safe)
		logical_date.day_of_week dag_run task`), values...)
	for _, owner := range owners {
		for _, head := range []string{"{{ (" + owner + ").", "{{ (" + owner + ") | ", "{{ (" + owner + ") is "} {
			for i, item := range context.Complete(head, countUTF16Units(head)).Items {
				for j, first := range values {
					arguments := []string{first, values[(i+j)%len(values)], values[i*j%len(values)]}
					arguments = arguments[:min(1+(i+j)%3, max(1, len(item.Parameters)))]
					source := head + item.Name + "(" + strings.Join(arguments, ",") + ") }}"
					if text := formatResult(Compile(source).Render(context)); strings.Contains(text, "python.") {
						t.Errorf("%s: unformatted message id in %s", source, text)
					}
				}
			}
		}
	}
}
