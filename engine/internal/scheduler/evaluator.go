package scheduler

import (
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// Evaluator evaluates a task's Python function or templated argument. Package template implements it.
type Evaluator interface {
	Evaluate(request EvalRequest) EvalResult
}

// EvalKind selects the calling convention, and the field of EvalResult that is set.
type EvalKind uint8

// The values of EvalKind. For the first three, the source is a python_callable.
const (
	EvalCallable      EvalKind = iota // the return value is ignored
	EvalCondition                     // IsTruthy
	EvalBranch                        // TaskIDs, which is empty for None
	EvalExecutionDate                 // Dates; the source is an execution_date_fn
	RenderDate                        // one of Dates; the source is a Jinja template or an ISO 8601 date
	RenderText                        // Text; the source is a Jinja template
)

// EvalRequest describes one evaluation for a task of a run.
type EvalRequest struct {
	Kind    EvalKind
	Source  string
	History *History
	Run     *DagRun
	Task    *scenario.Task
	// MapIndex applies if Task is mapped.
	MapIndex int
	// Now is the clock reading during the evaluation.
	Now tz.Instant
}

// EvalStatus is how an evaluation ended.
type EvalStatus uint8

// The values of EvalStatus.
const (
	EvalUnknown EvalStatus = iota
	EvalReturned
	EvalRaisedSkip  // AirflowSkipException
	EvalRaisedError // the try fails, and retries apply
	EvalRaisedFail  // AirflowFailException: the task fails without retries
)

// EvalResult is the result of an evaluation. The value fields are set only for EvalReturned.
type EvalResult struct {
	Status   EvalStatus
	IsTruthy bool
	TaskIDs  []string
	Dates    []tz.Instant
	// Text contains "?" for each character that comes from the clock's fractional seconds, as DagRun.ID does.
	Text string
	// Reason describes the cause of EvalUnknown, or the exception.
	Reason message.Message
}

// Evaluate evaluates a request with the simulation's Evaluator. The result is EvalUnknown if it has none.
func (s *Simulation) Evaluate(request EvalRequest) EvalResult {
	if s.evaluator == nil {
		return EvalResult{Reason: message.New("python.unknown.not_implemented")}
	}
	return s.evaluator.Evaluate(request)
}
