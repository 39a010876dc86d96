package dagimport

import (
	"slices"

	py "github.com/dagtime/dagtime/engine/internal/python"
	"github.com/dagtime/dagtime/engine/internal/python/syntax"
	"github.com/dagtime/dagtime/engine/internal/words"
)

// eval evaluates n. Unlike py.Evaluator, it returns an unknown value for a subexpression instead of raising.
func (r *interpreter) eval(n *syntax.Node) value {
	r.thread.Enter()
	v := r.evalNode(n)
	r.thread.Leave()
	return v
}

func (r *interpreter) evalNode(n *syntax.Node) value {
	switch n.Kind {
	case syntax.Constant:
		return firstNonNil(n.Value, py.None)
	case syntax.Name:
		return r.evalName(n)
	case syntax.Attribute:
		return r.getAttribute(r.evalAttributeOwner(n), n.Text, n.Span)
	case syntax.Call:
		return r.evalCall(n)
	case syntax.Item:
		return r.evalSubscript(n)
	case syntax.Binary:
		return r.applyBinaryOperator(n.Text, r.eval(n.Children[0]), r.eval(n.Children[1]), n.Span)
	case syntax.List, syntax.Tuple, syntax.Set:
		c := r.evalArguments(n.Children, n.Span)
		if n.Kind == syntax.Tuple && c.unknownValues == nil {
			return py.Tuple(c.values)
		} else if n.Kind == syntax.Set {
			c.values = removeDuplicates(r.thread, c.values)
		}
		return r.newList(c.values, c.unknownValues)
	case syntax.Dict:
		return r.evalDict(n)
	case syntax.And, syntax.Or:
		left := r.eval(n.Children[0])
		getLeft, evalRight := func() value { return left }, func() value { return r.eval(n.Children[1]) }
		if n.Kind == syntax.And {
			return r.evalConditional(left, evalRight, getLeft)
		}
		return r.evalConditional(left, getLeft, evalRight)
	case syntax.Conditional:
		return r.evalConditional(
			r.eval(n.Children[1]), func() value { return r.eval(n.Children[0]) },
			func() value { return r.eval(n.Children[2]) },
		)
	case syntax.Lambda:
		return r.newFunction("<lambda>", n.Children[1:], nil, n.Children[0])
	case syntax.Comprehension:
		return r.evalComprehension(n)
	case syntax.Walrus:
		v := r.eval(n.Children[0])
		r.setName(n.Text, v, n.Span)
		return v
	case syntax.Not:
		isTrue, unknown := r.evalTruth(r.eval(n.Children[0]))
		return firstNonNil(unknown, !isTrue)
	case syntax.Concat:
		return r.evalFormattedString(n)
	case syntax.Field:
		v := r.eval(n.Children[0])
		if _, isText := v.(string); isText && n.Text == "" && n.Children[1] == nil {
			return v
		}
		return r.evalWithConstantOperands(n, v)
	case syntax.Unary, syntax.Compare:
		return r.evalWithConstantOperands(n, nil)
	default:
		return r.newUnknownAt("dagfile.unknown.not_computed", n.Span)
	}
}

func (r *interpreter) evalName(n *syntax.Node) value {
	if v := r.frame.scope.Get(n.Text); v != nil {
		return v
	}
	if n.Text == syntax.InvalidExpression {
		return r.evalInvalidExpression(n.Span)
	}
	// Importing a submodule binds it in its package.
	if m := r.getCurrentModule(); m.directories != nil && r.modules[m.name+"."+n.Text] != nil {
		return r.importModule(m.name+"."+n.Text, n.Span)
	}
	r.checkUnboundName(n.Text, n.Span)
	return r.resolveUnboundName(n.Text, n.Span)
}

// evalAttributeOwner evaluates the object of the attribute node n. In a fragment, `datetime` may be the module or the
// class.
func (r *interpreter) evalAttributeOwner(n *syntax.Node) value {
	ownerNode := n.Children[0]
	if ownerNode.Kind == syntax.Name && ownerNode.Text == "datetime" && r.frame.scope.Get(ownerNode.Text) == nil {
		r.checkUnboundName(ownerNode.Text, ownerNode.Span)
		if module := r.resolvePath("datetime", ownerNode.Span); py.GetAttribute(r.thread, module, n.Text) != nil {
			return module
		}
	}
	return r.eval(ownerNode)
}

// evalConditional evaluates a conditional expression.
func (r *interpreter) evalConditional(test value, evalThen, evalElse func() value) value {
	isTrue, condition := r.evalTruth(test)
	if isTrue {
		return evalThen()
	} else if condition == nil {
		return evalElse()
	}
	var results []value
	collectResult := func(evalBranch func() value) func() py.Flow {
		return func() py.Flow {
			results = append(results, evalBranch())
			return py.FlowNormal
		}
	}
	r.execBothBranches(condition, collectResult(evalThen), collectResult(evalElse))
	return r.joinValues(condition, results[0], results[1])
}

// evalWithConstantOperands evaluates the operands of n and delegates the operation to py.Evaluator. first is the value
// of the first operand, or nil if it is not evaluated yet.
func (r *interpreter) evalWithConstantOperands(n *syntax.Node, first value) value {
	var operands []value
	var replaceOperands func(n *syntax.Node) *syntax.Node
	replaceOperands = func(n *syntax.Node) *syntax.Node {
		copied := *n
		copied.Children = slices.Clone(n.Children)
		for i, child := range n.Children {
			switch {
			case child == nil:
			case child.Kind == syntax.Slice, child.Kind == syntax.Comparison:
				copied.Children[i] = replaceOperands(child)
			default:
				v := first
				first = nil
				if v == nil {
					v = r.eval(child)
				}
				operands, copied.Children[i] = append(operands, v), &syntax.Node{Value: v}
			}
		}
		return &copied
	}
	folded := replaceOperands(n)
	if n.Kind == syntax.Compare && len(operands) == 2 {
		if result := r.compareObjects(n.Children[1].Text, operands[0], operands[1], n.Span); result != nil {
			return result
		}
	}
	if unknown := r.findUnknown(operands...); unknown != nil {
		if n.Kind == syntax.Field && n.Text == "" && len(operands) == 1 && isUnknown(operands[0]) {
			return operands[0] // Preserves origin.partialText.
		}
		return unknown
	}
	return r.tryCompute(
		n.Span,
		func() value { return (&py.Evaluator{Thread: r.thread, Host: constantHost{r.thread}}).Eval(folded, nil) },
	)
}

func (r *interpreter) evalFormattedString(n *syntax.Node) value {
	parts := make([]value, len(n.Children))
	for i, child := range n.Children {
		parts[i] = r.eval(child)
	}
	join := func(parts []value) value { return py.JoinStrs(r.thread, "", parts) }
	if unknown := r.findUnknown(parts...); unknown != nil {
		return r.derivePartialText(unknown, parts, join)
	}
	return r.tryCompute(n.Span, func() value { return join(parts) })
}

// constantHost is the py.Host of an expression whose operands are all constants.
type constantHost struct{ thread *py.Thread }

func (constantHost) ResolveVariable(*syntax.Node, *py.Scope) value { return py.NotImplemented }
func (constantHost) EvalExtension(*syntax.Node, *py.Scope) value   { return py.NotImplemented }
func (h constantHost) ResolveMissing(_ *syntax.Node, owner, key value) value {
	panic(py.NewItemError(h.thread, owner, key))
}

func (r *interpreter) evalSubscript(n *syntax.Node) value {
	owner := r.eval(n.Children[0])
	if n.Children[1].Kind == syntax.Slice {
		return r.evalWithConstantOperands(n, owner)
	}
	return r.getItem(owner, r.eval(n.Children[1]), n.Span)
}

func (r *interpreter) applyBinaryOperator(operator string, left, right value, span syntax.Span) value {
	if v := r.callOperatorMethod(operator, left, right, span); v != nil {
		return v
	}
	_, isBuiltin := left.(*nativeFunction)
	_, leftIsInt := left.(int)
	leftList, isList := left.(*py.List)
	rightList, bothLists := right.(*py.List)
	_, isDict := left.(*py.Dict)
	_, rightIsDict := right.(*py.Dict)
	_, isAsset := left.(*assets)
	switch {
	case (operator == ">>" || operator == "<<") && !leftIsInt:
		if findOwningDAG(left) != nil || findOwningDAG(right) != nil {
			r.checkDependencyOperand(left, span)
			r.checkDependencyOperand(right, span)
		}
		return r.applyShiftOperator(operator, left, right, span)
	case operator == "|" && isBuiltin: // A union of types, for isinstance.
		return py.Tuple{left, right}
	case operator == "|" && (isDict || rightIsDict):
		return r.mergeDicts(span, left, right)
	case operator == "+" && isList && bothLists && len(leftList.Items)+len(rightList.Items) <= py.MaxItems:
		return r.newList(slices.Concat(leftList.Items, rightList.Items), r.findUnknown(left, right))
	case isList && bothLists && words.Contains("| - &", operator) && r.findUnknown(left, right) == nil:
		return r.tryCompute(span, func() value { return applySetOperator(r.thread, operator, leftList, rightList) })
	case isAsset && (operator == "&" || operator == "|"):
		return r.combineAssets(py.Tuple{left, right}, operator == "|", span)
	}
	result := r.findUnknown(left, right)
	if result == nil {
		result = r.tryCompute(span, func() value { return py.ApplyBinary(r.thread, operator, left, right) })
	}
	o := r.getOrigin(result)
	switch {
	case o == nil || operator != "+" && operator != "%":
		return result
	case isList || bothLists || r.isListSum(left) || r.isListSum(right):
		return r.newUnknown(
			&origin{
				reason: o.reason, span: o.span, sideEffectFree: o.sideEffectFree, operands: []value{left, right},
				isListSum: true,
			},
		)
	}
	return r.derivePartialText(result, []value{left, right}, func(operands []value) value {
		return py.ApplyBinary(r.thread, operator, operands[0], operands[1])
	})
}

func (r *interpreter) isListSum(v value) bool { return isUnknown(v) && r.getOrigin(v).isListSum }

func (r *interpreter) evalDict(n *syntax.Node) value {
	parts := make([]value, 0, 2*len(n.Children))
	for _, entry := range n.Children {
		for _, part := range entry.Children {
			parts = append(parts, r.eval(part))
		}
	}
	return r.buildDict(func(dict *py.Dict) {
		for _, entry := range n.Children {
			if entry.Kind == syntax.Pair {
				r.setItem(dict, parts[0], parts[1], entry.Span)
			} else {
				r.updateDict(dict, parts[0], entry.Span)
			}
			parts = parts[len(entry.Children):]
		}
	})
}

func (r *interpreter) evalComprehension(n *syntax.Node) value {
	outer := r.frame
	r.frame = &frame{scope: &py.Scope{Parent: outer.scope}, function: outer.function}
	defer func() { r.frame = outer }()
	branchID, items, unknownItems := r.branchID, []value(nil), value(nil)
	r.ExecComprehension(n, func(item value) {
		items, unknownItems = append(items, item), firstNonNil(unknownItems, r.findConditionSince(branchID))
	})
	switch {
	case n.Children[0].Kind == syntax.Pair:
		return r.mergeDicts(n.Span, r.newList(items, unknownItems))
	case n.Text == "{":
		items = removeDuplicates(r.thread, items)
	}
	return r.newList(items, unknownItems)
}
