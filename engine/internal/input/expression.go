package input

import (
	"slices"
	"strconv"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/python/syntax"
)

// expression is a syntax.Node reduced to the forms that a DAG argument can have, with constants folded.
type expression struct {
	kind expressionKind
	// text is the value of a string, the digits of a number, the last part of a dotted name, or an operator.
	text   string
	number float64
	// owner is the expression before the last dot of a name or a call, or nil.
	owner *expression
	// items are call arguments, list items, alternating dict keys and values, or two operands.
	items []*expression
	// keyword is the parameter name of a keyword argument.
	keyword string
	source  string
}

type expressionKind uint8

const (
	nameKind expressionKind = iota + 1
	callKind
	stringKind
	numberKind
	listKind
	dictKind
	binaryKind
)

// parseExpression returns nil unless all of text is one supported expression.
func parseExpression(text string) *expression {
	node, err := syntax.Parse(text, syntax.Lenient)
	if err != nil {
		return nil
	}
	return convertNode(node, text)
}

// convertNode returns nil if n or one of its descendants is unsupported. text is the source that n.Span refers to.
func convertNode(n *syntax.Node, text string) *expression {
	var children []*expression
	for _, child := range n.Children {
		converted := convertChild(child, text)
		if slices.Contains(converted, nil) {
			return nil
		}
		children = append(children, converted...)
	}
	e := reduceNode(n, children)
	if e != nil && n.Kind != syntax.Keyword {
		e.source = text[n.Span.Start:n.Span.End]
	}
	return e
}

// convertChild returns the key and the value for a syntax.Pair, and one expression for any other node.
func convertChild(n *syntax.Node, text string) []*expression {
	switch {
	case n == nil:
		return []*expression{nil}
	case n.Kind == syntax.Pair:
		return []*expression{convertNode(n.Children[0], text), convertNode(n.Children[1], text)}
	}
	return []*expression{convertNode(n, text)}
}

// reduceNode combines n with its converted children, which it may modify. It returns nil if n is unsupported.
func reduceNode(n *syntax.Node, children []*expression) *expression {
	switch n.Kind {
	case syntax.Constant:
		if number, isNumber := n.Value.(float64); isNumber {
			return &expression{kind: numberKind, text: n.Text, number: number}
		}
		value, _ := n.Value.(string)
		return &expression{kind: stringKind, text: value}
	case syntax.Name:
		return &expression{kind: nameKind, text: n.Text}
	case syntax.Attribute:
		return &expression{kind: nameKind, text: n.Text, owner: children[0]}
	case syntax.Call:
		if callee := children[0]; callee.kind == nameKind {
			return &expression{kind: callKind, text: callee.text, owner: callee.owner, items: children[1:]}
		}
	case syntax.Keyword:
		children[0].keyword = n.Text
		return children[0]
	case syntax.Tuple, syntax.List:
		if n.Kind == syntax.Tuple && len(children) == 1 { // The comma in `(value,)` is taken as a trailing comma.
			return children[0]
		}
		return &expression{kind: listKind, items: children}
	case syntax.Dict:
		return &expression{kind: dictKind, items: children}
	case syntax.Unary:
		return applySign(n.Text, children[0])
	case syntax.Binary:
		left, right := children[0], children[1]
		if n.Text != "*" || left.kind != numberKind || right.kind != numberKind {
			return &expression{kind: binaryKind, text: n.Text, items: children}
		}
		product := left.number * right.number
		return &expression{kind: numberKind, text: strconv.FormatFloat(product, 'f', -1, 64), number: product}
	default:
	}
	return nil
}

// applySign returns nil unless operand is an unsigned number.
func applySign(sign string, operand *expression) *expression {
	number, err := strconv.ParseFloat(sign+operand.text, 64)
	if operand.kind != numberKind || err != nil {
		return nil
	}
	return &expression{kind: numberKind, text: sign + operand.text, number: number}
}

// isCallTo reports whether e calls one of names, ignoring case and e.owner.
func (e *expression) isCallTo(names ...string) bool {
	matches := func(name string) bool { return strings.EqualFold(e.text, name) }
	return e.kind == callKind && slices.ContainsFunc(names, matches)
}

// isFromModule reports whether module is a qualifier of e's name, as pendulum is in pendulum.tz.timezone.
func (e *expression) isFromModule(module string) bool {
	for owner := e.owner; owner != nil; owner = owner.owner {
		if owner.text == module {
			return true
		}
	}
	return false
}

// bindArguments maps parameter names to the arguments of a call. positional names the positional parameters.
// It returns false if there are too many positional arguments or a parameter is repeated.
func (e *expression) bindArguments(positional ...string) (map[string]*expression, bool) {
	arguments := map[string]*expression{}
	for i, argument := range e.items {
		name := argument.keyword
		if name == "" && i < len(positional) {
			name = positional[i]
		}
		if name == "" || arguments[name] != nil {
			return nil, false
		}
		arguments[name] = argument
	}
	return arguments, true
}
