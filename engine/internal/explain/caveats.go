package explain

import (
	"slices"
	"strconv"

	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/scenario"
)

// maxListedSubjects is the number of task ids or argument names that a caveat lists before it counts the rest.
const maxListedSubjects = 2

// Caveats are the limitations of a DAG's result. Every view and export shows them beside the headline.
type Caveats struct {
	// Errors state that Airflow would not load or find the DAG.
	Errors []message.Message
	// Limits has at most one sentence each for unknown values, unsimulated features, each kind of assumption and
	// redacted templates.
	Limits []message.Message
}

// ListAll returns Errors, then Limits.
func (c Caveats) ListAll() []message.Message { return slices.Concat(c.Errors, c.Limits) }

// NewCaveats groups the `unknown` keys and the `caveats` of a DAG.
func NewCaveats(history *scheduler.History) (caveats Caveats) {
	dagVersion := history.Versions[0]
	var unknown, unsimulated, assumed, redacted []message.Message
	for _, key := range dagVersion.DAG.Unknown {
		unknown = append(unknown, describeUnknownKey(dagVersion, key))
	}
	for _, kind := range scenario.CaveatKinds {
		description := describeCaveatKind(dagVersion, kind)
		switch {
		case description.IsZero():
		case kind == scenario.CaveatNotLoaded, kind == scenario.CaveatNotFound:
			caveats.Errors = append(caveats.Errors, description)
		case kind == scenario.CaveatTemplatesRedacted:
			redacted = append(redacted, description)
		case kind == scenario.CaveatAssumedOutcome, kind == scenario.CaveatAssumedCount,
			kind == scenario.CaveatAssumedWait:
			assumed = append(assumed, description)
		default:
			unsimulated = append(unsimulated, description)
		}
	}
	if unknown != nil {
		caveats.Limits = append(caveats.Limits, message.New("caveat.unknown", "items", unknown))
	}
	if unsimulated != nil {
		caveats.Limits = append(caveats.Limits, message.New("caveat.unsimulated", "items", unsimulated))
	}
	if assumed != nil {
		caveats.Limits = append(caveats.Limits, message.New("caveat.assumptions", "items", assumed))
	}
	caveats.Limits = slices.Concat(caveats.Limits, groupOperatorCaveats(history.OperatorCaveats), redacted)
	return caveats
}

// groupOperatorCaveats returns the first message of each id, with the number of further tasks that have that id.
func groupOperatorCaveats(all []scheduler.OperatorCaveat) (grouped []message.Message) {
	counts := map[string]int{}
	for _, caveat := range all {
		if counts[caveat.Message.ID] == 0 {
			grouped = append(grouped, caveat.Message)
		}
		counts[caveat.Message.ID]++
	}
	for i, first := range grouped {
		if count := counts[first.ID]; count > 1 {
			grouped[i] = message.New("caveat.and_similar", "first", first, "count", count-1)
		}
	}
	return grouped
}

// describeUnknownKey names an unknown key, with the value that the simulation uses instead.
func describeUnknownKey(dagVersion *scheduler.DagVersion, key string) message.Message {
	var assumed string
	switch key {
	case "catchup":
		assumed = map[bool]string{true: "True", false: "False"}[dagVersion.Catchup]
	case "max_active_runs":
		assumed = strconv.Itoa(dagVersion.MaxActiveRuns)
	case "max_active_tasks":
		assumed = strconv.Itoa(dagVersion.MaxActiveTasks)
	case "max_consecutive_failed_dag_runs":
		assumed = "0"
	case "fail_fast", "fail_stop", "render_template_as_native_obj":
		assumed = "False"
	case "end_date", "dagrun_timeout":
		assumed = "None"
	case "tasks":
		if len(dagVersion.DAG.Tasks) > 0 {
			return message.New("caveat.partial_tasks", "count", len(dagVersion.DAG.Tasks))
		}
		return message.New("caveat.no_tasks")
	default:
		return message.New("caveat.name", "name", key)
	}
	return message.New("caveat.assumed", "name", key, "value", assumed)
}

// describeCaveatKind lists the subjects of a DAG's caveats of one kind. The result is zero if it has no such caveat.
func describeCaveatKind(dagVersion *scheduler.DagVersion, kind scenario.CaveatKind) message.Message {
	var description message.Message
	var names []message.Message
	seen := map[string]bool{}
	for _, caveat := range dagVersion.DAG.ListCaveats() {
		if caveat.Kind != kind {
			continue
		}
		description = message.New("caveat."+string(kind), "version", dagVersion.Scenario.Airflow.Name)
		if caveat.Subject != "" && !seen[caveat.Subject] {
			seen[caveat.Subject] = true
			names = append(names, message.New("caveat.name", "name", scenario.TruncateText(caveat.Subject)))
		}
	}
	if len(names) > maxListedSubjects {
		names = append(names[:maxListedSubjects-1], message.New("caveat.more", "count", len(names)-maxListedSubjects+1))
	}
	switch {
	case names == nil:
		return description
	case kind == scenario.CaveatNotLoaded, kind == scenario.CaveatNotFound:
		return message.New("caveat.error_cause", "error", description, "names", names)
	}
	return message.New("caveat.subjects", "feature", description, "names", names)
}
