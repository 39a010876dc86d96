package dagimport

import (
	"path"
	"strings"

	py "github.com/dagtime/dagtime/engine/internal/python"
)

// yamlGraph builds the groups and tasks of one dag-factory DAG.
type yamlGraph struct {
	yamlFactory
	target *dag
	// configs maps the name of each group and task to its dict, and nodes to its object once that is built.
	configs, nodes *py.Dict
}

func (f yamlFactory) buildGraph(d *dag, config *py.Dict) {
	g := yamlGraph{yamlFactory: f, target: d, configs: &py.Dict{}, nodes: &py.Dict{}}
	g.addConfigs(config.GetByName("tasks"), "task_id")
	g.addConfigs(config.GetByName("task_groups"), "group_name")
	for _, name := range g.configs.ListKnownKeys() { // A dependency on a group needs all of its tasks.
		g.getNode(name)
	}
	for _, name := range g.configs.ListKnownKeys() {
		node, dependencies := g.getNode(name), g.requireDict(g.configs.Get(f.thread, name)).GetByName("dependencies")
		for _, upstream := range f.requireItems(firstNonNil(omitNone(dependencies), py.Tuple{}), f.span) {
			f.addDependencies(g.getNode(upstream), node, f.span)
		}
	}
}

// addConfigs accepts a dict by name, or a list of dicts that have their name under nameKey.
func (g yamlGraph) addConfigs(configs value, nameKey string) {
	list, isList := configs.(*py.List)
	if !isList {
		g.updateDict(g.configs, g.requireDict(configs), g.span)
		return
	}
	for _, config := range g.requireItems(list, g.span) {
		g.configs.Set(g.thread, g.getItem(config, nameKey, g.span), config)
	}
}

// getNode returns the group or task called name, which it builds on the first call.
func (g yamlGraph) getNode(name value) value {
	if node := g.nodes.Get(g.thread, name); node != nil {
		return node
	}
	g.thread.Enter()
	defer g.thread.Leave()
	config := g.mergeDicts(g.span, g.requireDict(g.getItem(g.configs, name, g.span)))
	config.Set(g.thread, "dag", g.target)
	for _, keys := range [][2]string{{"task_group_name", "task_group"}, {"parent_group_name", "parent_group"}} {
		if parent := omitNone(config.GetByName(keys[0])); parent != nil {
			config.Set(g.thread, keys[1], g.getNode(parent))
		}
	}
	var node value
	if firstNonNil(config.GetByName("operator"), config.GetByName("decorator")) == nil {
		config.Set(g.thread, "group_id", name)
		node = g.newGroup(g.newCall(config, ""), false)
	} else {
		config.Set(g.thread, "task_id", name)
		node = g.buildTask(config)
	}
	g.nodes.Set(g.thread, name, node)
	return node
}

func (g yamlGraph) buildTask(config *py.Dict) value {
	g.convertDurations(config)
	g.updateEntry(config, "outlets", g.convertAssets)
	g.updateEntry(config, "execution_delta", func(v value) value { return firstNonNil(g.parseDuration(v), v) })
	for _, key := range []string{"python_callable", "execution_date_fn"} {
		g.updateEntry(config, key, g.importObject)
		if file := config.GetByName(key + "_file"); file != nil {
			name := config.GetByName(key + "_name")
			config.Set(g.thread, key, g.tryCompute(g.span, func() value { return g.importFromFile(file, name) }))
		}
	}
	g.updateDict(config, g.requireDict(config.GetByName("partial")), g.span)
	c := g.newCall(config, `operator decorator dependencies task_group_name expand partial python_callable_name
		python_callable_file execution_date_fn_name execution_date_fn_file`)
	if config.GetByName("variables_as_arguments") != nil {
		c.unknownKeywords = g.newUnknownAt("dagfile.unknown.variable", g.span)
	}
	if config.GetByName("operator") == nil { // A decorated function may receive the results of other tasks.
		g.target.markIncomplete(g.span)
		return g.newTask("", nil, c, false)
	}
	operator := g.importObject(config.GetByName("operator"))
	if config.GetByName("expand") == nil {
		return g.requireTask(g.callValue(operator, c))
	}
	inputs := g.newCall(g.requireDict(g.mapContainer(config.GetByName("expand"), g.span, g.resolveOutput)), "")
	partial := g.callValue(g.getAttribute(operator, "partial", g.span), c)
	return g.requireTask(g.callValue(g.getAttribute(partial, "expand", g.span), inputs))
}

func (g yamlGraph) requireTask(v value) value {
	if findOwningDAG(v) != g.target {
		py.NotImplemented.Raise()
	}
	return v
}

// resolveOutput converts a text such as "extract.output" to the result of that task.
func (g yamlGraph) resolveOutput(v value) value {
	if text, isText := v.(string); isText {
		return g.getAttribute(g.getNode(strings.TrimSuffix(text, ".output")), "output", g.span)
	}
	return v
}

// importFromFile returns a variable of the Python file at an absolute path.
func (g yamlGraph) importFromFile(file, name value) value {
	projectPath, kind := g.getFileKind(convertToPath(file))
	if kind != regularFile {
		g.raiseMissing(convertToPath(file))
	}
	moduleName := strings.TrimSuffix(path.Base(projectPath), ".py")
	m := g.modules[moduleName]
	if m == nil {
		m = g.loadModule(moduleName, moduleSpec{path: projectPath}, g.span)
	}
	g.markUncacheable()
	if m.path != projectPath || name == nil {
		return nil
	}
	return m.scope.Variables[py.AsStr(name)]
}
