package dagimport

import (
	"strconv"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/message"
	py "github.com/dagtime/dagtime/engine/internal/python"
	"github.com/dagtime/dagtime/engine/internal/python/syntax"
)

// origin describes the source of an unknown value.
type origin struct {
	reason message.Message
	span   syntax.Span
	// path is the dotted import path, if the value is an imported name itself and not derived from one.
	path string
	// sideEffectFree is set for a value whose calls change no argument and create no task.
	sideEffectFree bool
	// defaultValue is the default given to os.getenv or Variable.get.
	defaultValue value
	// operands contains the function under an unknown decorator or, if isListSum, the operands of the `+`.
	operands  []value
	isListSum bool
	// partialText is the value, if it is a string that is known except for each unknownPiece.
	partialText string
	// wallTime is the value without its zone, if it is a datetime of which only the zone is unknown.
	wallTime value
}

func (r *interpreter) newUnknown(o *origin) value {
	r.thread.AddBytes(objectBytes)
	r.originCount++
	key := strconv.Itoa(r.originCount)
	r.origins[key] = o
	return py.Unknown{Reason: key}
}

func (r *interpreter) newUnknownAt(id string, span syntax.Span) value {
	return r.newUnknown(&origin{reason: message.New(id), span: span})
}

// newPureUnknown returns a value that is not computed, and whose methods have no side effects.
func (r *interpreter) newPureUnknown(span syntax.Span) value {
	return r.newUnknown(&origin{reason: message.New("dagfile.unknown.not_computed"), span: span, sideEffectFree: true})
}

func isUnknown(v value) bool {
	_, unknown := v.(py.Unknown)
	return unknown
}

// getOrigin returns nil if v is known.
func (r *interpreter) getOrigin(v value) *origin {
	unknown, ok := v.(py.Unknown)
	if !ok {
		return nil
	}
	if o := r.origins[unknown.Reason]; o != nil {
		return o
	}
	return &origin{reason: message.New(unknown.Reason), span: r.currentSpan}
}

// deriveUnknown returns an unknown value that depends on the unknown value from.
func (r *interpreter) deriveUnknown(from value, operands ...value) value {
	o := r.getOrigin(from)
	if o.path == "" && o.defaultValue == nil && o.operands == nil && operands == nil && o.partialText == "" &&
		o.wallTime == nil {
		return from
	}
	return r.newUnknown(&origin{reason: o.reason, span: o.span, sideEffectFree: o.sideEffectFree, operands: operands})
}

// tryCompute returns the result of compute or, if it raises, an unknown value with the error as its reason.
func (r *interpreter) tryCompute(span syntax.Span, compute func() value) (v value) {
	err := r.thread.Try(func() { v = compute() })
	switch {
	case err == nil && v == value(py.NotImplemented), err == nil && v == nil:
		return r.newUnknownAt("dagfile.unknown.not_computed", span)
	case err == nil:
		return v
	case err.Kind == py.LimitExceeded:
		r.thread.CheckBudget()
		r.addFileNote(LevelWarning, span, err.Message)
	case r.origins[err.Message.ID] != nil:
		return r.deriveUnknown(py.Unknown{Reason: err.Message.ID})
	}
	r.recordError(err)
	r.rejectException(span, err)
	return r.newUnknown(&origin{reason: err.Message, span: span})
}

// findUnknown returns the py.Unknown for the first of values that is unknown or is a partly known list or dict. It
// returns nil if there is none.
func (r *interpreter) findUnknown(values ...value) value {
	for _, v := range values {
		switch v.(type) {
		case py.Unknown:
			return r.deriveUnknown(v)
		case *py.Dict, *py.List:
			if rest := r.unknownItems[v]; rest != nil {
				return rest
			}
		}
	}
	return nil
}

// findConditionSince returns the unknown value that determines whether the current code runs, given that the branch
// branchID does. It returns nil if there is none.
func (r *interpreter) findConditionSince(branchID int) value {
	if r.branchID == branchID {
		return nil
	}
	return r.unknownCondition
}

// evalTruth returns bool(v), or the unknown value that it depends on.
func (r *interpreter) evalTruth(v value) (bool, value) {
	v = r.resolveTruthValue(v)
	if o := r.getOrigin(v); o != nil && strings.Trim(o.partialText, unknownPlaceholder) != "" {
		return true, nil
	}
	if unknown := r.findUnknown(v); unknown != nil {
		return false, unknown
	}
	return py.IsTruthy(v), nil
}

// iterateItems returns the items of the iterable v, or the unknown value that they depend on.
func (r *interpreter) iterateItems(v value, span syntax.Span) (items []value, unknown value) {
	if class, ok := v.(*class); ok && class.members != nil {
		return class.members, nil
	}
	v = firstNonNil(r.callSpecialMethod(v, "__iter__", span), unwrapInstance(v))
	unknown = r.findUnknown(v)
	if unknown == nil {
		unknown = r.findUnknown(r.tryCompute(span, func() value {
			if iterable, isLibraryObject := v.(iterableObject); isLibraryObject {
				items = iterable.listItems(r)
			} else {
				items = py.ListItems(r.thread, v)
			}
			return py.None
		}))
	}
	return items, unknown
}

// mayBeTruthy accepts nil, for an omitted argument.
func (r *interpreter) mayBeTruthy(v value) bool {
	return v != nil && (r.findUnknown(v) != nil || py.IsTruthy(v))
}

func isKnownTruthy(v value) bool { return v != nil && !isUnknown(v) && py.IsTruthy(v) }
