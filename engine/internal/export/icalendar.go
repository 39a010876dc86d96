package export

import (
	"strings"

	"github.com/dagtime/dagtime/engine/internal/job"
	"github.com/dagtime/dagtime/engine/internal/overview"
	"github.com/dagtime/dagtime/engine/internal/tz"
)

// maxLineOctets is the maximum length of a content line in RFC 5545, without its line break.
const maxLineOctets = 75

// iCalendar builds an RFC 5545 file.
type iCalendar struct{ strings.Builder }

// exportICalendar returns the runs of v as events without duration. The UID of an event depends only on its DAG and its
// time, so importing a later export updates the events instead of duplicating them.
func exportICalendar(yield job.YieldFunc, v *overview.View, maxEventCount int) (Document, error) {
	maxEventCount, err := validateRange("rows", maxEventCount, defaultCalendarEvents, 1, maxViewRows)
	if err != nil {
		return Document{}, err
	}
	times, notes := v.ListRunTimes(yield, maxEventCount)
	var description []string
	for _, note := range append(notes, v.DescribeContext()) {
		description = append(description, v.Catalogue.FormatText(note))
	}
	var file iCalendar
	file.WriteString("BEGIN:VCALENDAR\r\nVERSION:2.0\r\nPRODID:-//dagtime//dagtime//EN\r\n")
	file.writeText("X-WR-CALNAME", "Airflow")
	file.writeText("X-WR-CALDESC", strings.Join(description, "\n"))
	for _, run := range times {
		yield()
		start, text := formatUTCDateTime(run.RunAfter), v.Catalogue.FormatText(run.Row.DescribeWithZone())
		if run.DS != "" {
			text += "\nds " + run.DS
		}
		file.WriteString("BEGIN:VEVENT\r\n")
		file.writeText("UID", start+"-"+run.Row.DAG.ID+"@dagtime")
		file.WriteString("DTSTAMP:" + formatUTCDateTime(v.Now) + "\r\nDTSTART:" + start + "\r\n")
		file.writeText("SUMMARY", run.Row.DAG.ID)
		file.writeText("DESCRIPTION", text)
		file.WriteString("TRANSP:TRANSPARENT\r\nEND:VEVENT\r\n")
	}
	if len(times) == 0 { // A calendar must have a component.
		file.WriteString("BEGIN:VTIMEZONE\r\nTZID:UTC\r\nBEGIN:STANDARD\r\nDTSTART:19700101T000000\r\n" +
			"TZOFFSETFROM:+0000\r\nTZOFFSETTO:+0000\r\nEND:STANDARD\r\nEND:VTIMEZONE\r\n")
	}
	file.WriteString("END:VCALENDAR\r\n")
	// The first note is the total, which is of interest only if it is zero.
	return Document{Text: file.String(), Notes: notes[min(len(times), 1):]}, nil
}

func formatUTCDateTime(t tz.Instant) string { return t.UTC().Format("20060102T150405Z") }

// writeText writes a property of the type TEXT. It folds the line between characters, and never inside an escape.
func (c *iCalendar) writeText(name, value string) {
	c.WriteString(name + ":")
	length := len(name) + 1
	for _, r := range value {
		text := string(r)
		switch {
		case r == '\n':
			text = `\n`
		case r == '\\', r == ';', r == ',':
			text = `\` + text
		case r < ' ', r == 0x7F:
			text = " "
		}
		if length+len(text) > maxLineOctets {
			c.WriteString("\r\n ")
			length = 1
		}
		c.WriteString(text)
		length += len(text)
	}
	c.WriteString("\r\n")
}
