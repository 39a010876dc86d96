package timetable

import (
	"testing"
	"time"

	"github.com/dagtime/dagtime/engine/internal/cron"
	"github.com/dagtime/dagtime/engine/internal/delta"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// The expected values for 3.4 are from Apache Airflow's tests (Apache License 2.0). Those for 3.1 are recorded from its
// timetables.

func parseInstant(text string) tz.Instant {
	if text == "" {
		return tz.Unset
	}
	t, err := time.Parse("2006-01-02T15:04", text)
	if err != nil {
		panic(err)
	}
	return tz.InstantOf(t)
}

func parseInterval(start, end string) DataInterval {
	return DataInterval{parseInstant(start), parseInstant(end)}
}

func newTestStepper(text, zoneName string, release *scenario.Release) *cronStepper {
	expression, _ := cron.Parse(text)
	return newCronStepper(expression, tz.Load(zoneName), release)
}

func TestIntervalsStartAfterLastRun(t *testing.T) {
	for _, row := range []struct {
		cron             string
		last, in34, in31 DataInterval
	}{
		{"0 17 * * *", parseInterval("2021-09-05T17:00", "2021-09-05T17:00"), parseInterval("2021-09-06T17:00",
			"2021-09-07T17:00"), parseInterval("2021-09-05T17:00", "2021-09-06T17:00")},
		{"0 0 * * *", parseInterval("2021-09-06T00:00", "2021-09-06T01:00"), parseInterval("2021-09-07T00:00",
			"2021-09-08T00:00"), parseInterval("2021-09-06T00:00", "2021-09-07T00:00")},
	} {
		for release, expected := range map[*scenario.Release]DataInterval{scenario.Airflow34: row.in34,
			scenario.Airflow31: row.in31} {
			for _, catchup := range []bool{true, false} {
				timetable := &dataIntervalTimetable{newTestStepper(row.cron, "UTC", release), release}
				actual := timetable.NextDagRunInfo(
					row.last, TimeRestriction{tz.Unset, tz.Unset, catchup, parseInstant("2021-09-07T15:00")},
				)
				if actual.DataInterval != expected {
					t.Errorf(
						"%s in %s, catchup %v: got %v, expected %v", row.cron, release.Name, catchup, actual, expected,
					)
				}
			}
		}
	}
}

func TestMonthDeltasAlignToStartDate(t *testing.T) {
	monthIn31 := parseInterval("2026-05-06T00:00", "2026-06-06T00:00")
	for _, row := range []struct {
		months     int
		start, now string
		in34, in31 DataInterval
	}{
		{1, "2025-01-15T00:00", "2026-06-29T00:00", parseInterval("2026-05-15T00:00", "2026-06-15T00:00"), monthIn31},
		{1, "2025-01-31T00:00", "2026-06-29T00:00", parseInterval("2026-05-28T00:00", "2026-06-28T00:00"), monthIn31},
		{1, "", "2026-06-29T12:00", parseInterval("2026-05-29T12:00", "2026-06-29T12:00"), monthIn31},
		{12, "2020-03-10T00:00", "2026-06-29T00:00", parseInterval("2025-03-10T00:00", "2026-03-10T00:00"),
			parseInterval("2024-12-18T00:00", "2025-12-18T00:00")},
	} {
		for release, expected := range map[*scenario.Release]DataInterval{scenario.Airflow34: row.in34,
			scenario.Airflow31: row.in31} {
			timetable := &dataIntervalTimetable{
				newDeltaStepper(delta.Delta{IsRelative: true, Months: row.months}, release), release,
			}
			actual := timetable.NextDagRunInfo(
				None, TimeRestriction{parseInstant(row.start), tz.Unset, false, parseInstant(row.now)},
			)
			if actual.DataInterval != expected {
				t.Errorf(
					"%d months from %q in %s: got %v, expected %v", row.months, row.start, release.Name, actual,
					expected,
				)
			}
		}
	}
}

func TestManualRunJustAfterAGap(t *testing.T) {
	for release, expected := range map[*scenario.Release]DataInterval{
		scenario.Airflow34: parseInterval("2024-03-09T07:00", "2024-03-10T07:00"),
		scenario.Airflow31: parseInterval("2024-03-10T07:00", "2024-03-10T07:00"),
	} {
		timetable := &dataIntervalTimetable{newTestStepper("0 2 * * *", "America/New_York", release), release}
		if actual := timetable.InferManualDataInterval(parseInstant("2024-03-10T07:30")); actual != expected {
			t.Errorf("%s: got %v, expected %v", release.Name, actual, expected)
		}
	}
}

func TestStepsAcrossDSTTransitions(t *testing.T) {
	for _, row := range []struct{ zone, cron, step, from, in34, in31 string }{
		{"America/New_York", "0 1 * * *", "previous", "2024-11-03T05:30", "2024-11-02T05:00", "2024-11-03T06:00"},
		{"Europe/Berlin", "0 * * * 1-5", "next", "2026-10-23T21:00", "2026-10-25T23:00", "2026-10-25T22:00"},
		{"Europe/Berlin", "0 * * * 1-5", "previous", "2026-10-25T23:00", "2026-10-23T21:00", "2026-10-23T22:00"},
		{"Europe/Berlin", "0 * * * 1-5", "next", "2027-03-26T22:00", "2027-03-28T22:00", "2027-03-28T23:00"},
		{"Europe/Berlin", "0 * * * 1-5", "previous", "2027-03-28T22:00", "2027-03-26T22:00", "2027-03-26T21:00"},
		{"America/Chicago", "0 * * * 1-5", "next", "2026-10-31T04:00", "2026-11-02T06:00", "2026-11-02T05:00"},
		{"America/Chicago", "0 * * * 1-5", "previous", "2026-11-02T06:00", "2026-10-31T04:00", "2026-10-31T05:00"},
		{"Australia/Sydney", "0 * * * 1-5", "next", "2026-04-03T12:00", "2026-04-05T14:00", "2026-04-05T13:00"},
		{"Australia/Sydney", "0 * * * 1-5", "previous", "2026-04-05T14:00", "2026-04-03T12:00", "2026-04-03T13:00"},
		{"America/Santiago", "0 * * * 6", "next", "2026-04-05T02:00", "2026-04-05T03:00", "2026-04-11T03:00"},
		{"America/Godthab", "0 * * * 6", "next", "2026-10-25T00:00", "2026-10-25T01:00", "2026-10-31T01:00"},
		{"America/Godthab", "0,30 * * * 6", "next", "2026-10-25T00:30", "2026-10-25T01:00", "2026-10-31T01:00"},
		{"America/Godthab", "0 * * * 0", "next", "2026-10-25T00:30", "2026-10-25T02:00", "2026-10-25T01:00"},
		{"Australia/Lord_Howe", "0,10 * * * 0", "next", "2026-04-04T14:10", "2026-04-04T15:30", "2026-04-04T15:00"},
		{"Australia/Lord_Howe", "0,10 * * * 0", "previous", "2026-10-03T15:30", "2026-10-03T14:40", "2026-10-03T15:10"},
		{"America/Havana", "0 * * * 0", "previous", "2025-11-02T05:00", "2025-11-02T04:00", "2025-10-27T04:00"},
		{"America/Havana", "0 * * * 0", "previous", "2025-03-09T05:00", "2025-03-03T04:00", "2025-03-09T04:00"},
		{"America/Havana", "0,30 * * * 0", "previous", "2025-11-02T05:00", "2025-11-02T04:30", "2025-10-27T04:30"},
		{"America/Havana", "0,30 * * * 6", "previous", "2025-11-02T05:00", "2025-11-02T03:30", "2025-11-02T04:30"},
		{"America/Havana", "0 * 2 3,11 *", "next", "2025-03-03T04:00", "2025-11-02T04:00", "2025-11-02T05:00"},
		{"America/Havana", "0 * 2 3,11 *", "previous", "2025-11-02T05:00", "2025-11-02T04:00", "2025-03-03T04:00"},
	} {
		for release, expected := range map[*scenario.Release]string{scenario.Airflow34: row.in34,
			scenario.Airflow31: row.in31} {
			steps := newTestStepper(row.cron, row.zone, release)
			step := map[string]func(tz.Instant) tz.Instant{
				"next": steps.getNext, "previous": steps.getPrevious,
			}[row.step]
			if actual := step(parseInstant(row.from)); actual != parseInstant(expected) {
				t.Errorf(
					"%s of %s, %q in %s, Airflow %s: got %v, expected %s", row.step, row.from, row.cron, row.zone,
					release.Name, actual, expected,
				)
			}
		}
	}
}
