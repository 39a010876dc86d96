package template

import (
	"strings"
	"sync"

	"github.com/dagtime/dagtime/engine/internal/jinja"
)

// Variable is a date variable of any Airflow release, evaluated for one run.
type Variable struct {
	Name string
	// Result is the rendering of {{ Name }}. Its Failure is set if the run does not have the variable.
	Result
	// Removed is set if the run's release lacks the variable. Deprecated is set if it has it and Airflow 3 does not.
	Removed, Deprecated bool
	// Replacement is the expression to write in Airflow 3, if there is one.
	Replacement string
}

// getVariableTrees returns the immutable syntax tree of {{ NAME }} for each date variable.
var getVariableTrees = sync.OnceValue(func() (trees []*jinja.Template) {
	for name := range strings.FieldsSeq(dateVariables + " " + legacyVariables) {
		trees = append(trees, Compile("{{ "+name+" }}").parsed)
	}
	return trees
})

// ListVariables returns the date variables of all releases, the most used first.
func (c *Context) ListVariables() []Variable {
	var variables []Variable
	for _, parsed := range getVariableTrees() {
		t := &Template{Source: parsed.Source, parsed: parsed}
		name := parsed.FreeNames[0].Text
		present := c.release.context.FindMember(name) != nil
		variables = append(variables, Variable{
			Name: name, Result: t.Render(c), Replacement: replacements[name],
			Removed: !present, Deprecated: present && IsLegacy(name),
		})
	}
	return variables
}

// IsLegacy reports whether a variable is one that Airflow 2 has and Airflow 3 does not.
func IsLegacy(name string) bool {
	return airflow2.context.FindMember(name) != nil && airflow3.context.FindMember(name) == nil
}
