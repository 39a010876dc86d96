package dagimport

import (
	"slices"
	"strings"

	py "github.com/dagtime/dagtime/engine/internal/python"
	"github.com/dagtime/dagtime/engine/scenario"
)

// unknownPlaceholder marks an unknown substring in origin.partialText. Python source cannot contain it.
const unknownPlaceholder = "\x00"

// substitutePlaceholders returns v with a placeholder string for each unknown value in it, one container deep.
func (r *interpreter) substitutePlaceholders(v value) value {
	substitute := func(item value) value {
		if r.findUnknown(item) == nil {
			return item
		}
		if o := r.getOrigin(item); o != nil && o.partialText != "" {
			return o.partialText
		}
		return unknownPlaceholder
	}
	items, isSequence := asSequence(r.thread, v)
	if !isSequence || r.findUnknown(v) != nil {
		return substitute(v)
	}
	substituted := make(py.Tuple, len(items))
	for i, item := range items {
		substituted[i] = substitute(item)
	}
	return substituted
}

// derivePartialText returns a value that depends on unknown. It records the string that build returns for operands with
// placeholders, so that a partly unknown template is preserved.
func (r *interpreter) derivePartialText(unknown value, operands []value, build func(operands []value) value) value {
	substituted := slices.Clone(operands)
	for i, operand := range operands {
		substituted[i] = r.substitutePlaceholders(operand)
	}
	text := ""
	// The text stays empty if build needs the real value.
	_ = r.thread.Try(func() { text, _ = build(substituted).(string) })
	if !strings.Contains(text, unknownPlaceholder) || text == unknownPlaceholder {
		return r.deriveUnknown(unknown)
	}
	o := r.getOrigin(unknown)
	return r.newUnknown(&origin{reason: o.reason, span: o.span, sideEffectFree: o.sideEffectFree, partialText: text})
}

// formatPartially recomputes a call of str.format or str.join whose result is unknown.
func (r *interpreter) formatPartially(method value, c *call, result value) value {
	if isUnknown(method) || c.unknownValues != nil || c.unknownKeywords != nil {
		return result
	}
	return r.derivePartialText(result, c.listValues(), func(operands []value) value {
		keywords := slices.Clone(c.keywords)
		for i := range keywords {
			keywords[i].Value = operands[len(c.values)+i]
		}
		return py.Call(r.thread, method, operands[:len(c.values)], keywords)
	})
}

// completePartialText replaces each unknownPlaceholder in text with a Jinja expression whose value is unknown.
// isComplete is false if a placeholder is inside a Jinja tag, or may open or close one.
func completePartialText(text string) (source string, isComplete bool) {
	if !strings.Contains(text, unknownPlaceholder) {
		return text, true
	}
	for segment := range strings.SplitSeq(text, unknownPlaceholder) {
		isBalanced := strings.Count(segment, "{%") == strings.Count(segment, "%}") &&
			strings.LastIndex(segment, "{{") <= strings.LastIndex(segment, "}}")
		if !isBalanced || strings.HasSuffix(segment, "{") {
			return "", false
		}
	}
	return strings.ReplaceAll(text, unknownPlaceholder, "{{ "+scenario.UnknownMarker+" }}"), true
}
