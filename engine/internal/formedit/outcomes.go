package formedit

import (
	"slices"

	"github.com/dagtime/dagtime/engine/internal/input"
	"github.com/dagtime/dagtime/engine/scenario"
)

// Outcome is a choice for a task's assume key.
type Outcome struct {
	// Value is the canonical text of the key.
	Value string `json:"value"`
	// Kind is "run", "skip", "skip_self" or "follow".
	Kind string `json:"kind"`
}

// ListOutcomes maps the id of each task that accepts the assume key to its choices.
func ListOutcomes(tasks []scenario.Task) map[string][]Outcome {
	outcomes := map[string][]Outcome{}
	for i := range tasks {
		id, class := tasks[i].ID, tasks[i].GetClass()
		if !class.AcceptsAssumption() {
			continue
		}
		skipKind := "skip"
		if class == scenario.PythonOperator {
			skipKind = "skip_self"
		}
		outcomes[id] = []Outcome{newOutcome(scenario.AssumeRun, "run"), newOutcome(scenario.AssumeSkip, skipKind)}
		for j := range tasks {
			if class == scenario.BranchPythonOperator && slices.Contains(tasks[j].Upstream, id) {
				outcomes[id] = append(outcomes[id], newOutcome(tasks[j].ID, "follow"))
			}
		}
	}
	return outcomes
}

func newOutcome(name, kind string) Outcome { return Outcome{input.FormatNames([]string{name}), kind} }
