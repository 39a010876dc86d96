package rpc

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/explain"
	"github.com/dagtime/dagtime/engine/internal/job"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/solve"
	"github.com/dagtime/dagtime/engine/internal/trial"
	"github.com/dagtime/dagtime/engine/internal/tz"
)

// analysisRequest starts or continues the analysis that the view keys in Keys specify. Repeat it until Done is true.
type analysisRequest struct {
	DAG    string            `json:"dag"`
	Keys   map[string]string `json:"keys"`
	Budget int               `json:"budget"`
	// Now is in seconds since the Unix epoch.
	Now int64 `json:"now"`
}

// analysisJob is a running or finished solver or comparison.
type analysisJob struct {
	session   *Session
	request   analysisRequest
	form      *trial.Form
	job       *job.Job
	proposals []trial.Proposal
	// comparison is nil until the rows of a comparison are ready.
	comparison *comparisonResult
}

type analysisResponse struct {
	Done      bool              `json:"done"`
	Errors    []LocalizedError  `json:"problems"`
	Defaults  map[string]string `json:"defaults"`
	Canonical map[string]string `json:"canonical"`
	// Proposals is set once Done is true.
	Proposals []localizedProposal `json:"proposals,omitzero"`
}

// stepAnalysisJob advances the job of methodName. If request differs from that job's, it cancels the job and starts
// compute. It returns the job and its partial result.
func (e *Server) stepAnalysisJob(
	methodName string,
	request analysisRequest,
	compute func(analysis *analysisJob, dagIndex int, yield job.YieldFunc),
) (*analysisJob, analysisResponse) {
	analysis := e.analysisJobs[methodName]
	if analysis == nil || analysis.session != e.currentSession || analysis.request.DAG != request.DAG ||
		!maps.Equal(analysis.request.Keys, request.Keys) {
		if analysis != nil {
			analysis.job.Cancel()
		}
		analysis = &analysisJob{
			session: e.currentSession,
			request: request,
			form:    trial.NewForm(request.Keys, tz.Instant(request.Now)*tz.Second),
		}
		dagIndex := slices.Index(e.currentSession.Simulation.DAGs, e.currentSession.FindHistory(request.DAG))
		analysis.job = job.New(func(yield job.YieldFunc) { compute(analysis, dagIndex, yield) })
		e.analysisJobs[methodName] = analysis
	}
	done := analysis.job.Step(request.Budget)
	response := analysisResponse{
		Done:      done,
		Errors:    e.localizeErrors(analysis.form.Errors),
		Defaults:  analysis.form.Defaults,
		Canonical: analysis.form.Canonical,
	}
	if done {
		response.Proposals = e.localizeProposals(analysis.proposals, e.currentSession.FindHistory(request.DAG))
	}
	return analysis, response
}

func (e *Server) stepSolver(request analysisRequest) (analysisResponse, error) {
	_, response := e.stepAnalysisJob(
		"backward",
		request,
		func(analysis *analysisJob, dagIndex int, yield job.YieldFunc) {
			solver := solve.Solver{
				Simulation: analysis.session.Simulation,
				DAGIndex:   dagIndex,
				Zones:      analysis.session.ParseResult.Zones,
				Form:       analysis.form,
				Yield:      yield,
			}
			analysis.proposals = solver.Solve()
		},
	)
	return response, nil
}

type localizedProposal struct {
	Title        LocalizedMessage   `json:"title"`
	Verdict      trial.Verdict      `json:"verdict"`
	Code         string             `json:"code"`
	Notes        []LocalizedMessage `json:"notes"`
	Exceptions   []LocalizedMessage `json:"exceptions"`
	Verification *LocalizedMessage  `json:"checked,omitzero"`
	// Changes maps a form key to its new values. An empty list removes the key.
	Changes  map[string][]string `json:"changes,omitzero"`
	Previews *pagePreviews       `json:"previews,omitzero"`
	Table    [][]tableCell       `json:"table,omitzero"`
}

func (e *Server) localizeProposals(proposals []trial.Proposal, history *scheduler.History) []localizedProposal {
	localized := make([]localizedProposal, len(proposals))
	for i, p := range proposals {
		localized[i] = localizedProposal{
			Title:      e.localizeMessage(p.Title),
			Verdict:    p.Verdict,
			Code:       p.Code,
			Notes:      e.localizeMessages(p.Notes),
			Exceptions: e.localizeMessages(p.Exceptions),
		}
		if !p.Verification.IsZero() {
			localized[i].Verification = new(e.localizeMessage(p.Verification))
		}
		if p.Applied != nil {
			changes := e.currentSession.ParseResult.DiffKeys(p.Applied)
			addDisplayZone(changes, e.currentSession.ParseResult.Zones, &p, history.ID)
			localized[i].Changes = changes
			localized[i].Previews = e.localizePreviews(
				p.Previews,
				cmp.Or(p.DisplayZone, explain.DisplayTimezone(history)),
			)
		}
		if p.Table != nil {
			rows := [][]tableCell{e.localizeCells(p.Table.Header)}
			for _, row := range p.Table.Rows {
				rows = append(rows, e.localizeCells(row))
			}
			localized[i].Table = rows
		}
	}
	return localized
}

// addDisplayZone adds p.DisplayZone to the `zones` key, unless the page already displays that zone after the changes.
func addDisplayZone(changes map[string][]string, displayedZones []*tz.Zone, p *trial.Proposal, dagID string) {
	z := p.DisplayZone
	if z == nil || z == tz.UTC || z == p.Applied.ResolveZone(p.Applied.FindDAG(dagID)) ||
		slices.Contains(displayedZones, z) {
		return
	}
	var names []string
	for _, other := range displayedZones {
		names = append(names, other.Name())
	}
	changes["zones"] = []string{strings.Join(append(names, z.Name()), ",")}
}

// tableCell is localized text or, if Code is true, a literal Airflow value.
type tableCell struct {
	Text string `json:"text"`
	Code bool   `json:"code"`
}

func (e *Server) localizeCells(values []any) []tableCell {
	cells := make([]tableCell, len(values))
	for i, value := range values {
		if m, isMessage := value.(message.Message); isMessage {
			cells[i].Text = e.catalogue.FormatText(m)
		} else {
			cells[i].Text, cells[i].Code = value.(string)
		}
	}
	return cells
}
