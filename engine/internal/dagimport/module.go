package dagimport

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/message"
	py "github.com/dagtime/dagtime/engine/internal/python"
	"github.com/dagtime/dagtime/engine/internal/python/syntax"
	"github.com/dagtime/dagtime/engine/scenario"
)

// module is the DAG file, or a module of the project that it imports.
type module struct {
	object
	name string
	moduleSpec
	// source is nil for a namespace package and for a file that cannot be executed.
	source *sourceFile
	scope  *py.Scope
	// importsDAG is set once the module has imported Airflow's DAG class or decorator.
	importsDAG bool
	// hasUnknownNames is set if it may bind names that are not in scope, as after `from external import *`.
	hasUnknownNames bool
	isExecuting     bool

	// notes and releaseHints are the results of its execution, and include those of the modules that it imports.
	notes        []Note
	releaseHints map[*scenario.Release]syntax.Span
	mayRaise     bool
	cacheState
}

// mainModuleName is the __name__ of the DAG file.
const mainModuleName = "dag_file"

func (r *interpreter) newModule(name string, spec moduleSpec) *module {
	m := &module{name: name, moduleSpec: spec, scope: &py.Scope{}}
	if spec.path != "" {
		m.scope.Set("__file__", r.loader.toAbsolutePath(spec.path))
	}
	if name != mainModuleName {
		m.scope.Set("__name__", name)
		m.scope.Set("__package__", m.getPackageName())
	}
	r.modulesByScope[m.scope] = m
	return m
}

// getPackageName returns the package that relative imports in m refer to, or "".
func (m *module) getPackageName() string {
	if m.directories != nil {
		return m.name
	}
	return getParentPath(m.name)
}

// getParentPath returns the dotted path without its last name.
func getParentPath(path string) string { return path[:max(strings.LastIndexByte(path, '.'), 0)] }

// findModule returns the module whose global scope encloses scope.
func (r *interpreter) findModule(scope *py.Scope) *module {
	for scope.Parent != nil {
		scope = scope.Parent
	}
	return r.modulesByScope[scope]
}

func (r *interpreter) getCurrentModule() *module { return r.findModule(r.frame.scope) }

// findLoadedModule returns sys.modules[name], or nil.
func (r *interpreter) findLoadedModule(name string) *module {
	if name == mainModuleName {
		return r.main
	}
	return r.modules[name]
}

// listModules returns the modules that have a source, each after those that it imports.
func (r *interpreter) listModules() []*module {
	return append(slices.Clip(r.executedModules), r.main)
}

// importModule imports the module with the absolute dotted name, after its parent packages. It returns nil if the
// module is not part of the project.
func (r *interpreter) importModule(name string, span syntax.Span) *module {
	m := r.importWithParents(name, span)
	if m != nil {
		r.addDependency(m)
	}
	return m
}

func (r *interpreter) importWithParents(name string, span syntax.Span) *module {
	if r.loader == nil || name == "" || standardModules[name] || installedModules[name] {
		return nil
	}
	r.thread.Enter()
	defer r.thread.Leave()
	var directories []string
	if parentName := getParentPath(name); parentName == "" {
		directories = r.listImportRoots()
	} else if parent := r.importWithParents(parentName, span); parent != nil {
		directories = parent.directories
		if !strings.HasPrefix(r.importer.name, parentName+".") {
			r.addDependency(parent)
		}
	}
	m := r.modules[name]
	if m == nil {
		spec := r.loader.findSpec(directories, getLastName(name))
		if directory := r.loader.options.Packages[name]; directory != "" && !spec.exists() {
			spec = r.loader.getPackageSpec(directory)
		}
		// A DAG file stripe.py that imports stripe means the installed package.
		if !spec.exists() || spec.path == r.file.path && !strings.Contains(name, ".") && r.importer == r.main {
			return nil
		}
		m = r.loadModule(name, spec, span)
	}
	if !strings.HasPrefix(r.importer.name, name+".") { // The importer of a submodule has the effects of its package.
		r.applyImportEffects(m, span)
	}
	return m
}

// applyImportEffects adds the notes, the release hints and the exception of m to the code that imports it at span.
func (r *interpreter) applyImportEffects(m *module, span syntax.Span) {
	if m.mayRaise {
		r.possibleExceptionCount++
	}
	for release := range m.releaseHints {
		if r.isUnconditional() {
			r.addReleaseHint(release, span)
		}
	}
	for _, note := range m.notes {
		switch {
		case note.Level != LevelError:
			r.notes = appendUniqueNote(r.notes, note)
		case note.Message.ID == "dagfile.import_failed":
			r.raiseImportError(span, note.Message)
		default:
			r.raiseImportError(
				span, message.New("dagfile.import_failed", "file", note.File, "line", note.Line, "why", note.Message),
			)
		}
	}
}

// raiseImportError reports that the import at span raises.
func (r *interpreter) raiseImportError(span syntax.Span, m message.Message) {
	switch m.ID {
	case "dagfile.import_failed":
		r.possibleExceptionCount++
	case "dagfile.missing_module":
		r.recordException("ModuleNotFoundError")
	default:
		r.recordException("ImportError")
	}
	r.importErrorCount++
	r.reportImportError(span, m)
}

// execModule executes the file of m, for an import at span.
func (r *interpreter) execModule(m *module, span syntax.Span) {
	if m.path == "" {
		return
	}
	switch source := r.loader.getModuleSource(m.path); {
	case source.readError != nil:
		m.notes = []Note{{Level: LevelWarning, File: m.path, Line: 1, Message: source.readError.Message}}
		m.hasUnknownNames, m.mayRaise = true, true
	case source.syntaxError != nil:
		err := source.syntaxError
		why := message.New("dagfile.syntax_error", "why", err.Message)
		m.notes = []Note{{Level: LevelError, File: m.path, Line: source.FindLine(err.Span), Message: why}}
		m.hasUnknownNames = true
	default:
		m.source = source
		r.execInIsolation(m, span)
		r.executedModules = append(r.executedModules, m)
	}
}

// execInIsolation executes m outside the importer's branches and `with` blocks, because a module stays imported when
// they end.
func (r *interpreter) execInIsolation(m *module, span syntax.Span) {
	outer, dagCount, taskCount := r.executionState, len(r.dags), len(r.tasks)
	r.executionState = executionState{
		frame: &frame{scope: m.scope}, callSpans: append(slices.Clip(outer.callSpans), span),
		importer: m, releaseHints: map[*scenario.Release]syntax.Span{},
	}
	m.isExecuting = true
	if err := r.thread.TryWithNewBudget(func() { r.execTopLevel(m) }); err != nil {
		r.addFileNote(LevelWarning, r.currentSpan, r.describeError(err))
		r.markScopeUnknown(m.scope, r.newUnknown(&origin{reason: r.describeError(err), span: r.currentSpan}))
		r.possibleExceptionCount++
		for _, d := range r.dags[dagCount:] {
			d.markIncomplete(r.currentSpan)
		}
	}
	m.isExecuting, m.notes, m.releaseHints, m.mayRaise = false, r.notes, r.releaseHints, r.possibleExceptionCount > 0
	factoryCalls := slices.DeleteFunc(r.externalCalls, func(c externalCall) bool { return !c.isLikelyFactory })
	if len(factoryCalls) > 0 {
		r.markUncacheable()
	}
	r.executionState = outer
	r.externalCalls = append(r.externalCalls, factoryCalls...)
	for _, d := range r.dags[dagCount:] {
		d.unknownCondition = firstNonNil(d.unknownCondition, r.unknownCondition)
		d.isConditional = d.isConditional || !r.isUnconditional()
	}
	if r.dag != nil && len(r.tasks) > taskCount && len(r.dags) == dagCount {
		r.dag.markIncomplete(span)
	}
}

// getModuleAttribute returns a variable or a submodule of m, or nil if m certainly has no such attribute.
func (r *interpreter) getModuleAttribute(m *module, name string, span syntax.Span) value {
	if v := m.scope.Variables[name]; v != nil {
		return v
	}
	if m.directories != nil {
		if submodule := r.importModule(m.name+"."+name, span); submodule != nil {
			return submodule
		}
	}
	if hook := m.scope.Variables["__getattr__"]; hook != nil {
		return r.callValue(hook, &call{values: []value{name}, span: span})
	}
	// An installed package may extend or hide a namespace package.
	if m.hasUnknownNames || m.path == "" || strings.HasPrefix(name, "__") {
		r.possibleExceptionCount++
		return r.resolvePath(m.name+"."+name, span)
	}
	return nil
}

// importFromModule returns the value that `from m import name` binds.
func (r *interpreter) importFromModule(m *module, name string, span syntax.Span) value {
	if v := r.getModuleAttribute(m, name, span); v != nil {
		return v
	}
	reason := message.New("dagfile.missing_name", "name", scenario.TruncateText(name), "file", m.path)
	if m.isExecuting {
		reason = message.New("dagfile.circular_import", "name", scenario.TruncateText(name), "file", m.path)
	}
	if !r.mayBeDeployed(m, name) {
		r.raiseImportError(span, reason)
	}
	return r.resolvePath(m.name+"."+name, span)
}

// importPublicNames executes `from m import *`.
func (r *interpreter) importPublicNames(m *module, span syntax.Span) {
	exported := m.scope.Variables["__all__"]
	if exported == nil && m.hasUnknownNames || r.findUnknown(exported) != nil {
		r.markScopeUnknown(r.frame.scope, r.newUnknownAt("dagfile.unknown.changed", span))
	}
	if items, isSequence := asSequence(r.thread, exported); isSequence {
		for _, item := range items {
			if name, isText := item.(string); isText {
				r.setName(name, r.importFromModule(m, name, span), span)
			}
		}
		return
	}
	r.thread.AddSteps(len(m.scope.Variables))
	for _, name := range slices.Sorted(maps.Keys(m.scope.Variables)) {
		if v := m.scope.Variables[name]; v != nil && !strings.HasPrefix(name, "_") {
			r.setName(name, v, span)
		}
	}
}

// requireModule is importModule for a module that the code names. It reports one that its package lacks.
func (r *interpreter) requireModule(name string, span syntax.Span) *module {
	m := r.importModule(name, span)
	if m != nil {
		return m
	}
	for ancestorName := getParentPath(name); ancestorName != ""; ancestorName = getParentPath(ancestorName) {
		ancestor := r.modules[ancestorName]
		if ancestor == nil {
			continue
		}
		isComplete := ancestor.path != "" && ancestor.directories != nil && !ancestor.hasUnknownNames
		if isComplete && !r.mayBeDeployed(ancestor, getRootName(name[len(ancestorName)+1:])) {
			r.raiseImportError(span, message.New("dagfile.missing_module", "name", scenario.TruncateText(name)))
		}
		break
	}
	return nil
}

// mayBeDeployed reports whether a deployment may add the submodule name to m. Code that catches the import's error
// works without the submodule, and is read so.
func (r *interpreter) mayBeDeployed(m *module, name string) bool {
	r.thread.AddSteps(20 * stepsPerAccess)
	return r.try == nil && m.directories != nil && r.loader.options.MayBeDeployed(path.Join(m.directories[0], name))
}

// resolveRelativeName returns the absolute form of the module name in packageName, or "" if it has too many dots.
func resolveRelativeName(name, packageName string) string {
	rest := strings.TrimLeft(name, ".")
	if rest == name {
		return name
	}
	for range len(name) - len(rest) - 1 {
		packageName = getParentPath(packageName)
	}
	if packageName == "" || rest == "" {
		return packageName
	}
	return packageName + "." + rest
}

// callImportFunction evaluates the functions that import a module or extend sys.path. It returns nil for any other.
func (r *interpreter) callImportFunction(path string, c *call) value {
	if r.loader == nil {
		return nil
	}
	switch path {
	case "site.addsitedir":
		if list, isList := r.getSysPath().(*py.List); isList {
			return r.callListMethod(list, "append", c)
		}
	case "inspect.getmodule":
		if class, isClass := c.getArgument(0, "object").(*class); isClass && class.attributes.Parent != nil {
			if m := r.findModule(class.attributes); m != r.main {
				r.addDependency(m)
				return m
			}
		}
	case "importlib.import_module":
		name, _ := c.getArgument(0, "name").(string)
		packageName, _ := c.getArgument(1, "package").(string)
		name = resolveRelativeName(name, packageName)
		if m := r.requireModule(name, c.span); m != nil {
			return m
		} else if name != "" {
			r.possibleExceptionCount++
			return r.resolvePath(name, c.span)
		}
	}
	return nil
}

// resolveDottedName returns the value of the name that tokens start with, followed through the project's modules, and
// the number of tokens that it spans. It executes no code, and returns nil for an unbound name.
func (r *interpreter) resolveDottedName(scope *py.Scope, tokens []syntax.Token) (v value, length int) {
	v, length = scope.Get(tokens[0].Text), 1
	for length+1 < len(tokens) && tokens[length].Text == "." {
		m, isModule := v.(*module)
		if !isModule {
			break
		}
		name := tokens[length+1].Text
		v, length = m.scope.Variables[name], length+2
		if submodule := r.modules[m.name+"."+name]; v == nil && submodule != nil {
			v = submodule
		}
	}
	return v, length
}
