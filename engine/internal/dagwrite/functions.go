package dagwrite

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/python/function"
	"github.com/dagtime/dagtime/engine/internal/python/syntax"
)

// functionReference is how an operator refers to a function that the file defines.
type functionReference struct {
	expression string
	// operatorArguments are keyword arguments such as "op_args=[1]".
	operatorArguments []string
}

// unknownFunction replaces a function whose source is unknown or invalid.
const unknownFunction = `import os
from airflow.exceptions import AirflowSkipException
def _unknown_function():
    # Replace this function: its source is unknown.
    if os.getenv("SKIP"):
        raise AirflowSkipException
    return os.getenv("RESULT")`

// headerBindings maps the names that formatHeader can import to their definitions, in the form of listBindings.
var headerBindings = map[string]string{
	"datetime": "datetime.datetime", "timedelta": "datetime.timedelta", "time": "datetime.time",
	"relativedelta": "dateutil.relativedelta.relativedelta",
	"pendulum":      "pendulum", "jinja2": "jinja2", "json": "json", "os": "os",
	"work": "", "DAG": "", "TEMPLATES": "", "UNKNOWN": "",
}

// writeFunctions defines the function of each operator that has one.
func (w *writer) writeFunctions() {
	w.functions, w.bindings = map[string]functionReference{}, maps.Clone(headerBindings)
	for _, d := range w.scenario.DAGs {
		for _, task := range d.Tasks {
			if task.GetClass().AcceptsAssumption() {
				w.writeFunction(task.Operator.PythonCallable)
			} else if task.Operator != nil && task.Operator.ExecutionDateFn != "" {
				w.writeFunction(task.Operator.ExecutionDateFn)
			}
		}
	}
}

// writeFunction writes the statements that source needs at module level or, if that would rebind a name, in a factory
// function.
func (w *writer) writeFunction(source string) {
	if _, isWritten := w.functions[source]; isWritten {
		return
	}
	code := source
	if _, err := function.Compile(source); err != nil {
		code = unknownFunction
	}
	prelude, expression, operatorArguments := function.Split(code)
	bindings := listBindings(prelude)
	hasConflict := false
	for name, definition := range bindings {
		previous, isBound := w.bindings[name]
		hasConflict = hasConflict || isBound && previous != definition
	}
	switch {
	case hasConflict:
		factory := "_create_function_" + strconv.Itoa(len(w.functions)+1)
		w.writeLine("\n\ndef " + factory + "():\n" + indentStatements(prelude+"\nreturn "+expression))
		expression = factory + "()"
	case prelude != "":
		maps.Copy(w.bindings, bindings)
		w.writeLine("\n\n" + prelude)
	}
	w.functions[source] = functionReference{expression, operatorArguments}
}

// listBindings maps each name that the top level of code binds to its statement, or to the qualified name that it
// imports.
func listBindings(code string) map[string]string {
	bindings := map[string]string{}
	file, err := syntax.SplitStatements(code)
	if err != nil {
		return bindings
	}
	for i, statement := range file.Statements {
		file.ParseStatement(statement)
		text := file.GetText(syntax.BlockSpan(file.Statements[i : i+1]))
		switch {
		case strings.HasPrefix(text, "import "), strings.HasPrefix(text, "from "):
			addImportBindings(bindings, text)
		case statement.Name != "":
			bindings[statement.Name] = text
		}
		for _, target := range statement.Targets {
			target.Walk(func(n *syntax.Node) bool {
				if n.Kind == syntax.Name {
					bindings[n.Text] += text
				}
				return true
			})
		}
	}
	return bindings
}

func addImportBindings(bindings map[string]string, statement string) {
	from, items, _ := strings.Cut(statement, "import ")
	qualifier := ""
	if words := strings.Fields(from); len(words) > 1 {
		qualifier = words[1] + "."
	}
	for item := range strings.SplitSeq(strings.Trim(items, "() "), ",") {
		if words := strings.Fields(item); len(words) > 0 {
			name, _, _ := strings.Cut(words[len(words)-1], ".")
			bindings[name] = qualifier + words[0]
		}
	}
}

// indentStatements indents each line of code, except the continuation lines of a string literal.
func indentStatements(code string) string {
	var text strings.Builder
	end := 0
	for _, token := range syntax.Tokenize(code, 0, syntax.Python, "") {
		if token.Kind == syntax.String {
			text.WriteString(strings.ReplaceAll(code[end:token.Span.Start], "\n", "\n"+indent) + token.Text)
			end = token.Span.End
		}
	}
	return indent + text.String() + strings.ReplaceAll(code[end:], "\n", "\n"+indent)
}

// isReserved reports whether a task's variable must not have the given name.
func (w *writer) isReserved(name string) bool {
	_, isBound := w.bindings[name]
	return isBound || slices.Contains(reservedNames, name)
}
