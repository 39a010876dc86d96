package rpc

import (
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"testing"
	"time"

	"github.com/dagtime/dagtime/engine/internal/findings"
	"github.com/dagtime/dagtime/engine/internal/job"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/template"
	"github.com/dagtime/dagtime/engine/internal/trial"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
	"pgregory.net/rapid"
)

var rangeTemplates = []string{
	"dt >= '{{ ds }}' AND dt < '{{ next_ds }}'",
	"{{ prev_ds }}..{{ ds }}",
	"{{ yesterday_ds }}..{{ tomorrow_ds }}",
	"{{ macros.ds_add(ds, -7) }}..{{ ds }}",
	"{{ ds }}..{{ data_interval_end | ds }}",
	"{{ dag_run.logical_date | ds }}..{{ data_interval_end.strftime('%Y-%m-%d') }}",
	"{% set end = next_execution_date %}{{ ts[:10] }}..{{ end | ds }} {{ ds }}",
}

// compensatedTemplates maps a day offset to templates that render the local date at that offset.
var compensatedTemplates = map[int][]string{
	1:  {"{{ tomorrow_ds }}", "{{ macros.ds_add(ds, 1) }}", "{{ (logical_date + macros.timedelta(days=1)) | ds }}"},
	-1: {"{{ yesterday_ds }}", "{{ macros.ds_add(ds, -1) }}"},
}

// fixCase is a scenario whose only template is source.
type fixCase struct {
	*rapid.T
	address, source string
	scenario        *scenario.Scenario
	zone            *tz.Zone
}

func drawFixCase(t *testing.T, r *rapid.T) *fixCase {
	draw := func(label string, choices ...string) string { return rapid.SampledFrom(choices).Draw(r, label) }
	clock := fmt.Sprint(draw("minute", "0", "30"), " ", rapid.IntRange(0, 23).Draw(r, "hour"))
	zoneName := draw("zone", "Asia/Seoul", "Asia/Kolkata", "America/Los_Angeles", "Europe/London", "Pacific/Auckland")
	sources := slices.Concat(rangeTemplates, compensatedTemplates[1], compensatedTemplates[-1])
	source := draw("template", append(sources, "{{ logical_date.in_timezone('"+zoneName+"') | ds }} {{ ds }}")...)
	start := time.Date(2024, 1, 1+rapid.IntRange(0, 365).Draw(r, "day"), 0, 0, 0, 0, time.UTC)
	keys := url.Values{
		"airflow":    {draw("release", "2.10", "3.1")},
		"catchup":    {"true"},
		"start_date": {start.Format(time.DateOnly)},
		"schedule":   {draw("schedule", clock+" * * *", clock+" * * 1", clock+" 1 * *", "timedelta(days=1)")},
		"from":       {start.AddDate(0, 0, 3).Format(time.DateOnly) + "T10:07"},
		"tasks":      {"load"},
		"already_running": {
			draw("already_running", "false", "true"),
		},
		draw("zone key", "timezone", "zones"):                   {zoneName},
		draw("template key", "template", "task.load.templates"): {source},
	}
	e, _ := runAnalysis(t, "backward", keys.Encode()+"&view.zone=invalid") // The error skips the solver.
	displayZone := tz.Load(zoneName)
	return &fixCase{r, keys.Encode(), source, e.currentSession.Simulation.Scenario, displayZone}
}

// renderRuns returns what the first template of s renders on a release, by run_after, for the runs due after From.
func (c *fixCase) renderRuns(s *scenario.Scenario, release *scenario.Release) (map[tz.Instant]string, []int) {
	s = trial.CopyScenario(s)
	s.Airflow, s.Until = release, c.scenario.Until
	sim, fieldError := scheduler.Simulate(s)
	if fieldError != nil {
		c.Fatalf("%s: %v", c.address, fieldError)
	}
	history, texts := sim.DAGs[0], map[tz.Instant]string{}
	source := c.findSource(s)
	var dayOffsets []int
	for _, run := range history.Runs.Window(history.Runs.Search(s.From+1), history.Runs.Len()) {
		result := template.Compile(source.Text).Render(template.NewContext(history, run).ForTask(source.Task))
		if result.Failure == nil {
			texts[run.RunAfter] = result.Text
		}
		length := run.Interval.End - run.Interval.Start
		for _, instant := range []tz.Instant{run.LogicalDate - length, run.LogicalDate, run.Interval.End} {
			offset := c.zone.ToWall(instant).TruncateToDay() - tz.Wall(instant).TruncateToDay()
			dayOffsets = append(dayOffsets, int(offset/tz.Day))
		}
	}
	return texts, slices.Compact(dayOffsets)
}

func (c *fixCase) findSource(s *scenario.Scenario) template.Source {
	if task := &s.DAGs[0].Tasks[0]; len(task.Templates) > 0 {
		return template.Source{Text: task.Templates[0], Task: task}
	}
	return template.Source{Text: s.Templates[0]}
}

var datePattern = regexp.MustCompile(`\d{4}-\d\d-\d\d`)

func shiftDates(text string, dayCount int) string {
	return datePattern.ReplaceAllStringFunc(text, func(match string) string {
		date, _ := time.Parse(time.DateOnly, match)
		return date.AddDate(0, 0, dayCount).Format(time.DateOnly)
	})
}

// checkLocalDateFix requires all dates to move by the day offset, or none if the template compensates for it.
func (c *fixCase) checkLocalDateFix(fixed *scenario.Scenario) {
	before, dayOffsets := c.renderRuns(c.scenario, c.scenario.Airflow)
	after, _ := c.renderRuns(fixed, c.scenario.Airflow)
	if len(dayOffsets) != 1 { // A DST transition changes the length of a range in UTC.
		return
	}
	shift := dayOffsets[0]
	if slices.Contains(compensatedTemplates[shift], c.source) {
		shift = 0
	}
	for runAfter, text := range before {
		if expected := shiftDates(text, shift); after[runAfter] != expected {
			c.Fatalf("%s: the run of %s renders %q, expected %q", c.address, runAfter, after[runAfter], expected)
		}
	}
}

// checkValuesKept requires fixed to render on actualRelease what the scenario renders on expectedRelease.
func (c *fixCase) checkValuesKept(fixed *scenario.Scenario, expectedRelease, actualRelease *scenario.Release) {
	expected, _ := c.renderRuns(c.scenario, expectedRelease)
	actual, _ := c.renderRuns(fixed, actualRelease)
	for runAfter, text := range expected {
		if actual[runAfter] != text {
			c.Fatalf("%s: the run of %s renders %q, expected %q", c.address, runAfter, actual[runAfter], text)
		}
	}
}

// checkPreviews requires a preview whose value after the fix is that of a simulation of fixed.
func (c *fixCase) checkPreviews(previews []trial.Preview, fixed *scenario.Scenario, release *scenario.Release) {
	actual, _ := c.renderRuns(fixed, release)
	if len(previews) == 0 && len(actual) == 0 { // The template fails with or without this fix.
		return
	}
	if len(previews) != 1 || previews[0].Source.Text != c.source {
		c.Fatalf("%s: the previews are %v", c.address, previews)
	}
	if text, isRendered := actual[previews[0].Run.RunAfter]; isRendered && text != previews[0].After.Text {
		c.Fatalf("%s: the preview is %q, expected %q", c.address, previews[0].After.Text, text)
	}
}

// checkFindings reports whether a finding replaces removed variables. Template cards offer that same fix.
func (c *fixCase) checkFindings() (hasReplacement bool) {
	sim, _ := scheduler.Simulate(c.scenario)
	for _, f := range findings.Find(job.NoYield, sim, []*tz.Zone{c.zone}) {
		if f.Fix == nil {
			continue
		}
		switch f.ID {
		case "ds-not-local-date":
			c.checkLocalDateFix(f.Fix)
		case "removed-variable":
			hasReplacement = slices.Contains(f.EditedSources, c.source)
			c.checkValuesKept(f.Fix, scenario.Airflow210, scenario.Airflow31)
			c.checkValuesKept(f.Fix, scenario.Airflow210, c.scenario.Airflow)
		}
		c.checkPreviews(f.Previews, f.Fix, c.scenario.Airflow)
	}
	history := sim.DAGs[0]
	failure := template.Compile(c.source).Render(template.NewContext(history, new(history.Runs.At(0)))).Failure
	if failure != nil && failure.Fix != "" {
		c.Fatalf("%s: the template card offers the unverified replacement %q", c.address, failure.Fix)
	}
	return hasReplacement
}

// checkCompare reports whether a card replaces removed variables.
func (c *fixCase) checkCompare(t *testing.T) (hasReplacement bool) {
	e, _ := runAnalysis(t, "compare", c.address)
	for _, p := range e.analysisJobs["compare"].proposals {
		isReplacement := p.Title.ID == "compare.breaks.title_mended"
		if p.Applied == nil {
			continue
		}
		hasReplacement = hasReplacement || isReplacement
		c.checkPreviews(p.Previews, p.Applied, scenario.Airflow31)
		if isReplacement || p.Previews[0].After.Failure == nil {
			c.checkValuesKept(p.Applied, scenario.Airflow210, scenario.Airflow31)
		}
	}
	return hasReplacement
}

func (c *fixCase) checkBackward(t *testing.T, question string) {
	e, _ := runAnalysis(t, "backward", c.address+"&view.ask="+question)
	for _, p := range e.analysisJobs["backward"].proposals {
		if p.Applied == nil {
			continue
		}
		if question == "date" {
			c.checkValuesKept(p.Applied, c.scenario.Airflow, c.scenario.Airflow)
		}
		c.checkPreviews(p.Previews, p.Applied, c.scenario.Airflow)
	}
}

func TestFixesPreserveTemplateValues(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		c := drawFixCase(t, r)
		isReplacedByFinding := c.checkFindings()
		if isReplacedByCompare := c.checkCompare(t); isReplacedByCompare != isReplacedByFinding {
			r.Fatalf(
				"%s: replacement in Compare: %t, in findings: %t",
				c.address,
				isReplacedByCompare,
				isReplacedByFinding,
			)
		}
		c.checkBackward(t, rapid.SampledFrom([]string{"first", "first", "first", "date"}).Draw(r, "question"))
	})
}

func TestFirstRunDisplaysTheUsersZone(t *testing.T) {
	const question = utcDAG + "&view.first.at=2022-10-02 10:00&view.zone=Tokyo"
	for keys, expected := range map[string][]string{
		"": {"Asia/Tokyo"}, "&zones=Europe/Paris": {"Europe/Paris,Asia/Tokyo"}, "&zones=Asia/Tokyo": nil,
	} {
		_, response := runAnalysis(t, "backward", question+keys)
		if actual := response.Proposals[0].Changes["zones"]; !slices.Equal(actual, expected) {
			t.Errorf("%q: zones become %v, expected %v", keys, actual, expected)
		}
	}
}

func TestCompareOmitsThePastOfARunningDAG(t *testing.T) {
	_, response := runAnalysis(t, "compare", minutelyDAG+"&already_running=true&timetable=CronDataIntervalTimetable")
	if rowCount := response.Comparison.Rows; rowCount == 0 || rowCount > 20 {
		t.Errorf("%d rows: %s", rowCount, response.formatText())
	}
}
