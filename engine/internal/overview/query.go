package overview

import (
	"cmp"
	"slices"
	"strings"
)

// SortKey is a column of the table.
type SortKey string

// The values of SortKey. Any other sorts by DAG id.
const (
	BySchedule SortKey = "schedule"
	ByZone     SortKey = "zone"
	ByNextRun  SortKey = "next_run"
	ByDS       SortKey = "ds"
	ByTags     SortKey = "tags"
	ByOwner    SortKey = "owner"
	ByFindings SortKey = "findings" // the most severe first
	ByFile     SortKey = "file"
)

// Query selects and orders rows. The zero value selects every row, by DAG id.
type Query struct {
	// Search contains case-insensitive terms, separated by spaces. A row must contain each of them in its id, schedule,
	// zone, status, tags, owner or file. "tag:NAME" and "owner:NAME" match a whole name.
	Search string
	// DagIDs, unless it is empty, restricts the rows to those DAGs.
	DagIDs []string
	// Sort orders the rows. Rows without a value come last in both directions, and ties are ordered by DAG id.
	Sort       SortKey
	Descending bool
}

// Select returns the indices of the rows that match query, in its order.
func (o *Overview) Select(query Query) []int {
	terms, isListed := strings.Fields(strings.ToLower(query.Search)), map[string]bool{}
	for _, id := range query.DagIDs {
		isListed[id] = true
	}
	indices, keys := []int{}, make([]sortValue, len(o.Rows))
	for i := range o.Rows {
		row := &o.Rows[i]
		if (len(isListed) == 0 || isListed[row.DAG.ID]) && o.matchesTerms(row, terms) {
			indices, keys[i] = append(indices, i), o.getSortValue(row, query.Sort)
		}
	}
	slices.SortFunc(indices, func(i, j int) int {
		a, b := &keys[i], &keys[j]
		order := cmp.Or(strings.Compare(a.text, b.text), cmp.Compare(a.number, b.number))
		if query.Descending {
			order = -order
		}
		return cmp.Or(a.absentRank-b.absentRank, order, strings.Compare(o.Rows[i].DAG.ID, o.Rows[j].DAG.ID))
	})
	return indices
}

func (o *Overview) matchesTerms(row *Row, terms []string) bool {
	if len(terms) == 0 {
		return true
	}
	dag := row.DAG
	text := strings.ToLower(strings.Join([]string{
		dag.ID, o.formatText(row.Schedule), row.Source, row.GetZoneName(), string(row.Status), o.formatText(row.Note),
		strings.Join(dag.Tags, "\n"), dag.Owner, dag.File,
	}, "\n"))
	for _, term := range terms {
		isMatch := strings.Contains(text, term)
		switch prefix, name, _ := strings.Cut(term, ":"); {
		case prefix == "tag" && name != "":
			isMatch = containsName(dag.Tags, name)
		case prefix == "owner" && name != "":
			isMatch = containsName(strings.Split(dag.Owner, ","), name)
		}
		if !isMatch {
			return false
		}
	}
	return true
}

func containsName(names []string, name string) bool {
	return slices.ContainsFunc(names, func(other string) bool {
		return strings.EqualFold(strings.TrimSpace(other), name)
	})
}

// GetZoneName returns the IANA name of r.Zone, or "".
func (r *Row) GetZoneName() string {
	if r.Zone == nil {
		return ""
	}
	return r.Zone.Name()
}

// sortValue is a row's value in one column. absentRank is positive if it has none.
type sortValue struct {
	absentRank int
	text       string
	number     int64
}

func (o *Overview) getSortValue(row *Row, key SortKey) sortValue {
	text, number := row.DAG.ID, int64(0)
	switch key {
	case ByNextRun:
		return sortValue{absentRank: slices.Index(statuses, row.Status), number: int64(row.NextRun)}
	case ByFindings:
		counts := row.Findings
		return sortValue{number: -(int64(counts.Errors)<<40 + int64(counts.Warnings)<<20 + int64(counts.Notes))}
	case BySchedule:
		text = o.formatText(row.Schedule)
	case ByZone:
		text = row.GetZoneName()
	case ByDS:
		text = row.DS
	case ByTags:
		text = strings.Join(row.DAG.Tags, "\n")
	case ByOwner:
		text = row.DAG.Owner
	case ByFile:
		text, number = row.DAG.File, int64(row.DAG.Line)
	}
	if text == "" {
		return sortValue{absentRank: 1}
	}
	return sortValue{text: strings.ToLower(text), number: number}
}
