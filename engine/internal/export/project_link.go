package export

import (
	"slices"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/job"
	"github.com/dagtime/dagtime/engine/internal/link"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/scenario"
)

// ProjectLink is the content of a link to an overview.
type ProjectLink struct {
	Scenario *scenario.Scenario
	// Unanswered is the same project, imported without answers. It is nil if there are none, or if the link may show
	// their effects.
	Unanswered *scenario.Scenario
	// Omissions are those that Scenario already has.
	Omissions []link.Omission
}

// FormatPairs returns link.ProjectKey and link.OmissionsKey, and the omissions that the latter lists. If the project
// does not fit in a link, it omits the templates, and then the tasks that do not connect DAGs.
func (p ProjectLink) FormatPairs(yield job.YieldFunc) ([]link.Pair, []link.Omission, *message.FieldError) {
	if len(p.Scenario.DAGs) == 0 {
		return nil, nil, message.NewFieldError("scenario.no_dags")
	}
	r := &projectRedactor{
		omissions: map[link.Omission]bool{}, expressions: map[string][]string{},
		sensedTasks: findSensedTasks(p.Scenario),
	}
	for {
		scenarioJSON, fieldError := p.encodeScenario(r, yield)
		if fieldError != nil {
			return nil, nil, fieldError
		}
		value, fieldError := link.EncodeProject(scenarioJSON, yield)
		if fieldError != nil && !r.omitsTasks {
			r.omitsTemplates, r.omitsTasks = true, r.omitsTemplates
			continue
		}
		var omissions []link.Omission
		var names []string
		for _, omission := range link.Omissions {
			if r.omissions[omission] || slices.Contains(p.Omissions, omission) {
				omissions, names = append(omissions, omission), append(names, string(omission))
			}
		}
		pairs := []link.Pair{
			{Key: link.OmissionsKey, Value: strings.Join(names, ",")}, {Key: link.ProjectKey, Value: value},
		}
		return pairs, omissions, fieldError
	}
}

// encodeScenario returns the redacted JSON. Its `from` and `until` are the epoch, so that it depends only on the DAGs.
func (p ProjectLink) encodeScenario(r *projectRedactor, yield job.YieldFunc) ([]byte, *message.FieldError) {
	header := scenario.Scenario{Airflow: p.Scenario.Airflow, Config: p.Scenario.Config, Pools: p.Scenario.Pools}
	unansweredDAGs := map[string]*scenario.DAG{}
	if p.Unanswered != nil {
		header.Pools = p.Unanswered.Pools
		for i := range p.Unanswered.DAGs {
			unansweredDAGs[p.Unanswered.DAGs[i].ID] = &p.Unanswered.DAGs[i]
		}
	}
	text, separator := scenario.Encode(&header), `,"dags":[`
	text = text[:len(text)-1]
	for _, dag := range p.Scenario.DAGs {
		yield()
		members := r.redactDAG(dag)
		if unanswered := unansweredDAGs[dag.ID]; unanswered != nil {
			members = r.removeAnswers(members, r.redactDAG(*unanswered))
		} else if p.Unanswered != nil {
			r.omissions[link.OmitsAnswers] = true
			continue
		}
		text, separator = scenario.AppendJSON(append(text, separator...), members), ","
	}
	if separator != "," {
		return nil, message.NewFieldError("link.only_answers")
	}
	return append(text, "]}"...), nil
}

func findSensedTasks(s *scenario.Scenario) map[[2]string]bool {
	sensedTasks := map[[2]string]bool{}
	for i := range s.DAGs {
		for j := range s.DAGs[i].Tasks {
			if operator := s.DAGs[i].Tasks[j].Operator; operator != nil {
				for _, id := range operator.ExternalTaskIDs {
					sensedTasks[[2]string{operator.ExternalDagID, id}] = true
				}
			}
		}
	}
	return sensedTasks
}
