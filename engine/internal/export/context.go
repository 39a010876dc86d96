package export

import (
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/session"
	"github.com/dagtime/dagtime/engine/internal/table"
)

// describeContext returns a message with the Airflow release, the time zone and the simulated range.
func (x *exporter) describeContext() message.Message {
	s, zone, id := x.session.Simulation.Scenario, x.table.Zone, "export.facts"
	if x.history.IsAlreadyRunning() {
		id = "export.facts_running"
	}
	return message.New(
		id, "version", s.Airflow.Name, "zone", zone.Name(), "from", table.FormatTimestamp(s.From, zone),
		"until", table.FormatTimestamp(s.Until, zone),
	)
}

// formatTitle returns the line above the headline of an imported DAG, or nil for any other DAG.
func (x *exporter) formatTitle() Line {
	title := session.GetTitle(x.history)
	if title == "" {
		return nil
	}
	return x.formatLine(
		message.New("export.title", "dag", title, "version", x.session.Simulation.Scenario.Airflow.Name),
	)
}

// getFirstExportedRun returns the index of the run at which a table of at most limit runs starts.
// For an already running DAG that is shortly before the selected run, and earlier if few runs follow it.
func (x *exporter) getFirstExportedRun(limit int) int {
	const pastRunCount, minRunCount = 3, 10
	if !x.history.IsAlreadyRunning() {
		return 0
	}
	first := min(x.history.FirstIndex, max(x.selected, 0)) - min(pastRunCount, limit/4)
	return max(min(first, x.history.Runs.Len()-min(limit, minRunCount)), 0)
}
