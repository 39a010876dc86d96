package overview

import (
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/svg"
	"github.com/dagtime/dagtime/engine/internal/tz"
)

// The opacities of the days with the fewest and the most runs. Text stays legible on both.
const minHeat, maxHeat = 0.2, 0.5

var (
	lateStyle  = svg.Style{Fill: svg.WarnSoft}
	todayStyle = svg.Style{Stroke: svg.Foreground, Width: 1.5}
	hatchStyle = svg.Style{Stroke: svg.Muted, Opacity: 0.4}
)

type calendarPainter struct {
	*painter
	*calendar
	hasLate, hasSkipped, hasTransition, hasToday bool
}

func (c *calendar) draw(base *painter) float64 {
	p := calendarPainter{painter: base, calendar: c}
	// A month is a grid of one panel, with larger cells.
	columnCount, gap, headerHeight := 1, 0.0, 22.0
	if c.Kind == Year {
		columnCount, gap, headerHeight = min(max(int(p.Width/190), 2), 4), 16, 38
	}
	panelWidth := (p.Width + gap) / float64(columnCount)
	cellWidth, cellHeight := (panelWidth-gap+2)/7, 66.0
	if c.Kind == Year {
		cellHeight = math.Round(min(cellWidth, 24))
	} else if c.details == nil && p.Width >= narrowWidth {
		cellHeight = 82
	}
	var left, top, bottom float64
	var month time.Month
	panelIndex := -1
	for i, bucket := range c.Buckets {
		t := c.Zone.ToWall(bucket.From).ToTime()
		if t.Month() != month {
			month, panelIndex = t.Month(), panelIndex+1
			left = float64(panelIndex%columnCount) * panelWidth
			if panelIndex > 0 && left == 0 {
				top = bottom + gap - 4
			}
			p.drawHeader(t, left, top+headerHeight, cellWidth)
		}
		column := getWeekdayIndex(t)
		row := (t.Day() - column + 5) / 7
		cell := svg.NewBox(
			left+float64(column)*cellWidth, top+headerHeight+float64(row)*cellHeight, cellWidth-2, cellHeight-2,
		)
		p.drawDay(i, t.Day(), cell)
		bottom = max(bottom, cell.Bottom())
	}
	return p.drawLegend(bottom + 8)
}

// drawHeader draws the weekdays above bottom and, in a Year, the name of the month of t.
func (p *calendarPainter) drawHeader(t time.Time, left, bottom, cellWidth float64) {
	font := svg.Font{Size: 11, Color: svg.Muted, Centred: true}
	if p.Kind == Year {
		monthFont := svg.Font{Size: 12, Color: svg.Foreground, Bold: true}
		p.DrawText(left+2, bottom-29, p.formatText(formatMonth(t)), monthFont)
		font.Size = 9
	}
	for column := range 7 {
		name := p.localize("time.weekday." + strconv.Itoa((column+1)%7))
		if p.Kind == Year {
			name = string([]rune(name)[:1])
		}
		p.DrawText(left+(float64(column)+0.5)*cellWidth-1, bottom-10, name, font)
	}
}

func (p *calendarPainter) getHeatStyle(runCount int) svg.Style {
	// The scale spans at least a quarter of maxCount, so that a small difference between large counts looks small.
	fraction := float64(runCount-p.minCount) / float64(max(p.maxCount-p.minCount, p.maxCount/4, 1))
	return svg.Style{Fill: svg.Accent, Opacity: math.Round(10*(minHeat+(maxHeat-minHeat)*fraction)) / 10}
}

func (p *calendarPainter) drawDay(index, dayNumber int, cell svg.Box) {
	bucket := p.Buckets[index]
	p.BeginGroup("data-date", formatDate(p.Zone.ToWall(bucket.From)), p.formatText(p.describeDay(index)))
	style, font := svg.Style{Fill: svg.Panel}, noteFont
	if bucket.RunCount > 0 {
		style, font.Color = p.getHeatStyle(bucket.RunCount), svg.Foreground
		if p.details != nil && p.details[index].isLate {
			style, p.hasLate = lateStyle, true
		}
	}
	p.DrawRect(cell, 3, style)
	// In a project, a few skipped intervals do not justify hatching a day that has runs.
	if bucket.SkippedCount > 0 && (p.details != nil || bucket.RunCount == 0) {
		p.DrawPath(svg.Path{}.AddHatch(cell, 7), hatchStyle)
		p.hasSkipped = true
	}
	isInDay := func(s shift) bool { return bucket.From <= s.At && s.At < bucket.Until }
	if bucket.Until-bucket.From != tz.Day || slices.ContainsFunc(p.shifts, isInDay) {
		p.DrawRect(cell.Expand(-0.75, -0.75), 3, shiftStyle)
		p.hasTransition = true
	}
	if bucket.From <= p.Now && p.Now < bucket.Until {
		p.DrawRect(cell.Expand(-0.75, -0.75), 3, todayStyle)
		font.Bold, p.hasToday = true, true
	}
	if p.Kind == Year {
		font.Size, font.Centred = 10, true
		p.DrawText(cell.X+cell.W/2, cell.Y+cell.H/2, strconv.Itoa(dayNumber), font)
	} else {
		p.drawDayText(index, dayNumber, cell.Expand(-min(cell.W/14, 7), 0), font)
	}
	p.EndGroup()
}

// drawDayText draws the three lines of a day in a Month, each in the longest form that fits cell.
func (p *calendarPainter) drawDayText(index, dayNumber int, cell svg.Box, font svg.Font) {
	bucket := p.Buckets[index]
	drawLine := func(offset float64, font svg.Font, texts ...string) {
		p.drawFitted(cell.X, cell.Y+offset, cell.W+2, font.SelectFittingText(cell.W+2, texts...), font)
	}
	drawLine(13, font, strconv.Itoa(dayNumber))
	runs, count := p.formatText(describeRunCount(bucket.RunCount)), p.localize("words.value", "value", bucket.RunCount)
	font.Size, font.Bold = min(12, cell.W/4), true
	smallFont := svg.Font{Size: min(11, cell.W/4), Color: font.Color}
	switch {
	case bucket.RunCount == 0 && bucket.SkippedCount > 0:
		drawLine(34, smallFont, p.localize("overview.skipped", "count", bucket.SkippedCount))
	case bucket.RunCount == 0:
	case p.details == nil:
		drawLine(34, font, runs, count, strconv.Itoa(bucket.RunCount))
		drawLine(51, smallFont, p.formatText(describeDAGCount(bucket.DAGCount)))
		if day := p.occasional[index]; day.count > 0 && p.Width >= narrowWidth {
			others := ""
			if day.count > 1 {
				others = " +" + strconv.Itoa(day.count-1)
			}
			smallFont.Size, smallFont.Mono = 10, true
			id := smallFont.TruncateMiddle(day.rarestID, cell.W+4-smallFont.MeasureText(others))
			p.DrawText(cell.X, cell.Y+67, id+others, smallFont)
		}
	default:
		detail := &p.details[index]
		if bucket.RunCount == 1 {
			runs = svg.FormatTimeOfDay(detail.firstStart, p.Zone)
			count = message.FormatTimeOfDay(p.Zone.ToTime(detail.firstStart))
		}
		drawLine(34, font, runs, count)
		if ds := detail.formatDS(0); ds != "" {
			shortDS := detail.formatDS(len("2006-"))
			smallFont.Mono = true
			drawLine(51, smallFont, "ds "+ds, "ds "+shortDS, shortDS, shortDS[:len("01-02")]+"…")
		}
	}
}

func (p *calendarPainter) drawLegend(top float64) float64 {
	legend := svg.NewLegend(&p.Canvas, top, p.Width)
	minStyle, maxStyle := p.getHeatStyle(p.minCount), p.getHeatStyle(p.maxCount)
	switch {
	case minStyle != maxStyle:
		p.addSwatch(legend, minStyle, "overview.runs", "count", p.minCount)
		p.addSwatch(legend, maxStyle, "overview.runs", "count", p.maxCount)
	case p.minCount < p.maxCount:
		counts := message.New("words.range", "first", p.minCount, "last", p.maxCount)
		p.addSwatch(legend, minStyle, "overview.runs", "count", counts)
	case p.maxCount > 0:
		p.addSwatch(legend, minStyle, "overview.runs", "count", p.maxCount)
	}
	if p.hasLate {
		p.addSwatch(legend, lateStyle, "overview.legend.late")
	}
	if p.hasSkipped {
		x := legend.AddItem(p.localize("overview.legend.skipped"), 12)
		p.DrawPath(svg.Path{}.AddHatch(svg.NewBox(x, legend.Y-6, 12, 12), 5), hatchStyle)
	}
	if p.hasTransition {
		p.addSwatch(legend, shiftStyle, "overview.legend.shift")
	}
	if p.hasToday {
		p.addSwatch(legend, todayStyle, "overview.legend.today")
	}
	if p.Kind == Month && p.details != nil && p.maxCount > 0 && p.Width < narrowWidth {
		legend.AddItem(p.localize("overview.legend.ds"), 0)
	}
	isNamed := func(day occasionalDAGs) bool { return day.count > 0 }
	if p.Kind == Month && p.Width >= narrowWidth && slices.ContainsFunc(p.occasional, isNamed) {
		legend.AddItem(p.localize("overview.legend.not_daily"), 0)
	}
	return legend.Bottom()
}
