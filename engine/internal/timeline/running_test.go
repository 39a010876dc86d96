package timeline

import (
	"strings"
	"testing"

	"github.com/dagtime/dagtime/engine/internal/tz"
)

const (
	dailyInSeoul = "schedule=0 5 * * *&timezone=Asia/Seoul&from=2023-08-04T10:00&"
	sixYears     = dailyInSeoul + "already_running=true&start_date=2017-08-01"
)

func TestDefaultWindowOfRunningDAGContainsFrom(t *testing.T) {
	u := newDriver(t, sixYears, "")
	if !u.Contains(u.track().deployTime) || u.Length() > 10*tz.Day || u.From > u.track().deployTime-2*tz.Day {
		t.Errorf("window %v to %v does not surround the present", u.From, u.Until)
	}
	svg := u.Draw().SVG
	if !strings.Contains(svg, ">now<") || strings.Contains(svg, "unpaused") {
		t.Errorf("expected a now marker and no deploy marker: %s", svg)
	}
}

func TestDefaultWindowOfEndedDAGContainsLastRuns(t *testing.T) {
	u := newDriver(t, sixYears+"&end_date=2020-01-01", "")
	runs := u.track().history.Runs
	if !u.Contains(runs.At(runs.Len()-1).RunAfter) || u.Length() > 10*tz.Day {
		t.Errorf("window %v to %v does not fit the last runs", u.From, u.Until)
	}
}

func TestArrowKeysSelectARunInViewAfterPanning(t *testing.T) {
	for _, key := range []string{"ArrowUp", "ArrowDown"} {
		u := newDriver(t, sixYears, "2020-03-01..2020-03-06")
		window, track := u.Window, u.track()
		track.Selected = track.history.FirstIndex
		u.pressKeys(false, key)
		if u.Window != window || !window.Contains(track.history.Runs.At(track.Selected).RunAfter) {
			t.Errorf("%s selected run %d and moved the window to %v", key, track.Selected, u.From)
		}
	}
}

func TestLabelsOfDynamicAndUnknownDates(t *testing.T) {
	for keys, expected := range map[string]string{
		dailyInSeoul + "start_date=days_ago(2)":       "days_ago(2) advances at every midnight in UTC",
		dailyInSeoul + "start_date=local_days_ago(2)": "local_days_ago(2) advances at every midnight in Seoul",
		dailyInSeoul + "start_date=datetime.now()":    "now() advances each time Airflow parses the file",
		"unknown=schedule":                            "The schedule is unknown",
	} {
		if !strings.Contains(newDriver(t, keys, "").Draw().SVG, expected) {
			t.Errorf("%s: the timeline lacks %q", keys, expected)
		}
	}
}
