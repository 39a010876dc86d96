package input

import (
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/tz"
)

// The indexes into dateScanner.fields.
const (
	year = iota
	month
	day
	hour
	minute
	second
)

var (
	fieldSuffixes = [6][]string{{"년", "年"}, {"월", "月"}, {"일", "日"}, {"시", "時"}, {"분", "分"}, {"초", "秒"}}
	relativeDays  = map[string]tz.Wall{
		"yesterday": -tz.Day, "today": 0, "tomorrow": tz.Day,
		"어제": -tz.Day, "오늘": 0, "내일": tz.Day, "昨日": -tz.Day, "今日": 0, "明日": tz.Day,
	}
	meridiemOffsets = map[string]int{"am": 0, "pm": 12, "오전": 0, "오후": 12, "午前": 0, "午後": 12}
)

// dateScanner scans the fields of a date from left to right.
type dateScanner struct {
	text, remaining string
	fields          [6]int
	isSet           [6]bool
	// numbers are the digit groups that are not yet assigned to a field.
	numbers []string
	// meridiemOffset is 0 for AM, 12 for PM, or nil if the text specifies neither.
	meridiemOffset *int
	weekday        *time.Weekday
	result         ParsedDate
	err            *message.FieldError
}

func parseTextDate(text string) (ParsedDate, *message.FieldError) {
	if parsedDate, ok := parseRelativeDate(strings.ToLower(text)); ok {
		return parsedDate, nil
	}
	s := dateScanner{text: text, remaining: text}
	if _, date, isRunID := strings.Cut(text, "__"); isRunID {
		s.remaining = date
	}
	for s.err == nil && s.remaining != "" {
		switch c := s.remaining[0]; {
		case c == '+', c == '-' && s.isSet[hour] && s.hasDate():
			s.scanOffset()
		case isDigit(c):
			s.scanNumber()
		case strings.IndexByte(" \t\r\n-/.,_()[]", c) >= 0:
			s.remaining = s.remaining[1:]
		default:
			s.scanWord()
		}
	}
	if s.err != nil {
		return ParsedDate{}, s.err
	}
	return s.buildDate()
}

// parseRelativeDate parses "now", "now - 3d" and "3 days ago".
func parseRelativeDate(text string) (ParsedDate, bool) {
	if text == "now" || text == "지금" || text == "今" || text == "現在" {
		return ParsedDate{Anchor: AnchorNow}, true
	}
	distance, relative := strings.CutPrefix(text, "now")
	if before, hasAgoSuffix := strings.CutSuffix(text, " ago"); hasAgoSuffix {
		distance, relative = "-"+before, true
	}
	if !relative {
		return ParsedDate{}, false
	}
	d, fieldError := ParseDelta(strings.TrimPrefix(strings.ReplaceAll(distance, " ", ""), "+"))
	return ParsedDate{Anchor: AnchorNow, Wall: tz.Wall(d.Length)}, fieldError == nil && d.IsFixed()
}

func (s *dateScanner) fail() { s.err = newDateError(s.text) }

func (s *dateScanner) setField(field int, digits string) {
	number, err := strconv.Atoi(digits)
	if err != nil || s.isSet[field] {
		s.fail()
	} else if field == year && len(digits) != 4 {
		s.err = message.NewFieldError("typed.short_year")
	}
	s.fields[field], s.isSet[field] = number, true
}

func (s *dateScanner) hasDate() bool {
	count := len(s.numbers)
	for _, known := range s.isSet[:hour] {
		if known {
			count++
		}
	}
	return count >= 3 || s.result.Anchor == AnchorToday
}

func (s *dateScanner) scanNumber() {
	digits, rest := cutDigits(s.remaining)
	for field, suffixes := range fieldSuffixes {
		for _, suffix := range suffixes {
			after, hasSuffix := strings.CutPrefix(strings.TrimLeft(rest, " "), suffix)
			if hasSuffix && (!s.hasDate() || field >= hour) {
				if len(s.numbers) < 2 || field >= hour { // In "2023. 8. 1 월", it is Monday.
					s.setField(field, digits)
					s.remaining = after
					return
				}
			}
		}
	}
	word, _ := cutWhile(strings.ToLower(strings.TrimLeft(rest, " ")), unicode.IsLetter)
	switch {
	case s.isSet[hour] && s.hasDate(): // URL decoding turns the plus sign of an offset into a space.
		if len(digits) == 4 || strings.HasPrefix(rest, ":") {
			s.remaining = "+" + s.remaining
			return
		}
		s.fail()
	case strings.HasPrefix(rest, ":"):
		rest = s.scanTime(digits, rest)
	case word == "am" || word == "pm":
		s.setField(hour, digits)
	case s.hasDate() && (len(digits) <= 2 || len(digits) == 4 || len(digits) == 6):
		s.setPackedFields(hour, digits)
		rest = s.scanFraction(rest)
	case (len(digits) == 10 || len(digits) == 13) && s.remaining == s.text && rest == "" && digits[0] == '1':
		seconds, _ := strconv.Atoi(digits[:10])
		s.result.Zone, s.result.OffsetOnly, s.result.HasFraction = tz.UTC, true, strings.Trim(digits[10:], "0") != ""
		s.setField(year, time.Unix(int64(seconds), 0).UTC().Format("2006"))
		s.setPackedFields(month, time.Unix(int64(seconds), 0).UTC().Format("0102150405"))
	case len(digits) >= 8 && len(digits) <= 14 && len(digits)%2 == 0:
		s.setField(year, digits[:4])
		s.setPackedFields(month, digits[4:])
	case s.hasDate():
		s.fail()
	default:
		s.numbers = append(s.numbers, digits)
	}
	s.remaining = rest
}

// setPackedFields sets consecutive fields, starting at field, from two digits each.
func (s *dateScanner) setPackedFields(field int, digits string) {
	for pair := range slices.Chunk([]byte(digits), 2) {
		s.setField(field, string(pair))
		field++
	}
}

func (s *dateScanner) scanTime(digits, rest string) string {
	s.setField(hour, digits)
	for field := minute; field <= second && strings.HasPrefix(rest, ":"); field++ {
		digits, rest = cutDigits(rest[1:])
		s.setField(field, digits)
	}
	return s.scanFraction(rest)
}

func (s *dateScanner) scanFraction(rest string) string {
	if len(rest) < 2 || rest[0] != '.' && rest[0] != ',' || !isDigit(rest[1]) {
		return rest
	}
	if !s.isSet[second] {
		s.fail()
	}
	digits, rest := cutDigits(rest[1:])
	s.result.HasFraction = strings.Trim(digits, "0") != ""
	return rest
}

func (s *dateScanner) scanOffset() {
	digits, rest := cutWhile(s.remaining[1:], func(r rune) bool { return r == ':' || '0' <= r && r <= '9' })
	text := s.remaining[:1] + digits
	seconds, ok := tz.ParseOffset(text)
	if !ok || s.result.Zone != nil && s.result.Zone != tz.UTC {
		s.fail()
	}
	s.result.Zone, s.result.OffsetOnly, s.remaining = tz.NewFixedZone(text, seconds), true, rest
	// JavaScript adds the zone's name in the browser's language.
	rest = strings.TrimSpace(rest)
	if strings.HasPrefix(rest, "(") && strings.HasSuffix(rest, ")") {
		s.remaining = ""
	}
}

func (s *dateScanner) scanWord() {
	for _, dotted := range []string{"a.m", "p.m"} {
		if len(s.remaining) >= 3 && strings.EqualFold(s.remaining[:3], dotted) {
			s.remaining = dotted[:1] + "m" + s.remaining[3:]
		}
	}
	word, rest := cutWhile(s.remaining, unicode.IsLetter)
	lower := strings.ToLower(word)
	hourOffset, isMeridiem := meridiemOffsets[lower]
	distance, isRelativeDay := relativeDays[lower]
	switch {
	case word == "":
		s.fail()
	case isMeridiem:
		s.meridiemOffset = &hourOffset
	case isRelativeDay && !s.hasDate():
		s.result.Anchor, s.result.Wall = AnchorToday, distance
	case lower == "noon":
		s.setField(hour, "12")
	case lower == "midnight":
		s.setField(hour, "0")
	case lower == "반" || lower == "半":
		s.setField(minute, "30")
	case lower == "z", (lower == "utc" || lower == "gmt") && startsWithAny(strings.TrimSpace(rest), "+-"):
		s.result.Zone, s.result.OffsetOnly, s.remaining = tz.UTC, true, strings.TrimSpace(rest)
		if lower != "z" {
			s.scanOffset()
		}
		return
	case slices.Contains([]string{"t", "at", "of", "the", "st", "nd", "rd", "th"}, lower), s.scanMonthOrWeekday(lower):
	default:
		s.scanZoneName()
		return
	}
	s.remaining = rest
}

// scanMonthOrWeekday records word if it is a month or weekday name, and reports whether it is one.
func (s *dateScanner) scanMonthOrWeekday(word string) bool {
	abbreviates := func(name string) bool { return len(word) >= 3 && strings.HasPrefix(strings.ToLower(name), word) }
	for m := time.January; m <= time.December; m++ {
		if abbreviates(m.String()) {
			s.setField(month, strconv.Itoa(int(m)))
			return true
		}
	}
	korean, japanese := []rune("일월화수목금토"), []rune("日月火水木金土")
	for d := time.Sunday; d <= time.Saturday; d++ {
		if abbreviates(d.String()) || strings.TrimSuffix(word, "요일") == string(korean[d]) ||
			strings.TrimSuffix(word, "曜日") == string(japanese[d]) {
			s.weekday = &d
			return true
		}
	}
	return false
}

func (s *dateScanner) scanZoneName() {
	name, rest := strings.TrimRight(s.remaining, " .)]"), ""
	if !s.hasDate() || !s.isSet[hour] && strings.Contains(name, ":") {
		name, rest, _ = strings.Cut(s.remaining, " ")
	}
	found, fieldError := findZone(name)
	s.remaining = rest
	switch {
	case s.result.OffsetOnly && tz.Find(name) != nil: // The offset takes precedence over the zone name.
	case fieldError != nil && (!s.hasDate() && tz.Find(name) == nil || fieldError.Fixes == nil), s.result.Zone != nil:
		s.fail()
	case fieldError != nil:
		s.err = ExpandFixes(s.text, name, fieldError)
	default:
		s.result.Zone, s.result.IsFirstOccurrence = found, strings.HasSuffix(strings.ToUpper(name), "DT") ||
			strings.EqualFold(name, "CEST")
	}
}
