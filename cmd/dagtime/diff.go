package main

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dagtime/dagtime/cmd/dagtime/internal/gitfs"
	"github.com/dagtime/dagtime/engine"
)

// diffReport is the result of diff. Its paths are in newer, except the locations of removed DAGs.
type diffReport struct {
	*engine.DeploymentDiff
	older, newer *project
}

func (a *app) newDiffCommand() *cobra.Command {
	command := a.newCommand("diff (OLD NEW | --base REF [PATH])", "cli.help.diff", 2, `dagtime diff deployed/ dags/
dagtime diff --base origin/main
dagtime diff --base HEAD~1 dags/ --format markdown > comment.md`)
	var ref string
	a.addLocalFlag(command, &ref, flagSpec{name: "base", placeholder: "REF", helpID: "cli.flag.base"})
	a.addFailOnFlag(command)
	a.addIgnoreFlag(command)
	a.addFormatFlag(command, formatJSON, formatMarkdown, formatGitHub)
	command.RunE = func(command *cobra.Command, paths []string) error {
		hasBase := command.Flags().Changed("base")
		switch {
		case hasBase == (len(paths) == 2):
			return a.newUsageError(command, a.newError("cli.error.diff_arguments"))
		case hasBase:
			return a.diffWithRef(command.Context(), strings.TrimSpace(ref), paths)
		}
		return a.diffPaths(command.Context(), paths[0], paths[1])
	}
	return command
}

func (a *app) diffPaths(ctx context.Context, olderPath, newerPath string) error {
	newer, c, err := a.openProject([]string{newerPath})
	if err != nil {
		return err
	}
	older, err := a.openSource([]string{olderPath})
	if err != nil {
		return err
	}
	return a.diffSources(ctx, older, newer, c)
}

func (a *app) diffWithRef(ctx context.Context, ref string, paths []string) error {
	newer, c, err := a.openProject(paths)
	if err != nil {
		return err
	}
	if !newer.isGitRoot {
		return labelError("--base", a.newError("cli.error.no_repository", "path", newer.formatPath(newer.selection[0])))
	}
	commit, err := gitfs.Open(ctx, newer.root, ref)
	if errors.Is(err, gitfs.ErrUnknownRef) {
		err = a.newError("cli.error.unknown_ref", "ref", ref)
	}
	if err != nil {
		return labelError("--base", err)
	}
	older := *newer
	older.fsys, older.ref = commit, ref
	return cmp.Or(a.diffSources(ctx, &older, newer, c), commit.Close())
}

func (a *app) diffSources(ctx context.Context, older, newer *source, c *config) error {
	failOn, err := a.resolveThreshold(c)
	if err != nil {
		return err
	}
	filter, err := a.newFilter(c)
	if err != nil {
		return err
	}
	var report diffReport
	report.older, report.newer, err = a.importVersions(ctx, older, newer, c)
	if err != nil {
		return err
	}
	if len(report.older.result.Project.DAGFiles) == 0 {
		if err := a.requireDAGFiles(report.newer); err != nil {
			return err
		}
	}
	err = a.runAnalysis(func(options engine.AnalysisOptions) (err error) {
		running := rebaseDeployment(a.newDeployment(report.older), older.selection[0], newer.selection[0])
		deployed := a.newDeployment(report.newer)
		addUnselected(&running, deployed, report)
		options.IsIgnored = filter.newPredicate(report.newer)
		report.DeploymentDiff, err = a.engine.DiffDeployments(ctx, running, deployed, options)
		return err
	})
	if err != nil {
		return err
	}
	for _, change := range report.DAGs {
		a.applyThreshold(failOn, change.Diagnostics)
	}
	report.Summary = a.joinSentences(report.Summary, filter.describeIgnored())
	return a.printDiff(report)
}

// importVersions imports both sides. A side that names no release has that of the other.
func (a *app) importVersions(
	ctx context.Context, olderSource, newerSource *source, c *config,
) (older, newer *project, err error) {
	// Two paths in one project can be versions of one DAG, so the rest of their DAGs directory is not read.
	newerOptions := importOptions{selectionOnly: olderSource.ref == "" && olderSource.root == newerSource.root}
	newer, err = a.importProject(ctx, newerSource, c, newerOptions)
	if err != nil {
		return nil, nil, err
	}
	_, err = fs.Stat(olderSource.fsys, olderSource.selection[0])
	if errors.Is(err, fs.ErrNotExist) { // The change adds the path.
		empty := &engine.ImportResult{
			Airflow: newer.result.Airflow, Config: newer.result.Config, Pools: map[string]int{},
			Project: &engine.Project{},
		}
		return &project{source: olderSource, config: c, result: empty, isComplete: true}, newer, nil
	}
	options := importOptions{selectionOnly: true, fallbackAirflow: newer.result.Airflow.Name}
	older, err = a.importProject(ctx, olderSource, a.loadOlderConfig(olderSource, c), options)
	if err != nil {
		return nil, nil, labelError(olderSource.formatPath(olderSource.selection[0]), err)
	}
	if newer.isReleaseAssumed() && older.result.Airflow != newer.result.Airflow && !older.isReleaseAssumed() {
		newerOptions.fallbackAirflow = older.result.Airflow.Name
		newer, err = a.importProject(ctx, newerSource, c, newerOptions)
	}
	return older, newer, err
}

// loadOlderConfig returns the configuration of the running version. Its release and variables are those of c, the new
// configuration, if it has none. An invalid one counts as none, because the change may be the one that corrects it.
func (a *app) loadOlderConfig(s *source, c *config) *config {
	older, err := a.loadConfig(s)
	if err == nil && older.displayPath != "" {
		return older
	}
	inherited := *c
	isMissing := func(name string) bool { return !s.isDirectory(c.resolvePath(name)) }
	inherited.DAGDirectories = slices.DeleteFunc(slices.Clone(c.DAGDirectories), isMissing)
	inherited.ImportRoots = slices.DeleteFunc(slices.Clone(c.ImportRoots), isMissing)
	return &inherited
}

// rebaseDeployment returns d with its paths moved from oldPrefix to newPrefix, so that corresponding files are equal.
func rebaseDeployment(d engine.Deployment, oldPrefix, newPrefix string) engine.Deployment {
	rebase := func(file string) string {
		if !isWithin(file, oldPrefix) {
			return file
		}
		return path.Join(newPrefix, strings.TrimPrefix(file+"/", oldPrefix+"/"))
	}
	for index := range d.Scenario.DAGs {
		d.Scenario.DAGs[index].File = rebase(d.Scenario.DAGs[index].File)
	}
	d.ImportErrors = mapSlice(d.ImportErrors, func(importError engine.ImportError) engine.ImportError {
		importError.File = rebase(importError.File)
		return importError
	})
	d.PartialFiles = mapSlice(d.PartialFiles, rebase)
	return d
}

// addUnselected copies the files of deployed that are outside the selection to running. They are then unchanged, but
// their sensors can be affected.
func addUnselected(running *engine.Deployment, deployed engine.Deployment, report diffReport) {
	for _, dag := range deployed.Scenario.DAGs {
		if !report.newer.isSelected(dag.File) && report.older.findDAG(dag.ID) == nil {
			running.Scenario.DAGs = append(running.Scenario.DAGs, dag)
		}
	}
	for _, importError := range deployed.ImportErrors {
		if !report.newer.isSelected(importError.File) {
			running.ImportErrors = append(running.ImportErrors, importError)
		}
	}
	for _, file := range deployed.PartialFiles {
		if !report.newer.isSelected(file) {
			running.PartialFiles = append(running.PartialFiles, file)
		}
	}
	for name, slotCount := range deployed.Scenario.Pools {
		if _, isDeclared := running.Scenario.Pools[name]; !isDeclared {
			running.Scenario.Pools[name] = slotCount
		}
	}
}

// locateChange returns the source that contains the paths of the returned change.
func (r diffReport) locateChange(change engine.DAGChange) (*source, engine.DAGChange) {
	dag := r.older.findDAG(change.DagID)
	if change.Kind != "removed" || dag == nil {
		return r.newer.source, change
	}
	change.File, change.Diagnostics = dag.File, slices.Clone(change.Diagnostics)
	for index := range change.Diagnostics {
		change.Diagnostics[index].File = dag.File
	}
	return r.older.source, change
}
