package compare

import (
	"slices"

	"github.com/dagtime/dagtime/engine/internal/job"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/trial"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// Upgrade analyses the upgrade of one DAG from an older Airflow release to a newer one.
type Upgrade struct {
	// Scenario may use either release. DAGIndex is an index into its DAGs.
	Scenario     *scenario.Scenario
	DAGIndex     int
	Older, Newer *scenario.Release
	Zone         *tz.Zone
	Form         *trial.Form
	Yield        job.YieldFunc

	// older is a year of the DAG on the older release, and newer is the same DAG on the newer one.
	older, newer *scenario.Scenario
	// pinned is the DAG with the older release's default timetable and catchup set explicitly.
	pinned scenario.DAG
	// baseline is the history without an upgrade.
	baseline    *scheduler.History
	cutoverTime tz.Instant
}

// ListProposals returns the effect of the cutover, the changes that preserve the dates, and the templates that fail.
func (u *Upgrade) ListProposals() (proposals []trial.Proposal) {
	dag := u.Scenario.DAGs[u.DAGIndex]
	u.older = trial.IsolateDAG(u.Scenario, dag)
	u.newer = trial.CopyScenario(u.older)
	u.older.Airflow, u.newer.Airflow = u.Older, u.Newer
	u.pinned = PinDefaults(u.older, u.older.DAGs[0])
	var fieldError *message.FieldError
	u.baseline, fieldError = trial.SimulateDAG(u.Yield, u.older)
	if fieldError != nil {
		return trial.NewEmptyResult(fieldError.Message)
	}
	runs, instant := u.baseline.Runs, u.older.From+tz.Day
	if next := runs.Search(u.older.From + 1); next+2 < runs.Len() {
		instant = (runs.At(next+1).RunAfter + runs.At(next+2).RunAfter) / 2
		if hour := tz.Floor(instant, tz.Hour); hour > runs.At(next+1).RunAfter {
			instant = hour
		}
	}
	u.cutoverTime = u.Form.ParseInstant("view.upgrade", instant, u.Zone, tz.Second)
	if u.cutoverTime <= u.older.From {
		fieldError := message.NewFieldError(
			"compare.upgrade.too_early", "when", trial.DescribeInstant(u.older.From, u.Zone),
		)
		if dag.AlreadyRunning {
			fieldError.Message.ID = "compare.upgrade.in_past"
		}
		u.Form.RecordError("view.upgrade", fieldError)
	}
	if len(u.Form.Errors) > 0 {
		return nil
	}
	return slices.Concat(u.describeCutover(), u.proposeCatchup(), u.proposeDatePreservation(), u.proposeTemplateFixes())
}

// simulateUpgrade simulates pinned on the newer release, with the upgrade as edits. This is valid because the database
// migration preserves each run's dates, which alone determine the next run. It returns nil on an error.
func (u *Upgrade) simulateUpgrade(until tz.Instant, edits ...scenario.Event) *scheduler.History {
	variant := trial.CopyScenario(u.newer)
	variant.DAGs[0], variant.Events, variant.Until = u.pinned, edits, until
	history, fieldError := trial.SimulateDAG(u.Yield, variant)
	if fieldError != nil {
		return nil
	}
	return history
}

func newEditEvent(instant tz.Instant, edited scenario.DAG) scenario.Event {
	return scenario.Event{At: instant, Action: scenario.Edit, DagID: edited.ID, EditedDAG: &edited}
}

func (u *Upgrade) proposeCatchup() []trial.Proposal {
	if u.newer.ResolveCatchup(&u.newer.DAGs[0]) == *u.pinned.Catchup || u.countRuns() < 2 ||
		u.pinned.IsUnknown("catchup") {
		return nil
	}
	atDeploy := trial.CopyScenario(u.newer)
	atDeploy.Until = atDeploy.From
	newer, fieldError := trial.SimulateDAG(u.Yield, atDeploy)
	if fieldError != nil {
		return nil
	}
	p := trial.Proposal{
		Title:   message.New("compare.catchup.title"),
		Verdict: trial.VerdictInfo,
		Code:    trial.FormatPythonCatchup(*u.pinned.Catchup),
		Notes: []message.Message{
			message.New("compare.catchup.default", "older", u.Older.Name, "newer", u.Newer.Name),
		},
		Applied: trial.CopyScenario(u.Scenario),
	}
	if count := u.baseline.Runs.Search(atDeploy.From + 1); count != newer.Runs.Len() && !u.pinned.AlreadyRunning {
		p.AddNote(message.New("compare.catchup.counts", "older", count, "newer", newer.Runs.Len()))
	}
	p.Applied.DAGs[u.DAGIndex].Catchup = u.pinned.Catchup
	return []trial.Proposal{p}
}
