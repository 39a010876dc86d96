// Package function evaluates a Python function that is given as stand-alone source: imports, constants and helper
// functions, then the function as the last statement, which is a def or an expression.
//
// Only pure computation is implemented. Any other statement, name or import raises an UnknownResult error.
package function

import (
	"slices"
	"strings"

	py "github.com/dagtime/dagtime/engine/internal/python"
	"github.com/dagtime/dagtime/engine/internal/python/syntax"
)

// The module variables that contain the operator's arguments of the same names.
const (
	OpArgs   = "op_args"
	OpKwargs = "op_kwargs"
)

// UnknownName is the variable whose value is unknown. It equals scenario.UnknownMarker.
const UnknownName = "__unknown__"

// Program is parsed source. It is immutable, and safe for concurrent use.
type Program struct{ file *syntax.File }

// Environment is the part of Airflow that a function can access.
type Environment interface {
	// GetContext returns the result of get_current_context().
	GetContext(thread *py.Thread) py.Value
	// GetMacros returns the module airflow.macros.
	GetMacros() py.Value
	// ResolveMissing returns the value of an attribute or key that owner lacks, or raises. It returns nil if owner is
	// not one of the environment's objects.
	ResolveMissing(thread *py.Thread, owner py.Value, name string) py.Value
}

// Compile parses source. It returns the first syntax error.
func Compile(source string) (*Program, *py.Error) {
	file, fieldError := syntax.SplitStatements(source)
	if fieldError != nil {
		return nil, &py.Error{Kind: py.LimitExceeded, Message: fieldError.Message}
	}
	syntax.WalkStatements(file.Statements, func(s *syntax.Statement) {
		for _, n := range slices.Concat(file.ParseStatement(s).Values, s.Targets) {
			// An Error would copy TextSpan, which a calling template would apply to its own source.
			n.Walk(func(n *syntax.Node) bool { n.TextSpan = syntax.Span{}; return true })
		}
	})
	if len(file.Diagnostics) > 0 {
		return nil, &py.Error{Message: file.Diagnostics[0].Message, Span: file.Diagnostics[0].At}
	}
	p := &Program{file}
	if len(file.Statements) == 0 || p.getLast().Keyword != "def" && p.getLast().Keyword != "" {
		return nil, py.NewError("function.missing")
	}
	return p, nil
}

func (p *Program) getLast() *syntax.Statement { return p.file.Statements[len(p.file.Statements)-1] }

// Load executes the program in a new module scope, and returns the value of its last statement and that scope.
func (p *Program) Load(thread *py.Thread, environment Environment) (py.Value, *py.Scope) {
	scope, last := &py.Scope{}, p.getLast()
	f := newFrame(thread, environment, scope)
	if last.Keyword == "def" {
		f.executor.ExecBlock(p.file.Statements)
		return scope.Get(last.Name), scope
	}
	f.executor.ExecBlock(p.file.Statements[:len(p.file.Statements)-1])
	return f.Eval(last.Values[0], scope), scope
}

// Split returns the parts of source that a DAG file needs: the statements to put before the DAG, with the implicit
// imports; the expression for the function; and keyword arguments such as "op_args=[1]". If source does not compile,
// it is returned as expression.
func Split(source string) (prelude, expression string, operatorArguments []string) {
	p, err := Compile(source)
	if err != nil {
		return "", source, nil
	}
	var lines []string
	references, _ := p.ListReferences()
	for _, reference := range references {
		line := formatImplicitBinding(reference)
		if line != "" && !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	for i, s := range p.file.Statements {
		text := p.file.GetText(syntax.BlockSpan(p.file.Statements[i : i+1]))
		switch {
		case s == p.getLast() && s.Keyword == "":
			expression = text
		case s.Keyword == "=" && s.Targets[0].Kind == syntax.Name &&
			(s.Targets[0].Text == OpArgs || s.Targets[0].Text == OpKwargs):
			operatorArguments = append(operatorArguments, strings.Replace(text, " = ", "=", 1))
		default:
			lines, expression = append(lines, text), s.Name
		}
	}
	return strings.Join(lines, "\n"), expression, operatorArguments
}

// formatImplicitBinding returns the statement that binds a name which needs no import here, or "".
func formatImplicitBinding(reference Reference) string {
	path := FindImplicitImport(reference.Name)
	switch {
	case reference.Name == UnknownName:
		return UnknownName + " = NotImplemented"
	case path == "":
		return ""
	case path == "datetime.datetime" && len(reference.Attributes) > 0 &&
		IsImplemented("datetime."+reference.Attributes[0]):
		path = "datetime"
	}
	return FormatImport(reference.Name, path)
}

// FormatImport returns the statement that binds name to the dotted import path.
func FormatImport(name, path string) string {
	statement, lastName := "import "+path, path
	if module, attribute, found := strings.CutLast(path, "."); found {
		statement, lastName = "from "+module+" import "+attribute, attribute
	}
	if name != lastName {
		return statement + " as " + name
	}
	return statement
}

// ResolveAlias returns the name that the import statement s binds for alias, and the dotted path of its value.
func ResolveAlias(s *syntax.Statement, alias syntax.Alias) (name, path string) {
	name, path = alias.Name, alias.Name
	if s.Keyword == "from" {
		path = s.Name + "." + name
	} else if alias.As == "" {
		name, _, _ = strings.Cut(name, ".")
		path = name
	}
	if alias.As != "" {
		name = alias.As
	}
	return name, path
}
