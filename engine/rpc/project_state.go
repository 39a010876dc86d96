package rpc

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/dagtime/dagtime/engine"
	"github.com/dagtime/dagtime/engine/internal/input"
	"github.com/dagtime/dagtime/engine/internal/job"
	"github.com/dagtime/dagtime/engine/internal/link"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/overview"
	"github.com/dagtime/dagtime/engine/internal/session"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// projectState is the project of a worker. A worker opens one project, as its first request, and every later request
// contains all the settings that it depends on. A replaced worker therefore needs nothing else.
type projectState struct {
	// load returns the project for settings. It reports its progress in task.
	load func(task *projectTask, settings projectSettings) (*loadedProject, error)
	// tasks maps a name to the latest computation with that name.
	tasks map[string]*projectTask
}

// projectSettings contains the user's corrections and answers. They apply only to files.
type projectSettings struct {
	// Directories and Roots are lists with commas.
	Directories string `json:"directories"`
	Roots       string `json:"roots"`
	Airflow     string `json:"airflow"`
	// Answers and Unset are engine.ProjectOptions.Answers and UnsetVariables.
	Answers map[string]string `json:"answers"`
	Unset   []string          `json:"unset"`
}

// loadedProject contains the DAGs of files, of a project's link or of the form.
type loadedProject struct {
	// scenario has the From of a pinned link, or else any.
	scenario *scenario.Scenario
	isPinned bool
	// omissions lists what a link to scenario lacks.
	omissions []link.Omission
	// form is set if the DAGs are those of an ordinary link, whose pairs are formPairs.
	form      *link.ParseResult
	formPairs []link.Pair
	// files and imported are set if the DAGs were imported.
	files    *projectFiles
	imported *engine.ImportResult
	// marks is nil until the findings are complete.
	marks *findingMarks
}

// findingMarks is the part of the findings that the table and the dependency graph show.
type findingMarks struct {
	counts map[string]overview.FindingCounts
	// brokenSensors contains "dag_id:task_id" for each sensor that misses.
	brokenSensors []string
	// hasFixes contains the DAGs whose diagnostics stepFixes has completed.
	hasFixes map[string]bool
}

// projectRequest is part of every request about the project. Repeat the request until the response has Done.
type projectRequest struct {
	Settings projectSettings `json:"settings"`
	// Now is in seconds since the Unix epoch. The `from` of a link overrides it.
	Now    int64 `json:"now"`
	Budget int   `json:"budget"`
}

// projectStatus is part of every response about the project. The other fields are set only if Done is true.
type projectStatus struct {
	Done     bool             `json:"done"`
	Progress *projectProgress `json:"progress,omitzero"`
}

type projectProgress struct {
	Phase      string `json:"phase"`
	DoneCount  int    `json:"doneCount"`
	TotalCount int    `json:"totalCount"`
}

// projectTask is a computation that advances by one budget for each request, and keeps its result.
type projectTask struct {
	key      any
	job      *job.Job
	yield    job.YieldFunc
	progress *projectProgress
	isDone   bool
	result   any
	err      error
}

// taskContext lets the engine's API run inside a projectTask: Err yields, and then reports the task's cancellation.
type taskContext struct {
	context.Context
	yield     job.YieldFunc
	err       error
	callCount int
}

func (task *projectTask) newContext() *taskContext {
	return &taskContext{Context: context.Background(), yield: task.yield}
}

func (c *taskContext) Err() error {
	const callsPerBatch = 32 // Run costs about as much as a unit of work.
	c.callCount++
	if c.err == nil && c.callCount%callsPerBatch == 0 {
		c.err = context.Canceled
		// If the task is cancelled, yield unwinds the stack as far as Run.
		_ = job.Run(c.Context, func(job.YieldFunc) {
			for range callsPerBatch {
				c.yield()
			}
			c.err = nil
		})
	}
	return c.err
}

// projectCall is one request's path through the tasks that it depends on.
type projectCall struct {
	*projectState
	projectRequest
	catalogue message.Catalogue
	// status and err are those of the last task that was stepped.
	status projectStatus
	err    error
	// loaded and now are set by loadProject.
	loaded *loadedProject
	now    tz.Instant
}

// stepTask advances the task with name, and returns its result once it has succeeded, or else nil. If key, which must
// be comparable, differs from that of the task, it cancels the task and starts compute.
func (c *projectCall) stepTask(name string, key any, compute func(*projectTask) (any, error)) any {
	task := c.tasks[name]
	if task == nil || task.key != key {
		if task != nil {
			task.job.Cancel()
		}
		task = &projectTask{key: key}
		task.job = job.New(func(yield job.YieldFunc) {
			task.yield = yield
			task.result, task.err = compute(task)
		})
		c.tasks[name] = task
	}
	task.isDone = task.isDone || task.job.Step(c.Budget)
	c.status, c.err = projectStatus{Done: task.isDone}, task.err
	if !task.isDone || task.err != nil {
		c.status.Progress = task.progress
		return nil
	}
	return task.result
}

// loadProject advances the import or the parsing of the project. The result's loaded is nil until that has succeeded.
func (e *Server) loadProject(request projectRequest) *projectCall {
	c := &projectCall{projectState: e.project, projectRequest: request, catalogue: e.catalogue}
	if e.project == nil {
		c.err = newBadRequestError("project")
		return c
	}
	c.loaded = c.stepLoad("load", request.Settings)
	c.now = tz.Instant(request.Now) * tz.Second
	if c.loaded != nil && c.loaded.isPinned {
		c.now = c.loaded.scenario.From
	}
	return c
}

func (c *projectCall) stepLoad(name string, settings projectSettings) *loadedProject {
	loaded, _ := c.stepTask(name, fmt.Sprintf("%q", settings), func(task *projectTask) (any, error) {
		return c.load(task, settings)
	}).(*loadedProject)
	return loaded
}

// openProjectLink opens the DAGs of a project's link or of an ordinary one.
func (e *Server) openProjectLink(request openRequest) (struct{}, error) {
	load := func(*projectTask, projectSettings) (*loadedProject, error) {
		parsed := link.Parse(request.Pairs, tz.Instant(request.Now)*tz.Second)
		if parsed.Scenario == nil {
			return nil, parsed.Errors[0]
		}
		loaded := &loadedProject{
			scenario: parsed.Scenario, omissions: parsed.Omissions,
			isPinned: !parsed.FromAbsent && !slices.ContainsFunc(request.Pairs, isNowFrom),
		}
		if !slices.ContainsFunc(request.Pairs, func(pair link.Pair) bool { return pair.Key == link.ProjectKey }) {
			session.ResolveScheduleDefaults(parsed)
			loaded.form, loaded.formPairs = parsed, request.Pairs
		}
		return loaded, nil
	}
	e.project = &projectState{load: load, tasks: map[string]*projectTask{}}
	return struct{}{}, nil
}

func isNowFrom(pair link.Pair) bool {
	return pair.Key == "from" && input.Normalize(pair.Value) == "now"
}

// zoneRequest selects the display zone: Timezone as the user typed it, or else the browser's, or else UTC.
type zoneRequest struct {
	Timezone    string `json:"timezone"`
	BrowserZone string `json:"browserZone"`
}

// resolveZone returns the default zone together with the error of an invalid Timezone. That of a form is its own.
func (c *projectCall) resolveZone(request zoneRequest) (*tz.Zone, *message.FieldError) {
	defaultZone := cmp.Or(tz.Load(request.BrowserZone), tz.UTC)
	if c.loaded.form != nil {
		defaultZone = c.loaded.form.Zone
	}
	if input.Normalize(request.Timezone) == "" {
		return defaultZone, nil
	}
	zone, fieldError := input.ParseZone(request.Timezone)
	if fieldError != nil {
		return defaultZone, fieldError
	}
	return zone, nil
}

// stepOverview returns the table of the project, or nil if it is not ready.
func (c *projectCall) stepOverview(request zoneRequest) *overview.Overview {
	if c.loaded == nil {
		return nil
	}
	zone, _ := c.resolveZone(request)
	// Concurrent requests can have different zones, and must not cancel each other's task.
	o, _ := c.stepTask("overview "+zone.Name(), [...]any{c.loaded, c.now}, func(task *projectTask) (any, error) {
		options := overview.Options{Now: c.now, Zone: zone, Catalogue: c.catalogue}
		return overview.New(task.yield, c.loaded.scenario, options), nil
	}).(*overview.Overview)
	return o
}
