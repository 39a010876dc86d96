package scenario

import (
	"time"

	"github.com/dagtime/dagtime/engine/internal/cron"
	"github.com/dagtime/dagtime/engine/internal/delta"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/tz"
)

// Aliases for the types of a Scenario's fields and errors.
type (
	// Instant is a point in time, in microseconds since the Unix epoch. Its UTC method returns a time.Time.
	Instant = tz.Instant
	// Wall is a date and time of day without a zone, in microseconds since 1970-01-01T00:00.
	Wall = tz.Wall
	// Zone is an IANA time zone. It is immutable and safe for concurrent use.
	Zone = tz.Zone
	// Cron is a cron expression returned by ParseCron. It is immutable and safe for concurrent use.
	Cron = cron.Expression
	// Delta is a Python timedelta or a dateutil relativedelta.
	Delta = delta.Delta
	// Weekday is the weekday argument of a relativedelta.
	Weekday = delta.Weekday
	// FieldError is a validation error, with the path of the invalid field and suggested replacement values.
	FieldError = message.FieldError
	// Message is the id and the arguments of a FieldError's text.
	Message = message.Message
)

// Durations in microseconds, the unit of Instant, Wall and Delta.Length.
const (
	Second = tz.Second
	Minute = tz.Minute
	Hour   = tz.Hour
	Day    = tz.Day
)

// NewInstant returns t as an Instant, truncated to a whole second.
func NewInstant(t time.Time) Instant { return tz.Floor(tz.InstantOf(t), Second) }

// NewDate returns the date and time of day of t, truncated to a whole second. It ignores the location of t:
// DAG.Timezone supplies the zone.
func NewDate(t time.Time) *Date { return &Date{Wall: tz.Floor(tz.WallOf(t), Second)} }

// NewTimedelta returns duration as a timedelta.
func NewTimedelta(duration time.Duration) Delta { return Delta{Length: duration.Microseconds()} }

// LoadZone returns the zone with the exact IANA name, or a *FieldError that suggests similar names.
func LoadZone(name string) (*Zone, error) {
	zone := tz.Load(name)
	if zone == nil {
		return nil, newUnknownZoneError(name)
	}
	return zone, nil
}

// ParseCron parses a cron expression or a preset such as "@daily". It returns a *FieldError if Airflow rejects text.
func ParseCron(text string) (*Cron, error) {
	expression, err := cron.Parse(text)
	return expression, err.ToError()
}
