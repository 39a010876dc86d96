package dagimport

import (
	"cmp"

	"github.com/dagtime/dagtime/engine/internal/message"
	py "github.com/dagtime/dagtime/engine/internal/python"
	"github.com/dagtime/dagtime/engine/internal/python/syntax"
)

func (r *interpreter) setName(name string, v value, span syntax.Span) {
	scope := r.frame.scope
	if outer := r.frame.outerScopes[name]; outer != nil {
		scope = outer
	}
	if class := r.frame.class; class != nil {
		class.attributeNames = append(class.attributeNames, name)
	}
	if name == "dag" || name == "DAG" {
		r.markExternalResult(v)
	}
	s := slot{scope: scope, name: name}
	r.storeSlot(s, v)
	if scope == r.main.scope && isSetting[name] {
		r.slotSpans[s] = span
	}
}

// setItem executes `owner[key] = v`. A nil v deletes the item.
func (r *interpreter) setItem(owner, key, v value, span syntax.Span) {
	name, isText := py.Unwrap(key).(string)
	switch owner := owner.(type) {
	case globals:
		if d, isDAG := unwrapInstance(v).(*dag); isText {
			r.storeSlot(slot{scope: owner.module.scope, name: name}, v)
		} else if isDAG && owner.module == r.main {
			d.isRegistered = true
		} else {
			owner.module.hasUnknownNames = true
		}
		r.markExternalResult(v)
	case *instance:
		if v == nil || r.callSpecialMethod(owner, "__setitem__", span, key, v) == nil {
			r.setItem(owner.base, key, v, span)
		}
	case *py.Dict:
		switch s := (slot{dict: owner, name: name}); {
		case isText:
			r.storeSlot(s, v)
			if isSetting[name] {
				r.slotSpans[s] = span
			}
		case isUnknown(key):
			if _, isTask := unwrapInstance(v).(*task); isTask { // Tasks are assumed to have distinct keys.
				r.unknownItems[owner] = r.deriveUnknown(key)
			} else {
				r.markUnknown(owner, r.deriveUnknown(key))
			}
		case r.unknownCondition != nil:
			r.markUnknown(owner, r.unknownCondition)
		default:
			r.mutateContainer(owner, span, func() {
				if v == nil {
					py.CallMethod(r.thread, owner, "pop", key)
				} else {
					owner.Set(r.thread, key, v)
				}
			})
		}
	case *py.List:
		index, isInt := key.(int)
		if index < 0 {
			index += len(owner.Items)
		}
		if isInt && v != nil && r.unknownCondition == nil && index >= 0 && index < len(owner.Items) {
			owner.Items[index] = v
		} else {
			r.markUnknown(owner, r.newUnknownAt("dagfile.unknown.not_computed", span))
		}
	}
}

// mutateContainer calls mutate, and marks container unknown if mutate raises.
func (r *interpreter) mutateContainer(container value, span syntax.Span, mutate func()) {
	if failure := r.tryCompute(span, func() value { mutate(); return py.None }); isUnknown(failure) {
		r.markUnknown(container, failure)
	}
}

func (r *interpreter) setAttribute(owner value, name string, v value, span syntax.Span) {
	switch o := owner.(type) {
	case *instance:
		if property, isFunction := o.class.findAttribute(name).(*function); isFunction && property.setter != nil {
			r.callValue(property.setter, &call{values: []value{o, firstNonNil(v, py.None)}, span: span})
			return
		}
		r.storeSlot(slot{scope: o.attributes, name: name}, v)
		r.setAttribute(o.base, name, v, span)
	case *class:
		r.storeSlot(slot{scope: o.attributes, name: name}, v)
	case *module:
		r.setItem(globals{module: o}, name, v, span)
	case py.Unknown:
		if r.loader != nil && name == "path" && r.getOrigin(o).path == "sys" {
			r.markUncacheable()
			r.sysPath = v
		}
	case *function:
		if text, ok := v.(string); ok && name == "__name__" {
			o.name = text
		}
	case *dag:
		r.setDAGAttribute(o, name, v, span)
	case *task:
		r.setTaskAttribute(o, name, v, span)
	}
}

func (r *interpreter) setDAGAttribute(d *dag, name string, v value, span syntax.Span) {
	switch name {
	case "schedule", "schedule_interval", "timetable", "start_date": // The constructor has already built the timetable.
		if name == "schedule" && r.release.ScheduleIsReadOnly {
			r.reportImportError(span, message.New("dagfile.frozen_schedule", "version", r.release.Name))
		}
		text, isText := v.(string)
		schedule := firstNonNil(d.arguments.GetByName("schedule_interval"), d.arguments.GetByName("schedule"))
		original, wasText := schedule.(string)
		isChanged := isText && wasText && cmp.Or(cronPresets[text], text) != cmp.Or(cronPresets[original], original)
		if name == "schedule_interval" && r.release.HasScheduleInterval && isChanged {
			r.reportImportError(span, message.New("dagfile.inconsistent_schedule"))
		}
		v = r.newUnknownAt("dagfile.unknown.set_later", span)
	case "timezone":
		r.appendNote(&d.notes, LevelWarning, span, message.New("dagfile.timezone_assigned"))
		return
	case "default_args":
		if r.unknownCondition != nil {
			v = r.unknownCondition
		}
		d.defaults = r.mergeDicts(span, v)
		return
	}
	r.setItem(d.arguments, name, v, span)
}

func (r *interpreter) setTaskAttribute(t *task, name string, v value, span syntax.Span) {
	d, isDAG := unwrapInstance(v).(*dag)
	switch {
	case isDAG && name == "dag":
		r.addTaskToDAG(d, t)
	case isTaskSetting[name]:
		r.setItem(t.arguments, name, v, span)
	case name == "task_id" && t.dag != nil && v != value(t.id):
		t.dag.markIncomplete(span)
	case v != nil:
		r.setArgument(t, name, v, span)
	}
}
