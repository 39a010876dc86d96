package template

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/jinja"
	"github.com/dagtime/dagtime/engine/internal/python/function"
	"github.com/dagtime/dagtime/engine/scenario"
)

// unknownTag represents a part of a template that the importer could not compute.
const unknownTag = "{{ " + scenario.UnknownMarker + " }}"

// filterRoot is the first key of the access path of a filter. No variable has this name.
const filterRoot = "|"

// RedactSource returns source's {{ }} tags as templates without literal text, or nil if it does not parse. If only the
// removed statements read ds or a variable that Airflow 3 lacks, it adds a tag for that name, which findings depend on.
func RedactSource(source string) []string {
	parsed, err := jinja.Parse(source, jinja.Whitespace{})
	if err != nil {
		return nil
	}
	expressions := slices.DeleteFunc(parsed.ExtractExpressions(), func(tag string) bool { return tag == unknownTag })
	if !strings.Contains(source, "{%") {
		return expressions
	}
	isRetained := map[string]bool{}
	for _, expression := range expressions {
		for _, use := range Compile(expression).ListUses() {
			isRetained[use.Name] = true
		}
	}
	for _, n := range parsed.FreeNames {
		if !isRetained[n.Text] && (n.Text == "ds" || n.Text == "ds_nodash" || IsLegacy(n.Text)) {
			expressions, isRetained[n.Text] = append(expressions, "{{ "+n.Text+" }}"), true
		}
	}
	return expressions
}

// Redact returns a copy of s for a link. Each task keeps only the {{ }} tags of its templates, and the params, macros
// and attributes that those read; the others become unknown. Templates that the user typed into the form are kept, and
// so are the params of a DAG that is not imported and whose tasks have no templates, params or attributes.
func Redact(s *scenario.Scenario) *scenario.Scenario {
	r := newRedactor()
	redacted := *s
	redacted.DAGs, redacted.Events, redacted.Templates = slices.Clone(s.DAGs), slices.Clone(s.Events), nil
	for _, source := range s.Templates {
		if hasOwner(s, source) {
			source = strings.Join(r.extractExpressions(source), " ")
			if source == "" {
				continue
			}
		}
		redacted.Templates = append(redacted.Templates, source)
	}
	r.scenarioTemplates = redacted.Templates
	for i := range redacted.DAGs {
		r.redactDAG(&redacted.DAGs[i])
	}
	for i, event := range redacted.Events {
		if event.EditedDAG != nil {
			redacted.Events[i].EditedDAG = new(*event.EditedDAG)
			r.redactDAG(redacted.Events[i].EditedDAG)
		}
	}
	return &redacted
}

// redactor parses each distinct source once.
type redactor struct {
	scenarioTemplates []string
	expressions       map[string][]string
	paths             map[string][][]string
	// functionTemplates caches listFunctionTemplates.
	functionTemplates map[string][]string
}

func newRedactor() *redactor {
	return &redactor{
		expressions: map[string][]string{}, paths: map[string][][]string{}, functionTemplates: map[string][]string{},
	}
}

func (r *redactor) extractExpressions(source string) []string {
	if _, found := r.expressions[source]; !found {
		r.expressions[source] = RedactSource(source)
	}
	return r.expressions[source]
}

// collectPaths returns the access paths of sources. Aliases of the params are normalized to "params", and aliases of
// the task to "task".
func (r *redactor) collectPaths(sources []string) *pathTree {
	tree := &pathTree{}
	for _, source := range sources {
		if _, found := r.paths[source]; !found {
			r.paths[source] = nil
			parsed, err := jinja.Parse(source, jinja.Whitespace{})
			if err == nil {
				r.paths[source] = parsed.ListAccessPaths()
				for _, name := range parsed.ListFilterNames() {
					r.paths[source] = append(r.paths[source], []string{filterRoot, name})
				}
			}
		}
		for _, path := range r.paths[source] {
			if len(path) > 1 && (path[0] == "ti" || path[0] == "task_instance") {
				path = append([]string{"task"}, path[1:]...)
			}
			if len(path) > 1 && (path[1] == "task" || path[1] == "params") && (path[0] == "task" || path[0] == "dag") {
				path = path[1:]
			}
			if len(path) > 1 || path[0] != "task" {
				tree.addPath(path)
			}
		}
	}
	return tree
}

// ListOperatorTemplates returns templates that read the params and macros that Redact keeps for operator.
func ListOperatorTemplates(operator *scenario.Operator) []string {
	return newRedactor().listOperatorTemplates(operator)
}

// listOperatorTemplates returns templates that read the same params and macros as the arguments and the functions of
// operator, which may be nil.
func (r *redactor) listOperatorTemplates(operator *scenario.Operator) []string {
	if operator == nil {
		return nil
	}
	sources := []string{operator.TargetDateTime, operator.TriggerRunID, operator.LogicalDate}
	for _, source := range []string{operator.PythonCallable, operator.ExecutionDateFn} {
		if _, found := r.functionTemplates[source]; !found {
			r.functionTemplates[source] = listFunctionTemplates(source)
		}
		sources = append(sources, r.functionTemplates[source]...)
	}
	return sources
}

// listFunctionTemplates returns the templates among the strings of the function source. If it refers to params, each
// other string or name counts as a key that it reads.
func listFunctionTemplates(source string) (sources []string) {
	program, err := function.Compile(source)
	if err != nil {
		return nil
	}
	for _, mention := range program.ListMentions() {
		if hasJinjaSyntax(mention) {
			sources = append(sources, mention)
		} else if strings.Contains(source, "params") {
			sources = append(sources, "{{ params["+string(scenario.AppendJSON(nil, mention))+"] }}")
		}
	}
	return sources
}

func (r *redactor) redactDAG(dag *scenario.DAG) {
	hasTaskData := slices.ContainsFunc(dag.Tasks, func(task scenario.Task) bool {
		return len(task.Templates)+len(task.Params)+len(task.Attributes) > 0
	})
	if !dag.IsImported() && !hasTaskData {
		return
	}
	dag.Tasks = slices.Clone(dag.Tasks)
	allSources := slices.Clone(r.scenarioTemplates)
	for i := range dag.Tasks {
		dag.Tasks[i].Templates = r.redactSources(dag.Tasks[i].Templates)
		allSources = append(allSources, dag.Tasks[i].Templates...)
		allSources = append(allSources, r.listOperatorTemplates(dag.Tasks[i].Operator)...)
	}
	dagPaths := r.collectPaths(allSources)
	params := pruneMembers(splitObject(dag.Params), dagPaths.children["params"])
	for i := range dag.Tasks {
		task := &dag.Tasks[i]
		sources := slices.Concat(task.Templates, r.listOperatorTemplates(task.Operator))
		if i == 0 {
			sources = slices.Concat(sources, r.scenarioTemplates) // These render in the first task's context.
		}
		paths := r.collectPaths(sources)
		if redactTaskParams(task, paths.children["params"], params) {
			params = markPartial(params)
		}
		task.Attributes = joinObject(pruneMembers(splitObject(task.Attributes), paths.children["task"]))
		if dag.IsImported() && string(task.Attributes) == scenario.UnknownJSON {
			task.Attributes = nil // The attributes of an imported operator are unknown by default.
		}
	}
	dag.Params = joinObject(params)
	dag.UserDefinedMacros = redactValues(dag.UserDefinedMacros, dagPaths)
	dag.UserDefinedFilters = redactValues(dag.UserDefinedFilters, dagPaths.children[filterRoot])
}

func (r *redactor) redactSources(sources []string) (redacted []string) {
	seen := map[string]bool{}
	for _, source := range sources {
		for _, expression := range r.extractExpressions(source) {
			if !seen[expression] && len(redacted) < scenario.MaxTemplates &&
				len(expression) <= scenario.MaxTemplateBytes {
				redacted, seen[expression] = append(redacted, expression), true
			}
		}
	}
	return redacted
}

// redactTaskParams prunes task.Params to paths and reports whether it removed a key. The caller marks the DAG's params
// as partial instead, because a marker on the task would hide all of those.
// An unread override of dagParams stays as unknown.
func redactTaskParams(task *scenario.Task, paths *pathTree, dagParams []member) (removedAny bool) {
	var usedMembers []member
	for _, m := range splitObject(task.Params) {
		child := paths.findChild(m.key)
		if child == nil && m.key != scenario.UnknownMarker && !hasMember(dagParams, m.key) {
			removedAny = true
			continue
		}
		usedMembers = append(usedMembers, redactMember(m, child))
	}
	task.Params = joinObject(usedMembers)
	return removedAny
}

// redactValues keeps every key of object, so that a name which is not among them remains an error.
func redactValues(object json.RawMessage, paths *pathTree) json.RawMessage {
	members := splitObject(object)
	for i, m := range members {
		members[i] = redactMember(m, paths.findChild(m.key))
	}
	return joinObject(members)
}

// member is one key of a JSON object, with its value as written.
type member struct {
	key   string
	value json.RawMessage
}

func hasMember(members []member, key string) bool {
	return slices.ContainsFunc(members, func(m member) bool { return m.key == key })
}

func markPartial(members []member) []member {
	if hasMember(members, scenario.UnknownMarker) {
		return members
	}
	return append(members, member{scenario.UnknownMarker, json.RawMessage("true")})
}

// redactMember reduces m's value to the keys in paths. It becomes unknown if paths is nil, or if a secret remains.
func redactMember(m member, paths *pathTree) member {
	switch {
	case m.key == scenario.UnknownMarker:
	case paths == nil:
		m.value = json.RawMessage(scenario.UnknownJSON)
	case !paths.isWhole:
		nested := splitObject(m.value)
		if len(nested) > 0 && !hasMember(nested, scenario.FunctionMarker) {
			m.value = joinObject(pruneMembers(nested, paths))
		}
	}
	if containsSecret(m) {
		m.value = json.RawMessage(scenario.UnknownJSON)
	}
	return m
}

// pruneMembers keeps the members in paths, and adds the unknown marker if it removes any.
func pruneMembers(members []member, paths *pathTree) (usedMembers []member) {
	for _, m := range members {
		child := paths.findChild(m.key)
		if child != nil {
			usedMembers = append(usedMembers, redactMember(m, child))
		}
	}
	if len(usedMembers) < len(members) {
		return markPartial(usedMembers)
	}
	return usedMembers
}

// splitObject returns the members of valid JSON in order, or nil if it is not an object.
func splitObject(text json.RawMessage) (members []member) {
	if !bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) {
		return nil
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	_, err := decoder.Token()
	for err == nil && decoder.More() {
		var m member
		token, _ := decoder.Token()
		m.key, _ = token.(string)
		err = decoder.Decode(&m.value)
		members = append(members, m)
	}
	return members
}

func joinObject(members []member) json.RawMessage {
	if len(members) == 0 {
		return nil
	}
	var text []byte
	for _, m := range members {
		text = scenario.AppendJSON(append(text, ','), m.key)
		text = append(append(text, ':'), m.value...)
	}
	text[0] = '{'
	return append(text, '}')
}
