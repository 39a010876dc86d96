package project

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/dagimport"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/scenario"
)

// Variable is an environment variable or Airflow Variable that is answered, or that a DAG's schedule depends on.
type Variable struct {
	Key string
	// Reads is sorted by location.
	Reads      []dagimport.VariableRead
	DagIDs     []string
	IsAnswered bool
}

func checkAnswers(options Options) *message.FieldError {
	for _, key := range slices.Concat(slices.Sorted(maps.Keys(options.Answers)), options.UnsetVariables) {
		if !strings.HasPrefix(key, dagimport.EnvironmentPrefix) && !strings.HasPrefix(key, dagimport.VariablePrefix) {
			return message.NewFieldError("project_import.invalid_answer", "name", scenario.TruncateText(key)).
				WithField("answers")
		}
	}
	return nil
}

// variableSet collects the variables that DAGs depend on. A DAG's id is read last, because it may be assigned later.
type variableSet []variableUse

type variableUse struct {
	dagimport.VariableRead
	// dag is nil if the variable is answered.
	dag *scenario.DAG
}

func (s *variableSet) addDAG(dag *dagimport.DAG) {
	for _, read := range dag.ListScheduleVariables() {
		*s = append(*s, variableUse{read, &dag.DAG})
	}
}

func (s variableSet) listVariables(answeredReads []dagimport.VariableRead) (variables []Variable) {
	for _, read := range answeredReads {
		s = append(s, variableUse{read, nil})
	}
	slices.SortFunc(s, func(a, b variableUse) int {
		return cmp.Or(
			cmp.Compare(a.Key, b.Key), cmp.Compare(a.File, b.File), a.Line-b.Line, cmp.Compare(a.Default, b.Default),
		)
	})
	for i, use := range s {
		if i == 0 || use.Key != s[i-1].Key {
			variables = append(variables, Variable{Key: use.Key})
		}
		variable := &variables[len(variables)-1]
		if i == 0 || use.VariableRead != s[i-1].VariableRead {
			variable.Reads = append(variable.Reads, use.VariableRead)
		}
		if use.dag == nil {
			variable.IsAnswered = true
		} else {
			variable.DagIDs = append(variable.DagIDs, use.dag.ID)
		}
	}
	for i := range variables {
		slices.Sort(variables[i].DagIDs)
		variables[i].DagIDs = slices.Compact(variables[i].DagIDs)
	}
	return variables
}
