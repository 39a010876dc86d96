package timeline

import (
	"time"

	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/svg"
	"github.com/dagtime/dagtime/engine/internal/tz"
)

// maxTooltipZones is the maximum number of zones in a tooltip.
const maxTooltipZones = 4

func formatDS(run *indexedRun) string { return run.LogicalDate.UTC().Format(time.DateOnly) }

// appendZoneLines appends one line for t in each of zones. The first line uses the message id.
func appendZoneLines(lines []message.Message, id string, t tz.Instant, zones []*tz.Zone) []message.Message {
	for _, z := range zones[:min(len(zones), maxTooltipZones)] {
		lines, id = append(lines, message.New(id, "at", svg.FormatInstant(t, z))), "timeline.also"
	}
	return lines
}

// describeRun returns the tooltip lines of run.
func (t *Track) describeRun(run *indexedRun, zones []*tz.Zone) []message.Message {
	lines := []message.Message{
		message.New("timeline.heading", "reason", message.New("timeline.reason."+string(run.Reason)),
			"name", formatRunName(run)),
	}
	if run.StartedAt.IsSet() {
		lines = appendZoneLines(lines, "timeline.starts", run.StartedAt, zones)
	}
	if run.IsRerun() {
		lines = appendZoneLines(lines, "timeline.rerun."+run.RerunCause.String(), run.RerunAt, zones[:1])
	}
	switch main := zones[:1]; {
	case run.State == scheduler.RunFailed:
		lines = appendZoneLines(lines, "timeline.fails", run.EndedAt, main)
	case run.IsActive() && run.StartedAt.IsSet():
		lines = append(lines, message.New("timeline.still_running"))
	case run.IsActive():
		lines = append(lines, message.New("timeline.still_queued"))
	case run.EndedAt > run.StartedAt:
		lines = appendZoneLines(lines, "timeline.ends", run.EndedAt, main)
	}
	switch main := zones[:1]; {
	case !run.Interval.IsSet():
		lines = append(lines, message.New("timeline.no_interval"))
	case run.Interval.Start == run.Interval.End:
		lines = appendZoneLines(lines, "timeline.interval_at", run.Interval.End, main)
	default:
		lines = appendZoneLines(appendZoneLines(lines, "timeline.interval_from", run.Interval.Start, main),
			"timeline.interval_until", run.Interval.End, main)
	}
	if run.LogicalDate.IsSet() { // In UTC, as ds is.
		lines = append(lines, message.New("timeline.logical_date", "at", svg.FormatInstant(run.LogicalDate, tz.UTC)))
	}
	if label := t.renderTemplate(run); !label.IsZero() {
		lines = append(lines, label)
	}
	return lines
}

func (c *Chart) describeSpan(w svg.Window) []message.Message {
	return appendZoneLines(appendZoneLines(nil, "timeline.span_from", w.From, c.Zones[:1]), "timeline.span_until",
		w.Until, c.Zones[:1])
}

func (m *mark) describeMark(zones []*tz.Zone) []message.Message {
	lines := []message.Message{message.New("timeline.mark", "label", m.label)}
	if m.style != shadeMarkStyle { // The flag of a shaded range is clamped to the window, and detail has its times.
		lines = appendZoneLines(lines, "timeline.at", m.at, zones)
	}
	if !m.detail.IsZero() {
		lines = append(lines, m.detail)
	}
	return lines
}
