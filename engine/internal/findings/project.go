package findings

import (
	"slices"
	"sync"

	"github.com/dagtime/dagtime/engine/internal/job"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/template"
	"github.com/dagtime/dagtime/engine/internal/trial"
	"github.com/dagtime/dagtime/engine/scenario"
)

// Project indexes what the rules for one DAG need to know about the other DAGs of a scenario, so that each DAG can be
// checked alone. It is safe for concurrent use.
type Project struct {
	Scenario *scenario.Scenario
	// IsComplete means that Scenario contains every DAG of the deployment.
	IsComplete bool

	dagsByID    map[string]*scenario.DAG
	dagIDs      []string
	eventsByDAG map[string][]scenario.Event
	// hasTriggeredDates has a key for each DAG that a TriggerDagRunOperator triggers. It is true if one chooses the
	// logical date.
	hasTriggeredDates map[string]bool
	hasUnknownTrigger bool
	// isAbsent contains the ids that sensors and triggers name and that no DAG has.
	isAbsent map[string]bool
	// getFirstExternalTask caches findFirstExternalTask.
	getFirstExternalTask func() taskKey
	// sharedTemplates are the scenario-level templates that no task has. DAG firstDagID reports their findings.
	sharedTemplates []string
	firstDagID      string
}

// NewProject returns the Project of s, which must not be modified afterwards.
func NewProject(s *scenario.Scenario) *Project {
	p := &Project{
		Scenario: s, dagsByID: make(map[string]*scenario.DAG, len(s.DAGs)),
		eventsByDAG: map[string][]scenario.Event{}, hasTriggeredDates: map[string]bool{}, isAbsent: map[string]bool{},
	}
	for i := range s.DAGs {
		dag := &s.DAGs[i]
		p.dagsByID[dag.ID], p.dagIDs = dag, append(p.dagIDs, dag.ID)
		p.addLinks(dag)
		if p.firstDagID == "" && !dag.HasUnknownSchedule() {
			p.firstDagID = dag.ID
		}
	}
	for _, event := range s.Events {
		p.eventsByDAG[event.DagID] = append(p.eventsByDAG[event.DagID], event)
		if event.EditedDAG != nil {
			p.addLinks(event.EditedDAG)
		}
	}
	p.getFirstExternalTask = sync.OnceValue(p.findFirstExternalTask)
	for _, id := range p.dagIDs {
		delete(p.isAbsent, id)
	}
	for _, source := range template.ListSources(s, &scenario.DAG{}) {
		p.sharedTemplates = append(p.sharedTemplates, source.Text)
	}
	return p
}

// addLinks records the sensors and triggers of dag. The caller removes the existing DAGs from p.isAbsent.
func (p *Project) addLinks(dag *scenario.DAG) {
	for i := range dag.Tasks {
		if id := dag.Tasks[i].GetLinkedDagID(); id != "" && !isTemplated(id) {
			p.isAbsent[id] = true
		}
		if operator := dag.Tasks[i].Operator; operator != nil && operator.TriggerDagID != "" {
			id := operator.TriggerDagID
			p.hasTriggeredDates[id] = p.hasTriggeredDates[id] || operator.LogicalDate != ""
		}
	}
	for _, caveat := range dag.Caveats {
		p.hasUnknownTrigger = p.hasUnknownTrigger || caveat.Kind == scenario.CaveatTrigger
	}
}

// FindDAG returns the DAG with the given id, before any edit, or nil.
func (p *Project) FindDAG(id string) *scenario.DAG { return p.dagsByID[id] }

// IsTriggered reports whether a TriggerDagRunOperator of the project triggers DAG dagID.
func (p *Project) IsTriggered(dagID string) bool {
	_, isTriggered := p.hasTriggeredDates[dagID]
	return isTriggered
}

// IsolateDAG returns a scenario of the DAG dagID alone, with its tasks, events and pools.
func (p *Project) IsolateDAG(dagID string) *scenario.Scenario {
	s := *p.Scenario
	s.DAGs, s.Events, s.Templates = []scenario.DAG{*p.dagsByID[dagID]}, p.eventsByDAG[dagID], p.sharedTemplates
	s.Pools = map[string]int{}
	trial.VisitDagVersions(trial.CopyScenario(&s), dagID, func(dag *scenario.DAG) {
		for i := range dag.Tasks {
			if slots, isDeclared := p.Scenario.Pools[dag.Tasks[i].Pool]; isDeclared {
				s.Pools[dag.Tasks[i].Pool] = slots
			}
		}
	})
	return &s
}

// FindInDAG returns the findings of DAG dagID without fixes; see FindFixes. It simulates that DAG's tasks, and only the
// schedules of the DAGs that it senses or triggers. An invalid DAG or an exceeded limit yields NotAnalyzed.
func (p *Project) FindInDAG(yield job.YieldFunc, dagID string) []*Finding {
	s := p.IsolateDAG(dagID)
	if err := scenario.Validate(s); err != nil {
		return []*Finding{newNotAnalyzed(&s.DAGs[0], message.AsFieldError(err).Message)}
	}
	if isRunningProject(s) { // Nothing happens in the scenario's period that the rules' own year lacks.
		s.Until = s.From
	}
	var findings []*Finding
	sim, fieldError := trial.Simulate(yield, s)
	if fieldError != nil && s.Until > s.From { // Most rules do not need the scenario's own period.
		findings = append(findings, newPartlyAnalyzed(&s.DAGs[0], fieldError.Message))
		s.Until = s.From
		sim, fieldError = trial.Simulate(yield, s)
	}
	if fieldError != nil {
		return []*Finding{newNotAnalyzed(&s.DAGs[0], fieldError.Message)}
	}
	findings = append(newRuleContext(p, sim, 0, nil, &iterationBudget{yield: yield}).applyRules(), findings...)
	sortBySeverity(findings)
	return findings
}

// NotAnalyzed is the id of the note that a DAG was not checked, or only in part.
const NotAnalyzed = "not-analyzed"

// newNotAnalyzed returns the note that dag was not analyzed, for reason.
func newNotAnalyzed(dag *scenario.DAG, reason message.Message) *Finding {
	f := newFinding(Note, message.New("findings.not_analyzed.title"), reason)
	f.ID, f.DagID, f.File, f.Line = NotAnalyzed, dag.ID, dag.File, dag.Line
	return f
}

func newPartlyAnalyzed(dag *scenario.DAG, reason message.Message) *Finding {
	f := newNotAnalyzed(dag, reason)
	f.Title = message.New("findings.not_analyzed.title_partly")
	return f
}

// ProjectOptions configures CheckProject.
type ProjectOptions struct {
	Workers job.Workers
	// IsComplete means that the scenario contains every DAG of the deployment.
	IsComplete bool
	// DagIDs, unless it is empty, selects the DAGs to check.
	DagIDs    []string
	SkipFixes bool
}

// CheckProject returns the findings of each DAG of s, in the order of the DAGs. It does not require that s is valid.
func CheckProject(s *scenario.Scenario, options ProjectOptions) []Diagnostic {
	p := NewProject(s)
	p.IsComplete = options.IsComplete
	dagIDs := p.dagIDs
	if len(options.DagIDs) > 0 {
		isSelected := map[string]bool{}
		for _, id := range options.DagIDs {
			isSelected[id] = true
		}
		dagIDs = slices.DeleteFunc(slices.Clone(dagIDs), func(id string) bool { return !isSelected[id] })
	}
	diagnostics := make([][]Diagnostic, len(dagIDs))
	options.Workers.ForEach(len(dagIDs), func(yield job.YieldFunc, _, index int) {
		findings := p.FindInDAG(yield, dagIDs[index])
		if !options.SkipFixes {
			FindFixes(findings)
		}
		diagnostics[index] = ListDiagnostics(findings)
	})
	return slices.Concat(diagnostics...)
}
