package rpc

import (
	"strings"
	"testing"
)

const runningLink = exportBase + "#dag_id=etl&line=3&schedule=@daily&start_date=2017-08-01&already_running=true" +
	"&from=2023-08-04T10:00"

func TestExportsOfRunningDAGStartNearCurrentTime(t *testing.T) {
	for _, format := range []string{"markdown", "csv", "svg"} {
		text := exportText(t, format, runningLink, nil)
		isCurrent := strings.Contains(text, "2023-08-04") && !strings.Contains(text, "2017-08-02")
		if !isCurrent || !strings.Contains(text, "etl") {
			t.Errorf("%s: %s", format, text)
		}
	}
}

func TestExportsIncludeCaveats(t *testing.T) {
	withoutSchedule := strings.Replace(runningLink, "schedule=@daily", "unknown=schedule", 1)
	for _, linkURL := range []string{runningLink + "&unknown=catchup", withoutSchedule} {
		for _, format := range []string{"markdown", "csv", "svg"} {
			text := exportText(t, format, linkURL+"&caveats=not_found,sensor:wait", nil)
			for _, expected := range []string{"Unknown:", "would not find this DAG", "sensor waits"} {
				if !strings.Contains(text, expected) {
					t.Errorf("%s of %s lacks %q", format, linkURL, expected)
				}
			}
		}
	}
}

func TestMarkdownShowsTheDatesOfMultiLineSQLAndDsOnce(t *testing.T) {
	sql := "SELECT+" + strings.Repeat("a_long_column,%0A", 30) + "b+FROM+t%0AWHERE+dt+=+'{{ds_nodash}}'"
	text := exportText(t, "markdown", runningLink+"&template={{+ds+}}&template="+sql, nil)
	if !strings.Contains(text, "dt = '20230804'") || !strings.Contains(text, "| `{{ ds }}` | Template 1 |") {
		t.Error(text)
	}
}
