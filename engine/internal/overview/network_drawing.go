package overview

import (
	"math"

	"github.com/dagtime/dagtime/engine/internal/dependency"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/svg"
)

const (
	nodeRadius   = 4.5
	maxLanePitch = 26
	// componentGap is the vertical space between components.
	componentGap = 13
)

// edgeStyles is indexed by edgeClass. A later class is drawn over an earlier one.
var edgeStyles = [...]struct {
	legendID string
	color    svg.Color
}{
	{"overview.legend.asset", svg.Muted}, {"overview.legend.trigger", svg.Manual},
	{"overview.legend.sensor", svg.Accent}, {"overview.legend.unresolved", svg.Warn},
	{"overview.legend.broken", svg.Danger},
}

// networkPainter draws the rows [first, end) of a network.
type networkPainter struct {
	*painter
	*network
	first, end int
	// centres has the y coordinate of each row, and rightLanes its last occupied lane. Both start at the row first.
	centres    []float64
	rightLanes []int
	// lanePitches is keyed by component.
	lanePitches map[int]float64
	rowHeight   float64
}

func (n *network) draw(base *painter) float64 {
	p := networkPainter{painter: base, network: n, lanePitches: map[int]float64{}, rowHeight: 26}
	p.first, p.end = p.selectPage(len(n.order))
	if p.first == p.end {
		return 1
	}
	if p.Width < narrowWidth {
		p.rowHeight = 38
	}
	bottom := p.layOutRows()
	detailX := 0.0
	for i, node := range n.order[p.first:p.end] {
		detailX = max(detailX, p.getX(node, p.rightLanes[i])+idFont.MeasureText(n.graph.Nodes[node].Name)+40)
	}
	for i, node := range n.order[p.first:p.end] {
		p.drawRow(node, i, min(detailX, 0.56*p.Width))
	}
	legend := svg.NewLegend(&p.Canvas, bottom+8, p.Width)
	p.DrawLine(0, svg.AlignToPixel(bottom+3), p.Width, svg.AlignToPixel(bottom+3), svg.Style{Stroke: svg.Border})
	p.drawEdges(legend, bottom)
	return legend.Bottom()
}

// layOutRows sets centres, rightLanes and lanePitches, and returns the bottom of the last row.
func (p *networkPainter) layOutRows() (bottom float64) {
	for row := p.first; row < p.end; row++ {
		if row > p.first && p.positions[p.order[row]].component == row {
			y := svg.AlignToPixel(bottom + componentGap/2)
			p.DrawLine(0, y, p.Width, y, svg.Style{Stroke: svg.Border})
			bottom += componentGap
		}
		p.centres, bottom = append(p.centres, svg.AlignToPixel(bottom+p.rowHeight/2)), bottom+p.rowHeight
	}
	p.rightLanes = make([]int, p.end-p.first)
	for _, node := range p.order {
		position := p.positions[node]
		for row := max(position.firstRow, p.first); row <= min(position.lastRow, p.end-1); row++ {
			p.rightLanes[row-p.first] = max(p.rightLanes[row-p.first], position.lane)
			pitch, found := p.lanePitches[position.component]
			if fitting := min(0.36*p.Width/float64(position.lane+1), maxLanePitch); !found || fitting < pitch {
				p.lanePitches[position.component] = fitting
			}
		}
	}
	return bottom
}

// getX returns the x coordinate of lane in the component of node.
func (p *networkPainter) getX(node, lane int) float64 {
	return svg.AlignToPixel(10 + float64(lane)*p.lanePitches[p.positions[node].component])
}

func (p *networkPainter) drawRow(index, offset int, detailX float64) {
	node, y := &p.graph.Nodes[index], p.centres[offset]
	detail, detailFont := p.describeNode(index)
	dagID := ""
	if node.Kind == dependency.DAGNode {
		dagID = node.Name
	}
	p.BeginGroup("data-dag", dagID, p.localize("overview.row", "dag", node.Name, "text", detail))
	p.DrawRect(svg.NewBox(0, y-p.rowHeight/2, p.Width, p.rowHeight), 3, svg.Style{Fill: svg.Background})
	style, font := svg.Style{Fill: svg.AccentSoft, Stroke: svg.Accent, Width: 1.5}, idFont
	if node.Kind != dependency.DAGNode {
		style.Fill, style.Stroke, font.Color = svg.Panel, svg.Muted, svg.Muted
	}
	if class := p.findNodeProblem(index).class; class > 0 {
		style.Fill, style.Stroke, font.Color = svg.Background, edgeStyles[class].color, edgeStyles[class].color
	}
	x := p.getX(index, p.positions[index].lane)
	if node.Kind == dependency.AssetNode {
		p.DrawPath(svg.Path{}.AddShape(x, y, []float64{-5.5, 0, 0, -5.5, 5.5, 0, 0, 5.5}).Close(), style)
	} else {
		p.DrawRect(svg.NewBox(x, y, 0, 0).Expand(nodeRadius, nodeRadius), nodeRadius, style)
	}
	x = p.getX(index, p.rightLanes[offset]) + 12
	nameY, nameWidth := y, detailX-x-12
	if p.Width < narrowWidth {
		nameY, nameWidth, detailX, y = y-7, p.Width-x, x, y+9
	}
	p.DrawText(x, nameY, font.TruncateMiddle(node.Name, nameWidth), font)
	p.drawFitted(detailX, y, p.Width-detailX, p.formatText(detail), detailFont)
	p.EndGroup()
}

// describeNode returns the text beside a node: its first problem, or else its schedule or its kind.
func (p *networkPainter) describeNode(index int) (message.Message, svg.Font) {
	node, found := &p.graph.Nodes[index], p.findNodeProblem(index)
	for _, edge := range node.Incoming {
		if found.class == 0 {
			found = p.findSensorProblem(&p.graph.Edges[edge])
		}
	}
	switch {
	case found.class > 0:
		return found.description, svg.Font{Size: noteFont.Size, Color: edgeStyles[found.class].color}
	case node.Kind == dependency.AssetNode:
		return message.New("overview.asset"), noteFont
	case node.Kind == dependency.UnknownDAG:
		return message.New("overview.templated_id"), noteFont
	}
	description := p.Rows[index].DescribeWithZone()
	for _, edge := range node.Incoming {
		if p.graph.Edges[edge].Upstream == index {
			return message.New("overview.self_reference", "schedule", description), noteFont
		}
	}
	return description, noteFont
}

func (p *networkPainter) classifyEdge(edge *dependency.Edge) edgeClass {
	switch class := p.findEdgeProblem(edge).class; {
	case class > 0:
		return class
	case edge.Kind == dependency.Sensor:
		return sensorEdge
	case edge.Kind == dependency.Trigger:
		return triggerEdge
	}
	return assetEdge
}

// drawEdges draws each edge along the lane of its upstream node, then along the row of its downstream node. Only the
// second part has the edge's colour, because edges share the first.
func (p *networkPainter) drawEdges(legend *svg.Legend, bottom float64) {
	getY := func(row int) float64 {
		switch {
		case row < p.first:
			return -p.rowHeight
		case row >= p.end:
			return bottom + p.rowHeight
		}
		return p.centres[row-p.first]
	}
	var trunks svg.Path
	var branches, heads [len(edgeStyles)]svg.Path
	for _, node := range p.order {
		from := p.positions[node]
		if from.lastRow < p.first || from.firstRow >= p.end {
			continue
		}
		x, y := p.getX(node, from.lane), getY(from.row)
		radius := min(p.lanePitches[from.component]/3, 7)
		for _, row := range []int{from.firstRow, from.lastRow} {
			if direction := math.Copysign(1, float64(row-from.row)); row != from.row {
				start, end := y+direction*(nodeRadius+1), getY(row)-direction*radius
				trunks = trunks.AddLine(x, min(max(start, 0), bottom), x, min(max(end, 0), bottom))
			}
		}
		for _, index := range p.graph.Nodes[node].Outgoing {
			edge := &p.graph.Edges[index]
			to := p.positions[edge.Downstream]
			if to.row < p.first || to.row >= p.end || to.row == from.row {
				continue
			}
			class, toX, toY := p.classifyEdge(edge), p.getX(node, to.lane), getY(to.row)
			dx, dy := math.Copysign(1, toX-x), math.Copysign(1, float64(to.row-from.row))
			tip := toX - dx*(nodeRadius+1.5)
			branches[class] = branches[class].AddLine(x, toY-dy*radius).AddCurve('Q', x, toY, x+dx*radius, toY).
				AddCurve('L', tip-dx*3, toY)
			heads[class] = heads[class].AddShape(tip, toY, []float64{0, 0, -dx * 6, -3.5, -dx * 6, 3.5}).Close()
		}
	}
	p.DrawPath(trunks, svg.Style{Stroke: svg.Muted, Width: 1.3, Opacity: 0.6})
	for class, style := range edgeStyles {
		if len(heads[class]) == 0 {
			continue
		}
		x := legend.AddItem(p.localize(style.legendID), 18)
		stroke := svg.Style{Stroke: style.color, Width: 1.3}
		if edgeClass(class) >= unresolvedEdge {
			stroke.Dash = "3 2"
		}
		p.DrawPath(branches[class].AddLine(x, legend.Y, x+14, legend.Y), stroke)
		sampleHead := []float64{0, 0, -6, -3.5, -6, 3.5}
		p.DrawPath(heads[class].AddShape(x+18, legend.Y, sampleHead).Close(), svg.Style{Fill: style.color})
	}
}
