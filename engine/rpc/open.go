package rpc

import (
	"cmp"
	"slices"

	"github.com/dagtime/dagtime/engine/internal/job"
	"github.com/dagtime/dagtime/engine/internal/link"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/session"
	"github.com/dagtime/dagtime/engine/internal/tz"
)

// These lengths of a form's value and of a template count as one unit of an openRequest's budget. Each value and each
// template counts as at least one.
const parsedBytesPerUnit, compiledBytesPerUnit = 128, 12

type openRequest struct {
	Pairs []link.Pair `json:"pairs"`
	// Now is in seconds since the Unix epoch.
	Now int64 `json:"now"`
	// Budget, unless it is 0, limits the work of this call. See openResponse.IsPending.
	Budget int `json:"budget"`
}

type openResponse struct {
	// IsPending means that the budget ran out. The other fields are empty, and continueOpen resumes the work.
	IsPending bool `json:"pending,omitempty"`
	// Errors stop the scenario from being simulated. Notes do not.
	Errors []LocalizedError `json:"problems"`
	Notes  []LocalizedError `json:"notes"`
	// Zone is the time zone of dates that do not specify one.
	Zone string `json:"zone"`
	// Canonical maps each key to its normalized value.
	Canonical map[string]string `json:"canonical"`
	// Defaults maps each key to its default value. Schedules maps each schedule key to its description.
	Defaults  map[string]string              `json:"defaults"`
	Schedules map[string]scheduleDescription `json:"schedules"`
}

// openJob is an openRequest whose budget ran out.
type openJob struct {
	*job.Job
	response openResponse
}

// openSession parses request.Pairs and discards any pending session. If they are valid, it creates a new pending
// session.
func (e *Server) openSession(request openRequest) (openResponse, error) {
	if e.openJob != nil {
		e.openJob.Cancel()
	}
	e.pendingSession, e.openJob = nil, nil
	if request.Budget == 0 {
		return e.parsePairs(request, job.NoYield), nil
	}
	opening := &openJob{}
	opening.Job = job.New(func(yield job.YieldFunc) { opening.response = e.parsePairs(request, yield) })
	e.openJob = opening
	return e.continueOpen(stepRequest{request.Budget})
}

// continueOpen resumes the last openRequest after a response with IsPending.
func (e *Server) continueOpen(request stepRequest) (openResponse, error) {
	opening := e.openJob
	if opening == nil {
		return openResponse{}, newBadRequestError("continueOpen")
	}
	if !opening.Step(request.Budget) {
		return openResponse{IsPending: true}, nil
	}
	e.openJob = nil
	return opening.response, nil
}

func (e *Server) parsePairs(request openRequest, yield job.YieldFunc) openResponse {
	reportUnits := func(count int) {
		for range min(count, request.Budget) { // More would only suspend the job repeatedly.
			yield()
		}
	}
	reportWork := func(byteCount int) { reportUnits(1 + byteCount/parsedBytesPerUnit) }
	reportUnits(len(request.Pairs)) // The request has been decoded.
	parsed := link.ParseIncrementally(request.Pairs, tz.Instant(request.Now)*tz.Second, reportWork)
	response := openResponse{
		Errors:    e.localizeErrors(parsed.Errors),
		Notes:     e.localizeErrors(parsed.Notes),
		Zone:      parsed.Zone.FormatCity(),
		Canonical: parsed.Canonical,
	}
	if parsed.Scenario == nil {
		return response
	}
	opened := &Session{
		Session:         session.NewIncrementally(parsed, reportUnits),
		isRelativeToNow: parsed.FromAbsent || slices.ContainsFunc(request.Pairs, isRelativeFrom),
		deployPreviews:  map[*scheduler.History]message.Message{},
	}
	if request.Budget > 0 {
		reportTemplate := func(byteCount int) { reportUnits(1 + byteCount/compiledBytesPerUnit) }
		opened.IndexDateTags(cmp.Or(e.currentSession, opened).Session, reportTemplate)
	}
	response.Defaults, response.Schedules = listDefaults(parsed), e.describeSchedules(parsed)
	reportUnits(len(request.Pairs)) // The response will be encoded.
	e.pendingSession = opened
	return response
}

func isRelativeFrom(pair link.Pair) bool {
	return pair.Key == "from" && session.IsRelativeDate(pair.Value)
}
