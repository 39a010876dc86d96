package rpc

import (
	"github.com/dagtime/dagtime/engine/internal/explain"
	"github.com/dagtime/dagtime/engine/internal/session"
)

type overviewResponse struct {
	Title              string             `json:"title"`
	IsImported         bool               `json:"imported"`
	Errors             []LocalizedMessage `json:"errors"`
	Limits             []LocalizedMessage `json:"limits"`
	Columns            []string           `json:"columns"`
	OmittedColumnCount int                `json:"omittedColumns"`
	PastRunCount       int                `json:"pastRuns"`
	IsAlreadyRunning   bool               `json:"alreadyRunning"`
	IsRelativeToNow    bool               `json:"followsClock"`
	DAGs               []string           `json:"dags"`
	DAG                string             `json:"dag"`
	Airflow            string             `json:"airflow"`
	CanDrain           bool               `json:"canDrain"`
	IsRecorded         bool               `json:"recorded"`
	Headline           []LocalizedMessage `json:"answer"`
	Reasons            []LocalizedMessage `json:"reasons"`
	Warnings           []LocalizedMessage `json:"warnings"`
	SelectedRunIndex   int                `json:"focus"`
	Zone               string             `json:"zone"`
	RunCount           int                `json:"runs"`
	RowCount           int                `json:"rows"`
	SkippedCount       int                `json:"skipped"`
	HasMoreSkipped     bool               `json:"moreSkipped"`
	Templates          []string           `json:"templates"`
	RejectedEvents     []LocalizedError   `json:"refused"`
}

// getOverview returns the headline and the run counts of a DAG.
func (e *Server) getOverview(request dagRequest) (overviewResponse, error) {
	history := e.currentSession.FindHistory(request.DAG)
	sim, runs := e.currentSession.Simulation, e.currentSession.GetTable(history)
	headline := explain.NewHeadline(sim, history)
	ids := make([]string, len(sim.DAGs))
	for i, dag := range sim.DAGs {
		ids[i] = dag.ID
	}
	rejected := make([]LocalizedError, len(sim.RejectedEvents))
	for i, rejection := range sim.RejectedEvents {
		rejected[i] = LocalizedError{
			Field:            session.GetFormKey(e.currentSession.ParseResult, "events", rejection.EventIndex, "at"),
			LocalizedMessage: e.localizeMessage(rejection.Reason),
		}
	}
	columns, omittedColumnCount := e.listTableColumns(history)
	headings := make([]string, len(columns))
	for i, column := range columns {
		headings[i] = column.Source
	}
	return overviewResponse{
		Title:              session.GetTitle(history),
		IsImported:         history.Versions[0].DAG.IsImported(),
		Errors:             e.localizeMessages(headline.Caveats.Errors),
		Limits:             e.localizeMessages(headline.Caveats.Limits),
		Columns:            headings,
		OmittedColumnCount: omittedColumnCount,
		PastRunCount:       history.FirstIndex,
		IsAlreadyRunning:   history.IsAlreadyRunning(),
		IsRelativeToNow:    e.currentSession.isRelativeToNow,
		DAGs:               ids,
		DAG:                history.ID,
		Airflow:            sim.Scenario.Airflow.Name,
		CanDrain:           sim.Scenario.Airflow.HasDraining,
		IsRecorded:         sim.Scenario.Airflow.IsRecorded,
		Headline:           e.localizeMessages(headline.Answer),
		Reasons:            e.localizeMessages(headline.Reasons),
		Warnings:           e.localizeMessages(headline.Warnings),
		SelectedRunIndex:   headline.RunIndex,
		Zone:               runs.Zone.FormatCity(),
		RunCount:           history.Runs.Len(),
		RowCount:           runs.Len(),
		SkippedCount:       history.Skipped().Len(),
		HasMoreSkipped:     history.Skipped().Incomplete,
		Templates:          append([]string{}, sim.Scenario.Templates...),
		RejectedEvents:     rejected,
	}, nil
}
