package table

import (
	"testing"

	"github.com/dagtime/dagtime/engine/internal/link"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/tz"
)

func TestRowsAccountForEveryRunAndSkippedInterval(t *testing.T) {
	pairs, _ := link.Split(
		"schedule=@daily&start_date=2023-08-01&from=2023-08-04T10:00&until=2023-08-11&catchup=false" +
			"&event1.do=pause&event1.at=2023-08-05T12:00&event2.do=unpause&event2.at=2023-08-09T12:00",
	)
	sim, _ := scheduler.Simulate(link.Parse(pairs, 0).Scenario)
	rows := New(sim.DAGs[0], tz.UTC)
	expected := []struct {
		run, skipped int
		start, end   string
	}{{-1, 2, "01", "03"}, {0, 0, "03", "04"}, {1, 0, "04", "05"}, {-1, 3, "05", "08"}, {2, 0, "08", "09"},
		{3, 0, "09", "10"}, {4, 0, "10", "11"}}
	if rows.Len() != len(expected) {
		t.Fatalf("got %d rows, expected %d", rows.Len(), len(expected))
	}
	for i, w := range expected {
		row := rows.At(i)
		if row.RunIndex != w.run || row.SkippedCount != w.skipped || row.IntervalStart != "2023-08-"+w.start+" 00:00" ||
			row.IntervalEnd != "2023-08-"+w.end+" 00:00" {
			t.Errorf("row %d: got %+v, expected %+v", i, row, w)
		}
		if w.run >= 0 && rows.FindRowIndex(w.run) != i {
			t.Errorf("run %d: got row %d, expected %d", w.run, rows.FindRowIndex(w.run), i)
		}
	}
}

func TestFormatTimestampDisambiguatesFold(t *testing.T) {
	newYork := tz.Load("America/New_York")
	fold := newYork.Resolve(tz.Date(2023, 11, 5) + 90*tz.Minute)
	actual := FormatTimestamp(fold.Earlier, newYork) + ", " + FormatTimestamp(fold.Later, newYork)
	if actual != "2023-11-05 01:30 -04:00, 2023-11-05 01:30 -05:00" {
		t.Error(actual)
	}
}

func TestRowsDistinguishRerunFromUnmodifiedRuns(t *testing.T) {
	const backfill = "do=backfill&event1.start_date=2023-08-01&event1.end_date=2023-08-03"
	for event, expected := range map[string][3]string{
		backfill:                                  {"table.on_time", "2023-08-03 00:00", ""},
		backfill + "&event1.reset_dagruns=true":   {"table.rerun.backfill", "2023-08-08 12:00", "2023-08-03 00:00"},
		"do=clear&event1.logical_date=2023-08-02": {"table.rerun.clear", "2023-08-08 12:00", "2023-08-03 00:00"},
	} {
		pairs, _ := link.Split("schedule=@daily&start_date=2023-08-01&from=2023-08-01&until=2023-08-11&tasks=a" +
			"&event1.at=2023-08-08T12:00&event1." + event)
		sim, _ := scheduler.Simulate(link.Parse(pairs, 0).Scenario)
		row := New(sim.DAGs[0], tz.UTC).At(1)
		actual := [3]string{row.Description.ID, row.StartTime, row.FirstStart}
		if actual != expected {
			t.Errorf("%s: actual %q, expected %q", event, actual, expected)
		}
	}
}
