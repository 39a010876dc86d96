package explain

import (
	"github.com/dagtime/dagtime/engine/internal/job"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/template"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// PreviewDeployment returns a label that counts the runs that would be due immediately if the already running DAG of
// history were deployed at `from`. The label has no count if the simulation exceeds a limit.
func PreviewDeployment(yield job.YieldFunc, history *scheduler.History) message.Message {
	sim := template.NewSimulation(newDeploymentScenario(history))
	yield.RunSteps(sim.Step)
	switch deployed := sim.DAGs[0]; {
	case sim.Err() != nil, deployed.Versions[0].Schedule.Kind == scenario.Continuous:
		return message.New("deploy.uncounted")
	case deployed.Runs.Len() == 0:
		return message.New("deploy.none_at_once")
	}
	return message.New("deploy.at_once", "count", sim.DAGs[0].Runs.Len())
}

// newDeploymentScenario returns the instant of deployment without tasks, so that catch-up runs are counted as spans.
func newDeploymentScenario(history *scheduler.History) *scenario.Scenario {
	dagVersion := history.Versions[0]
	variant, dag := *dagVersion.Scenario, *dagVersion.DAG
	dag.AlreadyRunning, dag.Tasks = false, nil
	// The tasks' own dates can widen the DAG's time restriction.
	restriction := dagVersion.RestrictionAt(variant.From)
	overrideDate := func(date *scenario.Date, effective tz.Instant) *scenario.Date {
		switch {
		case effective == variant.ResolveDate(&dag, date, variant.From):
			return date
		case effective.IsSet():
			return &scenario.Date{Wall: dagVersion.Zone.ToWall(effective)}
		}
		return nil
	}
	dag.StartDate = overrideDate(dag.StartDate, restriction.Earliest)
	dag.EndDate = overrideDate(dag.EndDate, restriction.Latest)
	variant.DAGs, variant.Events, variant.Until = []scenario.DAG{dag}, nil, variant.From
	return &variant
}
