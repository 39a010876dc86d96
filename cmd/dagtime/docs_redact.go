package main

import (
	"context"
	"slices"

	"github.com/dagtime/dagtime/engine"
	"github.com/dagtime/dagtime/engine/scenario"
)

// timeKeys are the keys of a DAG that copyTimeValues copies, other than "schedule".
var timeKeys = []string{"start_date", "end_date", "timezone", "catchup", "max_active_runs"}

// redactProject returns p without any text that --env or --var determines, because a value can be a secret and can
// end up in any id, tag, param or template. The result is a second import, without those values, to which only the
// time values of p are copied. withheldFiles lists the files that lose a DAG or an import error in that way.
func (a *app) redactProject(ctx context.Context, p *project) (redacted *project, withheldFiles []string, err error) {
	options := importOptions{selectionOnly: true, omitsFlagValues: true, airflow: p.result.Airflow.Name}
	redacted, err = a.importProject(ctx, p.source, p.config, options)
	if err != nil {
		return nil, nil, err
	}
	var dags []scenario.DAG
	for index := range p.result.DAGs {
		original := &p.result.DAGs[index]
		if dag := redacted.findDAG(original.ID); dag != nil {
			dags = append(dags, copyTimeValues(*dag, original))
		} else {
			withheldFiles = append(withheldFiles, original.File)
		}
	}
	for _, importError := range p.result.Project.ImportErrors {
		isSameFile := func(other engine.ImportError) bool { return other.File == importError.File }
		if !slices.ContainsFunc(redacted.result.Project.ImportErrors, isSameFile) {
			withheldFiles = append(withheldFiles, importError.File)
		}
	}
	slices.Sort(withheldFiles)
	redacted.result.DAGs = dags
	redacted.isComplete = redacted.isComplete && len(withheldFiles) == 0
	return redacted, slices.Compact(withheldFiles), nil
}

// copyTimeValues returns dag with the dates, the zone and the run limits of source, and with its schedule unless that
// contains free text.
func copyTimeValues(dag scenario.DAG, source *scenario.DAG) scenario.DAG {
	dag.StartDate, dag.EndDate, dag.Timezone = source.StartDate, source.EndDate, source.Timezone
	dag.Catchup, dag.MaxActiveRuns = source.Catchup, source.MaxActiveRuns
	copiedKeys := timeKeys
	if len(source.Schedule.Assets) == 0 && source.Schedule.KeyFormat == "" {
		dag.Schedule, copiedKeys = source.Schedule, append([]string{"schedule"}, timeKeys...)
	}
	dag.Unknown = slices.DeleteFunc(slices.Clone(dag.Unknown), func(key string) bool {
		return slices.Contains(copiedKeys, key) && !source.IsUnknown(key)
	})
	for _, key := range copiedKeys {
		if source.IsUnknown(key) && !dag.IsUnknown(key) {
			dag.Unknown = append(dag.Unknown, key)
		}
	}
	return dag
}
