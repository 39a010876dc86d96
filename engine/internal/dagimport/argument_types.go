package dagimport

import (
	"slices"

	"github.com/dagtime/dagtime/engine/internal/message"
	py "github.com/dagtime/dagtime/engine/internal/python"
	"github.com/dagtime/dagtime/engine/internal/python/syntax"
)

// The type that every recorded release requires of an argument that is not None.
var (
	dagArgumentTypes = map[string]string{
		"max_active_runs": "int", "max_active_tasks": "int", "dagrun_timeout": "timedelta", "description": "str",
	}
	operatorArgumentTypes = map[string]string{
		"task_id": "str", "pool": "str", "priority_weight": "int", "depends_on_past": "bool",
		"wait_for_downstream": "bool", "execution_timeout": "timedelta", "python_callable": "Callable",
	}
)

// checkArgumentTypes reports each keyword whose value is a scalar of another type than expectedTypes has for it.
func (r *interpreter) checkArgumentTypes(expectedTypes map[string]string, c *call) {
	for _, keyword := range c.keywords {
		expected := expectedTypes[keyword.Name]
		isChecked := keyword.Value == py.None && expected == "Callable"
		switch keyword.Value.(type) {
		case string, int, float64:
			isChecked = expected != ""
		}
		if isChecked && py.GetTypeName(keyword.Value) != expected {
			r.reportImportError(keyword.Span, message.New("dagfile.argument_type",
				"name", keyword.Name, "expected", expected, "actual", py.GetTypeName(keyword.Value)))
		}
	}
}

// checkDependencyOperand reports an operand of >> or << that is certainly neither a task nor a flat list of tasks.
func (r *interpreter) checkDependencyOperand(operand value, span syntax.Span) {
	items, _ := asSequence(r.thread, operand)
	isInvalid := func(item value) bool {
		switch item.(type) {
		case string, *taskFactory, *py.List:
			return true
		}
		return false
	}
	if slices.ContainsFunc(items, isInvalid) {
		r.reportImportError(span, message.New("dagfile.bad_dependency"))
	}
}

// convertToCount returns v as an integer. A negative one, which Airflow accepts and a scenario does not, is unknown.
func convertToCount(v value) int {
	count := py.AsInt(v)
	if count < 0 {
		py.NotImplemented.Raise()
	}
	return count
}
