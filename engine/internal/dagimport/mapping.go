package dagimport

import (
	"strings"

	py "github.com/dagtime/dagtime/engine/internal/python"
	"github.com/dagtime/dagtime/engine/internal/python/syntax"
	"github.com/dagtime/dagtime/engine/scenario"
)

// maxMapLength is Airflow's default for [core] max_map_length.
const maxMapLength = 1024

// expandTask records the arguments of expand() or expand_kwargs() for t.
func (r *interpreter) expandTask(t *task, method string, c *call) {
	perInstance := r.newUnknownAt("dagfile.unknown.not_computed", c.span)
	t.isMapped, t.mappedArguments = true, map[string]value{}
	t.mappedInputs, t.mappedKeywords = c.listValues(), c.keywords
	if method == "expand_kwargs" {
		t.mappedInputs = []value{c.getArgument(0, "kwargs")}
	}
	if method == "expand_kwargs" || c.unknownKeywords != nil {
		t.unknownKeywords, t.mappedKeywords = perInstance, nil
	}
	for _, keyword := range c.keywords {
		t.mappedArguments[keyword.Name] = perInstance
	}
}

// listInstanceKeywords returns the op_kwargs of each instance of t. For a TaskFlow task they are partial with each
// combination of the arguments of expand(), of which the last varies fastest.
func (r *interpreter) listInstanceKeywords(t *task, partial value) (instances py.Tuple, isKnown bool) {
	if len(t.mappedKeywords) == 0 {
		return nil, false
	}
	if t.callable == nil {
		opKwargs := t.mappedKeywords[0].Value
		items, isSequence := asSequence(r.thread, opKwargs)
		return items, isSequence && len(t.mappedKeywords) == 1 && r.findUnknown(opKwargs) == nil
	}
	if _, isDict := partial.(*py.Dict); !isDict || r.findUnknown(partial) != nil {
		return nil, false
	}
	instances = py.Tuple{partial}
	for _, keyword := range t.mappedKeywords {
		items, isSequence := asSequence(r.thread, keyword.Value)
		if !isSequence || r.findUnknown(keyword.Value) != nil || len(instances)*len(items) > maxMapLength {
			return nil, false
		}
		var product py.Tuple
		for _, instance := range instances {
			for _, item := range items {
				entry := py.Keyword{Name: keyword.Name, Value: item}
				product = append(product,
					py.NewDict(r.thread, &py.Args{Values: []value{instance}, Keywords: []py.Keyword{entry}}))
			}
		}
		instances = product
	}
	return instances, true
}

// convertMapping sets the MappedCount of task, with a caveat if the file does not determine it.
func (d dagConverter) convertMapping(t *task, task *scenario.Task) {
	count, isKnown := 1, true
	for _, input := range t.mappedInputs {
		length, hasLength := d.findMappedLength(input)
		count, isKnown = min(count*length, maxMapLength+1), isKnown && hasLength
	}
	exceedsLimit := count > maxMapLength || len(d.source.tasks)+d.source.extraInstanceCount+count-1 > scenario.MaxTasks
	switch {
	case t.isInMappedGroup, t.isMapped && !isMappable(task.GetClass()), t.isMapped && isKnown && exceedsLimit:
		d.result.addCaveat(scenario.CaveatMapping, t.id)
	case !t.isMapped:
	case isKnown:
		task.MappedCount = &count
		d.source.extraInstanceCount += max(count-1, 0)
	default:
		task.MappedCount = new(1)
		d.result.addCaveat(scenario.CaveatAssumedCount, t.id)
	}
	const limitName = "max_active_tis_per_dagrun"
	if task.MappedCount != nil && (count > 1 || !isKnown) && d.mayBeTruthy(t.getArgument(d.thread, limitName)) {
		d.addArgumentCaveat(limitName, t.span)
	}
}

// isMappable reports whether the scheduler simulates mapped instances of class.
func isMappable(class scenario.OperatorClass) bool {
	return class == "" || class == scenario.EmptyOperator || class == scenario.PythonOperator ||
		class == scenario.TriggerDagRunOperator
}

// findMappedLength returns the number of items in an argument of expand().
func (r *interpreter) findMappedLength(input value) (length int, isKnown bool) {
	switch input := input.(type) {
	case *py.List, py.Tuple, *py.Dict:
		return py.Len(r.thread, input), r.findUnknown(input) == nil
	case *xcom:
		if f, isFunction := input.tasks[0].callable.(*function); isFunction && input.isReturnValue {
			return r.findReturnedLength(f)
		}
	}
	return 0, false
}

// findReturnedLength returns the length of the list literal that f returns in its last statement and nowhere else.
func (r *interpreter) findReturnedLength(f *function) (length int, isKnown bool) {
	last := len(f.body) - 1
	if last < 0 || !syntax.IsReturn(f.body[last]) || r.containsReturn(f.body[:last]) {
		return 0, false
	}
	values := r.file.ParseStatement(f.body[last]).Values
	if len(values) != 1 || values[0].Kind != syntax.List {
		return 0, false
	}
	for _, item := range values[0].Children {
		if item.Kind == syntax.Star {
			return 0, false
		}
	}
	return len(values[0].Children), true
}

func (r *interpreter) containsReturn(block []*syntax.Statement) bool {
	return strings.Contains(r.getText(syntax.BlockSpan(block)), "return")
}
