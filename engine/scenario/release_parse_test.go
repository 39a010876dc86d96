package scenario

import (
	"slices"
	"testing"
)

func TestParseReleaseAcceptsPastedVersions(t *testing.T) {
	for text, expected := range map[string]string{
		"2": "2.10", "2.x": "2.10", "3": "3.1", "Airflow 3.x": "3.1", "2.10.5": "2.10", " '2.11'\r\n": "2.11",
		"v3.3.1": "3.3.1", "3.3.2": "3.3", "3.3.10": "3.3", "3.1.0": "3.1.0", "3.2.*": "3.2", "3.4.0rc1": "3.4",
		"composer-3-airflow-2.11.1": "2.11", "composer-2.9.7-airflow-2.10.5-build.3": "2.10",
		"apache-airflow==3.0.6": "3.0", "apache-airflow[s3,celery] ~= 3.2.1": "3.2.1", "2.10.5+astro.1": "2.10",
		"apache/airflow:slim-3.0.0-python3.12": "3.0.0", "AIRFLOW_VERSION=3.2.2": "3.2",
	} {
		release, err := ParseRelease(text)
		if err != nil || release.Name != expected || FindRelease(release.Name) != release {
			t.Errorf("ParseRelease(%q) = %v, %v; expected %s", text, release, err, expected)
		}
	}
}

func TestParseReleaseOffersNearestRelease(t *testing.T) {
	for text, expected := range map[string][]string{
		"1.10.15": {"2.10"}, "2.1": {"2.10"}, "composer-3-airflow-2.9.3": {"2.10"}, "2.12": {"2.11"},
		"3.10": {"3.4"}, "4": {"3.4"}, "": nil, "latest": nil, "3..1": nil, "3.1.2.3": nil,
		"apache-airflow-providers-http==3.1.0": nil, "apache-airflow>=3.0": nil,
	} {
		if release, err := ParseRelease(text); release != nil || !slices.Equal(err.Fixes, expected) {
			t.Errorf("ParseRelease(%q) = %v, %v; expected an error with the fixes %v", text, release, err, expected)
		}
	}
}

func TestEarlyPatchesBelongToTheirSeries(t *testing.T) {
	for _, patch := range earlyPatches {
		if series := patch.GetSeries(); series.Name != patch.Name[:3] || patch.IsRecorded || !series.IsRecorded {
			t.Errorf("%s has the series %s", patch.Name, series.Name)
		}
	}
}
