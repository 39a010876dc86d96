package rpc

import (
	"math"
	"slices"

	"github.com/dagtime/dagtime/engine/internal/explain"
	"github.com/dagtime/dagtime/engine/internal/input"
	"github.com/dagtime/dagtime/engine/internal/job"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/svg"
	"github.com/dagtime/dagtime/engine/internal/taskview"
	"github.com/dagtime/dagtime/engine/internal/tz"
)

// taskViewCache contains a session's lazily computed data for the task views.
type taskViewCache struct {
	// indexJob builds replay and gantt.
	indexJob *job.Job
	replay   *scheduler.Replay
	gantt    *taskview.Gantt
	names    map[*scheduler.History]*explain.RunNames
	grids    map[*scheduler.History]*taskview.Grid
	graphs   map[*scheduler.Graph]*taskview.Graph
	// Consecutive requests usually share the instant, run and dependency chain.
	snapshot      *scheduler.Snapshot
	run           *scheduler.DagRun
	runKey        [2]string
	chain         scheduler.Chain
	chainInstance *scheduler.TaskInstance
}

// taskRequest contains the view keys of the Tasks tab.
type taskRequest struct {
	dagRequest
	At   string `json:"at"`
	Run  string `json:"run"`
	Task string `json:"task"`
	// Index, unless it is nil, selects the instant by its index in the replay and overrides At.
	Index *int `json:"index"`
	// Now is in seconds since the Unix epoch.
	Now int64 `json:"now"`
}

func (r taskRequest) getTaskRequest() taskRequest { return r }

// taskViewContext contains the DAG, instant and selection of one request.
type taskViewContext struct {
	*Server
	*taskViewCache
	taskview.RenderContext
	request taskRequest
	sim     *scheduler.Simulation
	history *scheduler.History
}

func (e *Server) newTaskViewContext(request taskRequest) *taskViewContext {
	views := e.currentSession.tasks
	if views == nil {
		views = &taskViewCache{
			names: map[*scheduler.History]*explain.RunNames{}, grids: map[*scheduler.History]*taskview.Grid{},
			graphs: map[*scheduler.Graph]*taskview.Graph{},
		}
		e.currentSession.tasks = views
	}
	s := &taskViewContext{
		Server:        e,
		taskViewCache: views,
		request:       request,
		sim:           e.currentSession.Simulation,
		history:       e.currentSession.FindHistory(request.DAG),
	}
	s.RenderContext = taskview.RenderContext{
		At:        s.parseInstant(),
		Task:      slices.Index(s.history.TaskIDs, request.Task),
		Catalogue: e.catalogue,
		Palette:   svg.PagePalette,
	}
	if s.Task >= 0 {
		s.Run = s.getSelectedRun()
	}
	return s
}

// getDefaultAt returns the instant shown without an "at" key: the present for an already running DAG, else the end.
func (s *taskViewContext) getDefaultAt() tz.Instant {
	if s.history.IsAlreadyRunning() {
		return s.sim.Scenario.From
	}
	return s.sim.Scenario.Until
}

// parseInstant returns the requested instant, clamped to the simulated range, or the default if `at` is absent or
// invalid.
func (s *taskViewContext) parseInstant() tz.Instant {
	if index := s.request.Index; index != nil {
		instants := s.getReplay().Instants
		return instants[min(max(*index, 0), len(instants)-1)]
	}
	instant, fieldError := input.ParseInstant(
		s.request.At,
		s.currentSession.ParseResult.Zone,
		tz.Instant(s.request.Now)*tz.Second,
	)
	if fieldError != nil {
		instant = s.getDefaultAt()
	}
	return tz.Floor(min(max(instant, s.sim.Scenario.From), s.sim.Scenario.Until), tz.Second)
}

func (s *taskViewContext) getSelectedRun() *scheduler.DagRun {
	if key := [2]string{s.history.ID, s.request.Run}; key != s.runKey {
		s.runKey, s.run = key, s.getRunNames(s.history).FindByID(s.request.Run)
	}
	return s.run
}

// stepIndex builds the replay and the Gantt chart incrementally, because both visit every task instance.
func (s *taskViewContext) stepIndex(budget int) (isDone bool) {
	if s.indexJob == nil {
		cache, sim := s.taskViewCache, s.sim
		s.indexJob = job.New(func(yield job.YieldFunc) {
			cache.replay = sim.BuildReplay(yield)
			cache.gantt = taskview.NewGantt(sim, cache.replay.SlotUsages, yield)
		})
		s.currentSession.cancelJobs = s.indexJob.Cancel
	}
	return s.indexJob.Step(budget)
}

func (s *taskViewContext) finishIndex() { s.stepIndex(math.MaxInt32) }

type taskIndexRequest struct {
	taskRequest
	stepRequest
}

type taskIndexResponse struct {
	Done bool `json:"done"`
}

func (s *taskViewContext) indexTasks(request taskIndexRequest) (taskIndexResponse, error) {
	return taskIndexResponse{s.stepIndex(request.Budget)}, nil
}

func (s *taskViewContext) getReplay() *scheduler.Replay {
	s.finishIndex()
	return s.replay
}

func (s *taskViewContext) getRunNames(history *scheduler.History) *explain.RunNames {
	if s.names[history] == nil {
		s.names[history] = explain.NewRunNames(history, explain.DisplayTimezone(history))
	}
	return s.names[history]
}

func (s *taskViewContext) getExplainer() explain.DepExplainer {
	if s.snapshot == nil || s.snapshot.At != s.At {
		s.snapshot, s.chainInstance = s.sim.SnapshotAt(s.At), nil
	}
	return explain.DepExplainer{Snapshot: s.snapshot, Current: s.getRunNames(s.history), GetRunNames: s.getRunNames}
}

// getSelectedChain returns the failed dependencies of the selected task instance. It is empty without a selection.
func (s *taskViewContext) getSelectedChain() scheduler.Chain {
	if s.Run == nil {
		return scheduler.Chain{}
	}
	if explainer, ti := s.getExplainer(), &s.Run.Tasks[s.Task]; ti != s.chainInstance {
		s.chain, s.chainInstance = explainer.BuildChain(ti), ti
	}
	return s.chain
}

// formatInstant formats t as the value of a form key.
func (s *taskViewContext) formatInstant(t tz.Instant) string {
	return input.FormatInstant(t, s.currentSession.ParseResult.Zone)
}

// formatAtKey returns the value of the `at` key for t, or "" if t is the default.
func (s *taskViewContext) formatAtKey(t tz.Instant) string {
	if min(t, s.sim.Scenario.Until) == s.getDefaultAt() {
		return ""
	}
	return s.formatInstant(t)
}

// positionResponse contains only TaskCount for a DAG without tasks.
type positionResponse struct {
	TaskCount int `json:"tasks"`
	*replayPosition
}

type replayPosition struct {
	RunCount         int    `json:"runs"`
	Index            int    `json:"index"`
	IsExact          bool   `json:"exact"`
	LastIndex        int    `json:"last"`
	At               string `json:"at"`
	FormattedTime    string `json:"words"`
	Zone             string `json:"zone"`
	IsAlreadyRunning bool   `json:"alreadyRunning"`
	OmittedRunCount  int    `json:"omittedRuns"`
}

// getPosition returns the index of the last state change at or before the displayed instant.
func (s *taskViewContext) getPosition(taskRequest) (positionResponse, error) {
	names := s.getRunNames(s.history)
	if len(s.history.TaskIDs) == 0 {
		return positionResponse{}, nil
	}
	instants := s.getReplay().Instants
	index, exact := slices.BinarySearch(instants, s.At)
	if !exact {
		index--
	}
	return positionResponse{len(s.history.TaskIDs), &replayPosition{
		RunCount:         names.Len(),
		Index:            index,
		IsExact:          exact,
		LastIndex:        len(instants) - 1,
		At:               s.formatAtKey(s.At),
		FormattedTime:    s.catalogue.FormatText(svg.FormatInstant(s.At, names.Zone)),
		Zone:             names.Zone.FormatCity(),
		IsAlreadyRunning: s.history.IsAlreadyRunning(),
		OmittedRunCount:  max(s.history.FirstIndex-explain.MaxPastRuns, 0),
	}}, nil
}

// stateLabel contains a task state's localized name and SVG swatch.
type stateLabel struct {
	Name   string `json:"name"`
	Swatch string `json:"swatch"`
}

func (s *taskViewContext) getStateLabel(state scheduler.TaskState) stateLabel {
	return stateLabel{taskview.FormatStateName(state, s.catalogue), taskview.RenderSwatch(state, s.Palette)}
}

func (s *taskViewContext) listLegendStates(taskRequest) ([]stateLabel, error) {
	var states []stateLabel
	for state := scheduler.TaskNoStatus; state <= scheduler.TaskRemoved; state++ {
		if s.history.CanHaveState(state) {
			states = append(states, s.getStateLabel(state))
		}
	}
	return states, nil
}

// cellKeys are the view keys that select a task instance.
type cellKeys struct {
	DAG  string `json:"dag"`
	Run  string `json:"run"`
	Task string `json:"task"`
}

func newCellKeys(history *scheduler.History, run *scheduler.DagRun, task int) *cellKeys {
	id, _ := run.ID()
	return &cellKeys{history.ID, id, history.TaskIDs[task]}
}

func getInstanceKeys(ti *scheduler.TaskInstance) *cellKeys {
	if ti == nil {
		return nil
	}
	return newCellKeys(ti.History(), ti.Run(), ti.Node.Index)
}
