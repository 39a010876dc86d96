package findings

import (
	"slices"
	"strconv"

	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// checkSensorTimeout reports an ExternalTaskSensor that times out before the run that it requests is due.
func checkSensorTimeout(rc *ruleContext, node *scheduler.Node) *Finding {
	operator, timeout := node.Operator, rc.sim.FindSensorTimeout(node.Operator)
	// After any other task, the start of the sensor depends on a duration that is assumed.
	takesTime := func(other *scheduler.Node) bool { return other.GetClass() != scenario.EmptyOperator }
	if timeout == nil || operator.Deferrable && node.Retries > 0 || hasAncestor(node, takesTime) {
		return nil
	}
	// The first poke after the timeout can still pass.
	maxWait := tz.Instant(*timeout+scenario.ValueOr(operator.PokeInterval, scenario.DefaultPokeInterval)) * tz.Second
	year := rc.getSensorYear(node)
	timedOutRequests := year.filterRequests(func(r sensorRequest) bool {
		return !r.isMiss && r.upstreamRunAfter > r.runAfter+maxWait
	})
	// If the sensor more often misses, its date is the cause, and a longer timeout is no fix.
	if len(timedOutRequests) <= len(year.misses) ||
		operator.SoftFail && len(timedOutRequests) < len(year.requests) {
		return nil
	}
	args := rc.describeRequest(node, timedOutRequests[0], "count", len(timedOutRequests), "total", len(year.requests),
		"timeout", *timeout, "due", rc.describeInstant(timedOutRequests[0].upstreamRunAfter))
	f := newFinding(Error, message.New("findings.sensor_timeout.title", args...),
		message.New("findings.sensor_timeout.detail", args...))
	f.RunCount = len(timedOutRequests)
	var longestWait tz.Instant
	for _, request := range timedOutRequests {
		longestWait = max(longestWait, request.upstreamRunAfter-request.runAfter)
	}
	// The additional hour or more is for the upstream run itself.
	seconds := int((tz.Floor(longestWait-1, tz.Hour) + 2*tz.Hour) / tz.Second)
	return f.setRemedies(rc.newOperatorRemedy(node, "timeout="+strconv.Itoa(seconds),
		func(operator *scenario.Operator) { operator.Timeout = &seconds }))
}

// checkStaleSensor reports an ExternalTaskSensor on a more frequent DAG that always passes on an old run.
func checkStaleSensor(rc *ruleContext, node *scheduler.Node) *Finding {
	// Several sensors can each wait for one part of the data interval.
	waitsForNewerRun := func(other *scheduler.Node) bool {
		return other.GetClass() == scenario.ExternalTaskSensor &&
			other.Operator.ExternalDagID == node.Operator.ExternalDagID && !rc.getSensorYear(other).isStale()
	}
	year := rc.getSensorYear(node)
	if !year.isStale() || slices.ContainsFunc(rc.getLastVersion().Graph.Order, waitsForNewerRun) {
		return nil
	}
	first := year.requests[0]
	args := rc.describeRequest(node, first, "count", year.countNewerRuns(first),
		"age", describeDuration(first.runAfter-first.upstreamRunAfter))
	f := newFinding(Warning, message.New("findings.sensor_stale.title", args...),
		message.New("findings.sensor_stale.detail", args...))
	f.listRemedies = func() []remedy { return rc.listDateRemedies(node, false) }
	return f
}

// isStale reports whether each run accepts an upstream run that is older than half of the DAG's period, although
// several newer ones are due. It is false for an upstream DAG of a similar frequency, where a lag is deliberate.
func (y *sensorYear) isStale() bool {
	const minNewerRuns, minFrequencyRatio = 2, 3
	if len(y.requests) < 2 {
		return false
	}
	start, end, intervalCount := y.requests[0].runAfter, y.requests[len(y.requests)-1].runAfter, len(y.requests)-1
	if y.upstream.Runs.Search(end)-y.upstream.Runs.Search(start) < minFrequencyRatio*intervalCount {
		return false
	}
	minAge := (end - start) / tz.Instant(intervalCount) / 2
	return !slices.ContainsFunc(y.requests, func(r sensorRequest) bool {
		return r.isMiss || r.runAfter-r.upstreamRunAfter <= minAge || y.countNewerRuns(r) < minNewerRuns
	})
}

// countNewerRuns returns the number of upstream runs that are due after the requested one and by request.runAfter.
func (y *sensorYear) countNewerRuns(request sensorRequest) int {
	return y.upstream.Runs.Search(request.runAfter+1) - y.upstream.Runs.Search(request.upstreamRunAfter+1)
}
