package rpc

import (
	"slices"

	"github.com/dagtime/dagtime/engine/internal/compare"
	"github.com/dagtime/dagtime/engine/internal/explain"
	"github.com/dagtime/dagtime/engine/internal/job"
	"github.com/dagtime/dagtime/engine/internal/link"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/session"
	"github.com/dagtime/dagtime/engine/internal/timeline"
	"github.com/dagtime/dagtime/engine/internal/trial"
	"github.com/dagtime/dagtime/engine/scenario"
)

// compareBeforeValue is the value of the compare key for the scenario in view.before.
const compareBeforeValue = "before"

// comparisonResult is a comparison whose rows are ready.
type comparisonResult struct {
	*compare.Comparison
	summary []message.Message
	tracks  []*timeline.Track
}

type comparisonResponse struct {
	analysisResponse
	// Comparison is set once the rows are ready, which can be before Done is true.
	Comparison *comparisonSummary `json:"comparison,omitzero"`
}

type comparisonSummary struct {
	Summary        []LocalizedMessage `json:"summary"`
	RowCount       int                `json:"rows"`
	FirstFutureRow int                `json:"focus"`
	Zone           string             `json:"zone"`
	Columns        [][2]string        `json:"columns"`
	Sides          []string           `json:"sides"`
}

// stepComparison advances the comparison of the current scenario with another release or with the scenario in
// view.before.
func (e *Server) stepComparison(request analysisRequest) (comparisonResponse, error) {
	a, analysis := e.stepAnalysisJob("compare", request, (*analysisJob).runComparison)
	response := comparisonResponse{analysisResponse: analysis}
	if c := a.comparison; c != nil {
		columns := make([][2]string, len(c.Columns))
		for i, templates := range c.Columns {
			for side, t := range templates {
				if t != nil {
					columns[i][side] = scenario.TruncateText(t.Source)
				}
			}
		}
		response.Comparison = &comparisonSummary{
			Summary:        e.localizeMessages(c.summary),
			RowCount:       c.Len(),
			FirstFutureRow: c.FindFirstFutureRow(),
			Zone:           c.Zone.FormatCity(),
			Columns:        columns,
			Sides:          []string{e.catalogue.FormatText(c.Sides[0].Name), e.catalogue.FormatText(c.Sides[1].Name)},
		}
	}
	return response, nil
}

func (a *analysisJob) runComparison(dagIndex int, yield job.YieldFunc) {
	s, history := a.session.Simulation.Scenario, a.session.Simulation.DAGs[dagIndex]
	baseline := a.parseBaseline(s.Airflow)
	if len(a.form.Errors) > 0 {
		return
	}
	if s.DAGs[dagIndex].HasUnknownSchedule() {
		a.proposals = trial.NewEmptyResult(message.New("why.unknown_schedule"))
		return
	}
	other, fieldError := a.buildOtherScenario(baseline)
	if other == nil {
		a.proposals = trial.NewEmptyResult(fieldError.Message)
		return
	}
	sim, fieldError := trial.Simulate(yield, other)
	if fieldError != nil {
		a.proposals = trial.NewEmptyResult(fieldError.Message)
		return
	}
	otherHistory := sim.DAGs[min(dagIndex, len(sim.DAGs)-1)]
	if index := slices.IndexFunc(other.DAGs, func(d scenario.DAG) bool { return d.ID == history.ID }); index >= 0 {
		otherHistory = sim.DAGs[index]
	}
	older := compare.NewSide(message.New("compare.before"), otherHistory)
	newer := compare.NewSide(message.New("compare.after"), history)
	upgrade := compare.Upgrade{
		Scenario: s,
		DAGIndex: dagIndex,
		Older:    other.Airflow,
		Newer:    s.Airflow,
		Zone:     explain.DisplayTimezone(history),
		Form:     a.form,
		Yield:    yield,
	}
	if baseline != compareBeforeValue {
		older.Name = message.New("compare.version", "version", baseline)
		newer.Name = message.New("compare.version", "version", s.Airflow.Name)
		if s.Airflow.Precedes(other.Airflow) {
			older, newer, upgrade.Older, upgrade.Newer = newer, older, upgrade.Newer, upgrade.Older
		}
	}
	c := compare.New(yield, older, newer, upgrade.Zone)
	a.comparison = &comparisonResult{
		c,
		c.Summarize(yield),
		[]*timeline.Track{timeline.NewTrack(older.History), timeline.NewTrack(newer.History)},
	}
	if baseline != compareBeforeValue {
		a.proposals = upgrade.ListProposals()
	}
}

// parseBaseline returns the compare key as compareBeforeValue or as the name of a release other than current.
func (a *analysisJob) parseBaseline(current *scenario.Release) string {
	fallback := current.FindOtherMajor().Name
	release := scenario.FindRelease(a.form.GetText("compare"))
	if release == nil {
		return a.form.ParseChoice("compare", fallback, append(scenario.ListReleaseNames(), compareBeforeValue)...)
	}
	baseline := release.Name
	if release == current { // The form now uses that release.
		baseline = fallback
	}
	a.form.Defaults["compare"], a.form.Canonical["compare"] = fallback, baseline
	return baseline
}

// buildOtherScenario returns the scenario to compare with, which ends at the current scenario's `until`.
func (a *analysisJob) buildOtherScenario(baseline string) (*scenario.Scenario, *message.FieldError) {
	parsed := a.session.ParseResult
	if baseline != compareBeforeValue {
		changed := *parsed.Scenario
		changed.Airflow = scenario.FindRelease(baseline)
		if err := scenario.Validate(&changed); err != nil {
			return nil, message.NewFieldError(
				"compare.refused", "version", baseline, "why", message.AsFieldError(err).Message,
			)
		}
		return &changed, nil
	}
	if a.form.GetText("view.before") == "" {
		return nil, message.NewFieldError("compare.nothing_kept")
	}
	pairs, fieldError := link.Split("#" + a.form.GetText("view.before"))
	before := link.Parse(pairs, a.form.Now)
	// Both scenarios must use the same current time.
	if before.FromAbsent || parsed.FromAbsent {
		before = link.Parse(pairs, parsed.Scenario.From)
	}
	if fieldError == nil && before.Scenario == nil {
		fieldError = before.Errors[0]
	}
	if fieldError != nil {
		return nil, message.NewFieldError("compare.unreadable", "why", fieldError.Message)
	}
	session.ResolveScheduleDefaults(before)
	before.Scenario.Until = max(parsed.Scenario.Until, before.Scenario.From)
	return before.Scenario, nil
}
