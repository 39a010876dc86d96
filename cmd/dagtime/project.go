package main

import (
	"cmp"
	"context"
	"io/fs"
	"maps"
	"runtime"
	"slices"
	"sort"
	"strings"

	"github.com/dagtime/dagtime/engine"
	"github.com/dagtime/dagtime/engine/scenario"
)

// The prefixes of the keys of engine.ProjectOptions.Answers.
const envPrefix, variablePrefix = "env:", "var:"

// project is an imported source. The result can include DAGs outside the selection, on which the selected ones depend.
type project struct {
	*source
	config *config
	result *engine.ImportResult
	// isComplete is false if the result lacks some DAG files of its DAG directories.
	isComplete bool
}

// importOptions adjusts one import.
type importOptions struct {
	// airflow overrides --airflow and the configuration. fallbackAirflow applies if nothing else names a release.
	airflow, fallbackAirflow string
	// selectionOnly omits the rest of the selection's DAG directories. wholeRoot imports the DAG directories of the
	// project's root, whatever the selection.
	selectionOnly, wholeRoot bool
	// omitsFlagValues leaves the variables of --env and --var unknown.
	omitsFlagValues bool
}

// openProject opens paths and applies their configuration to a.
func (a *app) openProject(paths []string) (*source, *config, error) {
	s, err := a.openSource(paths)
	if err != nil {
		return nil, nil, err
	}
	c, err := a.loadConfig(s)
	if err != nil {
		return nil, nil, err
	}
	return s, c, a.applySettings(c)
}

// loadProject is openProject followed by importProject.
func (a *app) loadProject(ctx context.Context, paths []string, options importOptions) (*project, error) {
	s, c, err := a.openProject(paths)
	if err != nil {
		return nil, err
	}
	return a.importProject(ctx, s, c, options)
}

func (a *app) importProject(ctx context.Context, s *source, c *config, options importOptions) (*project, error) {
	request, err := a.newProjectOptions(s, c, options)
	if err != nil {
		return nil, err
	}
	var eraseProgress func()
	request.OnProgress, eraseProgress = a.startProgress("cli.progress.import")
	defer eraseProgress()
	p := &project{source: s, config: c}
	p.result, err = a.engine.ImportProject(ctx, s.fsys, request)
	if err != nil {
		return nil, err
	}
	enclosing := p.listEnclosingDirectories(len(request.DAGDirectories) > 0)
	if len(enclosing) > 0 && len(request.Files) > 0 && !options.selectionOnly {
		skippedNotes := slices.DeleteFunc(p.result.Notes, func(note engine.ImportNote) bool {
			return note.ID != noteSkippedFile
		})
		request.Files = slices.Concat(enclosing, slices.DeleteFunc(request.Files, func(name string) bool {
			return slices.ContainsFunc(enclosing, func(directory string) bool { return isWithin(name, directory) })
		}))
		p.result, err = a.engine.ImportProject(ctx, s.fsys, request)
		if err != nil {
			return nil, err
		}
		p.result.Notes = append(p.result.Notes, skippedNotes...)
	}
	p.isComplete = !slices.ContainsFunc(p.result.Project.DAGDirectories, func(directory string) bool {
		return len(request.Files) > 0 && !slices.ContainsFunc(request.Files, func(name string) bool {
			return isWithin(directory, name)
		})
	})
	return p, a.resolveNow(p.result.Config.DefaultTimezone)
}

// listEnclosingDirectories returns the DAG directories of which only a part is selected. It omits one that is merely
// the directory of a selected file, which can be as large as a home directory.
func (p *project) listEnclosingDirectories(isConfigured bool) []string {
	return slices.DeleteFunc(slices.Clone(p.result.Project.DAGDirectories), func(directory string) bool {
		isPartlySelected := slices.ContainsFunc(
			p.selection, func(name string) bool { return isWithin(name, directory) },
		)
		return !isPartlySelected || p.isSelected(directory) || !isConfigured && !isNamedDAGs(directory)
	})
}

func (a *app) newProjectOptions(s *source, c *config, options importOptions) (engine.ProjectOptions, error) {
	request := engine.ProjectOptions{
		Airflow: options.airflow, FallbackAirflow: cmp.Or(options.fallbackAirflow, scenario.InitialRelease.Name),
		WorkerCount: runtime.GOMAXPROCS(0),
	}
	if text, label := c.selectValue(a.flags.airflow, c.Airflow, "airflow"); text != "" {
		release, err := a.engine.ParseRelease(text)
		if err != nil {
			return request, labelError(label, err)
		}
		request.Airflow = cmp.Or(request.Airflow, release.Name)
	}
	if !options.wholeRoot && !slices.Contains(s.selection, ".") {
		request.Files = slices.Clone(s.selection)
	}
	var directoriesError, rootsError error
	request.DAGDirectories, directoriesError = a.resolvePaths(s, c, a.flags.dagDirectories, c.DAGDirectories)
	request.ImportRoots, rootsError = a.resolvePaths(s, c, a.flags.importRoots, c.ImportRoots)
	return request, cmp.Or(
		labelError("--dag-directory", directoriesError), labelError("--import-root", rootsError),
		a.addAnswers(&request, c, options.omitsFlagValues),
	)
}

// resolvePaths converts flagPaths or, if there are none, configPaths to names in s.fsys.
func (a *app) resolvePaths(s *source, c *config, flagPaths, configPaths []string) (names []string, err error) {
	if len(flagPaths) == 0 {
		return mapSlice(configPaths, c.resolvePath), nil
	}
	for _, flagPath := range flagPaths {
		name, isInside := s.convertPath(flagPath)
		if !isInside {
			return nil, a.newError("cli.error.outside_project", "path", flagPath, "root", s.formatPath("."))
		}
		if _, err := fs.Stat(s.fsys, name); err != nil {
			return nil, a.newPathError(flagPath, err)
		}
		names = append(names, name)
	}
	return names, nil
}

// addAnswers sets the variables of request from c and then from the flags, which take precedence.
func (a *app) addAnswers(request *engine.ProjectOptions, c *config, omitsFlagValues bool) error {
	var flagKeys []string
	request.Answers = map[string]string{}
	for name, value := range c.Env {
		request.Answers[envPrefix+name] = value
	}
	for name, value := range c.Variables {
		request.Answers[variablePrefix+name] = value
	}
	for _, name := range a.flags.unset {
		delete(request.Answers, envPrefix+trimValue(name))
		delete(request.Answers, variablePrefix+trimValue(name))
	}
	for _, flag := range []struct {
		name, prefix string
		assignments  []string
	}{{"--env", envPrefix, a.flags.env}, {"--var", variablePrefix, a.flags.variables}} {
		for _, assignment := range flag.assignments {
			name, value, hasValue := strings.Cut(assignment, "=")
			if !hasValue || trimValue(name) == "" {
				return labelError(flag.name, a.newError("cli.error.assignment", "text", assignment))
			}
			request.Answers[flag.prefix+trimValue(name)] = value
			flagKeys = append(flagKeys, flag.prefix+trimValue(name))
		}
	}
	for _, name := range slices.Concat(c.Unset, a.flags.unset) {
		for _, key := range []string{envPrefix + trimValue(name), variablePrefix + trimValue(name)} {
			if _, isAnswered := request.Answers[key]; !isAnswered {
				request.UnsetVariables = append(request.UnsetVariables, key)
			}
		}
	}
	if omitsFlagValues {
		maps.DeleteFunc(request.Answers, func(key, _ string) bool { return slices.Contains(flagKeys, key) })
	}
	return nil
}

// listSelectedDAGs returns the DAGs that the selected files define, sorted by id.
func (p *project) listSelectedDAGs() (dags []*scenario.DAG) {
	for index := range p.result.DAGs {
		if dag := &p.result.DAGs[index]; p.isSelected(dag.File) {
			dags = append(dags, dag)
		}
	}
	return dags
}

// findDAG returns the imported DAG with id, or nil.
func (p *project) findDAG(id string) *scenario.DAG {
	index := sort.Search(len(p.result.DAGs), func(index int) bool { return p.result.DAGs[index].ID >= id })
	if index == len(p.result.DAGs) || p.result.DAGs[index].ID != id {
		return nil
	}
	return &p.result.DAGs[index]
}

func (a *app) newDeployment(p *project) engine.Deployment {
	deployment := p.result.NewDeployment(a.now)
	deployment.IsComplete = deployment.IsComplete && p.isComplete
	return deployment
}

// requireDAGFiles fails if a selected directory has no DAG file and no error, so that a wrong path is not clean.
func (a *app) requireDAGFiles(p *project) error {
	if slices.ContainsFunc(p.result.Project.DAGFiles, p.isSelected) || len(a.listProblems(p)) > 0 ||
		!slices.ContainsFunc(p.selection, p.isDirectory) {
		return nil
	}
	return a.newError("cli.error.no_dags", "paths", mapSlice(p.selection, p.formatPath))
}

func (p *project) isReleaseAssumed() bool {
	source := p.result.Project.ReleaseSource
	return source != engine.ReleaseFromOption && source != engine.ReleaseFromPin
}

// describeRelease states which release was used and why.
func (a *app) describeRelease(p *project) engine.Text {
	reason := newText(p.result.Project.ReleaseReason.Text)
	switch {
	case p.isReleaseAssumed():
		return a.joinSentences(reason, a.localize("cli.release.hint"))
	case p.result.Project.ReleaseSource == engine.ReleaseFromPin:
		return reason
	case a.flags.airflow != "":
		return a.localize("cli.release.option", "release", p.result.Airflow.Name, "source", "--airflow")
	}
	return a.localize("cli.release.option", "release", p.result.Airflow.Name, "source", p.config.displayPath)
}

// runAnalysis calls analyze with options that report progress.
func (a *app) runAnalysis(analyze func(options engine.AnalysisOptions) error) error {
	update, erase := a.startProgress("cli.progress.simulate")
	defer erase()
	return analyze(engine.AnalysisOptions{Zone: a.zone, WorkerCount: runtime.GOMAXPROCS(0), OnProgress: update})
}
