package engine

import (
	"cmp"
	"context"
	"time"

	"github.com/dagtime/dagtime/engine/internal/job"
	"github.com/dagtime/dagtime/engine/internal/overview"
	"github.com/dagtime/dagtime/engine/scenario"
)

// OverviewOptions configures NewOverview.
type OverviewOptions struct {
	// Now is the current time. The default is the scenario's From.
	Now time.Time
	// Zone is the display zone. The default is the scenario's default_timezone.
	Zone *scenario.Zone
	// Findings maps DAG ids to the counts that the table shows.
	Findings map[string]FindingCounts
	// BrokenSensors maps DAG ids to the ids of the sensors that the dependency graph marks as broken.
	BrokenSensors map[string][]string
}

type (
	// SortKey is the type of OverviewQuery.Sort.
	SortKey = overview.SortKey
	// FindingCounts is the number of a DAG's findings of each severity: Errors, Warnings and Notes.
	FindingCounts = overview.FindingCounts
	// OverviewQuery selects DAGs by Search and DagIDs, and orders them by Sort and Descending. Sort is "dag_id",
	// "schedule", "zone", "next_run", "ds", "tags", "owner", "findings" or "file".
	OverviewQuery = overview.Query
)

// Overview has the views across the DAGs of a scenario. It is safe for concurrent use.
type Overview struct {
	engine *Engine
	state  *overview.Overview
}

// DAGSummary is a row of an Overview's table.
type DAGSummary struct {
	DAG *scenario.DAG
	// Status is "scheduled", "continuous", "assets", "manual", "ended", "never", "unknown" or "rejected".
	Status string
	// Schedule is the schedule in words, and Source is its form value, such as "0 5 * * *".
	Schedule Text
	Source   string
	// Zone is the IANA name of the schedule's zone. It is empty if the zone is unknown or has no effect.
	Zone string
	// NextRun is in the display zone, and is zero unless Status is "scheduled". DS is empty without a logical date.
	NextRun time.Time
	DS      string
	// Note is the reason why NextRun is zero. Otherwise it qualifies NextRun, or is empty.
	Note     Text
	Findings FindingCounts
}

// NewOverview computes the next run of each DAG of s. It treats every DAG as already running, and ignores events.
// An invalid DAG has the status "unknown". The result refers to s, which must not be modified.
func (e *Engine) NewOverview(ctx context.Context, s *scenario.Scenario, options OverviewOptions) (*Overview, error) {
	if s.Airflow == nil {
		return nil, e.localizeError(scenario.Validate(s))
	}
	settings := overview.Options{Now: s.From, Zone: cmp.Or(options.Zone, s.GetDefaultZone()), Catalogue: e.catalogue}
	if !options.Now.IsZero() {
		settings.Now = scenario.NewInstant(options.Now)
	}
	o := &Overview{engine: e}
	err := job.Run(ctx, func(yield job.YieldFunc) { o.state = overview.New(yield, s, settings) })
	if err != nil {
		return nil, err
	}
	for i := range o.state.Rows {
		o.state.Rows[i].Findings = options.Findings[s.DAGs[i].ID]
		for _, taskID := range options.BrokenSensors[s.DAGs[i].ID] {
			o.state.MarkBrokenSensor(s.DAGs[i].ID, taskID)
		}
	}
	return o, nil
}

// ListDAGs returns the rows that match query, in its order.
func (o *Overview) ListDAGs(query OverviewQuery) []DAGSummary {
	indices := o.state.Select(query)
	summaries := make([]DAGSummary, len(indices))
	for i, index := range indices {
		row := &o.state.Rows[index]
		summaries[i] = DAGSummary{
			DAG: row.DAG, Status: string(row.Status), Schedule: o.engine.localizeText(row.Schedule), Source: row.Source,
			Zone: row.GetZoneName(), DS: row.DS, Note: o.engine.localizeText(row.Note), Findings: row.Findings,
		}
		if row.NextRun.IsSet() {
			summaries[i].NextRun = o.state.Zone.ToTime(row.NextRun)
		}
	}
	return summaries
}
