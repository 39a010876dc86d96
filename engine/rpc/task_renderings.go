package rpc

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/jinja"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/table"
	"github.com/dagtime/dagtime/engine/internal/template"
	"github.com/dagtime/dagtime/engine/scenario"
)

const (
	// rowExcerptBytes is the maximum length of an excerpt in the list of task templates.
	rowExcerptBytes = 76
	// maxDateValues is the maximum length of taskRenderings.Dates.
	maxDateValues = 8
)

// taskRenderings contains the rendered task templates of one run.
type taskRenderings struct {
	// StartTime is the run's start in the table's zone, or empty.
	StartTime string `json:"starts"`
	// Dates is sorted by descending task count. Groups is sorted by rank.
	Dates  []*dateValue      `json:"dates" ts:"nonnull"`
	Groups []*renderingGroup `json:"groups" ts:"nonnull"`
	// IsPending is true, and the lists are empty, if a quickRequest had too few steps.
	IsPending bool `json:"pending,omitempty"`
}

// dateValue is the value of a date-bearing tag, with the tasks in which it has that value.
type dateValue struct {
	Expression string      `json:"expression"`
	Value      textSegment `json:"value"`
	TaskIDs    []string    `json:"taskIds"`
}

// renderingGroup is a template with the tasks for which it has the same outcome.
type renderingGroup struct {
	TaskIDs []string `json:"taskIds"`
	// TemplateIndex is the template's index in the first of those tasks.
	TemplateIndex int       `json:"templateIndex"`
	Excerpt       rendering `json:"excerpt"`
	// Expression is the template's source if it is a single tag with a value, and otherwise empty.
	Expression string `json:"expression"`

	rank int
}

// The ranks order the groups.
const (
	rankFailure = iota
	rankKnownDate
	rankUnknownDate
	rankOther
)

// renderingCollector merges the identical outcomes of one run's tasks.
type renderingCollector struct {
	taskRenderings
	engine *Server
	budget *renderBudget
	// groupsByKey is keyed by source and outcome, and datesByKey by expression and value.
	groupsByKey map[[2]string]*renderingGroup
	datesByKey  map[[2]string]*dateValue
}

// listTaskRenderings returns an excerpt of each template of each task that has an instance in request.RunIndex.
func (e *Server) listTaskRenderings(request renderRequest) (taskRenderings, error) {
	history := e.currentSession.FindHistory(request.DAG)
	if !hasRun(history, request.RunIndex) {
		return taskRenderings{}, message.NewFieldError("page.no_such_run")
	}
	run := new(history.Runs.At(request.RunIndex))
	c := renderingCollector{
		engine:      e,
		budget:      e.newRenderBudget(request.quickRequest, maxRunSteps),
		groupsByKey: map[[2]string]*renderingGroup{},
		datesByKey:  map[[2]string]*dateValue{},
		StartTime:   table.FormatTimestamp(run.StartedAt, e.currentSession.GetTable(history).Zone),
		Dates:       []*dateValue{},
		Groups:      []*renderingGroup{},
	}
	context := template.NewContext(history, run)
	for _, node := range run.Version.Graph.Nodes {
		if node == nil || len(node.Templates)+len(node.ContextKeys) == 0 {
			continue
		}
		instances := history.WithTasks(run).Tasks
		if node.Index < len(instances) && instances[node.Index].State != scheduler.TaskAbsent {
			c.addTask(context.ForTask(node.Task))
		}
		if request.IsQuick && c.budget.steps <= 0 {
			return taskRenderings{Dates: []*dateValue{}, Groups: []*renderingGroup{}, IsPending: true}, nil
		}
	}
	slices.SortStableFunc(c.Groups, func(a, b *renderingGroup) int { return cmp.Compare(a.rank, b.rank) })
	slices.SortStableFunc(c.Dates, func(a, b *dateValue) int {
		return cmp.Or(cmp.Compare(a.Value.Unknown, b.Value.Unknown), cmp.Compare(len(b.TaskIDs), len(a.TaskIDs)))
	})
	c.Dates = c.Dates[:min(len(c.Dates), maxDateValues)]
	return c.taskRenderings, nil
}

func (c *renderingCollector) addTask(context *template.Context) {
	task := context.Task
	for index, source := range task.Templates {
		result, isRendered := c.budget.renderTemplate(source, context)
		key := [2]string{source, result.Text}
		if result.Failure != nil {
			key[1] = c.engine.catalogue.FormatText(result.Failure.ToMessage())
		}
		group := c.groupsByKey[key]
		if group == nil {
			group = &renderingGroup{TemplateIndex: index, Excerpt: rendering{Skipped: true}, rank: getRank(result)}
			if isRendered {
				group.Excerpt = c.engine.newExcerpt(result, rowExcerptBytes)
			}
			if len(result.Tags) == 1 && result.Tags[0].Source == source && result.Tags[0].HasValue() {
				group.Expression = scenario.TruncateText(source)
			}
			c.Groups, c.groupsByKey[key] = append(c.Groups, group), group
		}
		group.TaskIDs = appendTaskID(group.TaskIDs, task)
		c.addDates(result, task)
	}
	for _, name := range task.ContextKeys {
		result, _ := c.budget.renderTemplate("{{ "+name+" }}", context)
		c.addDates(result, task)
	}
}

// addDates adds the first value of each date-bearing {{ }} tag of result, unless nothing of it is known.
func (c *renderingCollector) addDates(result template.Result, task *scenario.Task) {
	seenOffsets := map[int]bool{}
	for _, tag := range result.Tags {
		if !tag.IsDate || seenOffsets[tag.Start] || !tag.HasValue() || !strings.HasPrefix(tag.Source, "{{") {
			continue
		}
		seenOffsets[tag.Start] = true
		key := [2]string{jinja.NormalizeTag(tag.Source), scenario.TruncateText(tag.Value)}
		date := c.datesByKey[key]
		if date == nil {
			date = &dateValue{Expression: key[0], Value: textSegment{Text: key[1]}}
			if !tag.Reason.IsZero() {
				date.Value.Unknown = c.engine.catalogue.FormatText(tag.Reason)
			}
			c.Dates, c.datesByKey[key] = append(c.Dates, date), date
		}
		date.TaskIDs = appendTaskID(date.TaskIDs, task)
	}
}

// appendTaskID appends task.ID unless it is already the last element of taskIDs.
func appendTaskID(taskIDs []string, task *scenario.Task) []string {
	return slices.Compact(append(taskIDs, task.ID))
}

func getRank(result template.Result) int {
	if result.Failure != nil {
		return rankFailure
	}
	rank := rankOther
	for _, tag := range result.Tags {
		if tag.IsDate && tag.Reason.IsZero() {
			return rankKnownDate
		}
		if tag.IsDate {
			rank = rankUnknownDate
		}
	}
	return rank
}

type taskRenderingRequest struct {
	renderRequest
	TaskID        string `json:"text"`
	TemplateIndex int    `json:"first"`
}

type taskRenderingResponse struct {
	Source    string    `json:"source"`
	Rendering rendering `json:"rendering"`
}

// getTaskRendering returns the source and the complete rendering of one template of a task.
func (e *Server) getTaskRendering(request taskRenderingRequest) (taskRenderingResponse, error) {
	history := e.currentSession.FindHistory(request.DAG)
	if !hasRun(history, request.RunIndex) {
		return taskRenderingResponse{}, message.NewFieldError("page.no_such_run")
	}
	run := history.Runs.At(request.RunIndex)
	task := findTask(&run, request.TaskID)
	if task == nil || request.TemplateIndex < 0 || request.TemplateIndex >= len(task.Templates) {
		return taskRenderingResponse{}, message.NewFieldError("engine.bad_request", "detail", request.TaskID)
	}
	source := task.Templates[request.TemplateIndex]
	budget := e.newRenderBudget(request.quickRequest, maxRunSteps)
	result, isRendered := budget.renderTemplate(source, template.NewContext(history, &run).ForTask(task))
	if !isRendered {
		return taskRenderingResponse{Rendering: budget.getPlaceholder()}, nil
	}
	return taskRenderingResponse{Source: source, Rendering: e.newRendering(result)}, nil
}

// findTask returns the task with taskID in run.Version, or nil.
func findTask(run *scheduler.DagRun, taskID string) *scenario.Task {
	tasks := run.Version.DAG.Tasks
	index := slices.IndexFunc(tasks, func(task scenario.Task) bool { return task.ID == taskID })
	if index < 0 {
		return nil
	}
	return &tasks[index]
}

// taskSources contains the form key and the sources of one task's templates.
type taskSources struct {
	TaskID  string   `json:"taskId"`
	Key     string   `json:"key"`
	Sources []string `json:"sources,omitempty"`
}

// listTaskSources returns the link key of each task that has templates, and the sources of the task request.Text.
func (e *Server) listTaskSources(request dagTextRequest) ([]taskSources, error) {
	history := e.currentSession.FindHistory(request.DAG)
	list := []taskSources{}
	dagIndex := slices.Index(e.currentSession.Simulation.DAGs, history)
	for taskIndex, task := range history.Versions[0].DAG.Tasks {
		if len(task.Templates) == 0 {
			continue
		}
		path := "dags[" + strconv.Itoa(dagIndex) + "].tasks[" + strconv.Itoa(taskIndex) + "].templates"
		entry := taskSources{
			TaskID: task.ID,
			Key:    e.currentSession.ParseResult.FindErrorKey(&message.FieldError{Field: path}),
		}
		if task.ID == request.Text {
			entry.Sources = task.Templates
		}
		list = append(list, entry)
	}
	return list, nil
}
