package taskview

import (
	"strings"
	"testing"
)

func TestShortenedTaskIDKeepsBothEnds(t *testing.T) {
	const id = "bigquery_etl.telemetry_derived__clients_daily__v6"
	for _, width := range []float64{90, 150, 300} {
		label := truncateTaskID(taskFont, id, width)
		if !strings.HasPrefix(label, "big") || !strings.HasSuffix(label, "__v6") ||
			taskFont.MeasureText(label) > width {
			t.Errorf("at width %v: %q", width, label)
		}
	}
	if label := truncateTaskID(taskFont, id, 1000); label != id {
		t.Errorf("an id that fits became %q", label)
	}
}
