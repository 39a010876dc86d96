package findings

import (
	"slices"
	"strings"
	"testing"
)

const (
	seoulDaily   = seoul + "schedule=0 5 * * *&start_date=2023-08-01&catchup=true&from=2023-08-04T10:00&"
	kolkataDaily = seoulDaily + "timezone=Asia/Kolkata&"
	imported     = "line=3&tasks=load&"
)

func listIDs(t *testing.T, keys string) (ids []string) {
	for _, f := range findAll(simulateLink(t, keys)) {
		ids = append(ids, f.ID)
	}
	return ids
}

func TestEmptyIntervalIsAnErrorOnlyIfTheTaskReadsTheStart(t *testing.T) {
	for variable, expected := range map[string]Severity{"data_interval_start": Error, "ds_nodash": Warning} {
		keys := imported + "airflow=3.1&task.load.templates={{ data_interval_end }} {{ " + variable + " }}"
		f := findByID(findAll(simulateLink(t, keys)), "empty-interval", "my_dag")
		if f == nil || f.Severity != expected {
			t.Errorf("%s: expected %s, got %+v", variable, expected, f)
		}
	}
}

func TestEmptyIntervalIgnoresLogicalDateInName(t *testing.T) {
	for text, isRange := range map[string]bool{
		"copy t_{{ ds_nodash }}": false, "dt={{ ds }}/part": false, "out-{{ ds }}": false, "{{ ds }}.csv": false,
		"s3://bucket/{{ ts }}": false, "day >= '{{ ds }}T00:00'": true, "--from={{ ds }}": true, "{{ ds }}..": true,
		"t_{{ ds }} {{ ds }}": true, "t_{{ 1 }}{% set start = ds %}": true,
	} {
		keys := imported + "airflow=3.1&task.load.templates=" + text + " {{ data_interval_end }}"
		if f := findByID(findAll(simulateLink(t, keys)), "empty-interval", "my_dag"); (f != nil) != isRange {
			t.Errorf("%s: the finding is %+v", text, f)
		}
	}
}

func TestFixPreviews(t *testing.T) {
	const dayRange = "{{ ds }}..{{ next_ds }}"
	for _, row := range []struct{ id, keys, before, after string }{
		{"ds-not-local-date", seoulDaily + "template=" + dayRange, "2023-08-03..2023-08-04", "2023-08-04..2023-08-05"},
		{
			"ds-not-local-date", seoulDaily + "template={{ prev_ds }}..{{ ds }}",
			"2023-08-02..2023-08-03", "2023-08-03..2023-08-04",
		},
		{
			"ds-not-local-date", seoulDaily + imported + "task.load.templates=" + dayRange,
			"2023-08-03..2023-08-04", "2023-08-04..2023-08-05",
		},
		{
			"ds-not-local-date", kolkataDaily + "schedule=0 5,6 * * *&from=2023-08-04T05:30&template={{ tomorrow_ds }}",
			"2023-08-04", "2023-08-04",
		},
		{"removed-variable", seoulDaily + "airflow=3.1&template=" + dayRange, "", "2023-08-03..2023-08-04"},
		{
			"empty-interval", "airflow=3.1&template={{ ds }}..{{ data_interval_end | ds }}",
			"2024-01-11..2024-01-11", "2024-01-10..2024-01-11",
		},
		{"run-on-switch-on", "catchup=false&template={{ ds }}", "2024-01-10", "2024-01-10"},
	} {
		f := findByID(findAll(simulateLink(t, row.keys)), row.id, "my_dag")
		if f == nil || len(f.Previews) != 1 {
			t.Errorf("%s: %s is %+v", row.keys, row.id, f)
			continue
		}
		if p := f.Previews[0]; p.Before.Text != row.before || p.After.Text != row.after {
			t.Errorf("%s: %q becomes %q", row.keys, p.Before.Text, p.After.Text)
		}
	}
}

func TestTemplatesOfOneTaskAreLocalizedTogether(t *testing.T) {
	keys := seoulDaily + imported + `task.load.templates=["{{ ds }}", "{{ tomorrow_ds }}"]`
	f := findByID(findAll(simulateLink(t, keys)), "ds-not-local-date", "my_dag")
	if f.TaskID != "load" || len(f.Previews) != 2 || f.Previews[1].After.Text != "2023-08-05" {
		t.Errorf("task %q has the previews %+v", f.TaskID, f.Previews)
	}
}

func TestCompensatedTemplatesGetNoteWithValuePreservingFix(t *testing.T) {
	for _, keys := range []string{
		kolkataDaily + "template={{ tomorrow_ds }}", kolkataDaily + "template={{ macros.ds_add(ds, 1) }}",
		kolkataDaily + "airflow=3.1&template={{ macros.ds_add(ds, 1) }}",
		kolkataDaily + "template={{ tomorrow_ds }} until {{ data_interval_end }}",
		seoulDaily + "template={{ macros.ds_add(ds, 2) }}",
		seoulDaily + "template={{ macros.ds_format(macros.ds_add(ds, 1), '%Y-%m-%d', '%d.%m') }}",
		seoulDaily + "template=dt > '2020-01-01' AND dt >= '{{ next_ds }}' AND dt < '{{ macros.ds_add(next_ds, 1) }}'",
		newYork + "schedule=0 21 * * *&template={{ yesterday_ds_nodash }}",
	} {
		sim, zones := simulateLink(t, keys)
		f := findByID(checkFixes(t, sim, zones), "ds-not-local-date", "my_dag")
		if f == nil || f.Severity != Note || f.Fix == nil || !strings.Contains(formatFinding(f), "compensates") {
			t.Errorf("%s: the finding is %+v", keys, f)
			continue
		}
		actual, expected := renderTemplates(simulateScenario(t, f.Fix)), renderTemplates(sim)
		if !slices.Equal(actual, expected) {
			t.Errorf("%s: the fix renders %q, expected %q", keys, actual, expected)
		}
	}
}

func TestCompensationFixRendersYesterdayAfterScheduleChange(t *testing.T) {
	for _, source := range []string{"{{ tomorrow_ds }}", "{{ macros.ds_add(ds, 1) }}"} {
		f := findByID(findAll(simulateLink(t, kolkataDaily+"template="+source)), "ds-not-local-date", "my_dag")
		if label := english.FormatText(f.FixLabel); label != "Use the Kolkata date" {
			t.Errorf("%s: the label is %q", source, label)
		}
		for schedule, expected := range map[string]string{
			"0 5 * * *":  "2023-08-01T23:30:00Z 2023-08-01", // 05:00 on 2 August in Kolkata.
			"30 5 * * *": "2023-08-02T00:00:00Z 2023-08-01",
		} {
			sim, _ := simulateLink(t, kolkataDaily+"schedule="+schedule+"&template="+f.Fix.Templates[0])
			if actual := renderTemplates(sim)[0]; actual != expected {
				t.Errorf("%s at %s: the first run renders %q, expected %q", source, schedule, actual, expected)
			}
		}
	}
}

func TestLocalDateWarningAlsoFixesCompensatedTemplates(t *testing.T) {
	sim, zones := simulateLink(t, kolkataDaily+"template={{ tomorrow_ds }}&template={{ ds }}")
	f := findByID(checkFixes(t, sim, zones), "ds-not-local-date", "my_dag")
	if f.Severity != Warning || len(f.Previews) != 2 || f.Previews[0].IsChanged() || !f.Previews[1].IsChanged() {
		t.Errorf("the finding is %+v", f)
	}
}

func TestTemplatesThatAddTheUTCOffsetRaiseNoFinding(t *testing.T) {
	for _, keys := range []string{
		seoulDaily + "template={{ (logical_date + macros.timedelta(hours=9)) | ds }}",
		seoulDaily + "template={% set t = logical_date %}{{ t.add(hours = 9) | ds }} {{ ds }}",
	} {
		if ids := listIDs(t, keys); slices.Contains(ids, "ds-not-local-date") {
			t.Errorf("%s: %v", keys, ids)
		}
	}
}

func TestEachZoneGetsAFinding(t *testing.T) {
	findings := findAll(simulateLink(t, "schedule=30 23 * * *&zones=Asia/Seoul,Asia/Kolkata"))
	if len(findings) != 2 || !strings.Contains(formatFinding(findings[0]), "Seoul") ||
		!strings.Contains(formatFinding(findings[1]), "Kolkata") {
		t.Errorf("%d findings", len(findings))
	}
}

func TestFindingsOfImportedAndRunningDAGs(t *testing.T) {
	const old = "start_date=2014-01-01&"
	for _, row := range []struct{ keys, expectedIDs string }{
		{old + "already_running=true", ""},
		{old + "already_running=true&catchup=false", ""},
		{old + "already_running=true&airflow=3.1&schedule=* * * * *", ""},
		{old + "already_running=true&catchup=false&" + paused, "run-on-switch-on"},
		{old + "already_running=true&schedule=@once", ""},
		{old + "already_running=true&start_date=days_ago(2)", ""},
		{old + imported + "unknown=catchup", ""},
		{imported + "schedule=&unknown=schedule&task.load.templates={{ next_ds }}", "removed-variable"},
		{seoulDaily + imported, ""},
		{seoulDaily + imported + "task.load.context_keys=ti", ""},
		{seoulDaily + imported + "task.load.context_keys=ds", "ds-not-local-date"},
		{imported + newYork + "schedule=30 2 * * *", ""},
		{imported + newYork + "schedule=0 2,3 * * *&airflow=3.1&catchup=true", "dst-shift"},
		{imported + newYork + "schedule=timedelta(days=1)", ""},
		{"schedule=@weekly&start_date=datetime.now() - timedelta(days=1)", "never-runs moving-start-date"},
		{"schedule=@weekly&start_date=local_days_ago(1)", "never-runs moving-start-date"},
	} {
		if ids := strings.Join(listIDs(t, row.keys), " "); ids != row.expectedIDs {
			t.Errorf("%s: %q, expected %q", row.keys, ids, row.expectedIDs)
		}
	}
}
