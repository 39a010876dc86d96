// Package template renders Jinja templates for a run, as Airflow does. Compile a source once, create a Context for each
// run, and call Render. A Context also provides ListVariables and Complete.
//
// Source offsets are in UTF-16 code units, as in JavaScript.
package template

import (
	"sync"
	"unicode/utf16"

	"github.com/dagtime/dagtime/engine/internal/jinja"
	py "github.com/dagtime/dagtime/engine/internal/python"
)

// Template is a compiled template for every Airflow release. It is safe for concurrent use.
type Template struct {
	Source string
	// Failure is set if Source does not compile with Airflow's default Jinja settings and filters.
	Failure *Failure
	// parsed is the syntax tree for the default whitespace options. It is nil after a syntax error.
	parsed *jinja.Template

	// mutex guards the caches below.
	mutex sync.Mutex
	// variants caches the syntax trees for other whitespace options.
	variants map[jinja.Whitespace]*jinja.Template
	// dateStatements caches findDateStatements.
	dateStatements map[int]bool
	// stepLimitFailures contains the tasks whose rendering exceeded the step limit. They are not rendered again.
	stepLimitFailures map[taskKey]*Failure
}

type taskKey struct{ dagID, taskID string }

// Range is a span of a source, in UTF-16 code units.
type Range struct{ Start, End int }

// Use is a reference to a context variable in a template.
type Use struct {
	Name string
	Range
}

// Compile parses source. It reports errors in the Failure field of the result.
func Compile(source string) *Template {
	t := &Template{Source: source}
	var err *py.Error
	t.parsed, err = jinja.Parse(source, jinja.Whitespace{})
	if err == nil {
		err = t.parsed.CheckFunctions(&jinja.Settings{})
	}
	if err != nil {
		t.Failure = t.newFailure(err)
	}
	return t
}

// ListUses lists the variables that the template reads and does not set itself, whether or not a context has them.
func (t *Template) ListUses() []Use {
	if t.parsed == nil {
		return nil
	}
	var uses []Use
	byteOffset, units := 0, 0
	for _, n := range t.parsed.FreeNames {
		if jinja.Globals.Type.FindMember(n.Text) != nil {
			continue
		}
		if n.TextSpan.Start < byteOffset {
			byteOffset, units = 0, 0
		}
		byteOffset, units = n.TextSpan.Start, units+countUTF16Units(t.Source[byteOffset:n.TextSpan.Start])
		uses = append(uses, Use{n.Text, Range{units, units + countUTF16Units(n.Text)}})
	}
	return uses
}

func countUTF16Units(text string) (units int) {
	for _, r := range text {
		units += utf16.RuneLen(r)
	}
	return units
}
