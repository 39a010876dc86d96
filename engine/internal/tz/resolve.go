package tz

// Occurrence classifies a wall time by the number of times it occurs in a zone.
type Occurrence uint8

// The values of Occurrence.
const (
	Unique Occurrence = iota
	Gap               // skipped by a forward transition
	Fold              // repeated by a backward transition
)

// Resolution contains the candidate instants of a wall time. Earlier and Later differ only in a gap or fold. For 02:30
// in New York's gap they are 01:30 EST and 03:30 EDT.
type Resolution struct {
	Earlier, Later Instant
	Occurrence     Occurrence
}

// Resolve returns the candidate instants of w in z.
func (z *Zone) Resolve(w Wall) Resolution {
	// Every offset is less than a day, so the search starts at or before the period that contains w.
	period := z.lookUpPeriod(Instant(w) - Day)
	for Instant(int64(w)-period.Offset) >= period.End {
		before := period.Offset
		period = z.lookUpPeriod(period.End)
		if earlier := Instant(int64(w) - period.Offset); earlier < period.Start {
			return Resolution{earlier, Instant(int64(w) - before), Gap}
		}
	}
	first := Instant(int64(w) - period.Offset)
	if period.End-first <= Day {
		if second := Instant(int64(w) - z.lookUpPeriod(period.End).Offset); second >= period.End {
			return Resolution{first, second, Fold}
		}
	}
	return Resolution{first, first, Unique}
}

// ToInstant converts w as pendulum.datetime does: it selects the later instant in a gap or fold.
func (z *Zone) ToInstant(w Wall) Instant { return z.Resolve(w).Later }

// Transition is a change of a zone's UTC offset.
type Transition struct {
	At Instant
	// OffsetDelta is the new offset minus the old offset, in microseconds.
	OffsetDelta int64
}

// FindNextTransition returns the first transition after t. At is MaxInstant if there is none.
func (z *Zone) FindNextTransition(t Instant) Transition {
	period := z.FindPeriod(t)
	for period.End != MaxInstant {
		next := z.FindPeriod(period.End)
		if next.Offset != period.Offset {
			return Transition{next.Start, next.Offset - period.Offset}
		}
		period = next
	}
	return Transition{At: MaxInstant}
}
