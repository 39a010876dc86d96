package input

import (
	"strconv"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/delta"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/python/syntax"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// ParsedDate is a parsed date that is not yet resolved against a default zone and the current time.
type ParsedDate struct {
	Anchor Anchor
	// Wall is the wall time or, with an Anchor other than AnchorNone, the offset from the anchor.
	Wall tz.Wall
	// Zone is nil unless the text specifies one. OffsetOnly is set if Zone is a fixed offset and not an IANA zone.
	Zone       *tz.Zone
	OffsetOnly bool
	// IsFirstOccurrence selects the earlier instant of a wall time that a DST transition repeats.
	IsFirstOccurrence bool
	// HasFraction is set if fractional seconds were truncated.
	HasFraction bool
	// IsDynamic is set for a Python expression that Airflow evaluates at every parse, but not for a word such as "now".
	IsDynamic bool
}

// Anchor is the reference time of a relative date.
type Anchor uint8

// The anchors.
const (
	AnchorNone Anchor = iota
	AnchorNow
	AnchorToday    // local midnight
	AnchorUTCToday // UTC midnight, as in days_ago
)

const maxDateLength = 400

// ParseDate parses a date with an optional time and zone, as text or as a Python expression.
func ParseDate(text string) (ParsedDate, *message.FieldError) {
	text = ParseText(ExtractArgument(text, "start_date", "end_date", "logical_date", "execution_date"))
	if len(text) > maxDateLength {
		return ParsedDate{}, newDateError(text)
	}
	name, rest := cutWhile(strings.TrimLeft(text, "("), func(r rune) bool { return r == '.' || syntax.IsNamePart(r) })
	if name == "" || isDigit(name[0]) || !strings.HasPrefix(strings.TrimSpace(rest), "(") {
		return parseTextDate(text)
	}
	if parsed := parseExpression(text); parsed != nil {
		return parsed.toDate(text)
	}
	return ParsedDate{}, newDateError(text)
}

func newDateError(text string) *message.FieldError {
	return message.NewFieldError("typed.date", "text", scenario.TruncateText(text))
}

// ToInstant resolves s to an instant, truncated to seconds. zone applies if s.Zone is nil.
func (s ParsedDate) ToInstant(zone *tz.Zone, now tz.Instant) tz.Instant {
	if s.Zone != nil {
		zone = s.Zone
	}
	switch s.Anchor {
	case AnchorNow:
		return tz.Floor(now, tz.Second) + tz.Instant(s.Wall)
	case AnchorUTCToday:
		return tz.Floor(now, tz.Day) + tz.Instant(s.Wall)
	case AnchorToday:
		s.Wall += zone.ToWall(now).TruncateToDay()
	}
	resolution := zone.Resolve(s.Wall)
	if s.IsFirstOccurrence && resolution.Occurrence == tz.Fold {
		return resolution.Earlier
	}
	return resolution.Later
}

// ParseInstant parses text as an instant. zone applies if text specifies none.
func ParseInstant(text string, zone *tz.Zone, now tz.Instant) (tz.Instant, *message.FieldError) {
	parsedDate, fieldError := ParseDate(text)
	if fieldError != nil {
		return 0, fieldError
	}
	t := parsedDate.ToInstant(zone, now)
	return t, checkYear(tz.Wall(t))
}

func checkYear(w tz.Wall) *message.FieldError {
	if w < tz.MinWall || w > tz.MaxWall {
		return message.NewFieldError("typed.year")
	}
	return nil
}

// ToDAGDate converts s to a DAG's start_date or end_date in zone. For a naive DAG, zone is Airflow's default timezone.
func (s ParsedDate) ToDAGDate(zone *tz.Zone, naive bool, now tz.Instant) (scenario.Date, *message.FieldError) {
	switch today := zone.ToWall(now).TruncateToDay(); {
	case s.Anchor == AnchorNow && s.IsDynamic:
		return scenario.Date{IsRelative: true, Base: scenario.ParseTime, SecondsAgo: int(-s.Wall / tz.Second)}, nil
	case s.Anchor == AnchorToday && s.IsDynamic && s.Zone != nil && s.Zone != zone:
		return scenario.Date{}, message.NewFieldError("typed.local_today", "zone", zone.Name())
	case s.Anchor == AnchorToday && s.IsDynamic:
		return scenario.Date{IsRelative: true, Base: scenario.LocalMidnight, DaysAgo: int(-s.Wall / tz.Day)}, nil
	case s.Anchor == AnchorNow:
		return scenario.Date{}, message.NewFieldError("typed.moving_now").
			WithFixes(FormatWall(today-tz.Day), "days_ago(1)")
	case s.Anchor == AnchorUTCToday:
		return scenario.Date{IsRelative: true, DaysAgo: int(-s.Wall / tz.Day)}, nil
	case s.Anchor == AnchorToday && (s.Zone == nil || s.Zone == zone):
		return scenario.Date{Wall: today + s.Wall}, nil
	case s.HasFraction:
		s.HasFraction = false
		date, _ := s.ToDAGDate(zone, naive, now)
		return date, message.NewFieldError("scenario.fraction").WithFixes(FormatWall(date.Wall))
	case s.Zone == nil, s.Zone == zone && !naive && !s.IsFirstOccurrence:
		return scenario.Date{Wall: s.Wall}, nil
	}
	t := s.ToInstant(zone, now)
	date := scenario.Date{Wall: zone.ToWall(t)}
	if (ParsedDate{Wall: date.Wall, IsFirstOccurrence: naive}).ToInstant(zone, now) != t {
		return date, message.NewFieldError("typed.other_pass", "zone", zone.Name()).WithFixes(FormatWall(date.Wall))
	}
	return date, checkYear(date.Wall)
}

// FormatWall formats w without trailing zero fields: 2023-08-01, or 2023-08-01T10:00.
func FormatWall(w tz.Wall) string {
	return strings.TrimSuffix(strings.TrimSuffix(w.String(), ":00"), "T00:00")
}

// FormatDate formats a DAG's start_date or end_date.
func FormatDate(date scenario.Date) string {
	switch {
	case !date.IsRelative:
		return FormatWall(date.Wall)
	case date.Base == scenario.UTCMidnight:
		return "days_ago(" + strconv.Itoa(date.DaysAgo) + ")"
	case date.Base == scenario.LocalMidnight:
		return "local_days_ago(" + strconv.Itoa(date.DaysAgo) + ")"
	case date.SecondsAgo == 0:
		return "datetime.now()"
	case date.SecondsAgo < 0:
		return "datetime.now() + " + FormatDelta(delta.Delta{Length: int64(-date.SecondsAgo) * tz.Second})
	}
	return "datetime.now() - " + FormatDelta(delta.Delta{Length: int64(date.SecondsAgo) * tz.Second})
}

// FormatDateWithZone formats a start_date together with the DAG's zone.
func FormatDateWithZone(date scenario.Date, zone *tz.Zone) string {
	switch {
	case !date.IsRelative:
		return FormatWall(date.Wall) + " " + zone.Name()
	case date.Base == scenario.LocalMidnight:
		return "pendulum.today(" + quoteString(zone.Name()) + ").add(days=" + strconv.Itoa(-date.DaysAgo) + ")"
	}
	return strings.Replace(FormatDate(date), "datetime.now()", "pendulum.now("+quoteString(zone.Name())+")", 1)
}

// FormatInstant formats t as a wall time in zone, with the UTC offset only if the wall time is ambiguous.
func FormatInstant(t tz.Instant, zone *tz.Zone) string {
	wall, offset := zone.ToWall(t), zone.FindPeriod(t).Offset
	switch isUnambiguous := zone.Resolve(wall).Occurrence == tz.Unique; {
	case checkYear(wall) != nil, !isUnambiguous && (offset%tz.Minute != 0 || max(offset, -offset) > 14*tz.Hour):
		return t.String()
	case isUnambiguous:
		return FormatWall(wall)
	}
	return strings.TrimSuffix(wall.String(), ":00") + tz.FormatOffset(offset)
}
