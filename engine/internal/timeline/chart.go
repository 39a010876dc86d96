// Package timeline draws each run's data interval, connected to the instant at which the run starts. A Chart draws only
// the visible window: a waterfall for few runs, and otherwise one lane for each kind of run. A Controller converts
// pointer and keyboard events into windows and selections.
package timeline

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/link"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/svg"
	"github.com/dagtime/dagtime/engine/internal/tz"
)

const (
	rowPitch         = 26
	minRowPitch      = 16
	minRows, maxRows = 4, 10
	// maxWaterfallRows is the number of rows that fit in the tallest track at minRowPitch.
	maxWaterfallRows = maxRows * rowPitch / minRowPitch
)

var (
	labelFont = svg.Font{Size: 11, Color: svg.Foreground, Mono: true}
	noteFont  = svg.Font{Size: 11, Color: svg.Muted}
	titleFont = svg.Font{Size: 13, Color: svg.Foreground, Bold: true}
)

// Chart is a stack of histories under shared axes.
type Chart struct {
	svg.Axes
	Tracks  []*Track
	Palette *svg.Palette
	// IsDraggable draws the deploy time flag as a drag handle.
	IsDraggable bool
	// Selection, if not nil, is the time range or instant that the user is selecting.
	Selection *svg.Window
}

// ListZones returns the zones of the axes: those of the DAG, its schedule and the link, then the user's additional
// zones.
func ListZones(history *scheduler.History, parsed *link.ParseResult) []*tz.Zone {
	d := history.Versions[0]
	return svg.ListDisplayZones([]*tz.Zone{d.Zone, cmp.Or(d.Schedule.Timezone, d.Zone), parsed.Zone}, parsed.Zones)
}

// Rendering is a drawn chart.
type Rendering struct {
	SVG    string
	Height float64
	// Handle is the box of the first track's deploy time flag. It is empty if that is outside the window.
	Handle svg.Box
	// targets are in the order of painting.
	targets []HitTarget
}

// HitTarget is an area of a Rendering that has a tooltip.
type HitTarget struct {
	svg.Box
	Track *Track
	// RunIndex is an index into the track's runs, or -1.
	RunIndex int
	// Skipped is the run that a skipped interval would have had, or nil.
	Skipped *scheduler.DagRun
	// Describe returns the lines of the tooltip.
	Describe func() []message.Message
}

// FindTarget finds the topmost target at a point, or nil.
func (p *Rendering) FindTarget(x, y float64) *HitTarget {
	for i := len(p.targets) - 1; i >= 0; i-- {
		if p.targets[i].Contains(x, y) {
			return &p.targets[i]
		}
	}
	return nil
}

// painter is the state of drawing a Chart. Track is the current track.
type painter struct {
	Chart
	*Track
	Rendering
	canvas *svg.Canvas
	// plot is the area of the track that contains runs.
	plot svg.Box
	// descriptions are the sentences of the SVG's accessible description.
	descriptions []string
	// runPositions and plotTops locate the ends of arrows. They are nil in a chart without links.
	runPositions map[*Track][]runPosition
	plotTops     map[*Track]float64
}

// Draw draws the chart's window.
func (c *Chart) Draw() *Rendering {
	p := &painter{Chart: *c, canvas: &svg.Canvas{Palette: c.Palette}}
	c.Axes.Draw(p.canvas)
	y := c.Height()
	main := c.Tracks[0]
	if main.links != nil {
		p.Tracks = slices.Concat(c.Tracks, main.linkedTracks)
		p.runPositions, p.plotTops = map[*Track][]runPosition{}, map[*Track]float64{}
	}
	for _, p.Track = range p.Tracks {
		y = p.drawTrack(y)
	}
	for i := range main.links {
		p.drawArrows(&main.links[i])
	}
	if c.Selection != nil {
		left, right := c.ToX(c.Selection.From), c.ToX(c.Selection.Until)
		p.canvas.DrawRect(svg.Box{X: left, W: right - left, H: y}, 0, svg.Style{Fill: svg.Manual, Opacity: 0.2})
		p.canvas.DrawPath(svg.Path{}.AddLine(left, 0, left, y).AddLine(right, 0, right, y),
			svg.Style{Stroke: svg.Manual, Width: 1.5})
	}
	p.Height = p.drawLegend(y + 6)
	title := p.localize("timeline.title", "from", p.formatInstant(c.From), "until", p.formatInstant(c.Until))
	p.SVG = p.canvas.RenderDocument(c.Width, p.Height, title, strings.Join(p.descriptions, " "))
	return &p.Rendering
}

func (p *painter) drawTrack(top float64) (bottom float64) {
	if p.Title != "" {
		p.canvas.DrawText(0, top+16, titleFont.TruncateText(p.Title, p.Width), titleFont)
		p.addDescription(message.New("timeline.track", "title", p.Title))
		top += 28
	}
	p.plot = svg.Box{Y: top + flagRows*flagPitch + 2, W: p.Width, H: float64(p.rowCount) * rowPitch}
	if slices.ContainsFunc(p.Tracks[0].links, func(link dagLink) bool { return link.target == p.Track }) {
		p.plot.Y += missRowHeight
	}
	bottom = p.plot.Bottom() + 4
	if p.plotTops != nil {
		p.plotTops[p.Track] = p.plot.Y
	}
	p.drawShades(top, bottom)
	p.DrawGridLines(p.canvas, top, bottom)
	p.drawMarks(top, bottom)

	ranges, rows := make([]*visibleRange, len(p.series)), 0
	for i, s := range p.series {
		ranges[i] = p.computeVisibleRange(s, p.Window)
		rows += ranges[i].rowCount()
	}
	switch {
	case rows == 0:
		p.drawEmpty()
	case float64(rows)*minRowPitch <= p.plot.H:
		p.drawWaterfall(ranges, min(p.plot.H/float64(rows), rowPitch+4))
	default:
		p.drawLanes(ranges)
	}
	p.canvas.DrawLine(0, svg.AlignToPixel(bottom), p.Width, svg.AlignToPixel(bottom), svg.Style{Stroke: svg.Border})
	return bottom + 1
}

// describeAbsentRuns explains a window that contains no run.
func (t *Track) describeAbsentRuns() message.Message {
	switch {
	case t.history.Versions[0].DAG.HasUnknownSchedule():
		return message.New("timeline.unknown_schedule")
	case t.history.Runs.Len() == 0:
		return message.New("timeline.none")
	}
	return message.New("timeline.none_in_view")
}

func (p *painter) drawEmpty() {
	note := p.describeAbsentRuns()
	font := svg.Font{Size: 13, Color: svg.Muted}
	text := p.Catalogue.FormatText(note)
	p.drawLabel((p.Width-font.MeasureText(text))/2, p.plot.Y+p.plot.H/2-10, text, font, svg.Background)
	p.addDescription(note)
}

// drawLabel draws text on a rectangle of the background color, so that no line crosses it.
func (p *painter) drawLabel(x, y float64, text string, font svg.Font, background svg.Color) {
	p.canvas.DrawRect(svg.Box{X: x - 2, Y: y - 7, W: font.MeasureText(text) + 4, H: 14}, 3, svg.Style{Fill: background})
	p.canvas.DrawText(x, y, text, font)
}

func (p *painter) localize(id string, namesAndValues ...any) string {
	return p.Catalogue.FormatText(message.New(id, namesAndValues...))
}

func (p *painter) formatInstant(t tz.Instant) message.Message {
	return svg.FormatInstant(t, p.Zones[0])
}

// addDescription appends parts as one sentence to descriptions.
func (p *painter) addDescription(parts ...message.Message) {
	p.descriptions = append(p.descriptions, p.localize("timeline.sentence", "parts", parts))
}

// addTooltip adds a HitTarget for box.
func (p *painter) addTooltip(box svg.Box, describe func() []message.Message) {
	p.targets = append(p.targets, HitTarget{box, p.Track, -1, nil, describe})
}

// addRunTarget adds a HitTarget for the run or skipped interval e.
func (p *painter) addRunTarget(box svg.Box, e *indexedRun) {
	track, zones := p.Track, p.Zones
	p.addTooltip(box, func() []message.Message { return track.describeRun(e, zones) })
	if target := &p.targets[len(p.targets)-1]; getRunKind(e).isSkipped() {
		target.Skipped = &e.DagRun
	} else {
		target.RunIndex = e.index
		if p.runPositions != nil {
			p.runPositions[track] = append(p.runPositions[track], runPosition{e, box.Y + box.H/2})
		}
	}
}
