package dagimport

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/dagtime/dagtime/engine/internal/words"
	"github.com/dagtime/dagtime/engine/scenario"
)

func TestImportErrorsMatchTheRecordedImports(t *testing.T) {
	data, err := os.ReadFile("../../../conformance/imports.json")
	if err != nil {
		t.Fatal(err)
	}
	var releasesByPath map[string]string
	err = json.Unmarshal(data, &releasesByPath)
	if err != nil {
		t.Fatal(err)
	}
	for path, releases := range releasesByPath {
		index := strings.LastIndexByte(path, '.')
		source := "from " + path[:index] + " import " + path[index+1:]
		for _, release := range scenario.Releases {
			errorIDs := listNoteIDs(readSource(t, source, release), LevelError)
			if exists := words.Contains(releases, release.Name); exists != (errorIDs == "") {
				t.Errorf("%s on %s: exists %t, actual errors %q", path, release.Name, exists, errorIDs)
			}
		}
	}
}

func TestImportFileSelectsARelease(t *testing.T) {
	const sdkImport = "from airflow.sdk import DAG\n"
	for _, row := range []struct{ source, fallback, expected string }{
		{"from airflow import DAG", "2.11", "2.11"},
		{"DAG('d', schedule_interval=None)", "2.11", "2.11"},
		{"DAG('d', schedule_interval=None)", "3.2", "2.10"},
		{sdkImport, "2.11", "3.1"},
		{sdkImport, "3.0.0", "3.0.0"},
		{sdkImport, "3.3", "3.3"},
		{"from airflow.timetables.trigger import DeltaTriggerTimetable", "2.10", "2.11"},
		{"from airflow.timetables.trigger import DeltaTriggerTimetable", "3.1", "3.1"},
		{"from airflow.sdk import CronPartitionTimetable", "2.11", "3.2"},
		{"from airflow.sdk import CronPartitionTimetable", "3.4", "3.4"},
		{sdkImport + "DAG('d', rerun_with_latest_version=True)", "3.1", "3.3"},
		{"# Written for Airflow 3.3.1\n" + sdkImport, "3.4", "3.3.1"},
	} {
		_, release, fieldError := ImportFile(Request{Source: row.source, Fallback: row.fallback})
		if fieldError != nil || release.Name != row.expected {
			t.Errorf("%+v: actual %+v, error %v", row, release, fieldError)
		}
	}
}

func TestKeywordOfALaterReleaseIsAnError(t *testing.T) {
	source := buildSource("rerun_with_latest_version=True", "")
	for release, expected := range map[*scenario.Release]string{
		scenario.Airflow32: "added_later", scenario.Airflow33: "", scenario.Airflow34: "",
	} {
		if actual := listNoteIDs(readSource(t, source, release), LevelError); actual != expected {
			t.Errorf("%s: expected %q, actual %q", release.Name, expected, actual)
		}
	}
}
