package rpc

import (
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/svg"
	"github.com/dagtime/dagtime/engine/internal/taskview"
)

// maxWindowSize is the maximum width and height of a viewport, in pixels.
const maxWindowSize = 4000

// drawing contains the SVG of the viewport, the total size, and the viewport's offset.
type drawing struct {
	SVG    string  `json:"svg"`
	Width  float64 `json:"width"`
	Height float64 `json:"height"`
	X      float64 `json:"x"`
	Y      float64 `json:"y"`
}

// hitTestResult is the cell at a point. Cell is nil if there is none.
type hitTestResult struct {
	Cell    *cellKeys `json:"cell"`
	Tooltip string    `json:"tip"`
}

func (s *taskViewContext) describeCell(history *scheduler.History, run *scheduler.DagRun, task int) hitTestResult {
	state := taskview.FormatStateName(run.TaskStateAt(task, s.At), s.catalogue)
	tooltip := message.New(
		"tasks.tip", "dag", history.ID, "task", history.TaskIDs[task], "run", s.getRunNames(history).FormatName(run),
		"state", state,
	)
	return hitTestResult{newCellKeys(history, run, task), s.catalogue.FormatText(tooltip)}
}

type drawingRequest struct {
	taskRequest
	// Window is the visible part of the drawing.
	Window viewport `json:"window"`
	// Point, unless it is nil, requests a hit test instead of the drawing.
	Point *[2]float64 `json:"point"`
	// Reveal is "cell" to scroll to the selection, or "position" to scroll to the active runs.
	Reveal string `json:"reveal"`
}

type viewport struct {
	X float64 `json:"x"`
	Y float64 `json:"y"`
	W float64 `json:"w"`
	H float64 `json:"h"`
}

// drawingResponse contains a hitTestResult if the request has a Point, and otherwise a drawing.
type drawingResponse struct {
	*drawing
	*hitTestResult
}

// clampWindow returns r.Window limited to a drawing of width and height.
func (r drawingRequest) clampWindow(width, height float64) svg.Box {
	w := svg.Box(r.Window)
	w.W, w.H = min(max(w.W, 100), maxWindowSize), min(max(w.H, 0), height, maxWindowSize)
	w.X, w.Y = max(min(w.X, width-w.W), 0), max(min(w.Y, height-w.H), 0)
	return w
}

func (s *taskViewContext) getGrid() *taskview.Grid {
	if s.grids[s.history] == nil {
		s.grids[s.history] = taskview.NewGrid(s.getRunNames(s.history))
	}
	return s.grids[s.history]
}

// findActiveColumn returns the column of the first run that is running at s.At, or else of the last run that changed
// state.
func (s *taskViewContext) findActiveColumn() int {
	grid := s.getGrid()
	var found *scheduler.DagRun
	latest := s.sim.Scenario.From
	for _, run := range grid.Simulated {
		attempt := run.AttemptAt(s.At)
		if attempt.State == scheduler.RunRunning {
			found = run
			break
		}
		if changed := max(attempt.QueuedAt, attempt.EndedAt); changed >= latest {
			found, latest = run, changed
		}
	}
	if found == nil {
		return max(grid.PastCount-1, 0)
	}
	return max(grid.IndexOf(found), 0)
}

// selectCell returns the cell at column and row. If one of them is -1, it is taken from the selection.
func (s *taskViewContext) selectCell(column, row int) hitTestResult {
	grid := s.getGrid()
	if grid.Len() == 0 || column < 0 && row < 0 {
		return hitTestResult{}
	}
	run, task := s.Run, s.Task
	if column >= 0 {
		run = grid.At(column)
	} else if run == nil {
		run = grid.At(s.findActiveColumn())
	}
	if row >= 0 || task < 0 {
		task = grid.Rows[max(row, 0)]
	}
	return s.describeCell(s.history, run, task)
}

type moveRequest struct {
	taskRequest
	Columns int `json:"columns"`
	Rows    int `json:"rows"`
}

// moveSelection returns the cell at an offset from the selection or, without one, the first cell of the active column.
func (s *taskViewContext) moveSelection(request moveRequest) (hitTestResult, error) {
	grid := s.getGrid()
	if s.Run == nil {
		return s.selectCell(-1, 0), nil
	}
	column, row := grid.IndexOf(s.Run)+request.Columns, grid.Row(s.Task)+request.Rows
	return s.selectCell(min(max(column, 0), grid.Len()-1), min(max(row, 0), len(grid.Rows)-1)), nil
}

func (s *taskViewContext) drawGrid(request drawingRequest) (drawingResponse, error) {
	grid := s.getGrid()
	width, height := grid.Measure(request.clampWindow(0, 0).W)
	window := request.clampWindow(width, height)
	switch point := request.Point; {
	case point != nil:
		return drawingResponse{hitTestResult: new(s.selectCell(grid.HitTest(window, point[0], point[1])))}, nil
	case request.Reveal == "cell" && s.Run != nil:
		window = grid.ScrollIntoView(window, grid.IndexOf(s.Run), grid.Row(s.Task))
	case request.Reveal != "" && grid.Len() > 0:
		// Include the adjacent runs, which can be dependencies or dependents.
		column := s.findActiveColumn()
		for _, nearbyColumn := range []int{min(column+3, grid.Len()-1), max(column-2, 0), column} {
			window = grid.ScrollIntoView(window, nearbyColumn, -1)
		}
	}
	s.DepStatuses = s.getSelectedChain().Deps
	return drawingResponse{
		drawing: &drawing{grid.Draw(s.RenderContext, window), width, height, window.X, window.Y},
	}, nil
}

func (s *taskViewContext) drawGantt(request drawingRequest) (drawingResponse, error) {
	s.finishIndex()
	width := request.clampWindow(0, 0).W
	switch layout, point := s.gantt.Layout(s.At, width, s.getRunNames(s.history).Zone, s.catalogue), request.Point; {
	case layout == nil:
		return drawingResponse{drawing: &drawing{}}, nil
	case point != nil:
		if ti := layout.HitTest(point[0], point[1]); ti != nil {
			return drawingResponse{hitTestResult: new(s.describeCell(ti.History(), ti.Run(), ti.Node.Index))}, nil
		}
		return drawingResponse{hitTestResult: new(hitTestResult{})}, nil
	default:
		return drawingResponse{
			drawing: &drawing{
				SVG:    layout.Draw(s.RenderContext, s.getRunNames, len(s.sim.DAGs) > 1),
				Width:  width,
				Height: layout.Height,
			},
		}, nil
	}
}

func (s *taskViewContext) drawGraph(request drawingRequest) (drawingResponse, error) {
	tasks := s.history.VersionAt(s.At).Graph
	if len(tasks.Order) == 0 {
		return drawingResponse{drawing: &drawing{}}, nil
	}
	if s.graphs[tasks] == nil {
		s.graphs[tasks] = taskview.NewGraph(tasks)
	}
	graph := s.graphs[tasks]
	window := request.clampWindow(graph.Width, graph.Height)
	if point := request.Point; point != nil {
		if task := graph.HitTest(window, point[0], point[1]); task >= 0 {
			return drawingResponse{hitTestResult: new(s.selectCell(-1, s.getGrid().Row(task)))}, nil
		}
		return drawingResponse{hitTestResult: new(hitTestResult{})}, nil
	}
	if request.Reveal == "cell" && s.Task >= 0 {
		window = graph.ScrollIntoView(window, s.Task)
	}
	return drawingResponse{
		drawing: &drawing{graph.Draw(s.RenderContext, window), graph.Width, graph.Height, window.X, window.Y},
	}, nil
}
