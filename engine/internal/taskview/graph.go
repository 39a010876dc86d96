package taskview

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/svg"
)

// Graph is a left-to-right layered layout of a DAG version's tasks, with the effective priority of each and its terms.
type Graph struct {
	*scheduler.Graph
	Width, Height float64

	// These slices are indexed by task number. sums is computed lazily.
	boxes []svg.Box
	sums  []string
}

const (
	nodeHeight, nodeGapX, nodeGapY = 48, 44, 16
	graphMargin                    = 14
	// maxDrawnEdges limits the rendering time of a dense graph.
	maxDrawnEdges = 1500
)

// NewGraph assigns each task to the layer after its deepest upstream task, and sorts each layer by the mean y of the
// upstream tasks.
func NewGraph(tasks *scheduler.Graph) *Graph {
	g := &Graph{Graph: tasks, boxes: make([]svg.Box, len(tasks.Nodes)), sums: make([]string, len(tasks.Nodes))}
	var layers [][]*scheduler.Node
	depth, targetY, maxLayerSize := make([]int, len(tasks.Nodes)), make([]float64, len(tasks.Nodes)), 0
	for _, node := range tasks.Order {
		for _, parent := range node.Parents {
			depth[node.Index] = max(depth[node.Index], depth[parent.Index]+1)
		}
		if depth[node.Index] == len(layers) {
			layers = append(layers, nil)
		}
		layers[depth[node.Index]] = append(layers[depth[node.Index]], node)
		maxLayerSize = max(maxLayerSize, len(layers[depth[node.Index]]))
	}
	const pitch = nodeHeight + nodeGapY
	x := float64(graphMargin)
	for _, layer := range layers {
		width := 132.0
		for _, node := range layer {
			for _, parent := range node.Parents {
				targetY[node.Index] += g.boxes[parent.Index].Y / float64(len(node.Parents))
			}
			width = max(width, min(taskFont.MeasureText(node.ID)+46, 260))
		}
		slices.SortStableFunc(
			layer, func(a, b *scheduler.Node) int { return cmp.Compare(targetY[a.Index], targetY[b.Index]) },
		)
		// Only small graphs are centred: in a tall graph the initial window would be empty.
		top := float64(graphMargin)
		if maxLayerSize <= 5 {
			top += float64(maxLayerSize-len(layer)) * pitch / 2
		}
		for i, node := range layer {
			g.boxes[node.Index] = svg.NewBox(x, top+float64(i)*pitch, width, nodeHeight)
		}
		x += width + nodeGapX
	}
	g.Width, g.Height = x-nodeGapX+graphMargin, float64(maxLayerSize)*pitch-nodeGapY+2*graphMargin
	return g
}

// ScrollIntoView returns window, scrolled by the minimum distance that makes task visible.
func (g *Graph) ScrollIntoView(window svg.Box, task int) svg.Box {
	if box := g.boxes[task].Expand(graphMargin, graphMargin); g.Nodes[task] != nil {
		window.X = min(max(window.X, box.Right()-window.W), box.X)
		window.Y = min(max(window.Y, box.Bottom()-window.H), box.Y)
	}
	return window
}

// HitTest returns the number of the task at (x, y) in window, or -1.
func (g *Graph) HitTest(window svg.Box, x, y float64) int {
	return slices.IndexFunc(
		g.boxes, func(box svg.Box) bool { return box.W > 0 && box.Contains(window.X+x, window.Y+y) },
	)
}

// Draw returns the SVG of the region window. It highlights the tasks that contribute to the selected task's priority.
func (g *Graph) Draw(context RenderContext, window svg.Box) string {
	canvas, frame := &svg.Canvas{Palette: context.Palette}, svg.NewBox(0, 0, window.W, window.H)
	getNodeBox := func(node *scheduler.Node) svg.Box {
		box := g.boxes[node.Index]
		return svg.NewBox(box.X-window.X, box.Y-window.Y, box.W, box.H)
	}
	isContributor := make([]bool, len(g.Nodes))
	if context.Task >= 0 && g.Nodes[context.Task] != nil {
		for _, node := range g.Nodes[context.Task].ListPriorityContributors() {
			isContributor[node.Index] = true
		}
	}
	var edges, heads svg.Path
	drawn := 0
	for _, node := range g.Order {
		to := getNodeBox(node)
		for i := 0; i < len(node.Parents) && drawn < maxDrawnEdges && to.X > 0; i++ {
			from := getNodeBox(node.Parents[i])
			height := max(from.Y-to.Y, to.Y-from.Y) + nodeHeight + nodeGapY
			if svg.NewBox(from.X, min(from.Y, to.Y)-nodeGapY, to.X-from.X, height).Overlaps(frame) {
				edges, drawn = appendEdge(edges, from, to), drawn+1
			}
		}
		if len(node.Parents) > 0 && to.Expand(8, 0).Overlaps(frame) {
			heads = heads.AddShape(to.X, to.Y+to.H/2, []float64{0, 0, -7, -4, -7, 4}).Close()
		}
	}
	canvas.DrawPath(edges, svg.Style{Stroke: svg.Muted, Width: 1.2, Opacity: 0.6})
	canvas.DrawPath(heads, svg.Style{Fill: svg.Muted})

	var states cellBatch
	for _, node := range g.Order {
		box := getNodeBox(node)
		if !box.Overlaps(frame) {
			continue
		}
		canvas.DrawRect(box, 8, svg.Style{Fill: svg.Background})
		switch {
		case node.Index == context.Task:
			canvas.DrawRect(box, 8, svg.Style{Fill: svg.AccentSoft, Stroke: svg.Foreground, Width: 2})
		case isContributor[node.Index]:
			canvas.DrawRect(box, 8, svg.Style{Fill: svg.AccentSoft, Stroke: svg.Accent, Dash: "4 2.5"})
		default:
			canvas.DrawRect(box, 8, svg.Style{Fill: svg.Panel})
			canvas.DrawRect(box, 8, svg.Style{Stroke: svg.Muted, Opacity: 0.45})
		}
		if context.Run != nil {
			states.add(context.Run.TaskStateAt(node.Index, context.At), svg.NewBox(box.Right()-24, box.Y+8, 16, 16))
		}
		total, bold := strconv.Itoa(node.Priority), svg.Font{Size: 14, Color: svg.Accent, Bold: true}
		canvas.DrawText(box.X+10, box.Y+15, truncateTaskID(taskFont, node.ID, box.W-38), taskFont)
		canvas.DrawText(box.X+10, box.Y+34, total, bold)
		canvas.DrawText(
			box.X+14+bold.MeasureText(total), box.Y+35,
			g.formatPrioritySum(node, box.W-20-bold.MeasureText(total), context.Catalogue), headingFont,
		)
	}
	states.draw(canvas)
	formatText := context.Catalogue.FormatText
	return canvas.RenderDocument(
		window.W, window.H, formatText(message.New("graph.title")),
		formatText(message.New("graph.description", "count", len(g.Order))),
	)
}

// appendEdge appends a curve between the boxes from and to. An edge that spans several layers is routed between the
// rows, to avoid their nodes.
func appendEdge(p svg.Path, from, to svg.Box) svg.Path {
	addCurve := func(p svg.Path, x1, y1, x2, y2 float64) svg.Path {
		return p.AddCurve('C', (x1+x2)/2, y1, (x1+x2)/2, y2, x2, y2)
	}
	x, y := from.Right(), from.Y+from.H/2
	p = p.AddLine(x, y)
	if to.X-x > nodeGapX+1 {
		routeY := min(from.Y, to.Y) - nodeGapY/2
		p = addCurve(p, x, y, x+nodeGapX-6, routeY).AddCurve('L', to.X-nodeGapX, routeY)
		x, y = to.X-nodeGapX, routeY
	}
	return addCurve(p, x, y, to.X-6, to.Y+to.H/2)
}

// formatPrioritySum returns all terms of the priority of node if they fit availableWidth, and otherwise its own weight
// plus the sum of the others.
func (g *Graph) formatPrioritySum(node *scheduler.Node, availableWidth float64, catalogue message.Catalogue) string {
	if g.sums[node.Index] == "" {
		others, terms := node.ListPriorityContributors(), []string{strconv.Itoa(node.PriorityWeight)}
		for _, other := range others[:min(len(others), 20)] {
			terms = append(terms, strconv.Itoa(other.PriorityWeight))
		}
		texts := []string{
			"= " + strings.Join(terms, " + "),
			"= " + terms[0] + " + " + strconv.Itoa(node.Priority-node.PriorityWeight), " ",
		}
		if len(others) == 0 {
			texts[0], texts[1] = catalogue.FormatText(message.New("graph.own")), " "
		}
		g.sums[node.Index] = headingFont.SelectFittingText(availableWidth, texts...)
	}
	return g.sums[node.Index]
}
