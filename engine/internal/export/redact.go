package export

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/input"
	"github.com/dagtime/dagtime/engine/internal/link"
	"github.com/dagtime/dagtime/engine/internal/template"
	"github.com/dagtime/dagtime/engine/scenario"
)

// beforeKey is the link key that contains an earlier scenario, as a fragment without version markers.
const beforeKey = "view.before"

// RedactPairs applies template.Redact to pairs. It needs no valid scenario, and every other key stays as typed.
// The result starts with the same keys in the same order; a value can be empty.
func RedactPairs(pairs []link.Pair) []link.Pair {
	result := redactScenarioPairs(pairs)
	for i, pair := range result {
		if strings.TrimSpace(pair.Key) != beforeKey {
			continue
		}
		inner, fieldError := link.Split("#" + pair.Value)
		redacted := slices.DeleteFunc(redactScenarioPairs(inner), func(p link.Pair) bool { return p.Key == beforeKey })
		if fieldError != nil || !slices.Equal(inner, redacted) {
			result[i].Value = joinUnmarked(redacted)
		}
	}
	return result
}

// ListRedactedPairs returns the original of each pair that RedactPairs changes, decoded for the user to review.
func ListRedactedPairs(pairs []link.Pair) []link.Pair {
	originals := listScenarioRedactions(pairs, "")
	for _, pair := range pairs {
		if strings.TrimSpace(pair.Key) == beforeKey {
			inner, _ := link.Split("#" + pair.Value)
			originals = append(originals, listScenarioRedactions(inner, beforeKey+": ")...)
		}
	}
	return originals
}

func listScenarioRedactions(pairs []link.Pair, keyPrefix string) []link.Pair {
	originals, redacted := []link.Pair{}, redactScenarioPairs(pairs)
	for i, pair := range pairs {
		if pair == redacted[i] {
			continue
		}
		if strings.HasSuffix(pair.Key, ".templates") {
			pair.Value = strings.Join(input.ParseTemplates(pair.Value), "\n")
		}
		originals = append(originals, link.Pair{Key: keyPrefix + pair.Key, Value: pair.Value})
	}
	return originals
}

// joinUnmarked is link.Join without the version markers.
func joinUnmarked(pairs []link.Pair) string {
	marked, _ := link.Join(pairs)
	_, suffix, _ := strings.Cut(marked, "&")
	return suffix[:max(strings.LastIndex(suffix, "&"), 0)]
}

// keyPath is a parsed DAG key: "dag2.task.load.params" has the DAG prefix "dag2.", the task "load" and the name
// "params". An edit's key has the prefix of the DAG that it edits.
type keyPath struct {
	dagPrefix, taskID, name string
	// isTaskSetting is true for default_args too, whose taskID is empty.
	isTaskSetting, isEdit bool
}

// sensitiveNames are the DAG keys and task settings that template.Redact reads. It never changes an operator.
var sensitiveNames = [...]string{
	"templates", "params", "attributes", "user_defined_macros", "user_defined_filters", "operator",
}

// sensitivePair is a pair with one of sensitiveNames.
type sensitivePair struct {
	keyPath
	// index is into pairRedactor.pairs.
	index int
}

// pairRedactor builds, for each DAG, a scenario of only the sensitive pairs, and writes its redacted values back.
type pairRedactor struct {
	pairs []link.Pair
	texts map[string]string
	// dagPrefixes maps each dag_id to its key prefix.
	dagPrefixes       map[string]string
	scenarioTemplates []string
}

func redactScenarioPairs(pairs []link.Pair) []link.Pair {
	r := pairRedactor{pairs: slices.Clone(pairs), texts: map[string]string{}, dagPrefixes: map[string]string{}}
	for _, pair := range pairs {
		key := strings.TrimSpace(pair.Key)
		r.texts[key] = pair.Value
		if head, name, _ := strings.Cut(key, "."); key == "dag_id" {
			r.dagPrefixes[input.ParseText(pair.Value)] = ""
		} else if isNumbered(head, "dag") && name == "dag_id" {
			r.dagPrefixes[input.ParseText(pair.Value)] = head + "."
		}
	}
	var prefixes []string
	byDAG, taskSources := map[string][]sensitivePair{}, map[string]bool{}
	for i, pair := range pairs {
		path := r.parseKey(pair.Key)
		if !slices.Contains(sensitiveNames[:], path.name) {
			continue
		}
		if byDAG[path.dagPrefix] == nil {
			prefixes = append(prefixes, path.dagPrefix)
		}
		sensitive := sensitivePair{path, i}
		byDAG[path.dagPrefix] = append(byDAG[path.dagPrefix], sensitive)
		for _, source := range r.parseTemplates(sensitive) {
			taskSources[source] = true
		}
	}
	for i, pair := range pairs {
		if strings.TrimSpace(pair.Key) != "template" {
			continue
		}
		if taskSources[pair.Value] {
			r.pairs[i].Value = strings.Join(template.RedactSource(pair.Value), " ")
		}
		r.scenarioTemplates = append(r.scenarioTemplates, r.pairs[i].Value)
	}
	for _, prefix := range prefixes {
		r.redactDAG(prefix, byDAG[prefix])
	}
	return r.pairs
}

func isNumbered(text, prefix string) bool {
	return text != prefix && strings.TrimRight(text, "0123456789") == prefix
}

func (r *pairRedactor) parseKey(key string) keyPath {
	path := keyPath{name: strings.TrimSpace(key)}
	switch head, suffix, _ := strings.Cut(path.name, "."); {
	case isNumbered(head, "dag"):
		path.dagPrefix, path.name = head+".", suffix
	case isNumbered(head, "event"):
		id := input.ParseText(r.texts[head+".dag_id"])
		prefix, isNamed := r.dagPrefixes[id]
		if !isNamed && isNumbered(id, "dag") { // The default id of a further DAG.
			prefix = id + "."
		}
		path.dagPrefix, path.name, path.isEdit = prefix, strings.TrimPrefix(suffix, "set."), true
	}
	if head, suffix, _ := strings.Cut(path.name, "."); head == "task" || head == "default_args" {
		dot := strings.LastIndexByte(suffix, '.')
		path.taskID, path.name, path.isTaskSetting = suffix[:max(dot, 0)], suffix[dot+1:], true
	}
	return path
}

func (r *pairRedactor) redactDAG(prefix string, sensitive []sensitivePair) {
	if r.texts[prefix+"params"] == "" { // template.Redact marks the DAG's params when it removes a task's.
		sensitive = append(sensitive, sensitivePair{keyPath{dagPrefix: prefix, name: "params"}, len(r.pairs)})
		r.pairs = append(r.pairs, link.Pair{Key: prefix + "params"})
		defer r.removeLastIfEmpty()
	}
	original := r.buildScenario(prefix, sensitive)
	redacted := template.Redact(original)
	for i, pair := range sensitive {
		if pair.isTaskSetting && pair.name == "templates" {
			sources := selectTask(redacted, i).Templates
			if !slices.Equal(sources, selectTask(original, i).Templates) {
				r.setValue(pair, input.FormatTemplates(sources))
			}
			continue
		}
		before, after := selectObject(original, pair, i), selectObject(redacted, pair, i)
		switch {
		case before == nil || bytes.Equal(*before, *after):
		case string(*before) == invalidObject:
			r.setValue(pair, scenario.UnknownJSON)
		default:
			r.setValue(pair, string(*after))
		}
	}
}

func (r *pairRedactor) removeLastIfEmpty() {
	if last := len(r.pairs) - 1; r.pairs[last].Value == "" {
		r.pairs = r.pairs[:last]
	}
}

// setValue writes None for empty text where another key's value would otherwise apply.
func (r *pairRedactor) setValue(pair sensitivePair, text string) {
	if pair.isEdit || pair.taskID != "" && r.texts[pair.dagPrefix+"default_args."+pair.name] != "" {
		text = cmp.Or(text, "None")
	}
	r.pairs[pair.index].Value = text
}

// buildScenario returns one DAG with a task and an event for each of the sensitive pairs, in order.
// The task of a `params` or `attributes` pair has all the templates that can read it.
func (r *pairRedactor) buildScenario(prefix string, sensitive []sensitivePair) *scenario.Scenario {
	s := &scenario.Scenario{
		DAGs:   []scenario.DAG{{Tasks: make([]scenario.Task, 1+len(sensitive))}},
		Events: make([]scenario.Event, len(sensitive)), Templates: r.scenarioTemplates,
	}
	if r.texts[prefix+"file"] != "" || r.texts[prefix+"line"] != "" {
		s.DAGs[0].Line = 1
	}
	allSources, sourcesByTask := slices.Clone(r.scenarioTemplates), map[string][]string{}
	if graph, _ := input.ParseGraph(r.texts[prefix+"tasks"]); len(graph) > 0 {
		sourcesByTask[graph[0].ID] = slices.Clone(r.scenarioTemplates) // These render in the first task's context.
	}
	for i, pair := range sensitive {
		sources := r.parseTemplates(pair)
		selectTask(s, i).Templates = sources
		if pair.name == "operator" {
			selectTask(s, i).Operator = parseOperatorSources(r.pairs[pair.index].Value)
			sources = template.ListOperatorTemplates(selectTask(s, i).Operator)
		}
		allSources = append(allSources, sources...)
		sourcesByTask[pair.taskID] = append(sourcesByTask[pair.taskID], sources...)
	}
	for i, pair := range sensitive {
		switch {
		case pair.name == "templates", pair.name == "operator":
		case pair.taskID != "":
			selectTask(s, i).Templates = slices.Concat(sourcesByTask[pair.taskID], sourcesByTask[""])
		case pair.isTaskSetting:
			selectTask(s, i).Templates = allSources
		case pair.isEdit:
			s.Events[i].EditedDAG = &scenario.DAG{Line: s.DAGs[0].Line, Tasks: s.DAGs[0].Tasks}
		}
		if object := selectObject(s, pair, i); object != nil {
			*object = parseObject(r.pairs[pair.index].Value)
		}
	}
	return s
}

// parseTemplates returns nil for a pair that is not a task's `templates`.
func (r *pairRedactor) parseTemplates(pair sensitivePair) []string {
	text := r.pairs[pair.index].Value
	if !pair.isTaskSetting || pair.name != "templates" || text == "" || input.IsNone(text) {
		return nil
	}
	return input.ParseTemplates(text)
}

// parseOperatorSources returns an operator with only the functions and templates in text. All are empty if text is
// invalid.
func parseOperatorSources(text string) *scenario.Operator {
	call, _ := input.ParseOperator(input.ExtractArgument(text, "operator"))
	getText := func(key string) string {
		source, _ := scenario.Object(call).Get(key).(string)
		return source
	}
	return &scenario.Operator{
		PythonCallable: getText("python_callable"), ExecutionDateFn: getText("execution_date_fn"),
		LogicalDate: getText("logical_date"), TriggerRunID: getText("trigger_run_id"),
		TargetDateTime: getText("target_time"),
	}
}

// invalidObject replaces text that does not parse. If template.Redact changes it, the text is not written to a link.
const invalidObject = `{"invalid object":0}`

func parseObject(text string) json.RawMessage {
	if text == "" || input.IsNone(text) {
		return nil
	}
	object, fieldError := input.ParseParams(text)
	if fieldError != nil || !bytes.HasPrefix(object, []byte("{")) {
		return json.RawMessage(invalidObject)
	}
	return object
}

// selectTask returns the task of the sensitive pair at index. The DAG's first task is empty, because template.Redact
// keeps in that one what the scenario's templates read.
func selectTask(s *scenario.Scenario, index int) *scenario.Task { return &s.DAGs[0].Tasks[1+index] }

// selectObject returns the JSON object that holds the sensitive pair at index, or nil if its key is not such an object.
func selectObject(s *scenario.Scenario, pair sensitivePair, index int) *json.RawMessage {
	if pair.isTaskSetting {
		task := selectTask(s, index)
		return map[string]*json.RawMessage{"params": &task.Params, "attributes": &task.Attributes}[pair.name]
	}
	dag := cmp.Or(s.Events[index].EditedDAG, &s.DAGs[0])
	return map[string]*json.RawMessage{
		"params": &dag.Params, "user_defined_macros": &dag.UserDefinedMacros,
		"user_defined_filters": &dag.UserDefinedFilters,
	}[pair.name]
}
