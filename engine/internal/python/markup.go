package python

import "strings"

// markupClass is markupsafe.Markup, the result of the filters tojson, escape and safe. Its unimplemented methods escape
// their arguments.
var markupClass = &Class{
	Name:          "Markup",
	Members:       "replace(/old,new,count?)",
	Unimplemented: "escape format format_map join striptags unescape",
}

var htmlEscapes = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "'", "&#39;", `"`, "&#34;")

// NewMarkup returns text as a Markup, which is exempt from escaping.
func NewMarkup(thread *Thread, text string) Value {
	replace := func(thread *Thread, a *Args) Value {
		old, replacement := a.Str(0), Str(thread, EscapeHTML(thread, a.Get(1)))
		return NewMarkup(thread, ReplaceText(thread, text, old, replacement, a.Int(2, -1)))
	}
	return &Derived{Type: markupClass, Dispatch: replace, Repr: "Markup(" + Repr(thread, text) + ")", Base: text}
}

// EscapeHTML returns markupsafe.escape(v).
func EscapeHTML(thread *Thread, v Value) Value {
	if isMarkup(v) {
		return v
	}
	return NewMarkup(thread, htmlEscapes.Replace(Str(thread, v)))
}

func isMarkup(v Value) bool {
	derived, ok := v.(*Derived)
	return ok && derived.Type == markupClass
}

// operateOnMarkup applies operator when an operand is a Markup. It returns nil if the rules for str apply.
func operateOnMarkup(thread *Thread, operator string, left, right Value) Value {
	switch {
	case operator == "+" && GetTypeName(left) == GetTypeName(right):
		joined := concatenate(thread, Str(thread, EscapeHTML(thread, left)), Str(thread, EscapeHTML(thread, right)))
		return NewMarkup(thread, Str(thread, joined))
	case operator == "%" && isMarkup(left):
		return NotImplemented
	}
	return nil
}
