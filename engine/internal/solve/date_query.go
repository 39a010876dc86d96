package solve

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/job"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/template"
	"github.com/dagtime/dagtime/engine/internal/trial"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// dateRule derives a date from the local day on which a run is due.
type dateRule struct {
	name  string
	apply func(day tz.Wall) tz.Wall
	// The expressions compute the date from the placeholder X: a pendulum.DateTime or a datetime.datetime.
	pendulumExpression, datetimeExpression string
	isMonth                                bool
}

func listDateRules() []dateRule {
	const monthEnd = "(X.replace(day=1) - macros.timedelta(days=1))"
	previousMonth := func(day tz.Wall) tz.Wall { return trial.GetMonthStart(day, -1) }
	return []dateRule{
		{"same_day", func(day tz.Wall) tz.Wall { return day }, "X", "X", false},
		{
			"day_before", func(day tz.Wall) tz.Wall { return day - tz.Day }, "X.subtract(days=1)",
			"(X - macros.timedelta(days=1))", false,
		},
		{"previous_month", previousMonth, "X.subtract(months=1)", monthEnd, true},
		{
			"previous_month_start", previousMonth, "X.subtract(months=1).start_of('month')",
			monthEnd + ".replace(day=1)", false,
		},
		{
			"previous_month_end", func(day tz.Wall) tz.Wall { return trial.GetMonthStart(day, 0) - tz.Day },
			"X.start_of('month').subtract(days=1)", monthEnd, false,
		},
	}
}

// dateQuery is a dateRule with a time zone and an output format.
type dateQuery struct {
	dateRule
	zone *tz.Zone
	// format is ds or ds_nodash.
	format string
	yield  job.YieldFunc
}

func (q *dateQuery) applyFormat(text string) string {
	if q.format == "ds" {
		return text
	}
	return strings.ReplaceAll(text, "-", "")
}

func (q *dateQuery) formatExpectedDate(run *scheduler.DagRun) string {
	text := q.apply(q.zone.ToWall(run.RunAfter).TruncateToDay()).String()[:len("2006-01-02")]
	if q.isMonth {
		text = text[:len("2006-01")]
	}
	return q.applyFormat(text)
}

// listCandidates returns the template sources to verify, sorted by length.
func (q *dateQuery) listCandidates() (sources []string) {
	suffix, name := " | "+q.format, "'"+q.zone.Name()+"'"
	sources = []string{q.format}
	switch {
	case q.isMonth:
		suffix = ".strftime('" + q.applyFormat("%Y-%m") + "')"
		sources[0] = map[string]string{"ds": "ds[:7]", "ds_nodash": "ds_nodash[:6]"}[q.format]
	case q.format == "ds":
		sources = append(sources, "macros.ds_add(ds, -1)", "macros.ds_add(ds, 1)")
	}
	addCandidates := func(date, steps string) {
		sources = append(sources, date+suffix, strings.Replace(steps, "X", date, 1)+suffix)
	}
	const dateByRunType = "(logical_date if dag_run.run_type == 'manual' else data_interval_end)"
	for _, date := range []string{"logical_date", "data_interval_end", dateByRunType} {
		addCandidates(date, q.pendulumExpression)
		addCandidates(date+".in_timezone("+name+")", q.pendulumExpression)
	}
	addCandidates("dag_run.run_after", q.datetimeExpression)
	addCandidates("dag_run.run_after.astimezone(macros.dateutil.tz.gettz("+name+"))", q.datetimeExpression)
	for i, source := range sources {
		sources[i] = "{{ " + source + " }}"
	}
	slices.SortStableFunc(sources, func(a, b string) int { return cmp.Compare(len(a), len(b)) })
	return slices.Compact(sources)
}

// runSample selects the runs of history on which templates are verified.
type runSample struct {
	history *scheduler.History
	indices []int
}

// dateMismatch is a run for which a template does not render the expected date.
type dateMismatch struct {
	runAfter         tz.Instant
	actual, expected string
	failure          *template.Failure
}

func (q *dateQuery) findFirstMismatch(t *template.Template, s runSample) *dateMismatch {
	for _, index := range s.indices {
		run := s.history.Runs.At(index)
		if actual, failure := trial.RenderTemplate(q.yield, t, s.history, &run); actual != q.formatExpectedDate(&run) {
			return &dateMismatch{run.RunAfter, actual, q.formatExpectedDate(&run), failure}
		}
	}
	return nil
}

func (q *dateQuery) describeMismatch(m *dateMismatch) message.Message {
	timestamp := trial.DescribeInstant(tz.Floor(m.runAfter, tz.Minute), q.zone)
	if m.failure != nil {
		return message.New("backward.date.fails", "when", timestamp, "why", m.failure.Message)
	}
	return message.New("backward.date.gives", "when", timestamp, "actual", m.actual, "expected", m.expected)
}

func (q *dateQuery) sampleScheduledRuns(variant *scenario.Scenario) (runSample, *message.FieldError) {
	history, fieldError := trial.SimulateDAG(q.yield, variant)
	if fieldError != nil {
		return runSample{}, fieldError
	}
	return runSample{
		history,
		trial.ListDayBoundaryRuns(q.yield, history.Runs, trial.FindFirstFutureIndex(history), q.zone),
	}, nil
}

// sampleManualRuns triggers runs without a logical date in four months: on the first and the 15th day and on the last
// day of the previous month, at four times of day.
func (q *dateQuery) sampleManualRuns(year *scenario.Scenario) (runSample, *message.FieldError) {
	variant, firstDay := trial.CopyScenario(year), q.zone.ToWall(trial.GetEffectiveStart(year)).TruncateToDay()
	for months := 2; months <= 11; months += 3 {
		for _, day := range []tz.Wall{-1, 0, 14} {
			for _, timeOfDay := range []tz.Wall{0, 8 * tz.Hour, 16 * tz.Hour, tz.Day - tz.Minute} {
				wall := trial.GetMonthStart(firstDay, months) + day*tz.Day + timeOfDay + 17*tz.Second
				instant := q.zone.ToInstant(wall)
				variant.Events = append(
					variant.Events, scenario.Event{At: instant, Action: scenario.Trigger, DagID: variant.DAGs[0].ID},
				)
			}
		}
	}
	history, fieldError := trial.SimulateDAG(q.yield, variant)
	if fieldError != nil {
		return runSample{}, fieldError
	}
	s := runSample{history: history}
	for _, span := range history.Runs.Spans() {
		for i := 0; span.Reason == scheduler.Triggered && i < span.Count; i++ {
			s.indices = append(s.indices, span.First+i)
		}
	}
	return s, nil
}
