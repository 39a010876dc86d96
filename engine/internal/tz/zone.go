package tz

import (
	"strings"
	"sync/atomic"
	"time"
)

// Zone is a time zone. It is immutable and safe for concurrent use.
type Zone struct {
	name     string
	location *time.Location
	// fixed is the only period of a zone with a constant offset. It is used if chunks is nil.
	fixed Period
	// chunks indexes the periods by time. Each element is computed on first use and is then constant.
	chunks []atomic.Pointer[periodChunk]
}

// Period is a range [Start, End) in which a zone's offset, abbreviation and DST flag are constant.
type Period struct {
	Start, End Instant
	// Offset is the wall time minus UTC, in microseconds.
	Offset       int64
	Abbreviation string
	DST          bool
}

// UTC is Coordinated Universal Time.
var UTC = &Zone{name: "UTC", location: time.UTC, fixed: Period{Start: Unset, End: MaxInstant, Abbreviation: "UTC"}}

// NewFixedZone returns a zone with a constant UTC offset of seconds.
func NewFixedZone(name string, seconds int) *Zone {
	period := Period{Start: Unset, End: MaxInstant, Offset: int64(seconds) * Second, Abbreviation: name}
	return &Zone{name: name, location: time.FixedZone(name, seconds), fixed: period}
}

// Name returns the IANA name: "America/New_York".
func (z *Zone) Name() string { return z.name }

// FormatCity returns the display name: "New York".
func (z *Zone) FormatCity() string {
	// Etc/GMT names use the POSIX sign, the inverse of ISO 8601.
	if offset, found := strings.CutPrefix(z.name, "Etc/GMT"); found && len(offset) > 1 {
		return "UTC" + strings.NewReplacer("+", "-", "-", "+").Replace(offset)
	}
	return strings.ReplaceAll(z.name[strings.LastIndexByte(z.name, '/')+1:], "_", " ")
}

// ToWall returns the wall time in z at t.
func (z *Zone) ToWall(t Instant) Wall { return Wall(int64(t) + z.lookUpPeriod(t).Offset) }

// ToTime returns t as a time.Time in z.
func (z *Zone) ToTime(t Instant) time.Time { return t.UTC().In(z.location) }

// FindPeriod returns the period that contains t.
func (z *Zone) FindPeriod(t Instant) Period { return *z.lookUpPeriod(t) }
