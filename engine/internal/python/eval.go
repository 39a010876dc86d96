package python

import "github.com/dagtime/dagtime/engine/internal/python/syntax"

// Host is the part of an evaluation that differs between a template and a DAG file.
type Host interface {
	// ResolveVariable returns the value of the Name node n.
	ResolveVariable(n *syntax.Node, scope *Scope) Value
	// ResolveMissing returns the value of the Attribute or Item node n when owner has no such key, or raises.
	ResolveMissing(n *syntax.Node, owner, key Value) Value
	// EvalExtension evaluates the node kinds that Evaluator does not implement: Filter, Test, Conditional without an
	// else branch, Set, Lambda, Comprehension and Walrus.
	EvalExtension(n *syntax.Node, scope *Scope) Value
}

// Evaluator evaluates expressions. Call its methods inside Thread.Run.
type Evaluator struct {
	Thread  *Thread
	Host    Host
	Dialect syntax.Dialect
	// CurrentNode is the node being evaluated. It locates an Error that has no Span.
	CurrentNode *syntax.Node
}

// Eval returns the value of the expression n in scope.
func (e *Evaluator) Eval(n *syntax.Node, scope *Scope) Value {
	e.Thread.Enter()
	v := e.evalNode(n, scope)
	e.Thread.Leave()
	e.CurrentNode = n
	return v
}

func (e *Evaluator) evalNode(n *syntax.Node, scope *Scope) Value {
	switch n.Kind {
	case syntax.Constant:
		if n.Value == nil {
			return None
		}
		return n.Value
	case syntax.Opaque:
		return NotImplemented
	case syntax.Name:
		return e.Host.ResolveVariable(n, scope)
	case syntax.Attribute:
		return e.evalAttribute(n, e.Eval(n.Children[0], scope))
	case syntax.Item:
		return e.evalItem(n, scope)
	case syntax.Call:
		return e.evalCall(n, scope)
	case syntax.List:
		items, _ := e.EvalArguments(n.Children, scope)
		return &List{items}
	case syntax.Tuple:
		items, _ := e.EvalArguments(n.Children, scope)
		return Tuple(items)
	case syntax.Dict:
		return e.evalDict(n, scope)
	case syntax.Unary:
		return ApplyUnary(e.Thread, n.Text, e.Eval(n.Children[0], scope))
	case syntax.Not:
		return !IsTruthy(e.Eval(n.Children[0], scope))
	case syntax.Binary:
		left, right := e.Eval(n.Children[0], scope), e.Eval(n.Children[1], scope)
		e.CurrentNode = n
		return ApplyBinary(e.Thread, n.Text, left, right)
	case syntax.And, syntax.Or:
		left := e.Eval(n.Children[0], scope)
		if IsTruthy(left) == (n.Kind == syntax.Or) {
			return left
		}
		return e.Eval(n.Children[1], scope)
	case syntax.Compare:
		return e.evalComparison(n, scope)
	case syntax.Conditional:
		if IsTruthy(e.Eval(n.Children[1], scope)) {
			return e.Eval(n.Children[0], scope)
		}
		if n.Children[2] != nil {
			return e.Eval(n.Children[2], scope)
		}
	case syntax.Concat:
		return e.evalConcat(n, scope)
	case syntax.Field:
		return e.evalField(n, scope)
	default:
	}
	return e.Host.EvalExtension(n, scope)
}

func (e *Evaluator) evalAttribute(n *syntax.Node, owner Value) Value {
	e.CurrentNode = n
	get := GetAttribute
	if e.Dialect == syntax.Jinja {
		get = GetAttributeOrItem
	}
	if v := get(e.Thread, owner, n.Text); v != nil {
		return v
	}
	return e.Host.ResolveMissing(n, owner, n.Text)
}

func (e *Evaluator) evalItem(n *syntax.Node, scope *Scope) Value {
	owner, subscript := e.Eval(n.Children[0], scope), n.Children[1]
	if subscript.Kind == syntax.Slice {
		bounds := make([]Value, len(subscript.Children))
		for i, bound := range subscript.Children {
			if bound != nil {
				bounds[i] = e.Eval(bound, scope)
			}
		}
		e.CurrentNode = n
		return GetSlice(e.Thread, owner, &Args{Values: bounds})
	}
	key, get := e.Eval(subscript, scope), GetItem
	e.CurrentNode = n
	if e.Dialect == syntax.Jinja {
		get = GetItemOrAttribute
	}
	if v := get(e.Thread, owner, key); v != nil {
		return v
	}
	return e.Host.ResolveMissing(n, owner, key)
}

func (e *Evaluator) evalCall(n *syntax.Node, scope *Scope) Value {
	callee := n.Children[0]
	var function Value
	if callee.Kind == syntax.Attribute {
		owner := e.Eval(callee.Children[0], scope)
		if _, unknown := owner.(Unknown); !unknown {
			// Fast path: call the method without allocating a bound method object.
			if self, m := findMember(owner, callee.Text); m != nil && m.IsMethod {
				values, keywords := e.EvalArguments(n.Children[1:], scope)
				e.CurrentNode = n
				return invokeMember(e.Thread, self, m.Bind(e.Thread, values, keywords))
			}
		}
		function = e.evalAttribute(callee, owner)
	} else {
		function = e.Eval(callee, scope)
	}
	values, keywords := e.EvalArguments(n.Children[1:], scope)
	e.CurrentNode = n
	return Call(e.Thread, function, values, keywords)
}

// EvalArguments evaluates the arguments of a call or the items of a display, and unpacks * and ** operands.
func (e *Evaluator) EvalArguments(nodes []*syntax.Node, scope *Scope) (values []Value, keywords []Keyword) {
	for _, n := range nodes {
		switch n.Kind {
		case syntax.Keyword:
			keywords = append(keywords, Keyword{n.Text, e.Eval(n.Children[0], scope), n.TextSpan})
		case syntax.Star:
			values = append(values, ListItems(e.Thread, e.Eval(n.Children[0], scope))...)
		case syntax.DoubleStar:
			dict := AsDict(e.Eval(n.Children[0], scope))
			for i, key := range ListItems(e.Thread, dict) {
				keywords = append(keywords, Keyword{Name: AsStr(key), Value: dict.values[i]})
			}
		default:
			values = append(values, e.Eval(n, scope))
		}
	}
	return values, keywords
}

// AsDict returns v as a *Dict. It raises if v has another type.
func AsDict(v Value) *Dict {
	dict, ok := v.(*Dict)
	if !ok {
		RaiseWrongType(v, "dict")
	}
	return dict
}

func (e *Evaluator) evalDict(n *syntax.Node, scope *Scope) *Dict {
	dict := &Dict{}
	for _, entry := range n.Children {
		first := e.Eval(entry.Children[0], scope)
		if entry.Kind == syntax.Pair {
			dict.Set(e.Thread, first, e.Eval(entry.Children[1], scope))
		} else {
			dict.update(e.Thread, &Args{Values: []Value{AsDict(first)}})
		}
	}
	return dict
}

func (e *Evaluator) evalComparison(n *syntax.Node, scope *Scope) bool {
	left := e.Eval(n.Children[0], scope)
	for _, comparison := range n.Children[1:] {
		right := e.Eval(comparison.Children[0], scope)
		e.CurrentNode = n
		if !Compare(e.Thread, comparison.Text, left, right) {
			return false
		}
		left = right
	}
	return true
}

// evalConcat continues after an Unknown operand, because a later operand may raise an Exception.
func (e *Evaluator) evalConcat(n *syntax.Node, scope *Scope) Value {
	var text []byte
	var unknown Value
	for _, part := range n.Children {
		v := e.Eval(part, scope)
		if _, ok := v.(Unknown); ok {
			unknown = v
		} else {
			text = AppendText(e.Thread, text, Str(e.Thread, v))
		}
	}
	if unknown != nil {
		return unknown
	}
	return string(text)
}

func (e *Evaluator) evalField(n *syntax.Node, scope *Scope) string {
	v, format := e.Eval(n.Children[0], scope), ""
	if n.Text != "" {
		v = applyConversion(e.Thread, v, n.Text)
	}
	if n.Children[1] != nil {
		format = Str(e.Thread, e.Eval(n.Children[1], scope))
	}
	return Format(e.Thread, v, format)
}
