package timeline

import (
	"math"
	"slices"

	"github.com/dagtime/dagtime/engine/internal/input"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/svg"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

const (
	flagRows        = 2
	flagHeight      = 18
	flagPitch       = flagHeight + 2
	dragHandleWidth = 10
	// maxFlags is the maximum number of marks drawn with a label. Further marks are drawn as a line only.
	maxFlags = 30
)

// mark is an instant drawn as a vertical line with an optional flag.
type mark struct {
	at            tz.Instant
	label, detail message.Message
	style         *markStyle
}

type markStyle struct {
	line            svg.Style
	fill, textColor svg.Color
	// pinned keeps the flag at the edge when the instant is outside the window.
	pinned bool
}

var (
	deployMarkStyle = &markStyle{
		svg.Style{Stroke: svg.Foreground, Width: 1.6},
		svg.Foreground,
		svg.Background,
		true,
	}
	startDateMarkStyle  = &markStyle{svg.Style{Stroke: svg.Muted}, svg.Muted, svg.Background, true}
	dateMarkStyle       = &markStyle{svg.Style{Stroke: svg.Muted}, svg.Muted, svg.Background, false}
	finalDateMarkStyle  = &markStyle{svg.Style{Stroke: svg.Muted, Dash: "5 3"}, svg.Border, svg.Foreground, false}
	editMarkStyle       = &markStyle{svg.Style{Stroke: svg.Manual, Dash: "5 3"}, svg.ManualSoft, svg.Manual, false}
	transitionMarkStyle = &markStyle{
		svg.Style{Stroke: svg.Warn, Dash: "1 3", Width: 1.5},
		svg.WarnSoft,
		svg.Warn,
		false,
	}
	errorMarkStyle = &markStyle{svg.Style{Stroke: svg.Danger}, svg.Danger, svg.Background, false}
	endMarkStyle   = &markStyle{svg.Style{Stroke: svg.Muted, Opacity: 0.4}, svg.Border, svg.Foreground, false}
	// shadeMarkStyle labels the range to its right. The flag is clamped to the left edge of the window.
	shadeMarkStyle = &markStyle{svg.Style{Stroke: svg.Muted, Opacity: 0.4}, svg.Border, svg.Foreground, false}
)

// drawShades shades the pauses, and the time after the simulation.
func (p *painter) drawShades(top, bottom float64) {
	var paused svg.Path
	for _, pause := range p.history.Pauses {
		if left, right := p.ToX(pause.From), p.ToX(min(pause.Until, p.end)); right > 0 && left < p.Width {
			paused = paused.AddRect(svg.Box{X: left, Y: top, W: max(right-left, 1), H: bottom - top})
		}
	}
	p.canvas.DrawPath(paused, svg.Style{Fill: svg.Muted, Opacity: 0.1})
	if left := max(p.ToX(p.end), 0); left < p.Width {
		p.canvas.DrawPath(svg.Path{}.AddHatch(svg.Box{X: left, Y: top, W: p.Width - left, H: bottom - top}, 12),
			svg.Style{Stroke: svg.Border, Opacity: 0.7})
	}
}

// listMarks lists the track's marks, the most important first.
func (p *painter) listMarks() []*mark {
	marks := []*mark{
		{
			p.deployTime,
			message.New("timeline.switched_on"),
			message.New("timeline.switched_on_explained"),
			deployMarkStyle,
		},
	}
	if p.history.IsAlreadyRunning() {
		marks[0].label, marks[0].detail = message.New("timeline.now"), message.New("timeline.now_explained")
	}
	add := func(instant tz.Instant, style *markStyle, label, detail message.Message) {
		last := marks[len(marks)-1]
		overlaps := len(marks) > maxFlags && last.style == style && math.Abs(p.ToX(instant)-p.ToX(last.at)) < 4
		if instant.IsSet() && (style.pinned || p.Contains(instant)) && !overlaps {
			marks = append(marks, &mark{instant, label, detail, style})
		}
	}
	p.addDates(add)
	if p.Contains(p.end) {
		add(p.end, endMarkStyle, message.New("timeline.end"), message.Message{})
	} else if p.end < p.From {
		add(p.From, shadeMarkStyle, message.New("timeline.past_end"),
			message.New("timeline.past_end_explained", "at", p.formatInstant(p.end)))
	}
	for _, schedulingError := range p.history.SchedulingErrors {
		add(schedulingError.At, errorMarkStyle, message.New("timeline.trouble"),
			message.New("timeline.trouble."+string(schedulingError.Kind)))
	}
	for _, pause := range slices.Concat(p.history.Pauses, p.history.Drains) {
		if min(pause.Until, p.end) <= p.From || pause.From > p.Until {
			continue
		}
		detail := message.New("timeline.paused_for_good", "from", p.formatInstant(pause.From))
		if pause.Until != tz.MaxInstant {
			detail = message.New("timeline.paused_until", "from", p.formatInstant(pause.From),
				"until", p.formatInstant(pause.Until))
		}
		label := message.New("timeline.paused")
		switch pause.Cause {
		case scheduler.PausedByFailures:
			label = message.New("timeline.auto_paused")
		case scheduler.Draining:
			label = message.New("timeline.draining")
		}
		add(max(pause.From, p.From), shadeMarkStyle, label, detail)
	}
	for _, event := range p.history.Versions[0].Scenario.Events {
		if event.Action == scenario.Edit && event.DagID == p.history.ID && event.At >= p.deployTime &&
			event.At <= p.end {
			add(event.At, editMarkStyle, message.New("timeline.edited"),
				message.New("timeline.edited_keys", "keys", event.EditedKeys))
		}
	}
	for _, z := range p.Zones {
		// Transitions are omitted when the window spans several years.
		if p.ToPixels(180*tz.Day) <= 150 {
			break
		}
		transition := z.FindNextTransition(p.From)
		for ; transition.At < p.Until; transition = z.FindNextTransition(transition.At) {
			add(transition.At, transitionMarkStyle, formatTransitionLabel(z, transition),
				message.New("timeline.clocks_explained", "zone", z.FormatCity(), "before",
					message.FormatTimeOfDay((z.ToWall(transition.At)-tz.Wall(transition.OffsetDelta)).ToTime()),
					"after", message.FormatTimeOfDay(z.ToTime(transition.At))))
		}
	}
	return marks
}

// addDates marks start_date and end_date as first evaluated in each DAG version, and the final value of a dynamic one.
func (p *painter) addDates(add func(tz.Instant, *markStyle, message.Message, message.Message)) {
	deployments := p.history.Versions
	final := deployments[len(deployments)-1]
	for dateIndex, name := range []string{"start_date", "end_date"} {
		previous := tz.Unset
		for i, d := range deployments {
			date, style := []*scenario.Date{d.DAG.StartDate, d.DAG.EndDate}[dateIndex], dateMarkStyle
			at := d.Scenario.ResolveDate(d.DAG, date, d.DeployedAt)
			label, detail := message.New("timeline.date", "name", name), message.Message{}
			if dateIndex == 0 && i == 0 && p.deployTime >= p.From { // Otherwise the deploy time flag is the pinned one.
				style = startDateMarkStyle
			} else if i > 0 {
				label = message.New("timeline.date_edited", "name", name)
			}
			if date != nil && date.IsRelative {
				label, detail = describeDynamicDate(name, date, d.Zone)
				if last := d.Scenario.ResolveDate(d.DAG, date, p.end); d == final && last != at {
					add(last, finalDateMarkStyle, message.New("timeline.date_moved", "name", name), detail)
				}
			}
			if at != previous {
				add(at, style, label, detail)
			}
			previous = at
		}
	}
}

// describeDynamicDate returns the flag's label and the tooltip of a start_date or end_date that each parse recomputes.
func describeDynamicDate(name string, date *scenario.Date, dagZone *tz.Zone) (label, detail message.Message) {
	source := input.FormatDate(*date)
	if date.Base == scenario.ParseTime {
		return message.New("timeline.date_reparsed", "name", name),
			message.New("timeline.date_reparsed_explained", "source", source)
	}
	if date.Base == scenario.UTCMidnight {
		dagZone = tz.UTC
	}
	return message.New("timeline.date_moving", "name", name),
		message.New("timeline.date_moving_explained", "source", source, "zone", dagZone.FormatCity())
}

func formatTransitionLabel(z *tz.Zone, transition tz.Transition) message.Message {
	shift := input.FormatSeconds(int(max(transition.OffsetDelta, -transition.OffsetDelta) / tz.Second))
	if transition.OffsetDelta > 0 {
		return message.New("timeline.clocks_forward", "zone", z.FormatCity(), "shift", shift)
	}
	return message.New("timeline.clocks_back", "zone", z.FormatCity(), "shift", shift)
}
