package template

import (
	"fmt"
	"reflect"
	"sync"
	"testing"
)

// Goroutines share the compiled templates and nothing else. The parallel renderings come first, so that they also
// initialize the lazy tables concurrently. Each goroutine has its own clock, release and whitespace options.
func TestConcurrentRenderingMatchesSerialRendering(t *testing.T) {
	sources := append(readReferenceTemplates(t),
		"{{ macros.datetime.now() | ts_nodash }} {{ logical_date.now('Europe/Paris').hour }}",
		" {% if 1 %}\n{{ ds }}\n {% endif %}\n",
		"{% for i in range(9999) %}{% for j in range(9999) %}{% endfor %}{% endfor %}",
		"{% set l = [] %}{% do l.append(l) %}{{ l }}",
	)
	compileAll := func() (templates []*Template) {
		for _, source := range sources {
			templates = append(templates, Compile(source))
		}
		return templates
	}
	const goroutineCount = 4
	shared := compileAll()
	var parallelResults [goroutineCount][]Result
	var group sync.WaitGroup
	for i := range goroutineCount {
		context := newContextVariant(t, i)
		group.Go(func() { parallelResults[i] = renderAll(shared, context) })
	}
	group.Wait()
	for i, results := range parallelResults {
		for j, expected := range renderAll(compileAll(), newContextVariant(t, i)) {
			if !reflect.DeepEqual(results[j], expected) {
				t.Errorf("goroutine %d, result %d: expected %+v, got %+v", i, j, expected, results[j])
			}
		}
	}
}

// newContextVariant returns a context whose DAG ID, clock, release and trim_blocks option depend on index.
func newContextVariant(t *testing.T, index int) *Context {
	const format = `{"airflow": %q, "from": "2024-03-05T0%d:00:00Z", "until": "2024-03-05T12:00:00Z",
		"dags": [{"dag_id": "d%[2]d", "schedule": "@daily", "start_date": "2024-03-04T00:00:00", "catchup": true,
		"jinja_environment_kwargs": {"trim_blocks": %t}}]}`
	release := []string{"2.10", "3.1"}[index%2]
	return newRunContext(simulateScenario(t, fmt.Appendf(nil, format, release, index+1, index >= 2)).DAGs[0], 0)
}

// renderAll returns the result of each of templates, followed by those of the date variables.
func renderAll(templates []*Template, context *Context) (results []Result) {
	for _, compiled := range templates {
		results = append(results, compiled.RenderTags(context))
	}
	for _, variable := range context.ListVariables() {
		results = append(results, variable.Result)
	}
	return results
}
