package svg

import (
	"slices"
	"strconv"
	"time"

	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/tz"
)

const (
	axisHeight = 26
	axisPitch  = axisHeight + 2
)

var (
	zoneFont    = Font{Size: 11, Color: Foreground, Bold: true}
	ContextFont = Font{Size: 10, Color: Muted}
)

// Axes draws one row of calendar cells per zone, starting at y = 0. The zone names occupy the left gutter.
type Axes struct {
	Scale
	// Zones must not be empty. Grid lines use the first zone.
	Zones     []*tz.Zone
	Catalogue message.Catalogue
	// LabelsMidnightAsTime replaces the date in the first cell of a day with its time.
	LabelsMidnightAsTime bool
}

// ListDisplayZones returns scenarioZones followed by selectedZones, or by UTC if selectedZones is empty, without
// duplicates.
func ListDisplayZones(scenarioZones, selectedZones []*tz.Zone) (zones []*tz.Zone) {
	if len(selectedZones) == 0 {
		selectedZones = []*tz.Zone{tz.UTC}
	}
	for _, z := range slices.Concat(scenarioZones, selectedZones) {
		if !slices.ContainsFunc(zones, func(visible *tz.Zone) bool { return visible.FormatCity() == z.FormatCity() }) {
			zones = append(zones, z)
		}
	}
	return zones
}

// Height returns the total height of the axes, in pixels.
func (a *Axes) Height() float64 { return float64(len(a.Zones)) * axisPitch }

// MeasureGutter returns the width of the zone name column, in pixels.
func (a *Axes) MeasureGutter() float64 {
	width := 50.0
	for _, z := range a.Zones {
		width = max(width, zoneFont.MeasureText(z.FormatCity()))
	}
	return min(width, max(a.Width/5, 50)) + 6
}

func (a *Axes) selectUnit() Unit {
	for _, unit := range units {
		if a.ToPixels(unit.length) >= unit.minLabelWidth {
			return unit
		}
	}
	return units[len(units)-1]
}

// DrawGridLines draws a vertical line from top to bottom at each unit boundary of the first zone.
func (a *Axes) DrawGridLines(canvas *Canvas, top, bottom float64) {
	var lines Path
	unit := a.selectUnit()
	for t := unit.Next(a.From, a.Zones[0]); t < a.Until; t = unit.Next(t, a.Zones[0]) {
		x := AlignToPixel(a.ToX(t))
		lines = lines.AddLine(x, top, x, bottom)
	}
	canvas.DrawPath(lines, Style{Stroke: Border, Opacity: 0.7})
}

// Draw draws the axes on canvas.
func (a *Axes) Draw(canvas *Canvas) {
	unit, gutter := a.selectUnit(), a.MeasureGutter()
	for row, z := range a.Zones {
		y, style := float64(row)*axisPitch, Style{Fill: Border, Opacity: 0.4}
		if row == 0 {
			style = Style{Fill: AccentSoft, Opacity: 0.7}
		}
		canvas.DrawText(0, y+7, zoneFont.TruncateText(z.FormatCity(), gutter-5), zoneFont)
		canvas.DrawText(
			0, y+19, a.formatContext(unit, z.ToTime(a.ToInstant(gutter+unit.minLabelWidth*0.6))), ContextFont,
		)
		for start := unit.Previous(a.ToInstant(gutter)+1, z); start < a.Until; {
			end := unit.Next(start, z)
			left, right := max(AlignToPixel(a.ToX(start))+1, gutter), min(AlignToPixel(a.ToX(end))-1, a.Width)
			if cell := (Box{left, y, right - left, axisHeight}); cell.W > 1 {
				canvas.DrawRect(cell, 3, style)
				a.drawLabel(canvas, cell, unit, z, start)
			}
			start = end
		}
		if unit.length == week {
			a.drawDays(canvas, z, gutter, y+axisHeight)
		}
	}
}

// drawDays draws a tick mark for each day in a row of week cells.
func (a *Axes) drawDays(canvas *Canvas, z *tz.Zone, left, bottom float64) {
	var tickMarks Path
	day := Unit{length: tz.Day}
	for t := day.Next(a.ToInstant(left), z); t < a.Until; t = day.Next(t, z) {
		tickMarks = tickMarks.AddLine(AlignToPixel(a.ToX(t)), bottom-4, AlignToPixel(a.ToX(t)), bottom)
	}
	canvas.DrawPath(tickMarks, Style{Stroke: Muted, Opacity: 0.5})
}

// formatContext returns the date fields of t that the labels of unit omit.
func (a *Axes) formatContext(unit Unit, t time.Time) string {
	switch {
	case unit.length < tz.Day:
		return a.formatDate("axis.day_month", t)
	case unit.months == 0:
		return a.formatDate("axis.month_year", t)
	case unit.months < 12:
		return a.formatDate("axis.year", t)
	}
	return ""
}

// drawLabel draws the label of cell: centred for a day, month or year, and left-aligned otherwise.
func (a *Axes) drawLabel(canvas *Canvas, cell Box, unit Unit, z *tz.Zone, start tz.Instant) {
	t, font, availableWidth := z.ToTime(start), Font{Size: 11, Color: Muted}, cell.W-2
	font.Centred = unit.length == tz.Day || unit.months == 1 || unit.months == 12
	var ids []string
	switch {
	case unit.months >= 12:
		ids = []string{"axis.year"}
	case unit.months > 0:
		ids = []string{"axis.month_year", "axis.month"}
		font.Bold = t.Month() == time.January
		if font.Bold {
			ids[1] = "axis.year"
		}
	case unit.length == week:
		ids = []string{"time.day", "axis.day_month"}
	case unit.length == tz.Day:
		ids = []string{"time.day", "axis.weekday_day", "axis.day"}
		font.Bold = t.Day() == 1
		if font.Bold {
			ids = []string{"time.day", "axis.day_month", "axis.month", "axis.day"}
		}
	case a.LabelsMidnightAsTime:
	case z.ToWall(start-1).TruncateToDay() != z.ToWall(start).TruncateToDay():
		ids, font.Bold = []string{"time.day", "axis.day_month", "axis.day"}, true
	}
	if font.Bold {
		font.Color = Foreground
	}
	x := cell.X + cell.W/2
	if !font.Centred {
		x, availableWidth = cell.X+4, availableWidth-4
		if a.ToX(start)+6 < cell.X {
			return
		}
	}
	text := ""
	if ids == nil {
		text = font.SelectFittingText(availableWidth, FormatTimeOfDay(start, z), message.FormatTimeOfDay(t))
	}
	for i, id := range ids {
		// Measure widestDate, so that all cells use the same format.
		if i+1 < len(ids) &&
			font.MeasureText(a.formatDate(id, widestDate))+4 > min(availableWidth, a.ToPixels(unit.length)-4) {
			continue
		}
		text = font.SelectFittingText(availableWidth+6, a.formatDate(id, t))
		break
	}
	if text != "" {
		canvas.DrawText(x, cell.Y+cell.H/2, text, font)
	}
}

var widestDate = tz.Date(2020, time.May, 20).ToTime()

func (a *Axes) formatDate(id string, t time.Time) string {
	return a.Catalogue.FormatText(message.New(
		id, "weekday", message.FormatWeekday(t), "day", t.Day(), "month", message.FormatMonth(t),
		"year", strconv.Itoa(t.Year()),
	))
}

// FormatTimeOfDay returns the time of t in zone, with the zone abbreviation if it is in a DST fold: "01:30 EST".
func FormatTimeOfDay(t tz.Instant, zone *tz.Zone) string {
	clock := message.FormatTimeOfDay(zone.ToTime(t))
	if zone.Resolve(zone.ToWall(t)).Occurrence == tz.Fold {
		clock += " " + zone.FindPeriod(t).Abbreviation
	}
	return clock
}

// FormatInstant returns the date, time and zone of t: "Fri 4 Aug 2023, 10:00 Seoul".
func FormatInstant(t tz.Instant, zone *tz.Zone) message.Message {
	return message.New(
		"axis.moment", "day", message.FormatDay(zone.ToTime(t), true), "clock", FormatTimeOfDay(t, zone),
		"zone", zone.FormatCity(),
	)
}
