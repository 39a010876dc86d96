package dagimport

import (
	"slices"

	py "github.com/dagtime/dagtime/engine/internal/python"
	pyfunction "github.com/dagtime/dagtime/engine/internal/python/function"
	"github.com/dagtime/dagtime/engine/internal/python/syntax"
)

// maySkip reports whether callee, or a function of the project that it refers to, may raise AirflowSkipException.
func (r *interpreter) maySkip(callee value) bool {
	mentionsException := func(m *module) bool { return m.source.mentionsSkipException }
	return (mentionsException(r.main) || slices.ContainsFunc(r.executedModules, mentionsException)) &&
		r.mayRaiseSkip(callee, map[value]bool{})
}

// mayRaiseSkip reports whether v is AirflowSkipException, or a function or class of the file that refers to it.
func (r *interpreter) mayRaiseSkip(v value, visited map[value]bool) bool {
	r.thread.Enter()
	defer r.thread.Leave()
	var referents []value
	if isInterpreterObject(v) {
		if visited[v] {
			return false
		}
		visited[v] = true
	}
	switch v := v.(type) {
	case py.Unknown:
		o := r.getOrigin(v)
		if getLastName(o.path) == pyfunction.SkipException {
			return true
		}
		referents = o.operands
	case *nativeFunction:
		referents = []value{v.wrapped}
	case *instance:
		referents = []value{v.class}
	case *class:
		referents = []value{v.externalBase}
		for _, parent := range v.parents {
			referents = append(referents, parent)
		}
		for _, attribute := range v.attributes.Variables {
			referents = append(referents, attribute)
		}
	case *function:
		span := v.getBodySpan()
		r.thread.AddSteps((span.End - span.Start) / 256)
		tokens := syntax.Tokenize(r.getText(span), 0, syntax.Python, "")
		for i, token := range tokens {
			if token.Text == pyfunction.SkipException {
				return true
			}
			if referent, _ := r.resolveDottedName(v.scope, tokens[i:]); referent != nil {
				referents = append(referents, referent)
			}
		}
	}
	return slices.ContainsFunc(referents, func(referent value) bool { return r.mayRaiseSkip(referent, visited) })
}
