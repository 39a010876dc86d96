package findings

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/message"
)

// Diagnostic is a finding, or an effect of an upgrade or a deployment, as plain data that retains no simulation.
type Diagnostic struct {
	// DagID is empty for a diagnostic about a file. TaskID, File and Line are zero where they do not apply.
	ID, DagID, TaskID string
	Severity          Severity
	File              string
	Line              int
	Title             message.Message
	// Details contains complete sentences.
	Details []message.Message
	// FixLabel describes a verified fix, and Code contains the lines to write. Either can be empty.
	FixLabel message.Message
	Code     string
	// IsPrevented means that the configuration that an upgrade report proposes prevents the diagnostic.
	IsPrevented bool
}

// ToDiagnostic returns f as plain data.
func (f *Finding) ToDiagnostic() Diagnostic {
	return Diagnostic{
		ID: f.ID, DagID: f.DagID, TaskID: f.TaskID, Severity: f.Severity, File: f.File, Line: f.Line,
		Title: f.Title, Details: f.Details, FixLabel: f.FixLabel, Code: cmp.Or(f.fixCode, f.Code),
	}
}

// ListDiagnostics converts the findings that are not DisplayOnly.
func ListDiagnostics(findings []*Finding) (diagnostics []Diagnostic) {
	for _, f := range findings {
		if !f.DisplayOnly {
			diagnostics = append(diagnostics, f.ToDiagnostic())
		}
	}
	return diagnostics
}

// Group contains the diagnostics with one id, worst first. Severity is that of the first.
type Group struct {
	ID       string
	Severity Severity
	// Note is a sentence on the whole group, or is zero.
	Title, Note message.Message
	Diagnostics []Diagnostic
}

// RuleIDs lists the ids of all findings. Among groups of one severity, an earlier id is worse.
var RuleIDs = strings.Fields(
	`deadlock task-dates never-runs scheduler-stalls manual-run-skips-dates removed-variable moving-start-date
	logical-date-taken missing-task sensor-misses sensor-times-out trigger-takes-date join-skipped empty-interval
	ignored-default-args missing-dag catchup-flood day-or-weekday sensor-stale sensors-fill-pool ds-not-local-date
	ds-repeats dst-shift delta-drift run-on-switch-on not-analyzed`,
)

// DescribeKind returns the heading for the diagnostics with id.
func DescribeKind(id string) message.Message {
	return message.Message{ID: "findings.kind." + strings.ReplaceAll(id, "-", "_")}
}

// GroupDiagnostics groups diagnostics by id, worst first. Ids that are not in RuleIDs precede the others of their
// severity.
func GroupDiagnostics(diagnostics []Diagnostic) (groups []Group) {
	for _, d := range diagnostics {
		index := slices.IndexFunc(groups, func(group Group) bool { return group.ID == d.ID })
		if index < 0 {
			index, groups = len(groups), append(groups, Group{ID: d.ID, Title: DescribeKind(d.ID)})
		}
		groups[index].Diagnostics = append(groups[index].Diagnostics, d)
	}
	for i := range groups {
		groups[i].Diagnostics = SortDiagnostics(groups[i].Diagnostics)
		groups[i].Severity = groups[i].Diagnostics[0].Severity
	}
	getRank := func(group Group) int {
		return group.Severity.GetRank()*(len(RuleIDs)+1) + slices.Index(RuleIDs, group.ID)
	}
	slices.SortFunc(groups, func(a, b Group) int { return cmp.Or(getRank(a)-getRank(b), cmp.Compare(a.ID, b.ID)) })
	return groups
}

// SortDiagnostics returns diagnostics by descending severity, and otherwise in the same order.
func SortDiagnostics(diagnostics []Diagnostic) []Diagnostic {
	sorted := slices.Grow([]Diagnostic(nil), len(diagnostics))
	for _, severity := range severities {
		for _, d := range diagnostics {
			if d.Severity == severity {
				sorted = append(sorted, d)
			}
		}
	}
	return sorted
}
