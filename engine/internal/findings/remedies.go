package findings

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/cron"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/trial"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// newDAGRemedy returns a remedy that applies change to every version of the DAG. In an edit event, it affects only the
// keys that the event sets.
func (rc *ruleContext) newDAGRemedy(label message.Message, change func(*scenario.DAG)) remedy {
	return remedy{label: label, apply: func(s *scenario.Scenario) { trial.VisitDagVersions(s, rc.ID, change) }}
}

// appendEditEvent appends to s an edit event that applies change and sets keys.
func (rc *ruleContext) appendEditEvent(
	s *scenario.Scenario, instant tz.Instant, change func(*scenario.DAG), keys ...string,
) {
	edited := *rc.VersionAt(instant).DAG
	change(&edited)
	instant = truncateToSecond(instant)
	s.Events = append(
		s.Events,
		scenario.Event{At: instant, Action: scenario.Edit, DagID: rc.ID, EditedDAG: &edited, EditedKeys: keys},
	)
}

func (rc *ruleContext) newCatchupRemedy(catchup bool) remedy {
	label := message.New("findings.fix.catchup_off")
	if catchup {
		label = message.New("findings.fix.catchup_on")
	}
	return rc.newDAGRemedy(label, func(dag *scenario.DAG) { dag.Catchup = &catchup })
}

// newStartDateSetter returns a function that sets a static start_date of t. A DAG takes its time zone from start_date,
// so the function preserves the previous zone.
func (rc *ruleContext) newStartDateSetter(t tz.Instant) func(*scenario.DAG) {
	return func(dag *scenario.DAG) {
		z := cmp.Or(dag.Timezone, rc.scenario.GetDefaultZone())
		previousZone := rc.scenario.ResolveZone(dag)
		if previousZone != z && dag.Schedule.Kind == scenario.CronSchedule {
			dag.Timezone, z = previousZone, previousZone
		}
		dag.StartDate = &scenario.Date{Wall: z.ToWall(truncateToSecond(t))}
	}
}

func (rc *ruleContext) newStartDateRemedy(t tz.Instant) remedy {
	return rc.newDAGRemedy(
		message.New("findings.fix.start_date", "when", rc.describeInstant(t)), rc.newStartDateSetter(t),
	)
}

// Indices of the fields of a cron expression.
const (
	hourField    = 1
	dayField     = 2
	weekdayField = 4
)

// replaceCronFields returns e with the fields in texts replaced, by index. It returns nil if the result does not parse.
func replaceCronFields(e *cron.Expression, texts map[int]string) *cron.Expression {
	fields := slices.Clone(e.SplitFields())
	for index, text := range texts {
		fields[index] = text
	}
	changed, _ := cron.Parse(strings.Join(fields, " "))
	return changed
}

// listCronReplacementRemedies returns the remedy that replaces old by replacement, or none if replacement is nil.
func (rc *ruleContext) listCronReplacementRemedies(old, replacement *cron.Expression) []remedy {
	if replacement == nil {
		return nil
	}
	return []remedy{
		rc.newDAGRemedy(message.New("findings.fix.cron", "cron", replacement.Text), func(dag *scenario.DAG) {
			index := slices.IndexFunc(dag.Schedule.Crons, func(e *cron.Expression) bool { return e.Text == old.Text })
			if index >= 0 {
				dag.Schedule.Crons = slices.Clone(dag.Schedule.Crons)
				dag.Schedule.Crons[index] = replacement
			}
		}),
	}
}

// changeTask applies change to task taskID in every version of DAG dagID. change may modify the task's Operator.
func changeTask(s *scenario.Scenario, dagID, taskID string, change func(*scenario.Task)) {
	trial.VisitDagVersions(s, dagID, func(dag *scenario.DAG) {
		dag.Tasks = slices.Clone(dag.Tasks)
		for i := range dag.Tasks {
			task := &dag.Tasks[i]
			if task.ID != taskID {
				continue
			}
			if task.Operator != nil {
				task.Operator = new(*task.Operator)
			}
			change(task)
		}
	})
}

// newOperatorRemedy returns a remedy that applies change to the operator of node, and whose label shows argument.
func (rc *ruleContext) newOperatorRemedy(
	node *scheduler.Node, argument string, change func(*scenario.Operator),
) remedy {
	label := message.New("findings.fix.argument", "argument", argument)
	return remedy{label: label, argument: argument + ",", keepsSchedules: true, apply: func(s *scenario.Scenario) {
		changeTask(s, rc.ID, node.ID, func(task *scenario.Task) {
			if task.GetClass() == node.GetClass() {
				change(task.Operator)
			}
		})
	}}
}
