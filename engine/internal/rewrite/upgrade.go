package rewrite

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/explain"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/template"
	"github.com/dagtime/dagtime/engine/internal/trial"
	"github.com/dagtime/dagtime/engine/scenario"
)

// sampleGroupSize is more than the runs of a week of days, or of a year of months.
const sampleGroupSize = 14

// Runner performs the work of PlanUpgrade within its caller's budget.
type Runner interface {
	// TrySimulate returns nil if s is rejected or exceeds the budget.
	TrySimulate(s *scenario.Scenario) *scheduler.Simulation
	// AddSteps records template steps, and reports whether the budget allows more.
	AddSteps(stepCount int) bool
}

// Upgrade replaces the variables that Airflow 3 removed, so that templates render as they did in Airflow 2.
type Upgrade struct {
	// Expressions maps each removed variable to its replacement, if it has one.
	Expressions map[string]string
	// Edits contains an entry for each source whose removed variables all have a replacement.
	Edits []Edit
	// PinsTimetable means that Apply also explicitly sets the data interval timetable that Airflow 2 selects.
	PinsTimetable bool

	dagID string
	// affectedDagIDs contains every DAG if a scenario-level template reads a removed variable.
	affectedDagIDs []string
}

// ListRemovedVariables returns the variables of Airflow 2 that the groups read and Airflow 3 lacks, once each.
func ListRemovedVariables(dag *scenario.DAG, groups ...Group) (names []string) {
	var macros map[string]json.RawMessage
	_ = json.Unmarshal(dag.UserDefinedMacros, &macros) // It fails only if the DAG has no macros.
	for _, t := range slices.Concat(groups...) {
		for _, u := range t.uses {
			isRemoved := template.IsLegacy(u.name) || strings.HasSuffix(u.name, ".execution_date")
			if isRemoved && macros[u.name] == nil && !slices.Contains(names, u.name) {
				names = append(names, u.name)
			}
		}
	}
	return names
}

// ReadsRemovedVariable reports whether source, a template of dag, reads a variable that Airflow 3 lacks.
func ReadsRemovedVariable(dag *scenario.DAG, source string) bool {
	return ListRemovedVariables(dag, Group{{uses: listUses(source)}}) != nil
}

// PlanUpgrade verifies replacements against a year of runs. It returns nil if runner cannot simulate that year.
func PlanUpgrade(s *scenario.Scenario, dagID string, groups []Group, runner Runner) *Upgrade {
	dag := s.FindDAG(dagID)
	upgrade := &Upgrade{Expressions: map[string]string{}, dagID: dagID, affectedDagIDs: []string{dagID}}
	isShared := func(g Group) bool { return g[0].Task == nil && ListRemovedVariables(dag, g) != nil }
	if slices.ContainsFunc(groups, isShared) {
		for i := range s.DAGs {
			if s.DAGs[i].ID != dagID && !s.DAGs[i].HasUnknownSchedule() {
				upgrade.affectedDagIDs = append(upgrade.affectedDagIDs, s.DAGs[i].ID)
			}
		}
	}
	pinned := trial.CopyScenario(s)
	upgrade.PinsTimetable = upgrade.pinTimetables(pinned)
	sim := runner.TrySimulate(trial.IsolateSchedules(pinned, upgrade.affectedDagIDs))
	if sim == nil {
		return nil
	}
	v := newVerifier(pinned, sim, runner)
	for _, name := range ListRemovedVariables(dag, groups...) {
		for _, expression := range listCandidates(name, sim.DAGs[0]) {
			if v.verifyEdit(Edit{template.Source{Text: "{{ " + name + " }}"}, "{{ " + expression + " }}"}) {
				upgrade.Expressions[name] = expression
				break
			}
		}
	}
	for _, t := range slices.Concat(groups...) {
		edit := Edit{t.Source, t.replaceUses(func(name string) string { return upgrade.Expressions[name] })}
		isComplete := !slices.ContainsFunc(ListRemovedVariables(dag, Group{t}), func(name string) bool {
			return upgrade.Expressions[name] == ""
		})
		if edit.Text != t.Text && isComplete && v.verifyEdit(edit) {
			upgrade.Edits = append(upgrade.Edits, edit)
		}
	}
	return upgrade
}

// Apply applies edits, a subset of u.Edits, and pins the timetables that they require.
// s must come from trial.CopyScenario.
func (u *Upgrade) Apply(s *scenario.Scenario, edits ...Edit) {
	u.pinTimetables(s)
	ApplyEdits(s, u.dagID, edits)
}

// pinTimetables replaces bare crons and deltas, which have no data intervals in Airflow 3.
func (u *Upgrade) pinTimetables(s *scenario.Scenario) (isChanged bool) {
	if s.Config.CreateCronDataIntervals != nil {
		return false
	}
	airflow2 := *s
	airflow2.Airflow = scenario.Airflow210
	for _, id := range u.affectedDagIDs {
		trial.VisitDagVersions(s, id, func(dag *scenario.DAG) {
			if dag.Schedule.Kind == scenario.CronSchedule || dag.Schedule.Kind == scenario.DeltaSchedule {
				dag.Schedule, isChanged = airflow2.ResolveTimetable(dag), true
			}
		})
	}
	return isChanged
}

// runContexts is one run as Airflow 2 renders it, and as each release does in which an edit must work.
type runContexts struct {
	airflow2 *template.Context
	targets  []*template.Context
}

type verifier struct {
	runner Runner
	// runsByDAG starts with the DAG that owns the tasks.
	runsByDAG [][]runContexts
}

func newVerifier(s *scenario.Scenario, sim *scheduler.Simulation, runner Runner) *verifier {
	v := &verifier{runner, make([][]runContexts, len(sim.DAGs))}
	for i, history := range sim.DAGs {
		for run := range trial.SampleRuns(history, explain.DisplayTimezone(history), sampleGroupSize) {
			if !run.LogicalDate.IsSet() { // Airflow 2 has no such run.
				continue
			}
			sample := trial.Sample{Scenario: s, History: history, Run: run}
			targets := []*template.Context{sample.NewContext()}
			if s.Airflow.HasExecutionDate {
				targets = append(targets, sample.WithRelease(scenario.Airflow31).NewContext())
			}
			airflow2 := sample.WithRelease(scenario.Airflow210).NewContext()
			v.runsByDAG[i] = append(v.runsByDAG[i], runContexts{airflow2, targets})
		}
	}
	return v
}

// verifyEdit reports whether the edited source renders the same text wherever the source rendered in Airflow 2.
func (v *verifier) verifyEdit(edit Edit) bool {
	task, runs := edit.Source.Task, v.runsByDAG[0]
	if task == nil {
		runs = slices.Concat(v.runsByDAG...)
	}
	original, edited := template.Compile(edit.Source.Text), template.Compile(edit.Text)
	for _, run := range runs {
		expected := original.Render(run.airflow2.ForTask(task))
		for _, target := range run.targets {
			actual := edited.Render(target.ForTask(task))
			if !v.runner.AddSteps(expected.Steps + actual.Steps) {
				return false
			}
			if expected.Failure == nil && (actual.Failure != nil || getKnownText(expected) != getKnownText(actual)) {
				return false
			}
		}
	}
	return true
}

// getKnownText omits the source of unknown segments, which an edit changes.
func getKnownText(result template.Result) string {
	if result.Segments == nil {
		return result.Text
	}
	var text strings.Builder
	for _, segment := range result.Segments {
		if segment.Reason.IsZero() {
			text.WriteString(segment.Text)
		} else {
			text.WriteString(cmp.Or(segment.Pattern, "?"))
		}
	}
	return text.String()
}

// DescribeReplacements returns a sentence for each removed variable in names.
func (u *Upgrade) DescribeReplacements(names []string) (sentences []message.Message) {
	for _, name := range names {
		sentence := message.New("findings.removed.no_stand_in", "name", name)
		if expression := u.Expressions[name]; expression != "" {
			sentence = message.New("findings.removed.stand_in", "name", name, "code", TrimParentheses(expression))
		}
		sentences = append(sentences, sentence)
	}
	return sentences
}
