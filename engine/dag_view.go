package engine

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"time"

	"github.com/dagtime/dagtime/engine/internal/dependency"
	"github.com/dagtime/dagtime/engine/internal/explain"
	"github.com/dagtime/dagtime/engine/internal/export"
	"github.com/dagtime/dagtime/engine/internal/input"
	"github.com/dagtime/dagtime/engine/internal/link"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/session"
	"github.com/dagtime/dagtime/engine/internal/table"
	"github.com/dagtime/dagtime/engine/internal/template"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// ViewOptions configures a DAGView.
type ViewOptions struct {
	// DagID selects the DAG. For a link, the default is the DAG that the page shows.
	DagID string
	// Airflow, if not nil, replaces the scenario's release.
	Airflow *scenario.Release
	// Zone is the zone of the run table. The default is the DAG's.
	Zone *scenario.Zone
	// RunCount is the maximum number of runs in the table. Unless a link has `until`, the simulation is extended to
	// reach it.
	RunCount int
	// Templates are additional Jinja sources, each a column of the table.
	Templates []string
}

// DAGView is what the page shows for one DAG: the headline and the run table. It is not safe for concurrent use.
type DAGView struct {
	DAG     *scenario.DAG
	Airflow *scenario.Release
	Zone    *scenario.Zone
	// Answer states when the DAG runs, and Details explains it. Caveats are the limitations of both and of Rows.
	Answer, Details Text
	Caveats         []Text
	// Columns lists the Jinja source of each of RunRow.Cells.
	Columns []string
	// Rows starts with the first run or, for a DAG that is already running, the first that is due at or after From.
	Rows []RunRow

	engine  *Engine
	session *session.Session
	history *scheduler.History
	pairs   []link.Pair
	baseURL string
}

// RunRow is a run or a range of skipped intervals. Times are formatted in DAGView.Zone, and absent values are empty.
type RunRow struct {
	IsSkipped bool
	// IsUsual is set for a run that starts on time and succeeds. Reason describes the row in either case.
	IsUsual                                            bool
	Reason                                             Text
	Weekday, StartTime, DS, IntervalStart, IntervalEnd string
	Cells                                              []Rendered

	runIndex int
}

// ViewLink simulates the scenario in url and returns the view of one of its DAGs. now is as for ParseLink.
func (e *Engine) ViewLink(ctx context.Context, url string, now time.Time, options ViewOptions) (*DAGView, error) {
	pairs, parsed, err := parseURL(url, now)
	if err != nil {
		return nil, e.localizeError(err)
	}
	s := parsed.Scenario
	options.DagID = cmp.Or(options.DagID, findValue(pairs, "dag"), s.DAGs[0].ID)
	var view *DAGView
	if findValue(pairs, link.ProjectKey) != "" {
		view, err = e.NewDAGViewer(s).ViewDAG(ctx, options)
	} else {
		view, err = e.newView(ctx, pairs, scenario.NewInstant(now), options)
		err = e.localizeError(err)
	}
	if err == nil {
		view.baseURL = export.GetBaseURL(url)
	}
	return view, err
}

// DAGViewer returns the views of the DAGs of a project. It is safe for concurrent use.
type DAGViewer struct {
	engine   *Engine
	scenario *scenario.Scenario
	graph    *dependency.Graph
}

// NewDAGViewer returns a DAGViewer that refers to s, which must not be modified.
func (e *Engine) NewDAGViewer(s *scenario.Scenario) *DAGViewer {
	return &DAGViewer{e, s, dependency.NewGraph(s)}
}

// ViewDAG simulates one DAG with the DAGs that it waits for, from the scenario's From, and returns its view.
func (viewer *DAGViewer) ViewDAG(ctx context.Context, options ViewOptions) (*DAGView, error) {
	e, s, graph := viewer.engine, viewer.scenario, viewer.graph
	index := graph.FindDAG(options.DagID)
	if index < 0 {
		return nil, e.localizeError(newUnknownDAGError(s, options.DagID))
	}
	newView := func(dagIndices []int) (*DAGView, error) {
		pairs, notes, err := export.FormatDAGPairs(dependency.Extract(s, dagIndices), options.DagID)
		if err != nil {
			return nil, err
		}
		view, err := e.newView(ctx, pairs, s.From, options)
		if err == nil && len(notes) > 0 {
			view.Caveats = append(view.Caveats, e.localizeText(notes...))
		}
		return view, err
	}
	required := graph.ListRequired(index)
	view, err := newView(required)
	if err != nil && ctx.Err() == nil && len(required) > 1 {
		// The upstream DAGs can exceed a limit, for example in ten periods of a yearly DAG.
		caveat := e.localizeText(message.New("cli.view.without_upstreams", "why", message.AsFieldError(err).Message))
		view, err = newView(required[:1])
		if err == nil {
			view.Caveats = append(view.Caveats, caveat)
		}
	}
	return view, e.localizeError(err)
}

func newUnknownDAGError(s *scenario.Scenario, dagID string) error {
	ids := make([]string, len(s.DAGs))
	for i := range s.DAGs {
		ids[i] = s.DAGs[i].ID
	}
	fieldError := message.NewFieldError("link.no_such_dag", "id", scenario.TruncateText(dagID))
	if nearest := message.FindNearest(dagID, ids); nearest != "" {
		fieldError.AddFix(nearest)
	}
	return fieldError
}

// replacePair returns a copy of pairs in which key has value, or is absent if value is empty.
func replacePair(pairs []link.Pair, key, value string) []link.Pair {
	pairs = slices.DeleteFunc(slices.Clone(pairs), func(pair link.Pair) bool { return pair.Key == key })
	if value == "" {
		return pairs
	}
	return append(pairs, link.Pair{Key: key, Value: value})
}

func findValue(pairs []link.Pair, key string) string {
	return (&export.Options{Pairs: pairs}).GetKey(key)
}

func (e *Engine) newView(
	ctx context.Context, pairs []link.Pair, now tz.Instant, options ViewOptions,
) (*DAGView, error) {
	for _, source := range options.Templates {
		pairs = append(pairs, link.Pair{Key: "template", Value: source})
	}
	if options.Zone != nil && findValue(pairs, "zones") == "" {
		pairs = replacePair(pairs, "zones", options.Zone.Name())
	}
	if options.Airflow != nil {
		pairs = replacePair(pairs, "airflow", options.Airflow.Name)
	}
	v := &DAGView{engine: e, pairs: pairs}
	if err := v.simulate(ctx, now, options.DagID); err != nil {
		return nil, err
	}
	if v.session.ParseResult.UntilAbsent {
		if err := v.extendSimulation(ctx, now, options.RunCount); err != nil {
			return nil, err
		}
	}
	simulation := v.session.Simulation
	if len(simulation.DAGs) > 1 {
		v.pairs = replacePair(v.pairs, "dag", options.DagID)
	}
	headline := explain.NewHeadline(simulation, v.history)
	v.DAG, v.Airflow = v.history.Versions[0].DAG, simulation.Scenario.Airflow
	v.Zone = cmp.Or(options.Zone, explain.DisplayTimezone(v.history))
	v.Answer = e.localizeText(headline.Answer...)
	v.Details = e.localizeText(slices.Concat(headline.Warnings, headline.Reasons)...)
	for _, caveat := range headline.Caveats.ListAll() {
		v.Caveats = append(v.Caveats, e.localizeText(caveat))
	}
	v.fillTable(options.RunCount)
	return v, nil
}

// simulate sets v.session and v.history from v.pairs.
func (v *DAGView) simulate(ctx context.Context, now tz.Instant, dagID string) error {
	parsed := link.Parse(v.pairs, now)
	if len(parsed.Errors) > 0 {
		return parsed.Errors[0]
	}
	if parsed.Scenario.FindDAG(dagID) == nil {
		return newUnknownDAGError(parsed.Scenario, dagID)
	}
	v.session = session.New(parsed)
	if err := v.session.Simulation.RunToEnd(ctx, 0); err != nil {
		return cmp.Or(v.session.Err(), err)
	}
	v.history = v.session.FindHistory(dagID)
	return nil
}

func (v *DAGView) countRuns() int { return v.history.Runs.Len() - v.history.FirstIndex }

// extendSimulation doubles the simulated range until it has runCount runs, or until that adds none.
func (v *DAGView) extendSimulation(ctx context.Context, now tz.Instant, runCount int) error {
	for previousCount := 0; previousCount < v.countRuns() && v.countRuns() < runCount; {
		previousCount = v.countRuns()
		parsed := v.session.ParseResult
		until := min(2*parsed.Scenario.Until-parsed.Scenario.From, tz.Instant(tz.MaxWall)-tz.Day)
		extended := *v
		extended.pairs = replacePair(v.pairs, "until", input.FormatInstant(until, parsed.Zone))
		if err := extended.simulate(ctx, now, v.history.ID); err != nil {
			return err
		}
		if extended.countRuns() > previousCount {
			*v = extended
		}
	}
	return nil
}

func (v *DAGView) fillTable(runCount int) {
	rows, columns := table.New(v.history, v.Zone), v.session.ListColumns(v.history)
	for _, column := range columns {
		v.Columns = append(v.Columns, column.Source)
	}
	index := 0
	if v.history.IsAlreadyRunning() {
		index = rows.FindRowIndex(v.history.FirstIndex)
	}
	for ; index < rows.Len() && runCount > 0; index++ {
		row := rows.At(index)
		converted := RunRow{
			IsSkipped: row.RunIndex < 0, Reason: v.engine.localizeText(row.Description),
			IsUsual: row.Reason == scheduler.OnTime && row.State != scheduler.RunFailed,
			Weekday: v.engine.localizeText(row.Weekday).String(), StartTime: row.StartTime, DS: row.DS,
			IntervalStart: row.IntervalStart, IntervalEnd: row.IntervalEnd, runIndex: row.RunIndex,
		}
		if !converted.IsSkipped {
			runCount--
			converted.Cells = v.renderCells(columns, row.RunIndex)
		}
		if row.State == scheduler.RunFailed {
			reason := message.New("export.why_and_state", "why", row.Description, "state", string(row.State))
			converted.Reason = v.engine.localizeText(reason)
		}
		v.Rows = append(v.Rows, converted)
	}
}

func (v *DAGView) renderCells(columns []session.Column, runIndex int) (cells []Rendered) {
	run := v.history.Runs.At(runIndex)
	runContext := template.NewContext(v.history, &run)
	for _, column := range columns {
		compiled := v.session.CompileTemplate(column.Source)
		rendered := export.RenderTemplate(compiled, runContext.ForTask(column.Task), v.engine.catalogue)
		cells = append(cells, Rendered(rendered))
	}
	return cells
}

// Runs yields each of v.Rows that is a run, and that run with the templates of all its tasks.
func (v *DAGView) Runs() iter.Seq2[RunRow, Run] {
	return func(yield func(RunRow, Run) bool) {
		converter := runConverter{v.engine.catalogue, v.session.Simulation.Scenario.Templates, session.TemplateCache{}}
		for _, row := range v.Rows {
			if !row.IsSkipped && !yield(row, converter.convertRun(v.history, new(v.history.Runs.At(row.runIndex)))) {
				return
			}
		}
	}
}

// Export is Engine.Export for the view's scenario and DAG. The default of options.BaseURL is the page of the viewed
// link.
func (v *DAGView) Export(format Format, options ExportOptions) (Document, error) {
	options.BaseURL = cmp.Or(options.BaseURL, v.baseURL)
	return v.engine.exportSession(v.session, v.pairs, format, options)
}

// ListNeighbors returns the ids of the DAGs that the DAG dagID depends on directly, through a sensor, a trigger or an
// asset, and of those that so depend on it. Both are sorted.
func (viewer *DAGViewer) ListNeighbors(dagID string) (upstream, downstream []string) {
	graph := viewer.graph
	index := graph.FindDAG(dagID)
	if index < 0 {
		return nil, nil
	}
	return listNeighbors(graph, index, true), listNeighbors(graph, index, false)
}

func listNeighbors(graph *dependency.Graph, nodeIndex int, isUpstream bool) (ids []string) {
	edges := graph.Nodes[nodeIndex].Outgoing
	if isUpstream {
		edges = graph.Nodes[nodeIndex].Incoming
	}
	for _, edgeIndex := range edges {
		neighbor := graph.Edges[edgeIndex].Downstream
		if isUpstream {
			neighbor = graph.Edges[edgeIndex].Upstream
		}
		switch node := &graph.Nodes[neighbor]; {
		case node.Kind == dependency.AssetNode:
			ids = append(ids, listNeighbors(graph, neighbor, isUpstream)...)
		case node.Kind == dependency.DAGNode && neighbor != nodeIndex:
			ids = append(ids, node.Name)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}
