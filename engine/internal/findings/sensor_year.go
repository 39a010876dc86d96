package findings

import (
	"slices"

	"github.com/dagtime/dagtime/engine/internal/delta"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/trial"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// sensorYear is what an ExternalTaskSensor requests in operatorPeriod.
type sensorYear struct {
	upstream *scheduler.History
	// requests is empty if the upstream DAG is absent, or if its dates or the sensor's are unknown.
	requests []sensorRequest
	// misses are the requests that find no run.
	misses []sensorRequest
	// hasDateLists is true if a run requests several dates.
	hasDateLists bool
}

// sensorRequest is the result of looking up the logical dates that one run requests.
type sensorRequest struct {
	runAfter, logicalDate tz.Instant
	// date is the first date without an upstream run if isMiss, and otherwise that of the run that is due last.
	date, upstreamRunAfter tz.Instant
	isMiss                 bool
}

func (rc *ruleContext) getSensorYear(node *scheduler.Node) *sensorYear {
	if rc.sensorYears[node.ID] == nil {
		rc.sensorYears[node.ID] = rc.buildSensorYear(node)
	}
	return rc.sensorYears[node.ID]
}

func (rc *ruleContext) buildSensorYear(node *scheduler.Node) *sensorYear {
	year := &sensorYear{upstream: rc.getTargetHistory(node.Operator.ExternalDagID)}
	if year.upstream == nil || rc.mayGetDatesFromTrigger(year.upstream) {
		return year
	}
	earliest, latest := rc.findEarliestKnownDate(year.upstream), rc.getYearStart()+operatorPeriod+maxDateLead
	for run := range rc.iterateYearRuns() {
		dates, isKnown := rc.sim.ResolveSensorDates(rc.getScheduleHistory(), run, node.Task)
		if !isKnown {
			return &sensorYear{}
		}
		if len(dates) == 0 || slices.Min(dates) < earliest || slices.Max(dates) > latest {
			continue
		}
		year.hasDateLists = year.hasDateLists || len(dates) > 1
		year.requests = append(year.requests, findRequestedRuns(year.upstream, run, dates))
	}
	year.misses = year.filterRequests(func(r sensorRequest) bool { return r.isMiss })
	return year
}

func findRequestedRuns(upstream *scheduler.History, run *scheduler.DagRun, dates []tz.Instant) sensorRequest {
	request := sensorRequest{runAfter: run.RunAfter, logicalDate: run.LogicalDate, upstreamRunAfter: tz.Unset}
	for _, date := range dates {
		upstreamRun, isFound := upstream.FindRun(date)
		if !isFound {
			request.date, request.isMiss = date, true
			break
		}
		if upstreamRun.RunAfter > request.upstreamRunAfter {
			request.date, request.upstreamRunAfter = date, upstreamRun.RunAfter
		}
	}
	return request
}

// findEarliestKnownDate returns the logical date before which h lacks runs only because its simulation starts at From.
func (rc *ruleContext) findEarliestKnownDate(h *scheduler.History) tz.Instant {
	version := h.Versions[0]
	if h.Runs.Len() == 0 || version.DAG.AlreadyRunning && version.DAG.StartDate != nil && !version.HasDynamicBounds() {
		return tz.Unset
	}
	return min(h.Runs.At(0).LogicalDate, rc.scenario.From)
}

// mayGetDatesFromTrigger reports whether a TriggerDagRunOperator can create runs of h with logical dates of its choice.
func (rc *ruleContext) mayGetDatesFromTrigger(h *scheduler.History) bool {
	return rc.project.hasTriggeredDates[h.ID] || h.Runs.Len() == 0 && rc.project.hasUnknownTrigger
}

// filterRequests returns the requests for which matches is true.
func (y *sensorYear) filterRequests(matches func(sensorRequest) bool) (requests []sensorRequest) {
	for _, request := range y.requests {
		if matches(request) {
			requests = append(requests, request)
		}
	}
	return requests
}

// listDateRemedies returns the execution_delta, or else the execution_date_fn, with which each run waits for the latest
// upstream run that is due, or for the next one if waitsForNext.
func (rc *ruleContext) listDateRemedies(node *scheduler.Node, waitsForNext bool) []remedy {
	year := rc.getSensorYear(node)
	pairing := trial.Pairing{
		Yield: rc.budget.yield, Downstream: rc.getScheduleHistory(), Upstream: year.upstream, Zone: rc.displayZone,
		WaitsForNext: waitsForNext,
	}
	if year.hasDateLists || node.Operator.ExternalDagID == rc.ID {
		return nil
	}
	pairing.PairRuns()
	if pairing.RunCount == 0 {
		return nil
	}
	pairs, _ := pairing.ListDistinctPairs()
	rc.budget.iterationCount += len(pairs)
	length := pairing.FindModalDelta()
	var r remedy
	if slices.ContainsFunc(pairs, func(p trial.RunPair) bool { return p.DownstreamDate-length != p.UpstreamDate }) {
		source := pairing.FindDateFunction()
		if source == "" {
			return nil
		}
		r = rc.newOperatorRemedy(node, "execution_date_fn", func(operator *scenario.Operator) {
			operator.ExecutionDelta, operator.ExecutionDateFn = nil, source
		})
		r.code = "execution_date_fn=" + source + ","
	} else {
		argument := "execution_delta=" + trial.FormatExecutionDelta(length)
		r = rc.newOperatorRemedy(node, argument, func(operator *scenario.Operator) {
			operator.ExecutionDelta, operator.ExecutionDateFn = &delta.Delta{Length: int64(length)}, ""
		})
		r.code = argument + ","
	}
	return []remedy{r.withPostcondition(func(after *ruleContext) bool {
		fixedNode := after.findNode(node.ID)
		fixed := after.getSensorYear(fixedNode)
		return len(fixed.requests) > 0 && len(fixed.misses) == 0 && checkSensorTimeout(after, fixedNode) == nil
	})}
}

// describeRequest returns the message arguments that name the sensor node, its upstream DAG and request.
func (rc *ruleContext) describeRequest(node *scheduler.Node, request sensorRequest, extraArgs ...any) []any {
	return append([]any{
		"task", node.ID, "dag", node.Operator.ExternalDagID,
		"when", rc.describeInstant(request.runAfter), "date", rc.describeInstant(request.date),
	}, extraArgs...)
}

// describeDuration returns length in the largest of minutes, hours and days that yields a count of at least three.
func describeDuration(length tz.Instant) message.Message {
	switch {
	case length >= 3*tz.Day:
		return message.New("findings.duration.days", "count", int(length/tz.Day))
	case length >= 3*tz.Hour:
		return message.New("findings.duration.hours", "count", int(length/tz.Hour))
	}
	return message.New("findings.duration.minutes", "count", int(length/tz.Minute))
}
