package input

import (
	"slices"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/python/syntax"
	"github.com/dagtime/dagtime/engine/scenario"
)

const maxGraphDepth = 20

// graphParser parses dependency statements. tasks are in order of first occurrence.
type graphParser struct {
	text, remaining string
	tasks           []scenario.Task
	indexByID       map[string]int
	edges           map[[2]int]bool
	// edgeCount counts the edges added, including duplicates.
	edgeCount int
	err       *message.FieldError
}

// taskOperand is a task, or a list of them.
type taskOperand struct {
	members []int
	isList  bool
}

// ParseGraph parses statements such as `extract >> [clean, check] >> load`, separated by ";" or line breaks, into tasks
// with default settings. It also supports <<, chain, cross_downstream, set_upstream and set_downstream.
func ParseGraph(text string) ([]scenario.Task, *message.FieldError) {
	text = Normalize(text)
	r := graphParser{text: text, remaining: text, indexByID: map[string]int{}, edges: map[[2]int]bool{}}
	for r.skipCharacters(" \t\r\n;,"); r.remaining != "" && r.err == nil; r.skipCharacters(" \t\r\n;,") {
		r.parseStatement(0)
		r.skipCharacters(" \t\r")
		if r.remaining != "" && !startsWithAny(r.remaining, "\n;,") {
			r.fail()
		}
	}
	if r.err == nil {
		_, r.err = scenario.SortTopologically(r.tasks)
	}
	return r.tasks, r.err
}

func (r *graphParser) setError(fieldError *message.FieldError) {
	if r.err == nil {
		r.err = fieldError
	}
}

func (r *graphParser) fail() {
	if line, _, _ := strings.Cut(r.remaining, "\n"); r.remaining == "" {
		r.setError(message.NewFieldError("typed.graph_ends"))
	} else {
		r.setError(message.NewFieldError("typed.graph", "text", scenario.TruncateText(strings.TrimSpace(line))))
	}
}

// skipCharacters skips any of characters, comments and line continuations.
func (r *graphParser) skipCharacters(characters string) {
	for {
		r.remaining = strings.TrimLeft(r.remaining, characters)
		switch {
		case strings.HasPrefix(r.remaining, "#"):
			_, r.remaining = cutWhile(r.remaining, func(c rune) bool { return c != '\n' })
		case strings.HasPrefix(r.remaining, `\`):
			r.remaining = strings.TrimLeft(r.remaining[1:], "\r\n")
		default:
			return
		}
	}
}

// acceptToken consumes the next token, skipping line breaks, if it is one of tokens.
func (r *graphParser) acceptToken(tokens ...string) bool {
	before := r.remaining
	r.skipCharacters(" \t\r\n")
	for _, token := range tokens {
		if rest, found := strings.CutPrefix(r.remaining, token); found {
			r.remaining = rest
			return true
		}
	}
	r.remaining = before
	return false
}

func (r *graphParser) parseStatement(depth int) taskOperand {
	left := r.parseOperand(depth)
	for r.err == nil {
		forwards := r.acceptToken(">>", "->", "→", "»", ">")
		if !forwards && !r.acceptToken("<<", "<-", "←", "«", "<") {
			break
		}
		right := r.parseOperand(depth)
		if left.isList && right.isList {
			r.setError(message.NewFieldError("typed.list_to_list"))
		}
		if forwards {
			r.addEdges(left.members, right.members)
		} else {
			r.addEdges(right.members, left.members)
		}
		left = right
	}
	return left
}

func (r *graphParser) parseOperand(depth int) taskOperand {
	switch {
	case depth > maxGraphDepth:
		r.setError(message.NewFieldError("scenario.too_deep", "limit", maxGraphDepth))
		return taskOperand{}
	case r.acceptToken("["):
		return joinOperands(r.parseItems("]", depth), true)
	case r.acceptToken("("):
		items := r.parseItems(")", depth)
		return joinOperands(items, len(items) != 1 || items[0].isList)
	}
	r.skipCharacters(" \t\r\n")
	id, rest, quoted := syntax.CutString(r.remaining)
	if !quoted {
		id, rest = cutWhile(r.remaining, scenario.IsIDRune)
		if strings.HasSuffix(id, "-") && strings.HasPrefix(rest, ">") && !strings.HasPrefix(rest, ">>") {
			id, rest = id[:len(id)-1], r.remaining[len(id)-1:]
		}
	}
	if id == "" {
		r.fail()
		return taskOperand{}
	}
	r.remaining = rest
	if !quoted && strings.HasPrefix(rest, "(") {
		r.remaining = rest[1:]
		return r.parseCall(id, depth)
	}
	return r.addTask(id)
}

func (r *graphParser) parseItems(closer string, depth int) []taskOperand {
	var items []taskOperand
	for r.err == nil && !r.acceptToken(closer) {
		items = append(items, r.parseStatement(depth+1))
		r.skipCharacters(" \t\r\n")
		if !r.acceptToken(",") && !strings.HasPrefix(r.remaining, closer) {
			r.fail()
		}
	}
	return items
}

func joinOperands(items []taskOperand, isList bool) taskOperand {
	all := taskOperand{isList: isList}
	for _, item := range items {
		all.members = append(all.members, item.members...)
	}
	return all
}

func (r *graphParser) parseCall(name string, depth int) taskOperand {
	switch name {
	case "chain", "chain_linear", "cross_downstream":
		items := r.parseItems(")", depth)
		for i := 1; i < len(items); i++ {
			from, to := items[i-1], items[i]
			switch {
			case name != "chain" || !from.isList || !to.isList:
				r.addEdges(from.members, to.members)
			case len(from.members) != len(to.members):
				r.setError(message.NewFieldError("typed.chain_lengths"))
			default:
				for j := range from.members {
					r.addEdges(from.members[j:j+1], to.members[j:j+1])
				}
			}
		}
		return taskOperand{}
	}
	id, upstream := strings.CutSuffix(name, ".set_upstream")
	task := r.addTask(strings.TrimSuffix(id, ".set_downstream"))
	// In TaskFlow, load(extract()) makes load downstream of its arguments.
	if others := joinOperands(r.parseItems(")", depth), true); upstream || !strings.HasSuffix(id, ".set_downstream") {
		r.addEdges(others.members, task.members)
	} else {
		r.addEdges(task.members, others.members)
	}
	return task
}

func (r *graphParser) addTask(id string) taskOperand {
	index, exists := r.indexByID[id]
	if !exists {
		if fieldError := scenario.CheckID(id); fieldError != nil {
			r.setError(ExpandFixes(r.text, id, fieldError))
		} else if len(r.tasks) == scenario.MaxTasks {
			r.setError(message.NewFieldError("scenario.too_many", "key", "tasks", "limit", scenario.MaxTasks))
		}
		index = len(r.tasks)
		r.indexByID[id], r.tasks = index, append(r.tasks, scenario.NewTask(id))
	}
	return taskOperand{members: []int{index}}
}

func (r *graphParser) addEdges(from, to []int) {
	r.edgeCount += len(from) * len(to)
	if r.edgeCount > scenario.MaxDependencies {
		r.setError(message.NewFieldError("scenario.too_many_dependencies", "limit", scenario.MaxDependencies))
		return
	}
	for _, downstream := range to {
		for _, upstream := range from {
			if edge := [2]int{upstream, downstream}; !r.edges[edge] {
				r.edges[edge] = true
				r.tasks[downstream].Upstream = append(r.tasks[downstream].Upstream, r.tasks[upstream].ID)
			}
		}
	}
}

// FormatGraph returns statements from which ParseGraph restores tasks and their upstream lists in the same order.
func FormatGraph(tasks []scenario.Task) []string {
	var statements [][]string
	var all, previous []string
	mentioned, inOrder := map[string]bool{}, true
	for len(tasks) > 0 {
		upstream := tasks[0].Upstream
		var siblings []string
		for ; len(tasks) > 0 && slices.Equal(tasks[0].Upstream, upstream); tasks = tasks[1:] {
			siblings = append(siblings, tasks[0].ID)
		}
		inOrder = inOrder && !slices.ContainsFunc(upstream, func(id string) bool { return !mentioned[id] })
		listToList := len(upstream) > 1 && len(siblings) > 1 // Airflow does not support list >> list.
		switch last := len(statements) - 1; {
		case len(upstream) == 0:
			statements = append(statements, []string{formatOperand(siblings)})
		case listToList:
			statements = append(
				statements,
				[]string{"cross_downstream(" + formatOperand(upstream) + ", " + formatOperand(siblings) + ")"},
			)
		case slices.Equal(upstream, previous):
			statements[last] = append(statements[last], formatOperand(siblings))
		default:
			statements = append(statements, []string{formatOperand(upstream), formatOperand(siblings)})
		}
		previous = siblings
		if listToList {
			previous = nil
		}
		for _, id := range siblings {
			mentioned[id], all = true, append(all, id)
		}
	}
	var lines []string
	if !inOrder {
		lines = append(lines, formatOperand(all))
	}
	for _, chain := range statements {
		if inOrder || len(chain) > 1 || strings.HasSuffix(chain[0], ")") {
			lines = append(lines, strings.Join(chain, " >> "))
		}
	}
	return lines
}

func formatOperand(ids []string) string {
	if len(ids) == 1 {
		return FormatText(ids[0])
	}
	return "[" + FormatNames(ids) + "]"
}

// FormatNames formats names as a comma-separated list.
func FormatNames(names []string) string {
	items := make([]string, len(names))
	for i, name := range names {
		items[i] = FormatText(name)
	}
	return strings.Join(items, ", ")
}
