package overview

import (
	"slices"

	"github.com/dagtime/dagtime/engine/internal/svg"
	"github.com/dagtime/dagtime/engine/internal/tz"
)

const (
	histogramHeight   = 96
	maxLabelledStarts = 8
	// Runs less than minTickGap pixels apart are drawn as a band, and less than minMarkerGap apart as ticks.
	minTickGap, minMarkerGap = 4, 12
)

var (
	frequentStyle = svg.Style{Fill: svg.Accent, Opacity: 0.4}
	startStyle    = svg.Style{Fill: svg.Accent}
	shiftStyle    = svg.Style{Stroke: svg.Warn, Width: 1.5, Dash: "3 2"}
)

// loadPainter draws a load. The period spans the x coordinates from left to the drawing's width.
type loadPainter struct {
	*painter
	*load
	left float64
}

func (l *load) draw(base *painter) float64 {
	first, end := base.selectPage(len(l.rows))
	axes := svg.Axes{Zones: svg.ListDisplayZones([]*tz.Zone{l.Zone}, nil), Catalogue: l.Catalogue}
	axes.Width, axes.LabelsMidnightAsTime = base.Width, true
	gutter := axes.MeasureGutter()
	p, pitch := loadPainter{base, l, gutter}, 36.0
	if p.Width >= narrowWidth {
		pitch = 22
		for _, row := range l.rows {
			p.left = min(max(p.left, idFont.MeasureText(row.DAG.ID)+14, 110), 0.34*p.Width)
		}
	}
	// The gutter's width depends on axes.Width, which changes with p.left.
	axes.Width = p.Width - p.left + gutter
	gutter = axes.MeasureGutter()
	axes.Width = p.Width - p.left + gutter
	// The axes' scale includes their gutter, so its window starts before the period.
	axes.From, axes.Until = l.from-tz.Instant(gutter/(p.Width-p.left)*float64(l.until-l.from)), l.until

	const axesTop = histogramHeight + 3
	rowsTop := axesTop + axes.Height() + 3
	bottom := rowsTop + float64(end-first)*pitch
	p.drawHistogram()
	for i, row := range l.rows[first:end] {
		p.drawRow(row, i, rowsTop+float64(i)*pitch, pitch)
	}
	p.BeginTranslation(p.left-gutter, axesTop)
	axes.Draw(&p.Canvas)
	p.EndGroup()
	p.DrawLine(0, svg.AlignToPixel(bottom+3), p.Width, svg.AlignToPixel(bottom+3), svg.Style{Stroke: svg.Border})
	return p.drawLegend(rowsTop, bottom)
}

func (p *loadPainter) toX(t tz.Instant) float64 {
	return p.left + float64(t-p.from)/float64(p.until-p.from)*(p.Width-p.left)
}

func (p *loadPainter) drawHistogram() {
	const top, maxBaseHeight = 16, 18
	maxCount, baseCount := p.Buckets[p.peakIndex].RunCount, slices.Min(p.frequentCounts)
	scale := (histogramHeight - top) / float64(max(maxCount, 1))
	// A large constant number of frequent starts would flatten the rest, so an axis break shortens it.
	baseHeight := float64(baseCount) * scale
	hasBreak := baseHeight > 2*maxBaseHeight && baseCount >= 10
	if hasBreak {
		baseHeight, scale = maxBaseHeight, (histogramHeight-top-maxBaseHeight)/float64(max(maxCount-baseCount, 4))
	}
	if p.Width >= narrowWidth {
		p.drawFitted(0, histogramHeight-8, p.left-8, p.localize("overview.starts_per_hour"), noteFont)
	}
	baseline := svg.AlignToPixel(histogramHeight)
	p.DrawLine(p.left, baseline, p.Width, baseline, svg.Style{Stroke: svg.Border})
	labelEnd := 0.0
	for i, bucket := range p.Buckets {
		if bucket.RunCount == 0 {
			continue
		}
		x, width := p.toX(bucket.From), p.toX(bucket.Until)-p.toX(bucket.From)
		gap := min(width/6, 3)
		frequentHeight, otherHeight := baseHeight+float64(p.frequentCounts[i]-baseCount)*scale, 0.0
		if count := bucket.RunCount - p.frequentCounts[i]; count > 0 {
			otherHeight = max(float64(count)*scale, 1)
		}
		y := histogramHeight - frequentHeight - otherHeight
		p.BeginGroup("", "", p.localize("overview.bucket", "window", p.formatWindow(bucket.From, bucket.Until),
			"runs", describeRunCount(bucket.RunCount), "dags", describeDAGCount(bucket.DAGCount)))
		p.DrawRect(svg.NewBox(x+gap/2, y, width-gap, otherHeight), 0, startStyle)
		p.DrawRect(svg.NewBox(x+gap/2, y+otherHeight, width-gap, frequentHeight), 0, frequentStyle)
		p.EndGroup()
		font := svg.Font{Size: 10, Color: svg.Muted, Centred: true}
		if bucket.RunCount == maxCount {
			font.Color, font.Bold = svg.Foreground, true
		}
		label := p.localize("words.value", "value", bucket.RunCount)
		halfWidth := font.MeasureText(label) / 2
		centre := min(x+width/2, p.Width-halfWidth)
		fitsEveryBar := font.MeasureText(p.localize("words.value", "value", maxCount)) <= width && width >= 16
		if fitsEveryBar || font.Bold && centre-halfWidth > labelEnd {
			p.DrawText(centre, y-7, label, font)
			labelEnd = centre + halfWidth + 4
		}
	}
	if hasBreak {
		y, zigzag := histogramHeight-baseHeight/2, svg.Path{}.AddLine(p.left, histogramHeight-baseHeight/2)
		for x := p.left; x < p.Width; x += 8 {
			zigzag = zigzag.AddCurve('L', x+2, y-1.5, x+6, y+1.5)
		}
		p.DrawPath(zigzag, svg.Style{Stroke: svg.Background, Width: 2})
	}
}

func (p *loadPainter) drawRow(row *Row, index int, top, pitch float64) {
	starts, y, labelWidth := p.startsByClass[row.class], top+pitch-11, p.left-10
	p.BeginGroup("data-dag", row.DAG.ID, p.localize("overview.row", "dag", row.DAG.ID, "text", row.DescribeWithZone()))
	p.drawRowBackground(index, top, pitch)
	font := idFont
	if p.Width < narrowWidth {
		labelWidth = p.Width - 8
	}
	if starts.count == 0 {
		font.Color = svg.Muted
		note := row.Note
		if row.Status == Scheduled {
			note = row.DescribeWithZone()
		}
		p.drawFitted(p.left+4, y, p.Width-p.left-8, p.formatText(note), noteFont)
	} else {
		p.drawGridLines(y-min(pitch/2, 11), top+pitch)
		p.drawRuns(row, starts, y)
	}
	p.DrawText(4, top+11, font.TruncateMiddle(row.DAG.ID, labelWidth), font)
	p.EndGroup()
}

// drawGridLines draws a line every six hours of a Day, or at each midnight of a Week.
func (p *loadPainter) drawGridLines(top, bottom float64) {
	period := tz.Wall(6 * tz.Hour)
	if p.Kind == Week {
		period = tz.Day
	}
	var lines svg.Path
	for _, bucket := range p.Buckets {
		if p.Zone.ToWall(bucket.From)%period == 0 {
			x := svg.AlignToPixel(p.toX(bucket.From))
			lines = lines.AddLine(x, top, x, bottom)
		}
	}
	p.DrawPath(lines, svg.Style{Stroke: svg.Border, Opacity: 0.7})
}

// drawRuns draws starts as markers with their times, as ticks or as bands, whichever their distance permits.
func (p *loadPainter) drawRuns(row *Row, starts classStarts, y float64) {
	ranges, minGap := starts.ranges, p.Width
	for i, r := range ranges {
		if r.count > 1 {
			minGap = 0
		} else if i > 0 {
			minGap = min(minGap, p.toX(r.first)-p.toX(ranges[i-1].last))
		}
	}
	var marks svg.Path
	previousTime := ""
	for i := 0; i < len(ranges); i++ {
		first := ranges[i].first
		for i+1 < len(ranges) && p.toX(ranges[i+1].first)-p.toX(ranges[i].last) < minTickGap {
			i++
		}
		x, last := p.toX(first), ranges[i].last
		switch {
		case first == ranges[0].first && i == len(ranges)-1 && p.toX(last)-x > (p.Width-p.left)*0.9:
			// One band through the whole period shows no frequency, so it gets the schedule as a label.
			p.DrawRect(svg.NewBox(x, y-7, p.toX(last)-x, 14), 3, svg.Style{Fill: svg.Accent, Opacity: 0.2})
			font := svg.Font{Size: 10, Color: svg.Foreground}
			p.drawFitted(x+6, y, p.toX(last)-x-10, p.formatText(row.Schedule), font)
		case last != first:
			marks = marks.AddRect(svg.NewBox(x, y-4, max(p.toX(last)-x, 2), 8))
		case minGap < minMarkerGap:
			marks = marks.AddRect(svg.NewBox(x, y-4, 1.5, 8))
		default:
			marks = marks.AddShape(min(x, p.Width-7), y, startMarker).Close()
			// In a Week, only a change of the time is labelled, so that a DST shift stands out.
			text := svg.FormatTimeOfDay(first, p.Zone)
			if starts.count <= maxLabelledStarts && text != previousTime {
				p.drawTime(text, x, y, minGap)
			}
			previousTime = text
		}
	}
	style := startStyle
	if starts.isFrequent {
		style = frequentStyle
	}
	p.DrawPath(marks, style)
}

// drawTime draws text beside the marker at markerX, if it fits gap.
func (p *loadPainter) drawTime(text string, markerX, y, gap float64) {
	x, width := markerX+10, svg.ContextFont.MeasureText(text)
	if x+width > p.Width {
		x, gap = min(markerX, p.Width-7)-width-4, gap-width-14
	}
	if width+16 <= gap {
		p.DrawText(x, y, text, svg.ContextFont)
	}
}

// drawLegend draws the lines for the current time and the shifts from top to bottom, and the legend below them.
func (p *loadPainter) drawLegend(top, bottom float64) float64 {
	legend := svg.NewLegend(&p.Canvas, bottom+8, p.Width)
	p.addSwatch(legend, startStyle, "overview.legend.start")
	if slices.Max(p.frequentCounts) > 0 {
		p.addSwatch(legend, frequentStyle, "overview.legend.frequent")
	}
	drawLine := func(t tz.Instant, id string, style svg.Style) {
		if t < p.from || t >= p.until {
			return
		}
		x := svg.AlignToPixel(p.toX(t))
		p.DrawLine(x, top-3, x, bottom+3, style)
		if id != "" {
			x = legend.AddItem(p.localize(id), 2)
			p.DrawLine(x, legend.Y-7, x, legend.Y+7, style)
		}
	}
	drawLine(p.Now, "overview.legend.now", svg.Style{Stroke: svg.Foreground, Opacity: 0.5})
	id := "overview.legend.shift"
	for _, s := range p.shifts {
		drawLine(s.At, id, shiftStyle)
		id = ""
	}
	return legend.Bottom()
}
