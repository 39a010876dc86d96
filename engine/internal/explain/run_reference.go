package explain

import (
	"slices"
	"strings"
	"unicode"

	"github.com/dagtime/dagtime/engine/internal/input"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

const (
	// maxReferenceBytes bounds the prefix of a pasted text that is parsed. Only its first run is used.
	maxReferenceBytes = 4000
	// maxBareIDTokens allows a few words around a run id, and rejects source code that merely contains one.
	maxBareIDTokens = 4
	// stateColumn is the index of `state` in the output of `airflow dags list-runs`, in both major versions.
	stateColumn = 2
)

// RunReference identifies a real DAG run. An instant that the pasted text lacks is tz.Unset.
type RunReference struct {
	// DagID is empty for a bare run id.
	DagID, RunID string
	Type         scheduler.RunType
	// IDDate is the timestamp inside RunID. RunAfter and LogicalDate are columns of a row.
	IDDate, RunAfter, LogicalDate tz.Instant
	// LacksLogicalDate is true for an Airflow 3 run that is known to have none.
	LacksLogicalDate bool
}

// ParseRunReference parses a run id, or the first row of `airflow dags list-runs` in any output format.
// release resolves a row that has one date and no header. found is false for any other text.
func ParseRunReference(text string, release *scenario.Release) (reference RunReference, found bool) {
	text = text[:min(len(text), maxReferenceBytes)]
	tokens := splitTokens(joinFoldedCells(text))
	for _, parse := range []func([]string, *scenario.Release) (RunReference, bool){parseRow, parseKeyedRow} {
		reference, found = parse(tokens, release)
		if found {
			return reference, true
		}
	}
	if len(tokens) > maxBareIDTokens {
		return reference, false
	}
	for _, token := range tokens {
		reference = parseRunID(token)
		if reference.IDDate.IsSet() {
			return reference, true
		}
	}
	return reference, false
}

// joinFoldedCells undoes the line wrapping of the table format in a narrow terminal.
// A continuation line is one whose `state` cell is empty.
func joinFoldedCells(text string) string {
	var rows [][]string
	for line := range strings.Lines(text) {
		cells := strings.Split(line, "|")
		last := len(rows) - 1
		hasSameColumns := last >= 0 && len(cells) > stateColumn && len(cells) == len(rows[last])
		if !hasSameColumns || strings.TrimSpace(cells[stateColumn]) != "" {
			rows = append(rows, cells)
			continue
		}
		for i, cell := range cells {
			rows[last][i] = strings.TrimSpace(rows[last][i]) + strings.TrimSpace(cell)
		}
	}
	return strings.Join(slices.Concat(rows...), " ")
}

// splitTokens splits table, plain, JSON and YAML output, and the query of an Airflow UI address, into keys and values.
func splitTokens(text string) (tokens []string) {
	text = strings.NewReplacer("%3A", ":", "%3a", ":", "%2B", "+", "%2b", "+").Replace(text)
	isSeparator := func(r rune) bool {
		return unicode.IsSpace(r) || strings.ContainsRune("|,\"'`“”‘’{}[]()<>\ufeff", r)
	}
	for token := range strings.FieldsFuncSeq(text, isSeparator) {
		token = strings.Trim(token, ":")
		if token != "" {
			tokens = append(tokens, token)
		}
	}
	return tokens
}

// parseTimestamp returns tz.Unset unless token is an ISO 8601 date and time.
func parseTimestamp(token string) tz.Instant {
	token = strings.ToUpper(token)
	if strings.IndexByte(token, 'T') != len("2006-01-02") {
		return tz.Unset
	}
	instant, err := input.ParseInstant(token, tz.UTC, 0)
	if err != nil {
		return tz.Unset
	}
	return instant
}

// parseRunID reads the type and the timestamp of a generated run id. Any other id is that of a manual run.
func parseRunID(token string) RunReference {
	reference := RunReference{
		RunID: token, Type: scheduler.Manual, IDDate: tz.Unset, RunAfter: tz.Unset, LogicalDate: tz.Unset,
	}
	for _, runType := range []scheduler.RunType{
		scheduler.Scheduled, scheduler.Manual, scheduler.Backfill, scheduler.DatasetTriggered, scheduler.AssetTriggered,
	} {
		prefix := string(runType) + "__"
		_, suffix, found := strings.Cut(token, prefix)
		if !found {
			_, suffix, found = strings.Cut(strings.ToLower(token), prefix)
		}
		if !found {
			continue
		}
		end := strings.IndexAny(suffix, "&/?#;")
		if end >= 0 {
			suffix = suffix[:end]
		}
		suffix = strings.TrimRight(suffix, ".")
		// Airflow 3 appends a random suffix to the id of a run that has no logical date.
		timestamp, _, hasSuffix := strings.Cut(suffix, "_")
		reference.RunID, reference.Type, reference.IDDate = prefix+suffix, runType, parseTimestamp(timestamp)
		reference.LacksLogicalDate = hasSuffix && reference.IDDate.IsSet()
		break
	}
	return reference
}

// parseRow parses the table and plain formats: dag_id, run_id, state, then execution_date (Airflow 2) or run_after and
// logical_date (Airflow 3), then start_date and end_date. Empty cells leave no token.
func parseRow(tokens []string, release *scenario.Release) (RunReference, bool) {
	trailingDateCounts := map[string]int{"queued": 0, "running": 1, "success": 2, "failed": 2}
	for index := 1; index < len(tokens); index++ {
		trailingCount, isState := trailingDateCounts[strings.ToLower(tokens[index])]
		var dates []tz.Instant
		for next := index + 1; isState && next < len(tokens) && parseTimestamp(tokens[next]).IsSet(); next++ {
			dates = append(dates, parseTimestamp(tokens[next]))
		}
		if dates == nil {
			continue
		}
		reference := parseRunID(tokens[index-1])
		if index >= stateColumn {
			reference.DagID = tokens[index-stateColumn]
		}
		hasRunAfter := slices.Contains(tokens, "run_after") ||
			release.RunAfterOrdersRuns && !slices.Contains(tokens, "execution_date")
		switch {
		case len(dates) >= 2+trailingCount:
			reference.RunAfter, reference.LogicalDate = dates[0], dates[1]
		case reference.LacksLogicalDate, hasRunAfter && !reference.isPlannedByTimetable():
			reference.RunAfter, reference.LacksLogicalDate = dates[0], true
		default:
			reference.LogicalDate = dates[0]
		}
		return reference, true
	}
	return RunReference{}, false
}

// parseKeyedRow parses the JSON and YAML formats.
func parseKeyedRow(tokens []string, _ *scenario.Release) (RunReference, bool) {
	getValue := func(keys ...string) string {
		index := slices.IndexFunc(tokens, func(token string) bool { return slices.Contains(keys, token) })
		if index < 0 || index+1 == len(tokens) {
			return ""
		}
		return tokens[index+1]
	}
	reference := parseRunID(getValue("run_id", "dag_run_id"))
	reference.DagID, reference.RunAfter = getValue("dag_id"), parseTimestamp(getValue("run_after"))
	reference.LogicalDate = parseTimestamp(getValue("logical_date", "execution_date"))
	reference.LacksLogicalDate = !reference.LogicalDate.IsSet()
	hasDate := reference.LogicalDate.IsSet() || reference.RunAfter.IsSet()
	return reference, hasDate && reference.RunID != "" && getValue("state") != ""
}

func (r RunReference) isPlannedByTimetable() bool {
	return r.Type == scheduler.Scheduled || r.Type == scheduler.Backfill
}
