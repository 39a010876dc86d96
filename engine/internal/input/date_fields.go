package input

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// buildDate assigns s.numbers to date fields and validates the result.
func (s *dateScanner) buildDate() (ParsedDate, *message.FieldError) {
	if s.meridiemOffset != nil {
		if h := s.fields[hour]; !s.isSet[hour] || h > 12 && *s.meridiemOffset == 0 {
			return ParsedDate{}, newDateError(s.text)
		} else if h <= 12 {
			s.fields[hour] = h%12 + *s.meridiemOffset
		}
	}
	if s.result.Anchor == AnchorToday && s.numbers == nil {
		s.setField(year, "1970")
		s.setPackedFields(month, "0101")
	}
	s.assignNumbers()
	if s.err == nil && (slices.Contains(s.isSet[:hour], false) || s.isSet[minute] && !s.isSet[hour]) {
		s.fail()
	}
	if s.err != nil {
		return ParsedDate{}, s.err
	}
	wall, fieldError := makeWall(s.fields)
	date := tz.Date(s.fields[year], time.Month(s.fields[month]), s.fields[day])
	if fieldError == nil && s.weekday != nil && *s.weekday != date.ToTime().Weekday() {
		fieldError = message.NewFieldError(
			"typed.wrong_weekday", "date", FormatWall(date), "weekday", message.FormatWeekday(date.ToTime()),
		)
		fieldError.AddFix(s.formatWithZone(wall))
	}
	s.result.Wall += wall
	return s.result, fieldError
}

func (s *dateScanner) assignNumbers() {
	numbers := s.numbers
	yearIndex := slices.IndexFunc(numbers, func(digits string) bool { return len(digits) == 4 })
	switch {
	case numbers == nil:
	case !s.hasDate() || s.result.Anchor == AnchorToday:
		s.fail()
	case len(numbers) == 1 && s.isSet[year] && s.isSet[month]:
		s.setField(day, numbers[0])
	case yearIndex < 0 && !slices.ContainsFunc(numbers, func(digits string) bool { return len(digits) > 2 }):
		s.err = message.NewFieldError("typed.short_year")
	case yearIndex >= 0 && len(numbers) == 2 && s.isSet[month]:
		s.setField(year, numbers[yearIndex])
		s.setField(day, numbers[1-yearIndex])
	case yearIndex == 0 && len(numbers) == 3:
		s.setField(year, numbers[0])
		s.setField(month, numbers[1])
		s.setField(day, numbers[2])
	case yearIndex == 2:
		s.setField(year, numbers[2])
		s.setField(month, numbers[0])
		s.setField(day, numbers[1])
		s.orderMonthAndDay()
	default:
		s.fail()
	}
}

// orderMonthAndDay resolves the order of month and day in a date that ends with the year. It fails if both orders are
// valid and differ.
func (s *dateScanner) orderMonthAndDay() {
	swapped := s.fields
	swapped[month], swapped[day] = swapped[day], swapped[month]
	monthFirst, monthError := makeWall(s.fields)
	dayFirst, dayError := makeWall(swapped)
	switch {
	case s.fields[month] > 12:
		s.fields = swapped
	case monthError == nil && dayError == nil && monthFirst != dayFirst:
		s.err = message.NewFieldError("typed.ambiguous_date", "text", scenario.TruncateText(s.text),
			"first", message.FormatDay(monthFirst.ToTime(), true), "second", message.FormatDay(dayFirst.ToTime(), true),
		).WithFixes(s.formatWithZone(monthFirst), s.formatWithZone(dayFirst))
	}
}

// formatWithZone formats wall with the zone or offset of the parsed text.
func (s *dateScanner) formatWithZone(wall tz.Wall) string {
	switch {
	case s.result.Zone == nil:
		return FormatWall(wall)
	case s.result.OffsetOnly:
		return strings.TrimSuffix(wall.String(), ":00") + tz.FormatOffset(s.result.Zone.FindPeriod(0).Offset)
	}
	return FormatWall(wall) + " " + s.result.Zone.Name()
}

func makeWall(fields [6]int) (tz.Wall, *message.FieldError) {
	seconds := fields[hour]*3600 + fields[minute]*60 + fields[second]
	switch m := time.Month(fields[month]); {
	case fields[year] < 1 || fields[year] > 9999:
		return 0, message.NewFieldError("typed.year")
	case m < time.January || m > time.December:
		return 0, message.NewFieldError("typed.month", "month", strconv.Itoa(fields[month]))
	case fields[day] < 1 || fields[day] > tz.CountDaysInMonth(fields[year], m):
		return 0, message.NewFieldError(
			"typed.day", "month", message.FormatMonth(tz.Date(fields[year], m, 1).ToTime()),
			"year", strconv.Itoa(fields[year]), "days", tz.CountDaysInMonth(fields[year], m),
			"day", strconv.Itoa(fields[day]),
		)
	case slices.Min(fields[hour:]) < 0 || slices.Max(fields[hour:]) > 59 || seconds > 24*3600:
		return 0, message.NewFieldError("typed.clock")
	default:
		wall := tz.Date(fields[year], m, fields[day]) + tz.Wall(seconds)*tz.Second
		return wall, checkYear(wall)
	}
}
