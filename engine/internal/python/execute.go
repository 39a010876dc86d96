package python

import (
	"slices"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/python/syntax"
)

// Flow is the way a block exits.
type Flow uint8

// The values of Flow. A host that panics for an exception never returns FlowRaise.
const (
	FlowNormal Flow = iota
	FlowBreak
	FlowContinue
	FlowReturn
	FlowRaise
)

// ExitState is the part of a call frame that records its return, break and continue statements.
type ExitState struct {
	Result Value
	// EarlyExitCondition is the unknown value that determines whether one of them was executed, or nil.
	EarlyExitCondition Value
	MayHaveReturned    bool
}

// StatementHost is the part of an execution that differs between a task's function and a DAG file. The first raises
// for an unknown value. The second returns it as the result named unknown, and then executes both branches.
type StatementHost interface {
	GetExitState() *ExitState
	EvalValue(n *syntax.Node) Value
	EvalTruth(v Value) (isTrue bool, unknown Value)
	IterateItems(iterable Value, span syntax.Span) (items []Value, unknown Value)
	// CheckIterationCount returns an unknown value if the loop at span must stop after count iterations.
	CheckIterationCount(count int, span syntax.Span) (unknown Value)
	// TryCompute returns the result of compute. It may return an unknown value if compute raises.
	TryCompute(span syntax.Span, compute func() Value) Value
	ApplyOperator(operator string, left, right Value, span syntax.Span) Value
	CallMethod(owner Value, name string, argument Value, span syntax.Span)
	// StoreTarget assigns v to a Name, an Attribute or an Item. A nil v deletes it.
	StoreTarget(target *syntax.Node, v Value, span syntax.Span)
	// ExecStatement executes s with its further clauses, and delegates to Executor.ExecStatement where it can.
	ExecStatement(s *syntax.Statement, clauses []*syntax.Statement) Flow
	ExecBothBranches(condition Value, first, second func() Flow) Flow
}

// Executor executes blocks, assignments, branches, loops and comprehensions. Call its methods inside Thread.Run.
type Executor struct {
	Thread *Thread
	Host   StatementHost
}

func execNothing() Flow { return FlowNormal }

// ExecBlock executes block. The statements after one that may have exited depend on the condition of that exit.
func (e *Executor) ExecBlock(block []*syntax.Statement) Flow {
	e.Thread.Enter()
	state, flow := e.Host.GetExitState(), FlowNormal
	outerCondition := state.EarlyExitCondition
	state.EarlyExitCondition = nil
	for len(block) > 0 && flow == FlowNormal {
		count := syntax.CountClauses(block)
		e.Thread.AddSteps(count)
		flow, block = e.Host.ExecStatement(block[0], block[1:count]), block[count:]
		if flow == FlowNormal && state.EarlyExitCondition != nil {
			rest := block
			flow = e.ExecConditionally(state.EarlyExitCondition, func() Flow { return e.ExecBlock(rest) })
			break
		}
	}
	if outerCondition != nil {
		state.EarlyExitCondition = outerCondition
	}
	e.Thread.Leave()
	return flow
}

// ExecClause executes the first of clauses that has keyword, if there is one.
func (e *Executor) ExecClause(keyword string, clauses []*syntax.Statement) Flow {
	for _, clause := range clauses {
		if clause.Keyword == keyword {
			return e.ExecBlock(clause.Body)
		}
	}
	return FlowNormal
}

// ExecStatement executes s with its further clauses. isImplemented is false if only the host can execute it.
func (e *Executor) ExecStatement(s *syntax.Statement, clauses []*syntax.Statement) (flow Flow, isImplemented bool) {
	switch s.Keyword {
	case "pass", ":":
	case "=":
		v := e.Host.EvalValue(s.Values[0])
		for _, target := range s.Targets {
			e.AssignTarget(target, v, s.Span())
		}
	case "if", "elif":
		flow = e.execIf(s, clauses)
	case "for", "while":
		flow = e.execLoop(s, clauses)
	case "return":
		result := None
		if s.Values != nil {
			result = e.Host.EvalValue(s.Values[0])
		}
		e.Host.GetExitState().Result, flow = result, FlowReturn
	case "break":
		flow = FlowBreak
	case "continue":
		flow = FlowContinue
	default:
		operator, isAugmented := strings.CutSuffix(s.Keyword, "=")
		if !isAugmented {
			return FlowNormal, false
		}
		e.execAugmentedAssignment(s, operator)
	}
	return flow, true
}

// AssignTarget assigns v to target, which may be a tuple or a list of targets. A nil v deletes target.
func (e *Executor) AssignTarget(target *syntax.Node, v Value, span syntax.Span) {
	switch target.Kind {
	case syntax.Tuple, syntax.List:
		items, unknown := e.unpackValue(v, target.Children, span)
		for i, child := range target.Children {
			item := unknown
			if items != nil {
				item = items[i]
			}
			e.AssignTarget(child, item, span)
		}
	case syntax.Star:
		e.AssignTarget(target.Children[0], v, span)
	default:
		e.Host.StoreTarget(target, v, span)
	}
}

// unpackValue returns the value for each of targets, of which one may be a Star. It returns none if v is nil.
func (e *Executor) unpackValue(v Value, targets []*syntax.Node, span syntax.Span) (items []Value, unknown Value) {
	if v == nil {
		return nil, nil
	}
	items, unknown = e.Host.IterateItems(v, span)
	if unknown != nil {
		return nil, unknown
	}
	starIndex := slices.IndexFunc(targets, func(n *syntax.Node) bool { return n.Kind == syntax.Star })
	if end := starIndex + len(items) - len(targets) + 1; starIndex >= 0 && end >= starIndex {
		starred := NewList(e.Thread, slices.Clone(items[starIndex:end]))
		items = slices.Concat(items[:starIndex], []Value{starred}, items[end:])
	}
	if len(items) == len(targets) {
		return items, nil
	}
	found := len(items)
	return nil, e.Host.TryCompute(span, func() Value {
		return Raise("python.unpack", "count", len(targets), "found", found)
	})
}

func (e *Executor) execAugmentedAssignment(s *syntax.Statement, operator string) {
	left, right := e.Host.EvalValue(s.Targets[0]), e.Host.EvalValue(s.Values[0])
	_, isList := left.(*List)
	_, isDict := left.(*Dict)
	switch {
	case isList && operator == "+":
		e.Host.CallMethod(left, "extend", right, s.Span())
	case isDict && operator == "|":
		e.Host.CallMethod(left, "update", right, s.Span())
	default:
		e.AssignTarget(s.Targets[0], e.Host.ApplyOperator(operator, left, right, s.Span()), s.Span())
	}
}

// ExecBranch executes then if test is true, otherwise if it is false, and both if that is unknown.
func (e *Executor) ExecBranch(test Value, then, otherwise func() Flow) Flow {
	switch isTrue, unknown := e.Host.EvalTruth(test); {
	case unknown != nil:
		return e.Host.ExecBothBranches(unknown, then, otherwise)
	case isTrue:
		return then()
	}
	return otherwise()
}

// ExecConditionally executes code as a branch that depends on the unknown value condition, or directly if that is nil.
func (e *Executor) ExecConditionally(condition Value, code func() Flow) Flow {
	if condition == nil {
		return code()
	}
	return e.Host.ExecBothBranches(condition, code, execNothing)
}

func (e *Executor) execIf(s *syntax.Statement, clauses []*syntax.Statement) Flow {
	return e.ExecBranch(e.Host.EvalValue(s.Values[0]), func() Flow { return e.ExecBlock(s.Body) }, func() Flow {
		if len(clauses) == 0 || clauses[0].Keyword == "else" {
			return e.ExecClause("else", clauses)
		}
		e.Thread.Enter()
		defer e.Thread.Leave()
		return e.Host.ExecStatement(clauses[0], clauses[1:])
	})
}

// execLoop executes a `for` or `while` loop. One conditional iteration represents an unknown number of them.
func (e *Executor) execLoop(s *syntax.Statement, clauses []*syntax.Statement) Flow {
	state, getItem := e.Host.GetExitState(), e.startLoop(s)
	var item, unknown Value
	execBody := func() Flow {
		if s.Keyword == "for" {
			e.AssignTarget(s.Targets[0], item, s.Span())
		}
		return e.ExecBlock(s.Body)
	}
	hasBreak := false
	for index := 0; unknown == nil && !hasBreak; index++ {
		item, unknown = getItem(index)
		if item == nil && unknown == nil {
			break
		} else if unknown == nil {
			unknown = e.Host.CheckIterationCount(index, s.Span())
		}
		condition := state.EarlyExitCondition
		if unknown != nil {
			item, condition = unknown, unknown
		}
		flow := e.ExecConditionally(condition, execBody)
		if flow > FlowContinue {
			return flow
		}
		hasBreak = flow == FlowBreak
	}
	exitCondition := state.EarlyExitCondition
	if !state.MayHaveReturned {
		state.EarlyExitCondition = nil
	}
	if hasBreak || len(clauses) == 0 {
		return FlowNormal
	}
	return e.ExecConditionally(exitCondition, func() Flow { return e.ExecClause("else", clauses) })
}

// startLoop returns a function that returns the item for each iteration of the loop s, and nil after the last.
func (e *Executor) startLoop(s *syntax.Statement) func(index int) (item, unknown Value) {
	if s.Keyword == "while" {
		return func(int) (Value, Value) {
			isTrue, unknown := e.Host.EvalTruth(e.Host.EvalValue(s.Values[0]))
			if !isTrue {
				return nil, unknown
			}
			return None, e.Host.GetExitState().EarlyExitCondition
		}
	}
	iterable := e.Host.EvalValue(s.Values[0])
	items, unknown := e.Host.IterateItems(iterable, s.Values[0].Span)
	return func(index int) (Value, Value) {
		if list, isList := iterable.(*List); isList && index > 0 && len(list.Items) != len(items) {
			items = list.Items // The body has mutated the list.
			_, unknown = e.Host.EvalTruth(list)
		}
		if index >= len(items) {
			return nil, unknown
		}
		return items[index], unknown
	}
}

// ExecComprehension calls addItem with each item of the Comprehension n. That of a dict is a (key, value) Tuple.
func (e *Executor) ExecComprehension(n *syntax.Node, addItem func(Value)) {
	element, itemCount := n.Children[0], 0
	var execClauses func(clauses, conditions []*syntax.Node) Flow
	execClauses = func(clauses, conditions []*syntax.Node) Flow {
		e.Thread.Enter()
		defer e.Thread.Leave()
		switch {
		case len(conditions) > 0:
			execRest := func() Flow { return execClauses(clauses, conditions[1:]) }
			return e.ExecBranch(e.Host.EvalValue(conditions[0]), execRest, execNothing)
		case len(clauses) > 0:
			parts := clauses[0].Children
			execIteration := func(item Value) Flow {
				e.AssignTarget(parts[0], item, parts[0].Span)
				return execClauses(clauses[1:], parts[2:])
			}
			items, unknown := e.Host.IterateItems(e.Host.EvalValue(parts[1]), parts[1].Span)
			if unknown != nil {
				return e.ExecConditionally(unknown, func() Flow { return execIteration(unknown) })
			}
			for _, item := range items {
				execIteration(item)
			}
			return FlowNormal
		case itemCount == MaxItems:
			RaiseLimit("python.limit.items", MaxItems)
		case element.Kind == syntax.Pair:
			addItem(Tuple{e.Host.EvalValue(element.Children[0]), e.Host.EvalValue(element.Children[1])})
		default:
			addItem(e.Host.EvalValue(element))
		}
		itemCount++
		return FlowNormal
	}
	execClauses(n.Children[1:], nil)
}
