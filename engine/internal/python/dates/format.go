package dates

import (
	"strconv"
	"strings"

	"github.com/ncruces/go-strftime"

	py "github.com/dagtime/dagtime/engine/internal/python"
	"github.com/dagtime/dagtime/engine/internal/tz"
)

var timespecWidths = map[string]int{"hours": 2, "minutes": 5, "seconds": 8, "milliseconds": 12, "microseconds": 15}

// formatISO returns isoformat(separator, timespec).
func (d *DateTime) formatISO(thread *py.Thread, separator, timespec string) string {
	date, timeOfDay, _ := strings.Cut(d.Wall.String(), "T")
	if d.kind == dateOnly {
		return date
	}
	if micros := int(d.Wall - tz.Floor(d.Wall, tz.Second)); timespec != "auto" {
		if timespecWidths[timespec] == 0 {
			py.RaiseBadValue(thread, "isoformat", timespec)
		}
		timeOfDay = (timeOfDay + "." + py.FormatPadded(micros, 6))[:timespecWidths[timespec]]
	} else if micros != 0 {
		timeOfDay += "." + py.FormatPadded(micros, 6)
	}
	if d.kind == timeOnly {
		return timeOfDay + d.formatOffset(":")
	}
	return date + separator + timeOfDay + d.formatOffset(":")
}

func (d *DateTime) formatOffset(separator string) string {
	if d.TZ == nil {
		return ""
	}
	return formatOffset(d.getOffset(), separator)
}

// FormatText implements python.Printer.
func (d *DateTime) FormatText(thread *py.Thread, repr bool) string {
	if !repr {
		return d.formatISO(thread, " ", "auto")
	}
	f, name := splitWall(d.Wall), d.Class().Name
	printedFields := [...][]int{dateAndTime: f[:], dateOnly: f[:3], timeOnly: f[3:]}[d.kind]
	if d.kind != dateOnly && f[6] == 0 {
		printedFields = printedFields[:len(printedFields)-1-py.AsInt(f[5] == 0 && !d.isPendulum)]
	}
	var parts []string
	for _, field := range printedFields {
		parts = append(parts, strconv.Itoa(field))
	}
	if d.fold && !d.isPendulum {
		parts = append(parts, "fold=1")
	}
	if d.TZ != nil {
		parts = append(parts, "tzinfo="+d.TZ.FormatText(thread, true))
	}
	if !d.isPendulum {
		name = "datetime." + name
	}
	return name + "(" + strings.Join(parts, ", ") + ")"
}

// Format implements python.Formatter.
func (d *DateTime) Format(thread *py.Thread, spec string) string {
	if d.isPendulum && !strings.Contains(spec, "%") {
		return d.formatTokens(thread, spec)
	}
	return d.Strftime(thread, spec)
}

// Strftime returns strftime(format) as Python computes it with glibc in the C locale.
func (d *DateTime) Strftime(thread *py.Thread, format string) string {
	if format == "%Y-%m-%d" && d.Wall >= yearOneThousand { // Fast path for the most common format.
		return d.Wall.String()[:len("2006-01-02")]
	}
	var text []byte
	for {
		before, remainder, found := strings.Cut(format, "%")
		text = py.AppendText(thread, text, before)
		if !found {
			return string(text)
		}
		afterFlags := strings.TrimLeft(remainder, "-_0^#")
		afterWidth := strings.TrimLeft(afterFlags, "0123456789")
		flags, width := remainder[:len(remainder)-len(afterFlags)], afterFlags[:len(afterFlags)-len(afterWidth)]
		switch {
		case strings.HasPrefix(remainder, ":z"):
			text, format = append(text, d.formatOffset(":")...), remainder[2:]
		case afterWidth == "":
			return string(text) + "%" + remainder
		default:
			text = py.AppendText(thread, text, d.formatDirective(thread, afterWidth[0], flags, width))
			format = afterWidth[1:]
		}
	}
}

const yearOneThousand tz.Wall = -30610224000 * tz.Second

// formatDirective formats one strftime directive. go-strftime is used only for unmodified directives, because its
// directive set and flags differ from glibc's.
func (d *DateTime) formatDirective(thread *py.Thread, letter byte, flags, width string) string {
	const numericDirectives, textDirectives = "CdeGgHIjklMmSsUuVWwYy", "AaBbcDFhnPpRrTtXx%"
	hasNoModifiers, isNumber := flags+width == "", strings.IndexByte(numericDirectives, letter) >= 0
	switch {
	case letter == 'f' && hasNoModifiers:
		return py.FormatPadded(splitWall(d.Wall)[6], 6)
	case letter == 'z' && hasNoModifiers:
		return d.formatOffset("")
	case letter == 'Z' && hasNoModifiers:
		name, _ := d.TZ.evalZoneMethod("tzname", d.Wall, d.fold).(string)
		return name
	case strings.IndexByte("EOzZ", letter) >= 0, d.Wall < yearOneThousand && strings.IndexByte("CcFGY", letter) >= 0:
		py.NotImplemented.Raise()
	case letter == 's' && d.getDSTFlag() == 1: // mktime interprets the wall time as local time, minus an hour for DST.
		return d.withWall(d.Wall-tz.Hour).withoutZone().formatDirective(thread, letter, flags, width)
	case !isNumber && strings.IndexByte(textDirectives, letter) < 0:
		if width != "" {
			py.NotImplemented.Raise()
		}
		return "%" + flags + string([]byte{letter})
	}
	text := strftime.Format(string([]byte{'%', letter}), d.Wall.ToTime())
	if hasNoModifiers {
		return text
	}
	return applyFlags(thread, text, letter, flags, width, isNumber)
}

func (d *DateTime) withoutZone() *DateTime { return &DateTime{Wall: d.Wall} }

// applyFlags applies glibc's flags and width.
func applyFlags(thread *py.Thread, text string, letter byte, flags, width string, isNumber bool) string {
	size, fill := len(text), " "
	if isNumber && strings.IndexByte("ekls", letter) < 0 {
		fill = "0"
	}
	if isNumber {
		text = strings.TrimLeft(text[:size-1], "0 ") + text[size-1:]
	}
	for _, flag := range flags {
		switch {
		case flag == '-':
			size, fill = 0, " "
		case flag == '_':
			fill = " "
		case flag == '0':
			fill = "0"
		case flag == '#' && letter == 'p':
			text = strings.ToLower(text)
		case flag == '^' && letter != 'P', strings.IndexByte("AaBbh", letter) >= 0:
			text = strings.ToUpper(text)
		}
	}
	minWidth, _ := py.ParseInt(width, 10)
	return py.RepeatText(thread, fill, max(size, minWidth)-len(text)) + text
}
