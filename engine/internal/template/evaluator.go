package template

import (
	"cmp"
	"slices"

	"github.com/dagtime/dagtime/engine/internal/message"
	py "github.com/dagtime/dagtime/engine/internal/python"
	"github.com/dagtime/dagtime/engine/internal/python/dates"
	"github.com/dagtime/dagtime/engine/internal/python/function"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// MaxSimulationSteps limits the sum of the steps of all evaluations in one simulation.
const MaxSimulationSteps = 50 * py.MaxSteps

// NewSimulation is scheduler.New for a simulation that evaluates its tasks' functions and templated arguments.
func NewSimulation(s *scenario.Scenario) *scheduler.Simulation {
	return scheduler.NewWithEvaluator(s, &Evaluator{}, func(int) {})
}

// Evaluator implements scheduler.Evaluator. The zero value is valid. It is not safe for concurrent use.
type Evaluator struct {
	sources sourceCache
	// limitErrors maps each source that has exceeded a limit to the error. Such a source is not evaluated again.
	limitErrors map[string]message.Message
	stepCount   int
}

// Evaluate implements scheduler.Evaluator.
func (e *Evaluator) Evaluate(request scheduler.EvalRequest) scheduler.EvalResult {
	if reason, found := e.limitErrors[request.Source]; found {
		return scheduler.EvalResult{Reason: reason}
	}
	if request.Source == "" {
		return scheduler.EvalResult{Reason: message.New(py.UnknownValue.Reason)}
	}
	if e.stepCount > MaxSimulationSteps {
		return scheduler.EvalResult{Reason: message.New("python.limit.steps", "limit", MaxSimulationSteps)}
	}
	c := NewContext(request.History, request.Run)
	c.Task, c.isTaskBound, c.clock, c.sources = cmp.Or(request.Task, c.Task), true, &request.Now, &e.sources
	c.mapIndex = request.MapIndex
	// A result that is derived from a logical date with fractional seconds must equal the dates that share them.
	sample := lowSample
	if date := request.Run.LogicalDate; date.IsSet() && date != tz.Floor(date, tz.Second) {
		sample = &nondeterministicSample{date - tz.Floor(date, tz.Second), lowSample.character}
	}
	result := e.evaluateWithSample(c, request, sample)
	if !c.usedSample || result.Status == scheduler.EvalUnknown {
		return result
	}
	other := e.evaluateWithSample(c, request, highSample)
	isSameSecond := func(a, b tz.Instant) bool { return tz.Floor(a, tz.Second) == tz.Floor(b, tz.Second) }
	if result.Status != other.Status || result.IsTruthy != other.IsTruthy || len(result.Text) != len(other.Text) ||
		!slices.Equal(result.TaskIDs, other.TaskIDs) || !slices.EqualFunc(result.Dates, other.Dates, isSameSecond) {
		return scheduler.EvalResult{Reason: clockReason}
	}
	text := []byte(result.Text)
	maskDifferences(text, []byte(other.Text))
	result.Text = string(text)
	return result
}

func (e *Evaluator) evaluateWithSample(
	c *Context, request scheduler.EvalRequest, sample *nondeterministicSample,
) (result scheduler.EvalResult) {
	thread := &py.Thread{Clock: c}
	c.sample, c.params, c.conf = sample, nil, nil
	err := thread.Run(func() { result = c.evaluateRequest(thread, request) })
	e.stepCount += thread.Steps()
	if err == nil {
		result.Status = scheduler.EvalReturned
		return result
	}
	result = scheduler.EvalResult{Status: scheduler.EvalRaisedError, Reason: err.Message}
	switch {
	case err.Kind == py.LimitExceeded:
		if e.limitErrors == nil {
			e.limitErrors = map[string]message.Message{}
		}
		result.Status, e.limitErrors[request.Source] = scheduler.EvalUnknown, err.Message
	case err.Kind == py.UnknownResult:
		result.Status = scheduler.EvalUnknown
	case err.ClassName == function.SkipException:
		result.Status = scheduler.EvalRaisedSkip
	case err.ClassName == function.FailException:
		result.Status = scheduler.EvalRaisedFail
	}
	return result
}

func (c *Context) evaluateRequest(thread *py.Thread, request scheduler.EvalRequest) (result scheduler.EvalResult) {
	switch request.Kind {
	case scheduler.RenderText:
		result.Text = c.renderArgument(thread, request.Source)
	case scheduler.RenderDate:
		zone := cmp.Or(c.run.Version.Scenario.Config.DefaultTimezone, tz.UTC)
		text := c.renderArgument(thread, request.Source)
		result.Dates = []tz.Instant{requireInstant(py.CallMethod(thread, pendulum, "parse", text, zone.Name()))}
	case scheduler.EvalExecutionDate:
		returned := c.callFunction(thread, request.Source, true)
		items := []py.Value{returned}
		if list, isList := returned.(*py.List); isList {
			items = list.Items
		}
		for _, item := range items {
			result.Dates = append(result.Dates, requireInstant(item))
		}
	case scheduler.EvalCondition:
		result.IsTruthy = py.IsTruthy(c.callFunction(thread, request.Source, false))
	case scheduler.EvalBranch:
		result.TaskIDs = listTaskIDs(thread, c.callFunction(thread, request.Source, false))
	case scheduler.EvalCallable:
		c.callFunction(thread, request.Source, false)
	}
	return result
}

var pendulum = dates.ImportModule("pendulum")

// requireInstant raises an UnknownResult error unless v is an aware datetime. Airflow's handling of any other value
// depends on the release and the database.
func requireInstant(v py.Value) tz.Instant {
	py.RequireKnown(v)
	date, isDate := py.Unwrap(v).(*dates.DateTime)
	if !isDate || date.TZ == nil {
		py.Unknown{Reason: "function.unknown.date"}.Raise()
	}
	return date.Instant()
}

// listTaskIDs converts the return value of a branch callable.
func listTaskIDs(thread *py.Thread, returned py.Value) (ids []string) {
	if id, isText := py.Unwrap(returned).(string); isText {
		return []string{id}
	}
	if returned == py.None {
		return nil
	}
	for _, item := range py.ListItems(thread, function.IgnoreOrder(returned)) {
		ids = append(ids, py.AsStr(item))
	}
	return ids
}
