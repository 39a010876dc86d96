package rpc

import (
	"slices"

	"github.com/dagtime/dagtime/engine/internal/link"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/overview"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

type projectSummaryRequest struct {
	projectRequest
	zoneRequest
}

type projectSummary struct {
	projectStatus
	Airflow  string `json:"airflow,omitzero"`
	DAGCount int    `json:"dagCount,omitzero"`
	// Statuses has the number of DAGs of each overview.Status that occurs.
	Statuses []statusCount      `json:"statuses,omitzero"`
	Reasons  []LocalizedMessage `json:"reasons,omitzero"`
	// Limits qualify every view.
	Limits []LocalizedMessage `json:"limits,omitzero"`
	// HasPartialFindings is true if the project's link omits something that findings depend on.
	HasPartialFindings bool            `json:"hasPartialFindings,omitzero"`
	FollowsClock       bool            `json:"followsClock,omitzero"`
	Zone               string          `json:"zone,omitzero"`
	ZoneError          *LocalizedError `json:"zoneError,omitzero"`
	Files              *projectFiles   `json:"files,omitzero"`
}

type statusCount struct {
	Status overview.Status `json:"status"`
	Count  int             `json:"count"`
}

// affectsEveryView reports whether omission changes the DAGs or their schedules, and not only the findings.
func affectsEveryView(omission link.Omission) bool {
	return omission == link.OmitsAnswers || omission == link.OmitsFiles
}

func affectsOnlyFindings(omission link.Omission) bool { return !affectsEveryView(omission) }

// describeOmissions describes the omissions that satisfy isIncluded, if the project was opened from a link.
func (p *loadedProject) describeOmissions(isIncluded func(link.Omission) bool) (descriptions []message.Message) {
	for _, omission := range p.omissions {
		if p.files == nil && isIncluded(omission) {
			descriptions = append(descriptions, omission.Describe())
		}
	}
	return descriptions
}

func (e *Server) summarizeProject(request projectSummaryRequest) (projectSummary, error) {
	c := e.loadProject(request.projectRequest)
	o := c.stepOverview(request.zoneRequest)
	summary := projectSummary{projectStatus: c.status}
	if o == nil {
		return summary, c.err
	}
	summary.Airflow, summary.DAGCount, summary.Zone = c.loaded.scenario.Airflow.Name, len(o.Rows), o.Zone.Name()
	summary.FollowsClock, summary.Files = !c.loaded.isPinned, c.loaded.files
	if _, fieldError := c.resolveZone(request.zoneRequest); fieldError != nil {
		summary.ZoneError = new(e.localizeError(fieldError))
	}
	byNextRun := o.Select(overview.Query{Sort: overview.ByNextRun}) // This order groups the rows by status.
	for i, index := range byNextRun {
		if i == 0 || o.Rows[index].Status != o.Rows[byNextRun[i-1]].Status {
			summary.Statuses = append(summary.Statuses, statusCount{Status: o.Rows[index].Status})
		}
		summary.Statuses[len(summary.Statuses)-1].Count++
	}
	var reasons []message.Message
	if c.loaded.isPinned {
		present := message.FormatDateTime(o.Zone.ToTime(o.Now), true)
		reasons = append(reasons, message.New("project.as_of", "time", present))
	}
	if len(byNextRun) > 0 && o.Rows[byNextRun[0]].NextRun.IsSet() {
		reasons = append(reasons, describeNextRun(o, byNextRun))
	}
	summary.HasPartialFindings = slices.ContainsFunc(c.loaded.omissions, affectsOnlyFindings)
	if c.loaded.form != nil && hasOwnHistory(c.loaded.scenario) {
		reasons = append(reasons, message.New("project.already_running"))
	}
	summary.Reasons = e.localizeMessages(reasons)
	summary.Limits = e.localizeMessages(c.loaded.describeOmissions(affectsEveryView))
	return summary, nil
}

// hasOwnHistory reports whether s has a deployment or an event, which the overview does not simulate.
func hasOwnHistory(s *scenario.Scenario) bool {
	return len(s.Events) > 0 || slices.ContainsFunc(s.DAGs, func(dag scenario.DAG) bool { return !dag.AlreadyRunning })
}

// describeNextRun names the first of the rows at the indices byNextRun, and counts those that start with it.
func describeNextRun(o *overview.Overview, byNextRun []int) message.Message {
	first, otherCount := &o.Rows[byNextRun[0]], 0
	for _, index := range byNextRun[1:] {
		if o.Rows[index].NextRun == first.NextRun {
			otherCount++
		}
	}
	id := "project.next_run"
	if otherCount > 0 {
		id = "project.next_runs"
	}
	return message.New(id, "dag", first.DAG.ID, "count", otherCount, "time", formatRunTime(o, first.NextRun),
		"zone", o.Zone.FormatCity())
}

// formatRunTime omits the current year.
func formatRunTime(o *overview.Overview, instant tz.Instant) message.Message {
	t := o.Zone.ToTime(instant)
	return message.FormatDateTime(t, t.Year() != o.Zone.ToTime(o.Now).Year())
}
