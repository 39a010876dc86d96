package dates

import (
	"strconv"
	"strings"
	"unicode/utf8"

	py "github.com/dagtime/dagtime/engine/internal/python"
)

// tokenTable lists pendulum's tokens, longest first, each with its expansion: a strftime format, or other tokens after
// "=". A token without an expansion is computed by formatToken or printed unchanged.
var tokenTable = strings.Split(
	`Mo|MMMM %B|MMM %b|MM %m|M %-m|Do|DDDo|DDDD %j|DDD %-j|DD %d|D %-d|dddd %A|ddd %a|dd|do|d %w|eo|e|`+
		`EEEE|EEE|EE|E %u|wo|ww|Qo|Q|YYYY|YY|Y|A %p|hh %I|h %-I|HH %H|H %-H|mm %M|m %-M|ss %S|s %-S|`+
		`SSSSSSSSS|SSSSSSSS|SSSSSSS|SSSSSS|SSSSS|SSSS|SSS|SS|S|x|X|zz %Z|z|ZZ|Z|`+
		`LTS =h:mm:ss A|LT =h:mm A|LLLL =dddd, MMMM D, YYYY h:mm A|`+
		`LLL =MMMM D, YYYY h:mm A|LL =MMMM D, YYYY|L =MM/DD/YYYY`,
	"|",
)

// findNamedFormat returns the token format of a method such as to_date_string.
func findNamedFormat(method string) (string, bool) {
	switch strings.TrimSuffix(strings.TrimPrefix(method, "to_"), "_string") {
	case "date":
		return "YYYY-MM-DD", true
	case "formatted_date":
		return "MMM DD, YYYY", true
	case "time":
		return "HH:mm:ss", true
	case "datetime":
		return "YYYY-MM-DD HH:mm:ss", true
	case "day_datetime":
		return "ddd, MMM D, YYYY h:mm A", true
	case "atom", "w3c":
		return "YYYY-MM-DDTHH:mm:ssZ", true
	case "cookie":
		return "dddd, DD-MMM-YYYY HH:mm:ss zz", true
	case "rfc822", "rfc1036":
		return "ddd, DD MMM YY HH:mm:ss ZZ", true
	case "rfc850":
		return "dddd, DD-MMM-YY HH:mm:ss zz", true
	case "rfc1123", "rfc2822", "rss":
		return "ddd, DD MMM YYYY HH:mm:ss ZZ", true
	}
	return "", false
}

// formatTokens returns pendulum's format(format).
func (d *DateTime) formatTokens(thread *py.Thread, format string) string {
	return d.formatLocalizedTokens(thread, format, py.None)
}

// formatLocalizedTokens returns pendulum's format(format, locale).
func (d *DateTime) formatLocalizedTokens(thread *py.Thread, format string, locale py.Value) string {
	names := locales[py.Str(thread, locale)]
	if names == nil {
		requireEnglish(locale)
	}
	var text []byte
	for format != "" {
		fragment, length := d.formatNextToken(thread, format, names)
		text, format = py.AppendText(thread, text, fragment), format[length:]
	}
	return string(text)
}

func (d *DateTime) formatNextToken(thread *py.Thread, format string, names *localeNames) (text string, length int) {
	switch {
	case format[0] == '[':
		escaped, _, _ := strings.Cut(format[1:], "[")
		thread.CheckTextSize(len(escaped))
		if end := strings.LastIndexByte(escaped, ']'); end >= 0 {
			return escaped[:end], end + 2
		}
	case format[0] == '\\' && len(format) > 1 && format[1] != '\n':
		_, size := utf8.DecodeRuneInString(format[1:])
		return format[1 : 1+size], 1 + size
	}
	for _, entry := range tokenTable {
		if entry[0] != format[0] {
			continue
		}
		if token, expansion, _ := strings.Cut(entry, " "); strings.HasPrefix(format, token) {
			text = d.formatToken(thread, token, expansion)
			if names != nil {
				text = names.translateToken(thread, d, token, text)
			}
			return text, len(token)
		}
	}
	return format[:1], 1
}

func (d *DateTime) formatToken(thread *py.Thread, token, expansion string) string {
	if d.kind == timeOnly && !strings.ContainsAny(token, "AhHmsS") {
		py.NotImplemented.Raise()
	}
	if d.kind == dateOnly && strings.ContainsAny(token, "AhHmsSxXzZ") && token[0] != 'L' {
		py.Raise("python.no_attribute", "type", "Date", "name", "hour")
	}
	if expansion != "" && expansion[0] == '=' {
		return d.formatTokens(thread, expansion[1:])
	}
	if expansion != "" {
		return d.Strftime(thread, expansion)
	}
	switch f := splitWall(d.Wall); token {
	case "Mo", "Do", "DDDo", "do", "Qo":
		number, _ := py.ParseInt(d.formatTokens(thread, strings.TrimSuffix(token, "o")), 10)
		return formatOrdinal(number)
	case "wo":
		return formatOrdinal(py.AsInt(d.evalPendulumProperty(thread, "week_of_year")))
	case "e":
		return d.Strftime(thread, "%w")
	case "eo":
		return formatOrdinal((d.getWeekday()+1)%7 + 1)
	case "dd":
		return d.Strftime(thread, "%a")[:2]
	case "Q":
		return py.Repr(thread, d.evalPendulumProperty(thread, "quarter"))
	case "YYYY", "Y":
		return strconv.Itoa(f[0])
	case "YY":
		return strconv.Itoa(f[0])[min(2, len(strconv.Itoa(f[0]))):]
	case "S", "SS", "SSS", "SSSS", "SSSSS", "SSSSSS":
		return py.FormatPadded(f[6], 6)[:len(token)]
	case "X":
		return py.Repr(thread, d.evalPendulumProperty(thread, "int_timestamp"))
	case "x":
		return strconv.Itoa(py.AsInt(d.evalPendulumProperty(thread, "int_timestamp"))*1000 + f[6]/1000)
	case "z":
		name, _ := d.evalPendulumProperty(thread, "timezone_name").(string)
		return name
	case "Z", "ZZ":
		separator := ":"[len(token)-1:]
		text := d.formatOffset(separator)
		return text[:min(len(text), len("+0000")+len(separator))]
	}
	return token
}

func formatOrdinal(n int) string {
	if last := n % 10; last >= 1 && last <= 3 && n%100/10 != 1 {
		return strconv.Itoa(n) + "stndrd"[2*last-2:2*last]
	}
	return strconv.Itoa(n) + "th"
}

// localeNames contains the date names of a locale whose month names are numbers with a suffix.
type localeNames struct{ monthSuffix, weekdays, weekdaySuffix, amMarker, pmMarker string }

var locales = map[string]*localeNames{
	"ko": {"월", "월화수목금토일", "요일", "오전", "오후"},
	"ja": {"月", "月火水木金土日", "曜日", "午前", "午後"},
}

// translateToken returns the localized text of token, given its English text.
func (l *localeNames) translateToken(thread *py.Thread, d *DateTime, token, english string) string {
	weekday := py.Substring(l.weekdays, d.getWeekday(), d.getWeekday()+1)
	switch {
	case token == "MMM", token == "MMMM":
		return d.formatTokens(thread, "M") + l.monthSuffix
	case token == "dd", token == "ddd":
		return weekday
	case token == "dddd":
		return weekday + l.weekdaySuffix
	case token == "A" && english == "AM":
		return l.amMarker
	case token == "A":
		return l.pmMarker
	case strings.ContainsAny(token, "oeL"):
		py.NotImplemented.Raise()
	}
	return english
}
