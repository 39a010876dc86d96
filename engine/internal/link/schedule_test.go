package link

import (
	"slices"
	"testing"

	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/scenario"
)

func TestScheduleOverridesIncompatibleTimetable(t *testing.T) {
	for text, expectedKind := range map[string]scenario.ScheduleKind{
		"@once": scenario.Once, "None": scenario.NoSchedule, "timedelta(days=1)": scenario.DeltaSchedule,
		`[Dataset("a")]`: scenario.AssetTriggered, "@daily": scenario.CronTriggerTimetable,
	} {
		result := Parse([]Pair{
			{"schedule", text}, {"start_date", "2023-08-01"}, {"timetable", "CronTriggerTimetable"}, {"interval", "1d"},
		}, 0)
		if result.Scenario == nil {
			t.Fatalf("%s: %+v", text, result.Errors[0])
		}
		hasNote := slices.ContainsFunc(
			result.Notes, func(note *message.FieldError) bool { return note.Field == "interval" },
		)
		kind := result.Scenario.DAGs[0].Schedule.Kind
		if kind != expectedKind || hasNote == (kind == scenario.CronTriggerTimetable) {
			t.Errorf("%s: kind %q, hasNote %t", text, kind, hasNote)
		}
	}
}

func TestSixthFieldFixKeepsTimetableCall(t *testing.T) {
	text := `CronTriggerTimetable("0 0 5 * * *", timezone="UTC")`
	notes := Parse([]Pair{{"schedule", text}, {"start_date", "2023-08-01"}}, 0).Notes
	if len(notes) != 1 || notes[0].Fixes[0] != `CronTriggerTimetable("0 5 * * *", timezone="UTC")` {
		t.Errorf("notes = %+v", notes)
	}
}
