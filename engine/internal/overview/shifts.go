package overview

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/cron"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/svg"
	"github.com/dagtime/dagtime/engine/internal/tz"
)

const (
	// shiftHorizon is how far after the start of a Week its notes report shifts.
	shiftHorizon = 365 * tz.Day
	// maxListedShifts and maxListedZones limit those notes.
	maxListedShifts, maxListedZones = 6, 3
)

// shift is the DST transitions of one local date and one size, which move some DAGs against the others.
type shift struct {
	tz.Transition
	day      tz.Wall
	cities   []string
	dagCount int
}

// getShiftingZone returns the zone whose transitions move the runs of row. It returns nil if row has no runs, or has
// them in every hour.
func (r *Row) getShiftingZone() *tz.Zone {
	schedule := r.DAG.Schedule
	switch {
	case r.Status != Scheduled, slices.ContainsFunc(schedule.Crons, (*cron.Expression).CoversEveryHour):
		return nil
	case len(schedule.Crons) > 0:
		return r.Zone
	case schedule.Delta.IsFixed() && schedule.Delta.Length > 0 && schedule.Delta.Length <= tz.Hour:
		return nil
	}
	return tz.UTC
}

// listShifts returns the shifts in [v.from, until) in chronological order, and the number of DAGs that can shift.
func (v *View) listShifts(until tz.Instant) (shifts []shift, totalCount int) {
	var zones []*tz.Zone
	dagCounts := map[*tz.Zone]int{}
	for _, row := range v.rows {
		if zone := row.getShiftingZone(); zone != nil {
			if dagCounts[zone] == 0 {
				zones = append(zones, zone)
			}
			dagCounts[zone]++
			totalCount++
		}
	}
	for _, zone := range zones {
		for t := zone.FindNextTransition(v.from - 1); t.At < until; t = zone.FindNextTransition(t.At) {
			day := zone.ToWall(t.At).TruncateToDay()
			index := slices.IndexFunc(shifts, func(s shift) bool {
				return s.day == day && s.OffsetDelta == t.OffsetDelta
			})
			if index < 0 {
				index, shifts = len(shifts), append(shifts, shift{Transition: t, day: day})
			}
			s := &shifts[index]
			s.cities, s.dagCount = append(s.cities, zone.FormatCity()), s.dagCount+dagCounts[zone]
		}
	}
	shifts = slices.DeleteFunc(shifts, func(s shift) bool { return s.dagCount == totalCount })
	slices.SortFunc(shifts, func(a, b shift) int { return cmp.Compare(a.At, b.At) })
	return shifts, totalCount
}

// addShiftNotes describes and returns the shifts of the period and, for a Week, of the year after it.
func (v *View) addShiftNotes() []shift {
	until := v.until
	if v.Kind == Week {
		until = v.from + shiftHorizon
	}
	shifts, totalCount := v.listShifts(until)
	for _, s := range shifts[:min(len(shifts), maxListedShifts)] {
		id := "overview.shift_earlier"
		if s.OffsetDelta < 0 {
			id = "overview.shift_later"
		}
		slices.Sort(s.cities)
		v.addNote(id, "day", message.FormatDay(s.day.ToTime(), true), "zones", truncateList(s.cities, maxListedZones),
			"dags", describeDAGCount(s.dagCount), "others", totalCount-s.dagCount,
			"length", describeHours(tz.Instant(max(s.OffsetDelta, -s.OffsetDelta))))
	}
	if len(shifts) > maxListedShifts {
		v.addNote("overview.more_shifts", "count", len(shifts)-maxListedShifts)
	}
	return shifts
}

// truncateList returns at most maxLength of names, and the number of the others.
func truncateList(names []string, maxLength int) message.Message {
	if len(names) <= maxLength {
		return message.New("words.value", "value", strings.Join(names, ", "))
	}
	return message.New("overview.and_more", "items", strings.Join(names[:maxLength], ", "),
		"count", len(names)-maxLength)
}

// addDayLengthNotes describes the days of the period that do not have 24 hours.
func (v *View) addDayLengthNotes() {
	boundaries, from := v.listBoundaries(tz.Day), v.from
	for _, until := range boundaries {
		if length := until - from; length != tz.Day {
			day := message.FormatDay(v.Zone.ToTime(from), false)
			v.addNote("overview.day_length", "day", day, "length", describeHours(length), "zone", v.Zone.FormatCity())
		}
		from = until
	}
}

func describeHours(length tz.Instant) message.Message {
	if length%tz.Hour != 0 {
		hours := string(svg.AppendNumber(nil, float64(length)/tz.Hour))
		return message.New("overview.fractional_hours", "hours", hours)
	}
	return message.New("words.hours", "count", int(length/tz.Hour))
}
