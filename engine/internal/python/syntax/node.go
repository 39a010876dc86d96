// Package syntax is the lexer and parser for Python and Jinja expressions, and for Python statements. Callers parse
// Jinja statements themselves, with a Parser.
package syntax

import "github.com/dagtime/dagtime/engine/internal/message"

// Dialect is the language of the source.
type Dialect uint8

// The dialects. Jinja has filters, tests and ~, and different precedences for ** and unary signs. Python has lambdas,
// comprehensions, f-strings, sets, unpacking in displays, and bitwise operators.
const (
	Python Dialect = iota
	Jinja
	// Lenient is the subset of Python that form fields and links contain: names, calls, strings, numbers, displays and
	// the operators + - & | *, which all have one precedence. It has no reserved words, ignores line breaks, and
	// accepts leading zeros and arguments in any order.
	Lenient
)

// MaxNesting limits the height of a tree, and therefore the recursion depth of any traversal.
const MaxNesting = 100

// Span is a half-open range of byte offsets in the source.
type Span struct{ Start, End int }

// Error is a syntax error.
type Error struct {
	Span    Span
	Message message.Message
	// IsLimit is set if the source may be valid but exceeds MaxNesting.
	IsLimit bool
}

// Kind is the type of a Node.
type Kind uint8

// The node kinds. Each comment lists the node's Children.
const (
	Constant      Kind = iota // Value is a bool, an int, a float64, a string, or nil for None
	Opaque                    // valid code without a Value: bytes, an imaginary or huge number, await or yield
	Name                      // Text
	Attribute                 // object; Text is the name
	Item                      // object, key
	Slice                     // start, stop, step, each possibly nil
	Call                      // function, arguments...
	Keyword                   // value; Text is the name. In a Lambda, the value is the default, possibly nil
	Star                      // *value
	DoubleStar                // **value
	List                      // items...
	Tuple                     // items...
	Set                       // items...
	Dict                      // a Pair or a DoubleStar each
	Pair                      // key, value
	Unary                     // operand; Text is the operator
	Not                       // operand
	Binary                    // left, right; Text is the operator
	And                       // left, right
	Or                        // left, right
	Compare                   // first, a Comparison each...
	Comparison                // right; Text is the operator: "<", "not in", "is not"
	Conditional               // then, test, otherwise (nil in Jinja, if left out)
	Concat                    // parts to join as text: Jinja's ~, or an f-string
	Field                     // value, format (possibly nil); Text is the conversion: "", "r", "s" or "a"
	Filter                    // value (nil in a filter block), arguments...; Text is the name
	Test                      // value, arguments...; Text is the name
	Lambda                    // body, a Keyword, Star or DoubleStar for each parameter...
	Comprehension             // element, a For each...; Text is the opening bracket
	For                       // target, iterable, conditions...
	Walrus                    // value; Text is the name
)

// Node is an expression.
type Node struct {
	Kind   Kind
	height int32
	Span   Span
	Text   string
	// TextSpan is the span of Text, for a Name, an Attribute, a Keyword, a Filter and a Test.
	TextSpan Span
	Value    any
	Children []*Node
}

// Walk visits n and, wherever visit returns true, its children. It accepts nil.
func (n *Node) Walk(visit func(*Node) bool) {
	if n != nil && visit(n) {
		for _, child := range n.Children {
			child.Walk(visit)
		}
	}
}
