package dagimport

import (
	"slices"
	"strings"
	"unicode"

	py "github.com/dagtime/dagtime/engine/internal/python"
	"github.com/dagtime/dagtime/engine/internal/python/syntax"
	"github.com/dagtime/dagtime/engine/internal/words"
	"github.com/dagtime/dagtime/engine/scenario"
)

// isContextKey contains the keys of the task context in any release.
var isContextKey = words.NewSet(
	`ds ds_nodash ts ts_nodash ts_nodash_with_tz logical_date execution_date data_interval_start
	data_interval_end next_ds next_ds_nodash next_execution_date prev_ds prev_ds_nodash prev_execution_date
	prev_execution_date_success prev_data_interval_start_success prev_data_interval_end_success prev_start_date_success
	prev_end_date_success yesterday_ds yesterday_ds_nodash tomorrow_ds tomorrow_ds_nodash run_id dag dag_run task
	task_instance ti task_instance_key_str params macros var conn conf`,
)

// cutIdentifier returns the identifier that text starts with, which may be empty.
func cutIdentifier(text string) string {
	rest := strings.TrimLeftFunc(text, isIdentifierRune)
	return text[:len(text)-len(rest)]
}

func isIdentifierRune(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

// isRemovedContextKey contains the keys of the task context that some release lacks.
var isRemovedContextKey = words.NewSet(
	`execution_date next_ds next_ds_nodash next_execution_date prev_ds prev_ds_nodash prev_execution_date
	prev_execution_date_success yesterday_ds yesterday_ds_nodash tomorrow_ds tomorrow_ds_nodash conf
	triggering_dataset_events`,
)

// contextUse is a read of a context key. isOptional is set if a missing key does not raise.
type contextUse struct {
	key        string
	span       syntax.Span
	isOptional bool
}

// contextScan is a function, and the name of its parameter that receives the context, if any.
type contextScan struct {
	function  *function
	parameter string
}

// readContextKeys fills the ContextKeys and ContextUses of task.
func (d dagConverter) readContextKeys(t *task, task *scenario.Task) {
	uses := d.listCallableUses(t)
	for _, method := range t.operatorType.listOverrides() {
		if f, isFunction := d.unwrapDecorated(method).(*function); isFunction && len(f.parameters) > 1 &&
			words.Contains("execute execute_complete pre_execute poke choose_branch", f.name) {
			uses = append(uses, d.findContextUses(contextScan{f, f.parameters[1].Text})...)
		}
	}
	for _, use := range uses {
		if isContextKey[use.key] {
			task.ContextKeys = append(task.ContextKeys, use.key)
		}
		if !isRemovedContextKey[use.key] {
			continue
		}
		name := d.newSourceName(use.key, use.span)
		name.IsOptional = use.isOptional
		if !slices.Contains(task.ContextUses, name) && len(task.ContextUses) < maxNotes {
			task.ContextUses = append(task.ContextUses, name)
		}
	}
	slices.Sort(task.ContextKeys)
	task.ContextKeys = slices.Compact(task.ContextKeys)
}

// listCallableUses returns the reads of context keys in a task's Python callable.
func (r *interpreter) listCallableUses(t *task) []contextUse {
	callee := r.unwrapDecorated(firstNonNil(t.callable, t.getArgument(r.thread, "python_callable")))
	bound := &call{}
	if partial, isNative := callee.(*nativeFunction); isNative && partial.wrapped != nil {
		callee, bound = partial.wrapped, partial.boundArguments
	}
	f, isFunction := callee.(*function)
	if !isFunction {
		return nil
	}
	opArgs, opKwargs := t.getArgument(r.thread, "op_args"), t.getArgument(r.thread, "op_kwargs")
	positionalCount := len(bound.values)
	if items, isSequence := asSequence(r.thread, opArgs); isSequence {
		positionalCount += len(items)
	}
	uses := r.listKeywordUses(f, positionalCount)
	hasUnknownArguments := r.findUnknown(opArgs, opKwargs, t.mappedArguments["op_kwargs"], t.unknownKeywords) != nil
	for i := range uses {
		uses[i].isOptional = uses[i].isOptional || hasUnknownArguments
	}
	// An explicit keyword argument hides the context key of the same name.
	keywords, _ := opKwargs.(*py.Dict)
	return slices.DeleteFunc(uses, func(use contextUse) bool {
		return keywords != nil && keywords.GetByName(use.key) != nil || bound.getArgument(-1, use.key) != nil ||
			t.callable != nil && t.mappedArguments[use.key] != nil
	})
}

// listKeywordUses returns the reads of context keys in f, if it is called with positionalCount values and **context.
func (r *interpreter) listKeywordUses(f *function, positionalCount int) (uses []contextUse) {
	scan := contextScan{function: f}
	for i, parameter := range f.parameters {
		isKey := isContextKey[parameter.Text] || isRemovedContextKey[parameter.Text]
		if parameter.Kind == syntax.DoubleStar {
			scan.parameter = parameter.Text
		} else if parameter.Kind == syntax.Keyword && isKey && i >= positionalCount {
			uses = append(uses, contextUse{parameter.Text, parameter.Span, f.defaults[i] != nil})
		}
	}
	return append(uses, r.findContextUses(scan)...)
}

// findContextUses returns the `context["key"]` and `context.get("key")` expressions in a function, and in those that
// it passes the context to. It reads tokens, so that the body can stay unparsed.
func (r *interpreter) findContextUses(scan contextScan) []contextUse {
	uses, isScanned := r.contextUses[scan]
	span := scan.function.getBodySpan()
	if isScanned || scan.parameter == "" && !strings.Contains(r.getText(span), contextFunction) {
		return uses
	}
	r.thread.Enter()
	defer r.thread.Leave()
	r.contextUses[scan] = nil // Ends a recursion.
	tokens := syntax.TokenizeWithFields(r.getText(span))
	r.thread.AddSteps(len(tokens) / 16)
	variables, testedKeys := map[string]bool{scan.parameter: true}, map[string]bool{}
	for i, token := range tokens {
		rest := tokens[i+1:]
		if token.Text == contextFunction && hasTokenPrefix(rest, "(", ")") {
			rest = rest[2:]
			if i >= 2 && tokens[i-1].Text == "=" && !hasTokenPrefix(rest, "[") && !hasTokenPrefix(rest, ".") {
				variables[tokens[i-2].Text] = true
			}
		} else if token.Kind != syntax.Word || !variables[token.Text] || i > 0 && tokens[i-1].Text == "." {
			continue
		}
		use := contextUse{span: syntax.Span{Start: span.Start + token.Span.Start}}
		switch {
		case i >= 2 && tokens[i-1].Text == "in":
			testedKeys[unquoteKey(tokens[i-2])] = true
		case hasTokenPrefix(rest, "[") && len(rest) > 2 && !hasTokenPrefix(rest[2:], "]", "="):
			use.key = unquoteKey(rest[1])
		case hasTokenPrefix(rest, ".", "get", "(") && len(rest) > 3:
			use.key, use.isOptional = unquoteKey(rest[3]), true
		case hasTokenPrefix(rest, ",") || hasTokenPrefix(rest, ")"):
			uses = append(uses, r.findCalleeUses(scan.function, tokens[:i])...)
		}
		if isContextKey[use.key] || isRemovedContextKey[use.key] {
			uses = append(uses, use)
		}
		uses = uses[:min(len(uses), maxContextUses)]
	}
	for i := range uses {
		uses[i].isOptional = uses[i].isOptional || testedKeys[uses[i].key]
	}
	r.contextUses[scan] = uses
	return uses
}

const (
	contextFunction = "get_current_context"
	maxContextUses  = 200
)

// findCalleeUses returns the reads of context keys in the function that caller passes the context to. tokens end
// before that argument.
func (r *interpreter) findCalleeUses(caller *function, tokens []syntax.Token) []contextUse {
	openIndex, positionalCount, keywords := findEnclosingCall(tokens)
	r.thread.AddSteps((len(tokens) - openIndex) / 16)
	if openIndex < 1 {
		return nil
	}
	start := openIndex - 1
	for start >= 2 && tokens[start-1].Text == "." {
		start -= 2
	}
	callee, length := r.resolveDottedName(caller.scope, tokens[start:openIndex])
	if caller.class != nil && start == openIndex-3 && tokens[start].Text == "self" {
		callee, length = caller.class.findAttribute(tokens[openIndex-1].Text), 3
	}
	f, isFunction := callee.(*function)
	if !isFunction || start+length != openIndex {
		return nil
	}
	if f.class != nil && f.binding != "staticmethod" {
		positionalCount++
	}
	switch previous := tokens[len(tokens)-1].Text; {
	case previous == "**":
		isHidden := func(use contextUse) bool { return slices.Contains(keywords, use.key) }
		return slices.DeleteFunc(r.listKeywordUses(f, positionalCount), isHidden)
	case previous == "=":
		return r.findContextUses(contextScan{f, tokens[len(tokens)-2].Text})
	case (previous == "(" || previous == ",") && positionalCount < len(f.parameters):
		return r.findContextUses(contextScan{f, f.parameters[positionalCount].Text})
	}
	return nil
}

// findEnclosingCall returns the index of the last unclosed "(" in tokens, or -1, and the arguments after it.
func findEnclosingCall(tokens []syntax.Token) (openIndex, positionalCount int, keywords []string) {
	depth := 0
	for i, token := range slices.Backward(tokens) {
		switch text := token.Text; {
		case text == ")", text == "]", text == "}":
			depth++
		case depth > 0 && (text == "(" || text == "[" || text == "{"):
			depth--
		case depth > 0:
		case text == "(":
			return i, positionalCount, keywords
		case text == "[", text == "{", token.Kind == syntax.Newline:
			return -1, 0, nil
		case text == ",":
			positionalCount++
		case text == "=" && i > 0:
			positionalCount, keywords = positionalCount-1, append(keywords, tokens[i-1].Text)
		case text == "*":
			positionalCount--
		}
		positionalCount = max(positionalCount, 0)
	}
	return -1, 0, nil
}

func hasTokenPrefix(tokens []syntax.Token, texts ...string) bool {
	for i, text := range texts {
		if i == len(tokens) || tokens[i].Text != text {
			return false
		}
	}
	return true
}

// unquoteKey returns the content of a plain string token, or "".
func unquoteKey(token syntax.Token) string {
	if token.Kind != syntax.String {
		return ""
	}
	return strings.Trim(token.Text, `"'`)
}

// listReturnedStrings returns the string literals that a block returns. @task.bash renders its result as a template.
func (r *interpreter) listReturnedStrings(block []*syntax.Statement) []value {
	var texts []value
	for _, statement := range block {
		if syntax.IsReturn(statement) {
			values := r.file.ParseStatement(statement).Values
			if len(values) == 1 && values[0].Kind == syntax.Constant {
				texts = append(texts, firstNonNil(values[0].Value, py.None))
			}
		} else if statement.Keyword != "def" {
			texts = append(texts, r.listReturnedStrings(statement.Body)...)
		}
	}
	return texts
}
