package tz

import (
	"testing"
	"time"

	"pgregory.net/rapid"
)

func TestResolve(t *testing.T) {
	for _, row := range []struct {
		zone, wall, earlier, later string
		occurrence                 Occurrence
	}{
		{"Asia/Seoul", "2023-08-01 05:00:00", "2023-07-31T20:00:00Z", "2023-07-31T20:00:00Z", Unique},
		{"America/New_York", "2024-03-10 02:30:00", "2024-03-10T06:30:00Z", "2024-03-10T07:30:00Z", Gap},
		{"America/New_York", "2024-11-03 01:30:00", "2024-11-03T05:30:00Z", "2024-11-03T06:30:00Z", Fold},
		{"America/New_York", "2024-11-03 02:00:00", "2024-11-03T07:00:00Z", "2024-11-03T07:00:00Z", Unique},
		{"Pacific/Apia", "2011-12-30 12:00:00", "2011-12-29T22:00:00Z", "2011-12-30T22:00:00Z", Gap},
		{"America/Winnipeg", "2027-01-15 12:00:00", "2027-01-15T17:00:00Z", "2027-01-15T17:00:00Z", Unique},
		{"America/Vancouver", "2027-01-15 12:00:00", "2027-01-15T19:00:00Z", "2027-01-15T19:00:00Z", Unique},
	} {
		fields, _ := time.Parse(time.DateTime, row.wall)
		actual := Load(row.zone).Resolve(WallOf(fields))
		if actual.Earlier.String() != row.earlier || actual.Later.String() != row.later ||
			actual.Occurrence != row.occurrence {
			t.Errorf("%s in %s: got %v", row.wall, row.zone, actual)
		}
	}
}

func TestPeriodsMatchStandardLibrary(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		z := Load(rapid.SampledFrom(ListNames()).Draw(t, "zone"))
		instant := Instant(rapid.Int64Range(-3e9, 6e9).Draw(t, "seconds") * Second)
		transition := z.FindNextTransition(instant).At
		if transition != MaxInstant && rapid.Bool().Draw(t, "near a change") {
			instant = transition + Instant(rapid.Int64Range(-4000, 4000).Draw(t, "distance")*Second)
		}
		wall := z.ToWall(instant)
		if expected := z.ToTime(instant).Format("2006-01-02T15:04:05"); wall.String() != expected {
			t.Fatalf("got %v, expected %v", wall, expected)
		}
		if resolution := z.Resolve(wall); resolution.Earlier != instant && resolution.Later != instant {
			t.Fatalf("%v reads as %v", instant, resolution)
		}
	})
}

func TestLoadRequiresExactName(t *testing.T) {
	if Load("KST") != nil || Load("asia/seoul") != nil || Load("") != nil {
		t.Error("loaded a zone that IANA does not name")
	}
}

func TestPeriodsAreContiguousInEveryZone(t *testing.T) {
	for _, name := range ListNames() {
		zone := Load(name)
		period := zone.FindPeriod(Unset)
		if period.Start != Unset || period.End <= indexStart {
			t.Fatalf("%s: the first period is %+v", name, period)
		}
		for period.End < Instant(Date(2050, 1, 1)) {
			next := zone.FindPeriod(period.End)
			if next.Start != period.End || zone.FindPeriod(period.End-1) != period {
				t.Fatalf("%s: %+v is followed by %+v", name, period, next)
			}
			period = next
		}
	}
	if period := Load("Europe/Paris").FindPeriod(MaxInstant); period.End != MaxInstant || period.DST {
		t.Errorf("the last period is %+v", period)
	}
}
