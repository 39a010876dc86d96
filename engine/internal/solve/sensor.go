package solve

import (
	"cmp"

	"github.com/dagtime/dagtime/engine/internal/explain"
	"github.com/dagtime/dagtime/engine/internal/input"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/trial"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// externalDAGChoice is the value of view.wait.dag for a DAG that is not in the scenario. No dag_id has a colon.
const externalDAGChoice = ":typed"

// sensorRequest is a year of two DAGs. Each downstream run waits for one upstream run.
type sensorRequest struct {
	*Solver
	pairing trial.Pairing
}

// solveSensor proposes the execution_delta of an ExternalTaskSensor and, if none is correct all year, an
// execution_date_fn.
func (solver *Solver) solveSensor() []trial.Proposal {
	request := &sensorRequest{Solver: solver}
	pairing := &request.pairing
	pairing.Yield, pairing.Zone = solver.Yield, explain.DisplayTimezone(solver.getHistory())
	upstream := request.parseUpstreamDAG()
	pairing.WaitsForNext = solver.Form.ParseChoice("view.wait.run", "latest", "latest", "next") == "next"
	userDelta, hasUserDelta := request.parseDelta()
	if solver.hasFormErrors() {
		return nil
	}
	year := trial.IsolateDAG(solver.getScenario(), *solver.getDAG())
	upstreamYear := trial.IsolateDAG(solver.getScenario(), upstream)
	year.Until = max(year.Until, upstreamYear.Until)
	upstreamYear.Until = trial.ClampInstant(year.Until + trial.Year)
	var fieldError, upstreamError *message.FieldError
	pairing.Downstream, fieldError = trial.SimulateDAG(solver.Yield, year)
	pairing.Upstream, upstreamError = trial.SimulateDAG(solver.Yield, upstreamYear)
	fieldError = cmp.Or(fieldError, upstreamError)
	if fieldError != nil {
		return trial.NewEmptyResult(fieldError.Message)
	}
	for _, history := range []*scheduler.History{pairing.Downstream, pairing.Upstream} {
		if history.Versions[0].IsPartitioned() {
			return trial.NewEmptyResult(message.New("backward.partitioned", "dag", history.ID))
		}
	}
	pairing.PairRuns()
	if pairing.RunCount == 0 {
		if trial.FindFirstFutureIndex(pairing.Downstream) == pairing.Downstream.Runs.Len() {
			upstream.ID = pairing.Downstream.ID
		}
		return trial.NewEmptyResult(message.New("backward.no_runs", "dag", upstream.ID))
	}
	var proposals []trial.Proposal
	bestDelta := pairing.FindModalDelta()
	if hasUserDelta && userDelta != bestDelta {
		proposals = append(proposals, request.verifyDelta(message.New("backward.wait.title_given"), userDelta))
	}
	p := request.verifyDelta(message.New("backward.wait.title"), bestDelta)
	p.Table = request.buildTable()
	proposals = append(proposals, p)
	if p.Verdict != trial.VerdictPassed {
		proposals[len(proposals)-1].Title = message.New("backward.wait.title_inexact")
		proposals = append(proposals, request.proposeDateFunction())
	}
	return proposals
}

func (r *sensorRequest) parseUpstreamDAG() scenario.DAG {
	s, ids := r.getScenario(), []string{}
	for i := range s.DAGs {
		if i != r.DAGIndex {
			ids = append(ids, s.DAGs[i].ID)
		}
	}
	ids = append(ids, externalDAGChoice)
	if id := r.Form.ParseChoice("view.wait.dag", ids[0], ids...); id != externalDAGChoice {
		return *s.FindDAG(id)
	}
	const key = "view.wait.schedule"
	r.Form.Defaults[key] = "@daily"
	zone := r.Form.ParseZone("view.wait.timezone", s.ResolveZone(r.getDAG()))
	schedule, fieldError := input.ParseSchedule(
		cmp.Or(r.Form.GetText(key), r.Form.Defaults[key]), input.Clock{Zone: zone, Now: r.Form.Now},
	)
	r.Form.RecordError(key, fieldError)
	dag := scenario.DAG{ID: "upstream", Schedule: schedule, Timezone: zone, Catchup: new(true)}
	// A cron DAG is assumed to have run for years. A delta depends on start_date, so it gets the downstream DAG's.
	dag.StartDate = &scenario.Date{Wall: max(tz.MinWall+trial.Year, zone.ToWall(s.From).TruncateToDay()-2*trial.Year)}
	if start := s.ResolveDate(r.getDAG(), r.getDAG().StartDate, s.From); schedule.Crons == nil && start.IsSet() {
		dag.StartDate.Wall, dag.Catchup = zone.ToWall(start), r.getDAG().Catchup
	}
	return dag
}

func (r *sensorRequest) parseDelta() (tz.Instant, bool) {
	const key = "view.wait.delta"
	if r.Form.GetText(key) == "" {
		return 0, false
	}
	d, fieldError := input.ParseDelta(input.ExtractArgument(r.Form.GetText(key), "execution_delta"))
	if fieldError == nil && !d.IsFixed() {
		fieldError = message.NewFieldError("typed.not_fixed")
	}
	if r.Form.RecordError(key, fieldError) {
		r.Form.Canonical[key] = trial.FormatExecutionDelta(tz.Instant(d.Length))
	}
	return tz.Instant(d.Length), true
}

// verifyDelta looks up the upstream run at each downstream logical date minus length, as the sensor does.
func (r *sensorRequest) verifyDelta(title message.Message, length tz.Instant) trial.Proposal {
	type outcome struct{ missingCount, wrongCount int }
	var days trial.DayRanges
	var total outcome
	outcomes := map[*[]trial.RunPair]outcome{}
	for _, day := range r.pairing.Days {
		o, isCached := outcomes[day.Pairs]
		for i := 0; !isCached && i < len(*day.Pairs); i++ {
			if p := (*day.Pairs)[i]; p.DownstreamDate-length != p.UpstreamDate {
				r.Yield()
				if _, found := r.pairing.Upstream.FindRun(p.DownstreamDate - length); found {
					o.wrongCount++
				} else {
					o.missingCount++
				}
			}
		}
		outcomes[day.Pairs] = o
		total = outcome{total.missingCount + o.missingCount, total.wrongCount + o.wrongCount}
		switch {
		case o.missingCount > 0:
			days.AddDay(day.Day, "none", message.New("backward.wait.day_none"))
		case o.wrongCount > 0:
			days.AddDay(day.Day, "wrong", message.New("backward.wait.day_wrong"))
		default:
			days.CloseRange()
		}
	}
	p := trial.Proposal{
		Title:        title,
		Verdict:      trial.VerdictPartial,
		Code:         "execution_delta=" + trial.FormatExecutionDelta(length) + ",",
		Exceptions:   days.DescribeRanges(),
		Verification: r.describeVerification(),
	}
	switch total.missingCount + total.wrongCount {
	case 0:
		p.Verdict = trial.VerdictPassed
		p.AddNote(message.New("backward.wait.exact"))
	case r.pairing.RunCount:
		p.Verdict = trial.VerdictFailed
	}
	if total.missingCount > 0 {
		p.AddNote(message.New("backward.wait.none", "count", total.missingCount, "total", r.pairing.RunCount))
	}
	if total.wrongCount > 0 {
		p.AddNote(message.New("backward.wait.wrong", "count", total.wrongCount, "total", r.pairing.RunCount))
	}
	if days.DayCount > 0 {
		p.AddNote(message.New("backward.wait.days", "count", days.DayCount, "zone", r.pairing.Zone.FormatCity()))
	}
	return p
}

func (r *sensorRequest) describeVerification() message.Message {
	return message.New("backward.wait.checked", "count", r.pairing.RunCount, "version", r.getScenario().Airflow.Name)
}

func (r *sensorRequest) buildTable() *trial.Table {
	table := &trial.Table{
		Header: []any{
			message.New("backward.falls_due"), "logical_date", message.New("backward.wait.waits_for"), "logical_date",
		},
	}
	pairs, _ := r.pairing.ListDistinctPairs()
	for _, p := range pairs[:min(3, len(pairs))] {
		due := r.pairing.Downstream.Runs.At(p.RunIndex).RunAfter
		upstreamRun := r.pairing.Upstream.Runs.At(r.pairing.FindUpstreamIndex(due))
		table.Rows = append(table.Rows, []any{
			trial.DescribeInstant(due, r.pairing.Zone), p.DownstreamDate.String(),
			trial.DescribeInstant(upstreamRun.RunAfter, r.pairing.Zone),
			p.UpstreamDate.String(),
		})
	}
	return table
}

func (r *sensorRequest) proposeDateFunction() trial.Proposal {
	source := r.pairing.FindDateFunction()
	if source == "" {
		return trial.Proposal{
			Title:   message.New("backward.wait.title_no_function"),
			Verdict: trial.VerdictInfo,
			Notes:   []message.Message{message.New("backward.wait.no_function")},
		}
	}
	return trial.Proposal{
		Title:        message.New("backward.wait.title_function"),
		Verdict:      trial.VerdictPassed,
		Verification: r.describeVerification(),
		Code:         "execution_date_fn=" + source + ",",
		Notes:        []message.Message{message.New("backward.wait.function")},
	}
}
