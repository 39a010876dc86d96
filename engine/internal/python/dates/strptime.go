package dates

import (
	"strings"
	"time"

	py "github.com/dagtime/dagtime/engine/internal/python"
	"github.com/dagtime/dagtime/engine/internal/tz"
)

// numberRule specifies the digit count and the value range of a numeric directive.
type numberRule struct{ minDigits, maxDigits, minValue, maxValue int }

const numberLetters = "YGymdHIMSjfUWVwu"

// numberRules contains the rule for each of numberLetters.
var numberRules = []numberRule{
	{4, 4, 0, 9999},   // %Y
	{4, 4, 0, 9999},   // %G
	{2, 2, 0, 99},     // %y
	{1, 2, 1, 12},     // %m
	{1, 2, 1, 31},     // %d
	{1, 2, 0, 23},     // %H
	{1, 2, 1, 12},     // %I
	{1, 2, 0, 59},     // %M
	{1, 2, 0, 61},     // %S
	{1, 3, 1, 366},    // %j
	{1, 6, 0, 999999}, // %f
	{1, 2, 0, 53},     // %U
	{1, 2, 0, 53},     // %W
	{1, 2, 0, 53},     // %V
	{1, 1, 0, 6},      // %w
	{1, 1, 1, 7},      // %u
}

var localeFormats = strings.NewReplacer("%%", "%%", "%c", "%a %b %d %H:%M:%S %Y", "%x", "%m/%d/%y", "%X", "%H:%M:%S")

// strptimeScanner is the state of strptime. values maps each directive letter to its parsed value.
type strptimeScanner struct {
	values    map[byte]int
	remaining string
}

// Strptime returns datetime.strptime(text, format).
func Strptime(thread *py.Thread, text, format string) *DateTime {
	d := tryStrptime(thread, text, format)
	if d == nil {
		py.Raise("python.time_mismatch", "text", text, "format", format)
	}
	return d
}

func tryStrptime(thread *py.Thread, text, format string) *DateTime {
	format = localeFormats.Replace(format)
	seen := ""
	for _, fragment := range strings.Split(strings.ReplaceAll(format, "%%", ""), "%")[1:] {
		if fragment == "" || !strings.ContainsAny(fragment[:1], numberLetters+"aAbBpzZ") ||
			strings.Contains(seen, fragment[:1]) {
			py.Raise("python.bad_format", "format", format)
		}
		seen += fragment[:1]
	}
	s := strptimeScanner{values: map[byte]int{}}
	if !s.matchFormat(thread, text, format) || s.remaining != "" {
		return nil
	}
	return s.buildDateTime(thread)
}

// matchFormat matches like Python's regular expression: greedily, with backtracking on a mismatch but not on trailing
// text.
func (s *strptimeScanner) matchFormat(thread *py.Thread, text, format string) bool {
	for format != "" && (format[0] != '%' || format[1] == '%') {
		thread.AddSteps(1)
		trimmed, length := strings.TrimLeftFunc(text, py.IsSpace), 1+py.AsInt(format[0] == '%')
		switch after := strings.TrimLeftFunc(format, py.IsSpace); {
		case after != format && trimmed != text:
			text, format = trimmed, after
		case text != "" && (text[0] == format[0] || text[0] < 0x80 && strings.EqualFold(text[:1], format[:1])):
			text, format = text[1:], format[length:]
		default:
			return false
		}
	}
	if format == "" {
		s.remaining = text
		return true
	}
	letter := format[1]
	ruleIndex := strings.IndexByte(numberLetters, letter)
	if ruleIndex < 0 {
		length := s.matchName(text, letter)
		return length > 0 && s.matchFormat(thread, text[length:], format[2:])
	}
	if letter == 'd' {
		text = strings.TrimPrefix(text, " ")
	}
	rule := numberRules[ruleIndex]
	for length := min(rule.maxDigits, len(text)); length >= rule.minDigits; length-- {
		value := parseDigits(text[:length])
		if value < rule.minValue || value > rule.maxValue {
			continue
		}
		if letter == 'f' {
			value = parseDigits((text[:length] + "00000")[:6])
		}
		s.values[letter] = value
		if s.matchFormat(thread, text[length:], format[2:]) {
			return true
		}
	}
	return false
}

// parseDigits returns the decimal value of text, or -1 if text is empty or has a non-digit.
func parseDigits(text string) int {
	if text == "" || strings.Trim(text, "0123456789") != "" {
		return -1
	}
	value, _ := py.ParseInt(text, 10)
	return value
}

// matchName matches a name or a UTC offset for the directive letter. It returns the matched length, or 0.
func (s *strptimeScanner) matchName(text string, letter byte) int {
	if letter == 'z' {
		offset, length := parseLeadingOffset(text)
		s.values[letter] = offset
		if length == len("+00") {
			return 0
		}
		return length
	}
	for i := range 12 {
		var name string
		key, value := letter, i
		switch letter {
		case 'a', 'A':
			name, key, value = time.Weekday(i%7).String(), 'w', i%7
		case 'b', 'B':
			name, key, value = time.Month(i+1).String(), 'm', i+1
		case 'p':
			name = []string{"AM", "PM"}[i%2]
		default:
			name = []string{"UTC", "GMT"}[i%2]
		}
		if letter == 'a' || letter == 'b' {
			name = name[:3]
		}
		if len(text) >= len(name) && strings.EqualFold(text[:len(name)], name) {
			s.values[key] = value
			return len(name)
		}
	}
	return 0
}

// parseLeadingOffset parses Z, +HH, +HHMM or +HH:MM with optional seconds. It returns the offset in seconds and the
// matched length.
func parseLeadingOffset(text string) (offset, length int) {
	if strings.HasPrefix(text, "Z") {
		return 0, 1
	}
	if len(text) < 3 || text[0] != '+' && text[0] != '-' {
		return 0, 0
	}
	length = 1
	for _, unit := range []int{3600, 60, 1} {
		start := length + py.AsInt(unit != 3600 && strings.HasPrefix(text[length:], ":"))
		if start+2 > len(text) || parseDigits(text[start:start+2]) < 0 {
			break
		}
		offset, length = offset+unit*parseDigits(text[start:start+2]), start+2
	}
	if length == 1 {
		return 0, 0
	}
	if text[0] == '-' {
		offset = -offset
	}
	return offset, length
}

func (s *strptimeScanner) hasAnyDirective(letters string) bool {
	return strings.ContainsFunc(letters, func(letter rune) bool {
		_, found := s.values[byte(letter)]
		return found
	})
}

func (s *strptimeScanner) buildDateTime(thread *py.Thread) *DateTime {
	f := dateFields{1900, 1, 1}
	for i, letter := range "YmdHMSf" {
		if value, found := s.values[byte(letter)]; found {
			f[i] = value
		}
	}
	if s.hasAnyDirective("y") {
		f[0] = 1969 + (s.values['y']+31)%100
	}
	if s.hasAnyDirective("I") {
		f[3] = s.values['I']%12 + 12*s.values['p']
	}
	f[5] = min(f[5], 59+py.AsInt(f[5] == 60))
	d := &DateTime{Wall: f.toWall()}
	if day, found := s.resolveNumberedDay(thread, f[0]); found {
		d.Wall = checkWallRange(day + d.Wall - d.Wall.TruncateToDay())
	}
	if s.hasAnyDirective("z") {
		d.TZ = newStandardOffset(thread, s.values['z'])
	}
	return d
}

// resolveNumberedDay returns the date specified by a day of the year, or by a week number and a weekday.
func (s *strptimeScanner) resolveNumberedDay(thread *py.Thread, year int) (tz.Wall, bool) {
	weekday := (s.values['w'] + s.values['u'] + 6) % 7
	januaryFirst := &DateTime{Wall: tz.Date(year, time.January, 1)}
	switch {
	case s.hasAnyDirective("GV"):
		if !s.hasAnyDirective("G") || !s.hasAnyDirective("V") || !s.hasAnyDirective("wu") || s.hasAnyDirective("j") {
			py.Raise("python.bad_format", "format", "%G %V")
		}
		return resolveISOWeekDate(thread, s.values['G'], s.values['V'], weekday+1), true
	case s.hasAnyDirective("j"):
		return januaryFirst.Wall + tz.Wall(s.values['j']-1)*tz.Day, true
	case !s.hasAnyDirective("UW") || !s.hasAnyDirective("wu"):
		return 0, false
	}
	sunday := py.AsInt(s.hasAnyDirective("U"))
	firstWeekday, week := (januaryFirst.getWeekday()+sunday)%7, s.values['U']+s.values['W']
	days := (weekday+sunday)%7 - firstWeekday
	if week > 0 {
		days = (7-firstWeekday)%7 + 7*(week-1) + (weekday+sunday)%7
	}
	return januaryFirst.Wall + tz.Wall(days)*tz.Day, true
}

func resolveISOWeekDate(thread *py.Thread, year, week, weekday int) tz.Wall {
	januaryFourth := &DateTime{Wall: (&dateFields{year, 1, 4}).toWall()}
	day := shiftWall(januaryFourth.Wall, py.Multiply(7*(week-1)+weekday-1-januaryFourth.getWeekday(), tz.Day))
	if inYear, inWeek := day.ToTime().ISOWeek(); inYear != year || inWeek != week {
		py.RaiseBadValue(thread, "fromisocalendar", py.Tuple{year, week, weekday})
	}
	return day
}
