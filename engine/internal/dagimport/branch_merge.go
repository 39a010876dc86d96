package dagimport

import (
	"slices"
	"strings"

	py "github.com/dagtime/dagtime/engine/internal/python"
)

// slot is a variable of a scope, or a dict entry with a string key.
type slot struct {
	scope *py.Scope
	dict  *py.Dict
	name  string
}

type undoEntry struct {
	slot     slot
	oldValue value
}

func (s slot) get() value {
	if s.dict != nil {
		return s.dict.GetByName(s.name)
	}
	return s.scope.Variables[s.name]
}

// set stores v. A nil v deletes the variable or entry.
func (s slot) set(thread *py.Thread, v value) {
	switch {
	case s.dict == nil:
		s.scope.Set(s.name, v)
	case v == nil:
		py.CallMethod(thread, s.dict, "pop", s.name, py.None)
	default:
		s.dict.Set(thread, s.name, v)
	}
}

func (r *interpreter) storeSlot(s slot, v value) {
	if r.branchDepth > 0 {
		r.undoLog = append(r.undoLog, undoEntry{s, s.get()})
	}
	s.set(r.thread, v)
}

// branchResult contains the control flow, the return value and the writes of a branch.
type branchResult struct {
	flow       py.Flow
	result     value
	writes     map[slot]value
	writeOrder []slot
}

// execAndRollBack executes branch, records its writes and reverts them.
func (r *interpreter) execAndRollBack(condition value, branch func() py.Flow) branchResult {
	logLength, outerCondition, outerID := len(r.undoLog), r.unknownCondition, r.branchID
	r.branchDepth++
	if condition != nil {
		r.branchCount++
		r.unknownCondition, r.branchID = condition, r.branchCount
	}
	recorded := branchResult{flow: branch(), writes: map[slot]value{}}
	recorded.result = r.frame.Result
	for i := len(r.undoLog) - 1; i >= logLength; i-- {
		r.thread.AddSteps(1)
		undo := r.undoLog[i]
		if _, seen := recorded.writes[undo.slot]; !seen {
			recorded.writes[undo.slot], recorded.writeOrder = undo.slot.get(), append(recorded.writeOrder, undo.slot)
		}
		undo.slot.set(r.thread, undo.oldValue)
	}
	r.undoLog, r.unknownCondition, r.branchID = r.undoLog[:logLength], outerCondition, outerID
	r.branchDepth--
	return recorded
}

// execBothBranches executes first and second, the branches of an unknown condition, and merges their results.
func (r *interpreter) execBothBranches(condition value, first, second func() py.Flow) py.Flow {
	condition = r.deriveUnknown(condition)
	return r.mergeBranches(condition, r.execAndRollBack(condition, first), r.execAndRollBack(condition, second))
}

// mergeBranches stores the join of the writes of a and b. A branch that raises is ignored, because the import would
// fail.
func (r *interpreter) mergeBranches(condition value, a, b branchResult) py.Flow {
	if a.flow == py.FlowRaise {
		a = b
	} else if b.flow == py.FlowRaise {
		b = a
	}
	for side, branch := range []branchResult{a, b} {
		for _, s := range slices.Backward(branch.writeOrder) {
			left, inA := a.writes[s]
			right, inB := b.writes[s]
			switch {
			case !inA:
				left = s.get()
			case side == 1:
				continue
			case !inB:
				right = s.get()
			}
			if s.dict == nil && left == nil { // Reading the unbound variable would raise.
				left = right
			} else if s.dict == nil && right == nil {
				right = left
			}
			r.storeSlot(s, r.joinValues(condition, left, right))
		}
	}
	if a.flow == b.flow {
		if a.flow == py.FlowReturn {
			r.frame.Result = r.joinValues(condition, a.result, b.result)
		}
		return a.flow
	}
	if r.frame.EarlyExitCondition == nil {
		r.frame.EarlyExitCondition = condition
	}
	r.frame.MayHaveReturned = r.frame.MayHaveReturned || a.flow == py.FlowReturn || b.flow == py.FlowReturn
	return py.FlowNormal
}

// joinValues returns a if it equals b, and otherwise the unknown condition. Two dicts are joined entry by entry.
func (r *interpreter) joinValues(condition, a, b value) value {
	if a == nil && b == nil {
		return nil
	}
	isEqual := isIdentical(a, b)
	if !isEqual && a != nil && b != nil && r.findUnknown(a, b) == nil {
		_ = r.thread.Try(func() { isEqual = py.Repr(r.thread, a) == py.Repr(r.thread, b) })
	}
	// An imported name is already unknown, and must keep its path so that it can be called as an operator.
	if o := r.getOrigin(a); isEqual || o != nil && o.path != "" {
		return a
	}
	if first, ok := a.(*dag); ok {
		if second, ok := b.(*dag); ok { // Both DAGs are reported. Later tasks are added to first.
			second.isRegistered = true
			second.markIncomplete(r.currentSpan)
			return first
		}
	}
	if r.isPlainOperatorClass(a) && r.isPlainOperatorClass(b) {
		return r.newOperatorChoice(condition, a, b)
	}
	left, isDict := a.(*py.Dict)
	right, bothDicts := b.(*py.Dict)
	if !isDict || !bothDicts || r.findUnknown(a, b) != nil {
		return condition
	}
	r.thread.Enter()
	defer r.thread.Leave()
	joined := r.mergeDicts(r.currentSpan, right, left)
	for _, key := range py.ListItems(r.thread, joined) {
		joined.Set(r.thread, key, r.joinValues(condition, left.Get(r.thread, key), right.Get(r.thread, key)))
	}
	return joined
}

// isPlainOperatorClass reports whether v is an operator class that, by its name, neither waits nor skips.
func (r *interpreter) isPlainOperatorClass(v value) bool {
	if c, isClass := v.(*class); isClass {
		v = c.externalBase
	}
	o := r.getOrigin(v)
	return o != nil && isOperatorName(getLastName(o.path)) && findClassByName(getLastName(o.path)) == ""
}

// newOperatorChoice returns the class that is a or b, depending on condition. Its task has the settings that both
// classes give it.
func (r *interpreter) newOperatorChoice(condition, a, b value) value {
	return &nativeFunction{name: "choice", captured: []value{condition, a, b}, call: func(c *call) value {
		first := r.callValue(a, c)
		r.ExecConditionally(condition, func() py.Flow { r.callValue(b, c); return py.FlowNormal })
		return first
	}}
}

// markUnknown marks the contents of the container v unknown, because external code may have mutated them.
func (r *interpreter) markUnknown(v, reason value) {
	switch v := v.(type) {
	case *py.List:
		if r.unknownItems[v] == nil {
			r.unknownItems[v] = reason
			for _, item := range v.Items {
				r.markNestedUnknown(item, reason)
			}
		}
	case *py.Dict:
		r.unknownItems[v] = reason
		for _, key := range py.ListItems(r.thread, v) {
			inner := v.Get(r.thread, key)
			v.Set(r.thread, key, reason)
			r.markNestedUnknown(inner, reason)
		}
	case *instance:
		if v.class.members == nil && !v.class.derivesFrom("NamedTuple") {
			r.markScopeUnknown(v.attributes, reason)
		}
	}
}

func (r *interpreter) markNestedUnknown(v, reason value) {
	r.thread.Enter()
	r.markUnknown(v, reason)
	r.thread.Leave()
}

// markScopeUnknown sets the data variables of scope to reason. Functions, imports, DAGs and tasks keep their values.
func (r *interpreter) markScopeUnknown(scope *py.Scope, reason value) {
	if m := r.modulesByScope[scope]; m != nil {
		m.hasUnknownNames = true
	}
	for name, v := range scope.Variables {
		r.thread.AddSteps(1)
		if strings.HasPrefix(name, "__") {
			continue
		}
		switch v.(type) {
		case nil, py.Unknown, *py.Instance, *function, *nativeFunction, *class, *module:
		case *dag, *task, *group, *xcom, *dagFactory, *taskFactory:
		default:
			scope.Variables[name] = reason
		}
	}
}
