package findings

import (
	"maps"
	"slices"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/scenario"
)

func isTemplated(text string) bool { return strings.Contains(text, "{") }

// maxAbsentDAGs is the most absent DAGs that are taken as mistakes. A project that names more of them shares its
// deployment with another repository.
const maxAbsentDAGs = 2

// checkMissingDAG reports a sensor or a trigger whose DAG a complete project lacks. It is only a warning, because one
// deployment can load several repositories.
func checkMissingDAG(rc *ruleContext, node *scheduler.Node) *Finding {
	id := node.GetLinkedDagID()
	if !rc.project.IsComplete || !rc.project.isAbsent[id] {
		return nil
	}
	similarID := findSimilarName(id, rc.project.dagIDs)
	if similarID == "" && len(rc.project.isAbsent) > maxAbsentDAGs {
		return rc.describeAbsentDAGs(node)
	}
	args := []any{"task", node.ID, "dag", scenario.TruncateText(id)}
	f := newFinding(
		Warning, message.New("findings.missing_dag.sensor", args...), message.New("findings.missing_dag.sensor_detail"),
	)
	if node.GetClass() == scenario.TriggerDagRunOperator {
		f.Title = message.New("findings.missing_dag.trigger", args...)
		f.Details[0] = message.New("findings.missing_dag.trigger_detail")
	}
	f.addSuggestion(similarID)
	return f
}

// describeAbsentDAGs returns one note on all absent DAGs if node is the project's first task that names one, or else
// nil.
func (rc *ruleContext) describeAbsentDAGs(node *scheduler.Node) *Finding {
	if rc.project.getFirstExternalTask() != (taskKey{rc.ID, node.ID}) {
		return nil
	}
	ids := slices.Sorted(maps.Keys(rc.project.isAbsent))
	return newFinding(
		Note, message.New("findings.missing_dag.several", "count", len(ids), "dags", DescribeIDs(ids)),
		message.New("findings.missing_dag.several_detail"),
	)
}

type taskKey struct{ dagID, taskID string }

// findFirstExternalTask returns the first task that names an absent DAG without a similar id in the project.
func (p *Project) findFirstExternalTask() taskKey {
	for _, dagID := range p.dagIDs {
		for _, task := range p.dagsByID[dagID].Tasks {
			if id := task.GetLinkedDagID(); p.isAbsent[id] && findSimilarName(id, p.dagIDs) == "" {
				return taskKey{dagID, task.ID}
			}
		}
	}
	return taskKey{}
}

// checkMissingTask reports an ExternalTaskSensor on a task that an imported DAG with a fully known graph lacks.
func checkMissingTask(rc *ruleContext, node *scheduler.Node) *Finding {
	target := rc.project.findLastVersion(node.Operator.ExternalDagID)
	if target == nil || !target.IsImported() || target.IsUnknown("tasks") || len(target.Tasks) == 0 {
		return nil
	}
	taskIDs := make([]string, len(target.Tasks))
	for i := range target.Tasks {
		taskIDs[i] = target.Tasks[i].ID
	}
	for _, id := range node.Operator.ExternalTaskIDs {
		if slices.Contains(taskIDs, id) || isTemplated(id) {
			continue
		}
		args := []any{"task", node.ID, "dag", target.ID, "other", scenario.TruncateText(id)}
		f := newFinding(
			Error, message.New("findings.missing_task.title", args...), message.New("findings.missing_task.detail"),
		)
		index := slices.IndexFunc(taskIDs, func(other string) bool { return strings.HasSuffix(other, "."+id) })
		if index >= 0 {
			f.addDetail(message.New("findings.missing_task.group", "name", taskIDs[index]))
		} else {
			f.addSuggestion(findSimilarName(id, taskIDs))
		}
		return f
	}
	return nil
}

// findLastVersion returns DAG dagID after its last edit, or nil.
func (p *Project) findLastVersion(dagID string) *scenario.DAG {
	dag, events := p.dagsByID[dagID], p.eventsByDAG[dagID]
	for _, index := range scenario.SortEditIndices(events) {
		dag = events[index].EditedDAG
	}
	return dag
}

// findSimilarName returns the nearest of names that differs from name only in one substring of up to two bytes, or "".
// message.FindNearest is too lenient for ids, which often share a long prefix.
func findSimilarName(name string, names []string) (bestMatch string) {
	maxDifference := min(2, (len(name)-1)/2)
	for _, candidate := range names {
		if max(len(name)-len(candidate), len(candidate)-len(name)) > maxDifference {
			continue
		}
		a, b := strings.ToLower(name), strings.ToLower(candidate)
		for a != "" && b != "" && a[0] == b[0] {
			a, b = a[1:], b[1:]
		}
		for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
			a, b = a[:len(a)-1], b[:len(b)-1]
		}
		if difference := max(len(a), len(b)); difference <= maxDifference {
			bestMatch, maxDifference = candidate, difference-1
		}
	}
	return bestMatch
}

func (f *Finding) addSuggestion(name string) {
	if name != "" {
		f.addDetail(message.New("findings.nearest_name", "name", name))
	}
}
