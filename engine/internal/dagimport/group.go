package dagimport

import (
	"slices"
	"strconv"

	py "github.com/dagtime/dagtime/engine/internal/python"
)

// group is a TaskGroup.
type group struct {
	object
	id          string
	prefixesIDs bool
	// unknownID is the unknown value that the prefix of its task ids depends on, or nil.
	unknownID value
	dag       *dag
	parent    *group
	defaults  *py.Dict
	// tasks includes the tasks of nested groups.
	tasks []*task
}

// formatChildID returns name with the group's prefix. g may be nil.
func (g *group) formatChildID(thread *py.Thread, name string) string {
	if g == nil || !g.prefixesIDs {
		return name
	}
	thread.CheckTextSize(len(g.id))
	return g.id + "." + name
}

func (r *interpreter) newGroup(c *call, addsSuffix bool) *group {
	d, parent := r.findDAGAndGroup(c, "parent_group")
	g := &group{dag: d, parent: parent, defaults: r.resolveDefaultArgs(d, parent, c)}
	id := firstNonNil(c.getArgument(0, "group_id"), py.None)
	prefixGroupID := firstNonNil(c.getArgument(1, "prefix_group_id"), true)
	g.prefixesIDs = prefixGroupID != value(false)
	name, _ := toPlainValue(id).(string)
	if g.prefixesIDs {
		g.unknownID = r.findUnknown(id, prefixGroupID)
		if parent != nil {
			g.unknownID = firstNonNil(g.unknownID, parent.unknownID)
		}
	}
	g.id = parent.formatChildID(r.thread, name)
	if d == nil {
		return g
	}
	// Airflow 2 checks for a collision before it adds the prefix. Both major versions count suffixes without the
	// prefix.
	collisionID := name
	if r.release.GroupCollisionUsesFullID {
		collisionID = g.id
	}
	if (addsSuffix || c.getArgument(-1, "add_suffix_on_collision") == value(true)) &&
		(d.groupsByID[collisionID] != nil || d.tasksByID[collisionID] != nil) {
		base, _ := cutNumericSuffix(name)
		g.id = parent.formatChildID(r.thread, base+"__"+strconv.Itoa(d.maxSuffixes[base]+1))
	}
	if g.unknownID == nil {
		r.checkGroupID(d, name, g.id, c.span)
	}
	if base, number := cutNumericSuffix(g.id); number > d.maxSuffixes[base] {
		d.maxSuffixes[base] = number
	}
	d.groupsByID[g.id] = g
	return g
}

// getGroupAttribute returns nil for an attribute that is not implemented.
func (r *interpreter) getGroupAttribute(g *group, name string) value {
	switch {
	case name == "__enter__", name == "__exit__":
		return r.getContextMethod(g, name)
	case name == "dag" && g.dag != nil:
		return g.dag
	case name == "default_args":
		return g.defaults
	case g.unknownID != nil:
	case name == "group_id":
		return g.id
	case name == "get_child_by_label" && g.dag != nil:
		return &nativeFunction{call: func(c *call) value {
			id := g.formatChildID(r.thread, py.AsStr(firstNonNil(c.getArgument(0, "label"), py.None)))
			if child := g.dag.tasksByID[id]; child != nil {
				return child
			} else if child := g.dag.groupsByID[id]; child != nil {
				return child
			}
			return nil
		}}
	case name == "child_id":
		return &nativeFunction{call: func(c *call) value {
			return g.formatChildID(r.thread, py.AsStr(firstNonNil(c.getArgument(0, "label"), py.None)))
		}}
	}
	return nil
}

// callGroup calls a function decorated with @task_group.
func (r *interpreter) callGroup(f *taskFactory, options, c *call, mapped bool) value {
	g, arguments := r.newGroup(options, true), c
	if mapped { // Each mapped group receives one item, which is unknown until the DAG run.
		arguments = &call{keywords: slices.Clone(c.keywords), span: c.span}
		item := r.newUnknownAt("dagfile.unknown.not_computed", c.span)
		for i, keyword := range c.keywords {
			if _, isResult := keyword.Value.(*xcom); !isResult {
				arguments.keywords[i].Value = item
			}
		}
		if len(c.values) > 0 {
			arguments.unknownKeywords = item
			if isInterpreterObject(c.values[0]) {
				arguments.unknownKeywords = nil
				if function, ok := f.function.(*function); ok {
					for _, parameter := range function.parameters {
						arguments.keywords = append(
							arguments.keywords, py.Keyword{Name: parameter.Text, Value: c.values[0]},
						)
					}
				}
			}
		}
	}
	exitContext := r.enterContext(g, c.span)
	defer exitContext()
	result := r.callValue(f.function, arguments.prependArguments(f.partial))
	if mapped {
		for _, t := range g.tasks {
			t.isInMappedGroup = true
		}
		for _, v := range c.listValues() {
			if _, isResult := v.(*xcom); isResult {
				r.addDependencies(v, g, c.span)
			}
		}
	}
	if result == py.None {
		return g
	}
	return result
}
