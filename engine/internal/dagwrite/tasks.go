package dagwrite

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/dagtime/dagtime/engine/scenario"
)

// nonArgumentKeys are the task keys that are not keyword arguments of an operator.
var nonArgumentKeys = []string{
	"duration", "attributes", "mapped_count", "is_setup", "is_teardown", "on_failure_fail_dagrun",
	"context_uses", "file", "line",
}

// formatTaskArguments returns each task's own keyword arguments, and default_args entries for those that all tasks
// share.
func (w *writer) formatTaskArguments(d *scenario.DAG) (taskArguments [][]string, shared []string) {
	tasks := d.Tasks
	taskArguments, counts := make([][]string, len(tasks)), map[string]int{}
	for i := range tasks {
		for _, member := range tasks[i].ToObject()[1:] {
			operator := tasks[i].Operator
			isRepeated := member.Key == "execution_timeout" && operator != nil && operator.ExecutionTimeout != nil
			if isRepeated || slices.Contains(nonArgumentKeys, member.Key) {
				continue
			}
			if text := w.formatValue(member, d.Timezone); text != "" {
				taskArguments[i] = append(taskArguments[i], member.Key+"="+text)
				counts[member.Key+"="+text]++
			}
		}
	}
	isShared := func(argument string) bool {
		// The DAG itself reads these keys of default_args.
		key, _, _ := strings.Cut(argument, "=")
		isDAGKey := key == "start_date" || key == "end_date" || key == "params"
		return !isDAGKey && len(tasks) > 1 && counts[argument] == len(tasks)
	}
	for i := range tasks {
		for _, argument := range taskArguments[i] {
			if key, text, _ := strings.Cut(argument, "="); i == 0 && isShared(argument) {
				shared = append(shared, quoteString(key)+": "+text)
			}
		}
		taskArguments[i] = slices.DeleteFunc(taskArguments[i], isShared)
		if len(tasks[i].Outlets) > 0 {
			taskArguments[i] = append(
				taskArguments[i],
				"outlets="+w.formatAssetSchedule(scenario.Schedule{Assets: tasks[i].Outlets}),
			)
		}
	}
	return taskArguments, shared
}

func (w *writer) writeTasks(tasks []scenario.Task, settings [][]string) {
	if len(tasks) == 0 {
		w.writeLine(indent + "pass")
		return
	}
	names, firstPlainIndex := w.assignVariableNames(tasks), findFirstPlainTask(tasks)
	for i, task := range tasks {
		var class string
		var arguments []string
		if task.Operator != nil {
			class, arguments = w.formatOperator(&task)
		} else {
			class, arguments = w.formatPlainOperator(&task, i == firstPlainIndex && len(w.scenario.Templates) > 0)
		}
		variable := names[task.ID]
		attributes, assignments := w.formatAttributes(task.Attributes, variable)
		arguments = slices.Concat([]string{"task_id=" + quoteString(task.ID)}, arguments, settings[i], attributes)
		w.writeLine(formatAssignment(variable, class, arguments, task.MappedCount))
		for _, assignment := range append(assignments, formatRoleStatements(&task, variable)...) {
			w.writeLine(indent + assignment)
		}
	}
	if chains := formatDependencies(tasks, names); chains != nil {
		w.writeLine("\n" + indent + strings.Join(chains, "\n"+indent))
	}
}

// formatPlainOperator returns the class name and the arguments for a task without an Operator.
func (w *writer) formatPlainOperator(task *scenario.Task, hasScenarioTemplates bool) (string, []string) {
	arguments := []string{"python_callable=" + w.callableNames[formatContextReads(task)]}
	templates := quoteStrings(task.Templates)
	switch {
	case hasScenarioTemplates && len(templates) == 0:
		arguments = append(arguments, "op_args=TEMPLATES")
	case hasScenarioTemplates:
		templates = slices.Insert(templates, 0, "*TEMPLATES")
	}
	if len(templates) > 0 {
		opArgs := formatBracketed(indent+indent, "op_args=[", templates, "]")
		arguments = append(arguments, strings.TrimLeft(opArgs, " "))
	}
	return w.importOperator("PythonOperator", scenario.PythonOperator), arguments
}

// formatContextReads returns an argument, after a comma, for each context key of task. It reads a key with get if every
// use of that key is optional.
func formatContextReads(task *scenario.Task) string {
	var reads strings.Builder
	for _, key := range task.ContextKeys {
		hasUse := func(isOptional bool) bool {
			return slices.ContainsFunc(task.ContextUses, func(use scenario.SourceName) bool {
				return use.Name == key && use.IsOptional == isOptional
			})
		}
		if hasUse(true) && !hasUse(false) {
			reads.WriteString(", context.get(" + quoteString(key) + ")")
		} else {
			reads.WriteString(", context[" + quoteString(key) + "]")
		}
	}
	return reads.String()
}

// writeCallables defines one function for each list of context keys that a task reads.
func (w *writer) writeCallables() {
	for _, d := range w.scenario.DAGs {
		for _, task := range d.Tasks {
			reads := formatContextReads(&task)
			if w.callableNames[reads] != "" || task.Operator != nil {
				continue
			}
			name, parameters := "work", "*rendered"
			if reads != "" { // No task variable starts with an underscore.
				name, parameters = "_work_"+strconv.Itoa(len(w.callableNames)+1), "*rendered, **context"
			}
			w.callableNames[reads] = name
			w.writeLine("\n\ndef " + name + "(" + parameters + "):\n" + indent + "print(*rendered" + reads + ")")
		}
	}
	if len(w.callableNames)+len(w.functions) > 0 {
		w.writeLine("")
	}
}

// formatAttributes returns a task's attributes as keyword arguments where every operator accepts them, and the
// others as statements that set them on variable.
func (w *writer) formatAttributes(attributes json.RawMessage, variable string) (arguments, statements []string) {
	var values map[string]json.RawMessage
	_ = json.Unmarshal(attributes, &values) // They are absent, or a valid object.
	delete(values, scenario.UnknownMarker)
	for _, name := range slices.Sorted(maps.Keys(values)) {
		code := w.formatJSON(values[name])
		isIdentifier := name != "" && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz_") == ""
		switch {
		case name == "owner" || name == "queue" || name == "email":
			arguments = append(arguments, name+"="+code)
		case isIdentifier && !slices.Contains(reservedNames, name):
			statements = append(statements, variable+"."+name+" = "+code)
		default:
			statements = append(statements, "setattr("+variable+", "+quoteString(name)+", "+code+")")
		}
	}
	return arguments, statements
}

// formatDependencies returns the >> statements for tasks. Consecutive tasks with the same single upstream task share a
// list.
func formatDependencies(tasks []scenario.Task, names map[string]string) []string {
	formatOperand := func(ids []string) string {
		variables := make([]string, len(ids))
		for i, id := range ids {
			variables[i] = names[id]
		}
		if len(ids) == 1 {
			return variables[0]
		}
		return "[" + strings.Join(variables, ", ") + "]"
	}
	var chains, last []string
	for len(tasks) > 0 {
		upstream, ids := tasks[0].Upstream, []string{tasks[0].ID}
		tasks = tasks[1:]
		for len(upstream) == 1 && len(tasks) > 0 && slices.Equal(tasks[0].Upstream, upstream) {
			ids, tasks = append(ids, tasks[0].ID), tasks[1:]
		}
		switch end := len(chains) - 1; {
		case len(upstream) == 0:
			continue
		case slices.Equal(upstream, last) && len(chains[end])+len(formatOperand(ids)) <= lineWidth-8:
			chains[end] += " >> " + formatOperand(ids)
		default:
			chains = append(chains, formatOperand(upstream)+" >> "+formatOperand(ids))
		}
		last = ids
	}
	return chains
}

// reservedNames are Python's keywords, and the names that a written file uses.
var reservedNames = strings.Fields(
	`and as assert async await break class continue def del elif else except finally for from global if
	import in is lambda nonlocal not or pass raise return try while with yield
	datetime timedelta relativedelta pendulum jinja2 json os setattr work print`,
)

// assignVariableNames maps each task id to a unique Python identifier.
func (w *writer) assignVariableNames(tasks []scenario.Task) map[string]string {
	names, useCounts := make(map[string]string, len(tasks)), map[string]int{}
	for _, task := range tasks {
		words := strings.FieldsFunc(
			strings.ToLower(task.ID), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') },
		)
		name := strings.Join(words, "_")
		if name == "" || name[0] <= '9' || w.isReserved(name) {
			name = strings.TrimSuffix("task_"+name, "_")
		}
		useCounts[name]++
		if useCounts[name] > 1 { // No other name contains consecutive underscores.
			name += "__" + strconv.Itoa(useCounts[name])
		}
		names[task.ID] = name
	}
	return names
}
