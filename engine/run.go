package engine

import (
	"cmp"
	"slices"
	"time"

	"github.com/dagtime/dagtime/engine/internal/export"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/session"
	"github.com/dagtime/dagtime/engine/internal/template"
	"github.com/dagtime/dagtime/engine/internal/tz"
)

// Run is a DAG run at the end of a simulation. Times are in UTC, and a time that the run does not have is zero.
type Run struct {
	DagID, ID string
	// Type, State and Reason have the values of the result's JSON keys run_type, state and reason.
	Type, State, Reason                string
	LogicalDate, RunAfter              time.Time
	DataIntervalStart, DataIntervalEnd time.Time
	StartedAt, EndedAt                 time.Time
	// PartitionKey and PartitionDate are set for a scheduled or backfill run of a CronPartitionTimetable.
	PartitionKey  string
	PartitionDate time.Time
	// Rendered has the outcome of each of Scenario.Templates.
	Rendered []Rendered
	// Tasks is sorted by TaskID, then by MapIndex.
	Tasks []TaskInstance
}

// TaskInstance is a task in one run.
type TaskInstance struct {
	TaskID string
	// MapIndex is -1 unless the instance belongs to a mapped task.
	MapIndex int
	// State is empty for Airflow's None.
	State          string
	PriorityWeight int
	Tries          []Try
	// Rendered maps each of the task's templates to its outcome.
	Rendered map[string]Rendered
}

// Try is one execution of a task instance. EndedAt is zero if it is still running.
type Try struct {
	StartedAt, EndedAt time.Time
}

// Rendered is the outcome of a template. Text is exact only if Error and Unknown are empty.
type Rendered struct {
	Text string
	// Error describes why rendering fails.
	Error string
	// Unknown lists the expressions whose values only a real deployment has.
	Unknown []string
}

// runConverter builds Run values for one scenario.
type runConverter struct {
	catalogue         message.Catalogue
	scenarioTemplates []string
	templates         session.TemplateCache
}

func (c runConverter) convertRun(history *scheduler.History, run *scheduler.DagRun) Run {
	id, _ := run.ID()
	partition, _ := run.GetPartition()
	converted := Run{
		DagID: history.ID, ID: id, Type: string(run.Type), State: string(run.State), Reason: string(run.Reason),
		LogicalDate: toTime(run.LogicalDate), RunAfter: toTime(run.RunAfter),
		DataIntervalStart: toTime(run.Interval.Start), DataIntervalEnd: toTime(run.Interval.End),
		StartedAt: toTime(run.StartedAt), EndedAt: toTime(run.EndedAt),
		PartitionKey: partition.Key, PartitionDate: toTime(partition.Date),
	}
	runContext := template.NewContext(history, run)
	for _, source := range c.scenarioTemplates {
		converted.Rendered = append(converted.Rendered, c.renderTemplate(source, runContext))
	}
	for i := range run.Tasks {
		if instance := &run.Tasks[i]; instance.State != scheduler.TaskAbsent {
			task := cmp.Or(run.Version.Graph.Nodes[i], instance.Node).Task
			converted.Tasks = append(converted.Tasks, c.convertInstance(instance, runContext.ForTask(task)))
		}
	}
	slices.SortFunc(converted.Tasks, func(a, b TaskInstance) int {
		return cmp.Or(cmp.Compare(a.TaskID, b.TaskID), cmp.Compare(a.MapIndex, b.MapIndex))
	})
	return converted
}

func (c runConverter) convertInstance(instance *scheduler.TaskInstance, taskContext *template.Context) TaskInstance {
	converted := TaskInstance{
		TaskID: instance.Node.ID, MapIndex: instance.Node.MapIndex, PriorityWeight: instance.Node.Priority,
		Rendered: map[string]Rendered{},
	}
	if instance.State != scheduler.TaskNoStatus {
		converted.State = instance.State.String()
	}
	for _, try := range instance.AppendTries(nil) {
		converted.Tries = append(converted.Tries, Try{toTime(try.StartedAt), toTime(try.EndedAt)})
	}
	for _, source := range taskContext.Task.Templates {
		converted.Rendered[source] = c.renderTemplate(source, taskContext)
	}
	return converted
}

func (c runConverter) renderTemplate(source string, templateContext *template.Context) Rendered {
	return Rendered(export.RenderTemplate(c.templates.Compile(source), templateContext, c.catalogue))
}

// toTime truncates instant to a second. It returns the zero time if instant is unset.
func toTime(instant tz.Instant) time.Time {
	if !instant.IsSet() {
		return time.Time{}
	}
	return tz.Floor(instant, tz.Second).UTC()
}
