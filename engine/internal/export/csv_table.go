package export

import (
	"slices"
	"strings"
	"time"

	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/tz"
)

const defaultCSVRows, csvPreviewRows = 10_000, 30

// exportCSV returns one record per run, each with the release, time zone and deploy time. The header is not localized,
// because programs parse it.
func (x *exporter) exportCSV() (Document, error) {
	limit, fieldError := validateRange("rows", x.Rows, defaultCSVRows, 1, MaxResultRuns)
	if fieldError != nil {
		return Document{}, fieldError
	}
	zone, cells := x.table.Zone, x.newCellRenderer(x.session.ListAllColumns(x.history), 0)
	var sources []string
	for _, column := range cells.columns {
		sources = append(sources, column.Source)
	}
	contextHeader, contextCells := x.getCSVContext()
	header := slices.Concat(strings.Fields(`dag_id run_id run_type reason state ds logical_date data_interval_start
		data_interval_end run_after started_at ended_at`), sources, contextHeader)
	var file CSV
	file.WriteRecord(header)
	record, count, first := header, 0, x.getFirstExportedRun(limit)
	total := x.history.Runs.Len() - first
	if total == 0 && len(x.headline.Caveats.ListAll()) > 0 { // A file with only a header would mean "no runs".
		blanks := make([]string, len(header)-len(contextCells)-1)
		file.WriteRecord(slices.Concat([]string{x.history.ID}, blanks, contextCells))
	}
	for _, run := range x.history.Runs.Window(first, first+limit) {
		id, _ := run.ID()
		ds, _, _ := strings.Cut(formatRFC3339(run.LogicalDate, tz.UTC), "T")
		record = append(record[:0], x.history.ID, id, string(run.Type), string(run.Reason), string(run.State), ds)
		for _, t := range []tz.Instant{
			run.LogicalDate, run.Interval.Start, run.Interval.End, run.RunAfter, run.StartedAt, run.EndedAt,
		} {
			record = append(record, formatRFC3339(t, zone))
		}
		for _, rendered := range cells.renderCells(run) {
			record = append(record, x.catalogue.FormatText(rendered))
		}
		file.WriteRecord(append(record, contextCells...))
		count++
		if cells.limitError != nil {
			break
		}
		if x.Preview && count == csvPreviewRows && count < total {
			file.WriteRecord([]string{"…"})
			count = limit
			break
		}
	}
	var result Document
	if count < total {
		result.Notes = []message.Message{message.New("export.runs_cut", "limit", count, "total", total)}
		clear(header)
		header[0] = x.catalogue.FormatText(result.Notes[0])
		file.WriteRecord(header)
	}
	result.Text = file.String()
	return result, nil
}

// getCSVContext returns the columns that are equal in every row. `caveats` is present only if the DAG has any.
func (x *exporter) getCSVContext() (header, values []string) {
	s, zone := x.session.Simulation.Scenario, x.table.Zone
	header = []string{"airflow", "timezone", "switched_on"}
	values = []string{s.Airflow.Name, zone.Name(), formatRFC3339(s.From, zone)}
	if x.history.IsAlreadyRunning() {
		values[len(values)-1] = formatRFC3339(x.history.RunningSince, zone)
		header, values = append(header, "as_of"), append(values, formatRFC3339(s.From, zone))
	}
	var caveats []string
	for _, caveat := range x.headline.Caveats.ListAll() {
		caveats = append(caveats, x.catalogue.FormatText(caveat))
	}
	if caveats != nil {
		header, values = append(header, "caveats"), append(values, strings.Join(caveats, " "))
	}
	return header, values
}

// formatRFC3339 formats t in zone, or in UTC if the offset has seconds, which RFC 3339 cannot represent. It returns ""
// if t is unset.
func formatRFC3339(t tz.Instant, zone *tz.Zone) string {
	switch {
	case !t.IsSet():
		return ""
	case zone.FindPeriod(t).Offset%tz.Minute != 0:
		return t.String()
	}
	return zone.ToTime(t).Format(time.RFC3339)
}
