package dagimport

import (
	"encoding/json"
	"slices"
	"strings"

	py "github.com/dagtime/dagtime/engine/internal/python"
	pyfunction "github.com/dagtime/dagtime/engine/internal/python/function"
	"github.com/dagtime/dagtime/engine/internal/python/syntax"
	"github.com/dagtime/dagtime/engine/internal/words"
	"github.com/dagtime/dagtime/engine/scenario"
)

// extractFunction returns callee as stand-alone source, or "" if it depends on anything but the context and constants.
// opArgs and opKwargs are the operator's arguments, or nil. For a mapped task, opKwargs is a tuple with one dict for
// each instance.
func (r *interpreter) extractFunction(callee, opArgs, opKwargs value) string {
	return r.extractSource(func(e *extractor) string { return e.formatMain(callee, opArgs, opKwargs) })
}

// encodeMacros is encodeObject for user_defined_macros and user_defined_filters, whose functions it extracts.
func (r *interpreter) encodeMacros(macros value) json.RawMessage {
	dict, isDict := macros.(*py.Dict)
	if !isDict {
		return r.encodeObject(macros)
	}
	converted := py.NewDict(r.thread, &py.Args{Values: []value{dict}})
	if unknown := r.unknownItems[dict]; unknown != nil {
		r.unknownItems[converted] = unknown
	}
	for _, key := range dict.ListKnownKeys() {
		source := r.extractFunction(dict.Get(r.thread, key), nil, nil)
		if source != "" {
			marker := py.Keyword{Name: scenario.FunctionMarker, Value: source}
			converted.Set(r.thread, key, py.NewDict(r.thread, &py.Args{Keywords: []py.Keyword{marker}}))
		}
	}
	return r.encodeObject(converted)
}

// extractor collects the statements that a function needs. Its methods raise if the function cannot stand alone.
type extractor struct {
	*interpreter
	// thread hides that of the interpreter, so that a limit aborts only the extraction.
	thread               *py.Thread
	imports, definitions []string
	// bindings maps each name of the stand-alone module to its value.
	bindings map[string]value
	// constantNames are in the order of first use. keyPaths contains the Reference.Keys of each use.
	constantNames []string
	keyPaths      map[string][][]string
	// mentions contains the names and strings that the extracted functions read.
	mentions []string
}

// extractSource returns the source that ends with the result of formatMain, or "" if that raises.
func (r *interpreter) extractSource(formatMain func(*extractor) string) (source string) {
	e := &extractor{
		interpreter: r, thread: &py.Thread{}, bindings: map[string]value{}, keyPaths: map[string][][]string{},
	}
	err := e.thread.Run(func() {
		main := formatMain(e)
		var constants []string
		for _, name := range e.constantNames {
			constants = append(constants, name+" = "+e.formatNamedConstant(name, e.bindings[name], e.keyPaths[name]))
		}
		source = strings.Join(slices.Concat(e.imports, constants, e.definitions, []string{main}), "\n")
	})
	r.thread.AddSteps(e.thread.Steps() / 16)
	if err != nil || len(source) > scenario.MaxTemplateBytes {
		return ""
	}
	return source
}

// requireExtractable raises unless condition is true.
func requireExtractable(condition bool) {
	if !condition {
		py.NotImplemented.Raise()
	}
}

func (e *extractor) formatMain(callee, opArgs, opKwargs value) string {
	f := e.requireFunction(callee)
	name := ""
	if f.lambda == nil {
		name = f.name
		requireExtractable(cutIdentifier(name) == name && e.addBinding(name, callee))
	}
	main := e.formatFunction(name, f)
	// An argument that the function does not read may be a secret.
	formatArgument := func(name string, v value) string {
		isNamed := func(n *syntax.Node) bool { return n.Text == name }
		switch {
		case slices.Contains(e.mentions, name):
			return e.formatNamedConstant(name, v, nil)
		case slices.ContainsFunc(f.parameters, isNamed) || !e.mentionsKeywordDict(f):
			return "None"
		}
		return pyfunction.UnknownName
	}
	var arguments []string
	if opArgs != nil && opArgs != py.None {
		items, isSequence := asSequence(e.thread, opArgs)
		requireExtractable(isSequence && e.findUnknown(opArgs) == nil)
		isStar := func(n *syntax.Node) bool { return n.Kind == syntax.Star }
		for i, item := range items {
			if star := slices.IndexFunc(f.parameters, isStar); star >= 0 {
				i = min(i, star)
			}
			requireExtractable(i < len(f.parameters))
			arguments = append(arguments, formatArgument(f.parameters[i].Text, item))
		}
	}
	formatKeywords := func(keywords value) string {
		requireExtractable(e.findUnknown(keywords) == nil)
		dict := py.AsDict(keywords)
		var entries []string
		for _, key := range dict.ListKnownKeys() {
			text := formatArgument(py.AsStr(key), dict.Get(e.thread, key))
			entries = append(entries, py.Repr(e.thread, key)+": "+text)
		}
		return "{" + strings.Join(entries, ", ") + "}"
	}
	keywordText := "{}"
	if instances, isMapped := opKwargs.(py.Tuple); isMapped {
		texts := make([]string, len(instances))
		for i, keywords := range instances {
			texts[i] = formatKeywords(keywords)
		}
		keywordText = "[" + strings.Join(texts, ", ") + "]"
	} else if opKwargs != nil && opKwargs != py.None {
		keywordText = formatKeywords(opKwargs)
	}
	if len(arguments) > 0 {
		e.definitions = append(e.definitions, pyfunction.OpArgs+" = ["+strings.Join(arguments, ", ")+"]")
	}
	if keywordText != "{}" {
		e.definitions = append(e.definitions, pyfunction.OpKwargs+" = "+keywordText)
	}
	return main
}

// mentionsKeywordDict reports whether f reads its ** parameter or the current context.
func (e *extractor) mentionsKeywordDict(f *function) bool {
	return slices.Contains(e.mentions, "get_current_context") ||
		slices.ContainsFunc(f.parameters, func(n *syntax.Node) bool {
			return n.Kind == syntax.DoubleStar && slices.Contains(e.mentions, n.Text)
		})
}

// requireFunction returns v as a function. The arguments of a functools.partial become closure variables.
func (e *extractor) requireFunction(v value) *function {
	partial, isPartial := v.(*nativeFunction)
	if isPartial {
		v = partial.wrapped
	}
	f, isFunction := v.(*function)
	requireExtractable(isFunction && f.class == nil && !f.isGenerator)
	if !isPartial {
		return f
	}
	bound := *f
	bound.scope, bound.parameters, bound.defaults = &py.Scope{Parent: f.scope}, nil, nil
	for i, parameter := range f.parameters {
		argument := partial.boundArguments.getArgument(i, parameter.Text)
		if argument != nil && parameter.Kind == syntax.Keyword {
			bound.scope.Set(parameter.Text, argument)
		} else {
			bound.parameters = append(bound.parameters, parameter)
			bound.defaults = append(bound.defaults, f.defaults[i])
		}
	}
	requireExtractable(len(bound.scope.Variables) == len(partial.boundArguments.listValues()))
	return &bound
}

// formatFunction returns f as a def called name, or as a lambda if name is empty. It binds the free names of f.
func (e *extractor) formatFunction(name string, f *function) string {
	e.thread.Enter()
	defer e.thread.Leave()
	body := ""
	if f.lambda == nil {
		body = syntax.FormatBlock(f.body, "    ")
	} else if body = e.getSource(f.lambda.Span).FormatExpression(f.lambda.Span); f.lambda.Kind == syntax.Tuple ||
		f.lambda.Kind == syntax.Walrus {
		body = "(" + body + ")"
	}
	formatWith := func(formatDefault func(int) string) string {
		parameters := make([]string, len(f.parameters))
		for i, parameter := range f.parameters {
			parameters[i] = map[syntax.Kind]string{syntax.Star: "*", syntax.DoubleStar: "**"}[parameter.Kind] +
				parameter.Text
			if f.defaults[i] != nil {
				parameters[i] += "=" + formatDefault(i)
			}
		}
		signature := strings.Join(parameters, ", ")
		switch {
		case name == "":
			return strings.TrimSpace("lambda "+signature) + ": " + body
		case f.lambda != nil:
			return "def " + name + "(" + signature + "):\n    return " + body
		}
		return "def " + name + "(" + signature + "):" + body
	}
	requireExtractable(len(body) <= scenario.MaxTemplateBytes)
	e.thread.AddSteps(len(body))
	analyze := func() (*pyfunction.Program, []pyfunction.Reference) {
		program, err := pyfunction.Compile(formatWith(func(int) string { return "None" }))
		requireExtractable(err == nil)
		references, isPure := program.ListReferences()
		requireExtractable(isPure)
		return program, references
	}
	program, references := analyze()
	scope := &py.Scope{Parent: f.scope}
	if flattened := e.flattenModuleNames(body, references, scope); flattened != body {
		body = flattened
		program, references = analyze()
	}
	mentions := program.ListMentions()
	e.mentions = append(e.mentions, mentions...)
	for _, reference := range references {
		e.bindReference(reference, scope)
	}
	return formatWith(func(i int) string {
		if !slices.Contains(mentions, f.parameters[i].Text) {
			return "None"
		}
		return e.formatNamedConstant(f.parameters[i].Text, f.defaults[i], nil)
	})
}

// flattenModuleNames replaces each `module.name` in body, where module is one of references, with a single name that
// it binds in scope.
func (e *extractor) flattenModuleNames(body string, references []pyfunction.Reference, scope *py.Scope) string {
	var flattened strings.Builder
	tokens, offset := syntax.TokenizeWithFields(body), 0
	for i, token := range tokens {
		v, length := e.resolveDottedName(scope, tokens[i:])
		isFree := func(reference pyfunction.Reference) bool { return reference.Name == token.Text }
		if length == 1 || v == nil || i > 0 && tokens[i-1].Text == "." || !slices.ContainsFunc(references, isFree) {
			continue
		}
		end := tokens[i+length-1].Span.End
		name := strings.ReplaceAll(body[token.Span.Start:end], ".", "__")
		scope.Set(name, v)
		flattened.WriteString(body[offset:token.Span.Start] + name)
		offset = end
	}
	return flattened.String() + body[offset:]
}

// addBinding reports whether name was unbound. It raises if name has another value, from another scope.
func (e *extractor) addBinding(name string, v value) bool {
	previous := e.bindings[name]
	requireExtractable(name != pyfunction.OpArgs && name != pyfunction.OpKwargs)
	_, isTuple := v.(py.Tuple) // Go cannot compare slices.
	requireExtractable(previous == nil || isTuple && py.Equal(e.thread, previous, v) || !isTuple && previous == v)
	e.bindings[name] = v
	return previous == nil
}

func (e *extractor) addImport(name, path string) {
	statement := pyfunction.FormatImport(name, path)
	if !slices.Contains(e.imports, statement) {
		e.imports = append(e.imports, statement)
	}
}

// bindReference adds the statement that binds reference.Name to its value in scope.
func (e *extractor) bindReference(reference pyfunction.Reference, scope *py.Scope) {
	name := reference.Name
	v := scope.Get(name)
	if v == nil {
		isImplicit := name == "__name__" || pyfunction.FindImplicitImport(name) != ""
		requireExtractable(isImplicit || pyfunction.IsBuiltin(name))
		return
	}
	isNew := e.addBinding(name, v)
	path := e.findImportPath(name, v, scope)
	_, isFunction := v.(*function)
	_, isNative := v.(*nativeFunction)
	switch {
	case path != "":
		attributes := reference.Attributes[:min(1, len(reference.Attributes))]
		requireExtractable(pyfunction.IsImplemented(strings.Join(append([]string{path}, attributes...), ".")))
		e.addImport(name, path)
	case isFunction || isNative:
		if isNew {
			definition := e.formatFunction(name, e.requireFunction(v))
			e.definitions = append(e.definitions, definition)
		}
	default:
		if isNew {
			requireExtractable(!e.dependsOnClock(name) || e.isLogger(v))
			e.constantNames = append(e.constantNames, name)
		}
		e.keyPaths[name] = append(e.keyPaths[name], reference.Keys)
	}
}

// findImportPath returns the dotted path from which the library module, class or function v was imported as name in
// scope, or "".
func (e *extractor) findImportPath(name string, v value, scope *py.Scope) (path string) {
	switch v := v.(type) {
	case py.Unknown:
		return e.getOrigin(v).path
	case *py.Instance:
	case *nativeFunction:
		if v.wrapped != nil {
			return ""
		}
	default:
		return ""
	}
	// Another module of the project may have imported it first.
	for _, m := range append([]*module{e.findModule(scope)}, e.executedModules...) {
		if path != "" || m.scope != e.findModule(scope).scope && !isIdentical(m.scope.Variables[name], v) {
			continue
		}
		e.visitStatements(m.source.Statements, func(s *syntax.Statement) {
			for _, alias := range s.Names {
				aliasName, aliasPath := pyfunction.ResolveAlias(s, alias)
				isImport := s.Keyword == "import" || s.Keyword == "from"
				if aliasName == name && isImport && aliasPath[0] != '.' && e.modules[getRootName(aliasPath)] == nil {
					path = aliasPath
				}
			}
		})
	}
	// Two imports may bind one name, as in `import datetime` and `from datetime import datetime`.
	requireExtractable(path != "" && py.GetClass(e.resolvePath(path, syntax.Span{})).Name == py.GetClass(v).Name)
	return path
}

func (e *extractor) visitStatements(block []*syntax.Statement, visit func(*syntax.Statement)) {
	syntax.WalkStatements(block, func(s *syntax.Statement) {
		e.thread.AddSteps(1)
		visit(s)
	})
}

// dependsOnClock reports whether the variable name may be computed from the time at which the file is parsed.
func (e *extractor) dependsOnClock(name string) bool {
	if !e.clock.wasRead {
		return false
	}
	tainted := words.NewSet("now utcnow today yesterday tomorrow days_ago time time_ns gmtime localtime")
	readsTainted := func(s *syntax.Statement) (found bool) {
		for _, root := range s.Values {
			root.Walk(func(n *syntax.Node) bool {
				found = found || tainted[n.Text] && (n.Kind == syntax.Name || n.Kind == syntax.Attribute)
				return !found
			})
		}
		return found
	}
	taintTargets := func(s *syntax.Statement) {
		for _, target := range s.Targets {
			target.Walk(func(n *syntax.Node) bool { tainted[n.Text] = n.Text != ""; return true })
		}
	}
	propagateTaint := func(s *syntax.Statement) {
		for _, alias := range s.Names {
			tainted[alias.As] = tainted[alias.As] || alias.As != "" && tainted[alias.Name]
		}
		if readsTainted(s) {
			taintTargets(s)
			if s.Keyword != "with" {
				e.visitStatements(s.Body, taintTargets)
			}
		}
		if s.Keyword == "def" {
			e.visitStatements(s.Body, func(inner *syntax.Statement) {
				tainted[s.Name] = tainted[s.Name] || inner.Keyword == "return" && readsTainted(inner)
			})
		}
	}
	for _, m := range e.listModules() {
		e.visitStatements(m.source.Statements, propagateTaint)
	}
	_, attribute, _ := strings.CutLast(name, "__") // See flattenModuleNames.
	return tainted[name] || tainted[attribute]
}
