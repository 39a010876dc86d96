package scenario

import "slices"

func (s *Scenario) readEvents(v jsonValue) {
	var sets []jsonValue
	s.Events = readEach(v, MaxEvents, func(item jsonValue) Event {
		o := item.readObject()
		sets = append(sets, o.getMember("set"))
		return s.readEvent(o)
	})
	s.applyEdits(func(i int, dag *DAG) {
		event := &s.Events[i]
		set := sets[i].readDAGObject(editableDAGKeys)
		s.readDAG(dag, set)
		for _, key := range editableDAGKeys {
			if set.getMember(key).raw != "" {
				event.EditedKeys = append(event.EditedKeys, key)
			}
		}
	})
}

func (s *Scenario) readEvent(o jsonObject) Event {
	event := Event{Action: readChoice(o.getMember("do"), Actions)}
	if event.Action != "" {
		o.checkKeys(slices.Concat([]string{"at", "do", "dag_id"}, event.Action.Keys()))
	}
	event.At, event.DagID = o.getMember("at").readTruncatedInstant(), s.readEventDAG(o.getMember("dag_id"))
	event.LogicalDate = readOptional(o.getMember("logical_date"), jsonValue.readInstant)
	readInto(&event.RunID, o.getMember("run_id"), jsonValue.readString)
	readInto(&event.TaskID, o.getMember("task_id"), jsonValue.readString)
	readInto(&event.Via, o.getMember("via"), func(v jsonValue) Via { return readChoice(v, Vias) })
	o.getMember("do").reportError(s.checkAction(event.Action))
	event.ExcludeDownstream = !ValueOr(readOptional(o.getMember("downstream"), jsonValue.readBool), true)
	o.getMember("logical_date").reportError(checkRunSelector(&event))
	if event.Action == Backfill {
		event.Backfill = BackfillOptions{
			StartDate:        o.getMember("start_date").readInstant(),
			EndDate:          o.getMember("end_date").readInstant(),
			RunBackwards:     o.getMember("run_backwards").readBool(),
			ResetDagruns:     o.getMember("reset_dagruns").readBool(),
			RerunFailedTasks: o.getMember("rerun_failed_tasks").readBool(),
			MaxActiveRuns:    readOptional(o.getMember("max_active_runs"), readCount),
		}
		readInto(&event.Backfill.Reprocess, o.getMember("reprocess_behavior"), func(v jsonValue) ReprocessBehavior {
			return readChoice(v, ReprocessBehaviors)
		})
	}
	return event
}

func (s *Scenario) readEventDAG(v jsonValue) string {
	if !v.isPresent() && len(s.DAGs) == 1 {
		return s.DAGs[0].ID
	}
	id := v.readString()
	v.reportError(s.checkDAGExists(id))
	return id
}
