package scenario

import (
	"slices"
	"strings"
	"time"

	"github.com/dagtime/dagtime/engine/internal/delta"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/tz"
)

// timestamp is a parsed RFC 3339 timestamp whose time of day, seconds and offset are optional.
type timestamp struct {
	wall tz.Wall
	// offset is in microseconds.
	offset                 int64
	hasOffset, hasFraction bool
}

func parseTimestamp(text string) (timestamp, bool) {
	text = strings.ToUpper(strings.TrimSpace(text))
	date, clock, offset := text, "00:00", ""
	if len(text) > len(time.DateOnly) && (text[10] == 'T' || text[10] == ' ') {
		date, clock = text[:10], text[11:]
	}
	if index := strings.IndexAny(clock, "Z+-"); index >= 0 {
		clock, offset = clock[:index], clock[index:]
	}
	if len(clock) == len("15:04") {
		clock += ":00"
	}
	s := timestamp{hasOffset: offset != ""}
	switch len(offset) {
	case 0:
		offset = "Z"
	case len("+0900"):
		offset = offset[:3] + ":" + offset[3:]
	}
	t, err := time.Parse(time.RFC3339, date+"T"+clock+offset)
	s.wall, s.hasFraction = tz.Floor(tz.WallOf(t), tz.Second), t.Nanosecond() != 0
	s.offset = int64(tz.WallOf(t)) - t.UnixMicro()
	inUTC := s.wall - tz.Wall(s.offset)
	return s, err == nil && inUTC >= tz.MinWall && inUTC <= tz.MaxWall
}

func (s timestamp) toInstant() tz.Instant { return tz.Instant(int64(s.wall) - s.offset) }

func (v jsonValue) readTimestampWithOffset() timestamp {
	text := v.readString()
	s, ok := parseTimestamp(text)
	switch {
	case !ok:
		v.reportError(message.NewFieldError("scenario.expected_instant", "text", TruncateText(text)))
		return timestamp{}
	case !s.hasOffset:
		v.reportError(
			message.NewFieldError("scenario.needs_offset", "text", TruncateText(text)).
				WithFixes(s.toInstant().String()),
		)
	}
	return s
}

// readTruncatedInstant reads a simulation clock time and discards fractional seconds, which do not affect scheduling.
func (v jsonValue) readTruncatedInstant() tz.Instant { return v.readTimestampWithOffset().toInstant() }

// readInstant reads a timestamp that Airflow stores, and rejects fractional seconds.
func (v jsonValue) readInstant() tz.Instant {
	s := v.readTimestampWithOffset()
	if s.hasFraction {
		v.reportError(message.NewFieldError("scenario.fraction").WithFixes(s.toInstant().String()))
	}
	return s.toInstant()
}

func (v jsonValue) readDate() Date {
	if v.startsWith('{') {
		return v.readObject().readRelativeDate()
	}
	text := v.readString()
	s, ok := parseTimestamp(text)
	switch {
	case !ok:
		v.reportError(message.NewFieldError("scenario.expected_wall", "text", TruncateText(text)))
	case s.hasOffset:
		v.reportError(
			message.NewFieldError("scenario.has_offset", "text", TruncateText(text)).WithFixes(s.wall.String()),
		)
	case s.hasFraction:
		v.reportError(message.NewFieldError("scenario.fraction").WithFixes(s.wall.String()))
	}
	return Date{Wall: s.wall}
}

func (o jsonObject) readRelativeDate() Date {
	base := UTCMidnight
	if len(o.members) > 0 {
		base = DateBase(max(slices.Index(dateBaseKeys, o.members[0].key), 0))
	}
	distance := o.checkKeys(dateBaseKeys[base : base+1]).getMember(dateBaseKeys[base])
	if base == ParseTime {
		return Date{IsRelative: true, Base: base, SecondsAgo: secondsAgoRange.read(distance)}
	}
	return Date{IsRelative: true, Base: base, DaysAgo: daysAgoRange.read(distance)}
}

// readZone requires an exact IANA name, except that UTC is case-insensitive, as in pendulum.
func (v jsonValue) readZone() *tz.Zone {
	name := v.readString()
	if strings.EqualFold(name, "UTC") {
		return tz.UTC
	}
	found := tz.Load(name)
	if found == nil && len(v.fieldErrors) < maxErrors { // Computing suggestions is slow.
		v.reportError(newUnknownZoneError(name))
	}
	return found
}

var deltaClasses = []string{"timedelta", "relativedelta"}

func (v jsonValue) readDelta() delta.Delta {
	o := v.readObject().checkKeys(deltaClasses)
	if len(o.members) != 1 {
		v.reportError(message.NewFieldError("scenario.expected_delta"))
		return delta.Delta{}
	}
	var keywords []Keyword
	for _, member := range o.members[0].readObject().members {
		keyword := Keyword{Name: member.key}
		if member.key == "weekday" && member.startsWith('[') && len(member.splitChildren(2)) == 2 {
			parts := member.splitChildren(2)
			member, keyword.Nth = parts[0], readInt32(parts[1])
		}
		keyword.Value = member.readNumber()
		keywords = append(keywords, keyword)
	}
	d, err := NewDelta(o.members[0].key == "relativedelta", keywords)
	v.reportError(err)
	return d
}
