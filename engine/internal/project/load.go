package project

import (
	"path"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/dagtime/dagtime/engine/internal/dagimport"
	"github.com/dagtime/dagtime/engine/internal/job"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/scenario"
)

// dagFile is a file that DagBag would import. After loadFiles, it has either a File or a limitError.
type dagFile struct {
	path        string
	bundleIndex int
	*dagimport.File
	limitError *message.FieldError
}

// importBundles imports every bundle as choice.Release would. A scenario has one configuration: that of the first.
func (m *importer) importBundles(choice ReleaseChoice) (*Result, []*dagFile, *message.FieldError) {
	result := &Result{ReleaseChoice: choice}
	var files []*dagFile
	var loaderOptions []dagimport.LoaderOptions
	isListed := map[string]bool{} // DAGs directories may be nested.
	for i, b := range m.bundles {
		settings := m.resolveSettings(b.config, choice.Release)
		if i == 0 {
			result.Config = settings.Config
		} else if !settings.hasConfig(result.Config) {
			m.addNote(dagimport.LevelWarning, b.directory, 0, message.New(
				"project_import.config_conflict", "path", b.directory, "other", m.bundles[0].directory,
			))
		}
		finder := dagFileFinder{
			tree: &m.tree, dagDirectory: b.directory, release: choice.Release, usesGlobs: settings.usesGlobs,
			safeMode: settings.safeMode, scopes: m.scopes,
		}
		finder.walk(b.directory, nil)
		slices.Sort(finder.paths)
		loaderOptions = append(loaderOptions, m.newLoaderOptions(b, settings, &finder))
		for _, name := range finder.paths {
			if !isListed[name] {
				files = append(files, &dagFile{path: name, bundleIndex: i})
				result.DAGFiles, isListed[name] = append(result.DAGFiles, name), true
			}
		}
		result.DAGDirectories = append(result.DAGDirectories, b.directory)
		for _, root := range b.roots {
			if !slices.Contains(result.ImportRoots, root) {
				result.ImportRoots = append(result.ImportRoots, root)
			}
		}
	}
	if m.limitError != nil {
		return nil, nil, m.limitError
	}
	slices.Sort(result.DAGFiles)
	m.reportSkippedScopes(isListed)
	loaders, fieldError := m.loadFiles(files, loaderOptions)
	if fieldError != nil {
		return nil, nil, fieldError
	}
	var answeredReads []dagimport.VariableRead
	for _, loader := range loaders {
		answeredReads = append(answeredReads, loader.ListAnsweredReads()...)
		for _, name := range loader.ListModulePaths() {
			isListed[name] = true
		}
	}
	strayFiles := slices.DeleteFunc(slices.Clone(m.strayFiles), func(name string) bool { return isListed[name] })
	if len(strayFiles) > 0 {
		note := message.New("project_import.stray_files", "count", len(strayFiles), "path", strayFiles[0])
		m.addNote(dagimport.LevelInfo, strayFiles[0], 0, note)
	}
	result.Notes = slices.Clip(m.notes)
	result.collectFiles(files, answeredReads)
	return result, files, nil
}

func (m *importer) newLoaderOptions(b bundle, s settings, finder *dagFileFinder) dagimport.LoaderOptions {
	var requirementTexts []string
	for _, name := range b.deploymentFiles {
		if classifyDeploymentFile(name) == requirementsFile {
			text, _ := m.readText(name)
			requirementTexts = append(requirementTexts, text)
		}
	}
	requirements := strings.Join(requirementTexts, "\n")
	return dagimport.LoaderOptions{
		FS: m.fsys, DAGDirectory: b.directory, Roots: b.roots, Packages: m.findPackages(b.directory, finder.paths),
		Release: finder.release, Answers: m.options.Answers, UnsetVariables: m.options.UnsetVariables,
		ConfigDefaults: s.defaults,
		MayBeDeployed: func(modulePath string) bool {
			// An installed package hides the project's package of the same name.
			return mayBeGenerated(m.fsys, modulePath) || strings.Contains(requirements, path.Base(path.Dir(modulePath)))
		},
		IsAirflowIgnored: ignoreFiles{m.fsys, ignoreFileName, b.directory, s.usesGlobs, finder.release}.excludes,
	}
}

// reportSkippedScopes reports each file of Options.Files that is not a DAG file.
func (m *importer) reportSkippedScopes(isListed map[string]bool) {
	for _, scope := range m.scopes {
		isReported := slices.ContainsFunc(m.notes, func(note Note) bool { return note.File == scope })
		if !isListed[scope] && !isReported && !m.isDirectory(scope) {
			m.addNote(dagimport.LevelInfo, scope, 0, message.New("project_import.skipped_file", "path", scope))
		}
	}
}

// loadFiles imports files in parallel, and skips the rest once the project exceeds a limit. options has an item for
// each bundle. It returns the loaders that it used.
func (m *importer) loadFiles(
	files []*dagFile, options []dagimport.LoaderOptions,
) ([]*dagimport.Loader, *message.FieldError) {
	workers := job.Workers{
		Count: min(m.options.WorkerCount, len(files)), Yield: m.yield, OnProgress: m.options.OnProgress,
	}
	loaders := make([]*dagimport.Loader, max(workers.Count, 1)*len(m.bundles))
	var dagCount, taskCount atomic.Int64
	workers.ForEach(len(files), func(_ job.YieldFunc, workerIndex, index int) {
		if dagCount.Load() > scenario.MaxDAGs || taskCount.Load() > scenario.MaxTotalTasks {
			return
		}
		file := files[index]
		loaderIndex := workerIndex*len(m.bundles) + file.bundleIndex
		if loaders[loaderIndex] == nil {
			loaders[loaderIndex] = dagimport.NewLoader(options[file.bundleIndex])
		}
		file.File, file.limitError = loaders[loaderIndex].LoadFile(file.path)
		for _, dag := range file.listFoundDAGs() {
			dagCount.Add(1)
			taskCount.Add(int64(len(dag.Tasks)))
		}
	})
	if dagCount.Load() > scenario.MaxDAGs || taskCount.Load() > scenario.MaxTotalTasks {
		// One message names both limits, because which is exceeded first depends on the workers' timing.
		return nil, message.NewFieldError(
			"project_import.limit.dags", "dags", scenario.MaxDAGs, "tasks", scenario.MaxTotalTasks,
		)
	}
	return slices.DeleteFunc(loaders, func(loader *dagimport.Loader) bool { return loader == nil }), nil
}

func (f *dagFile) listFoundDAGs() []*dagimport.DAG {
	if f.limitError != nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(f.DAGs), func(dag *dagimport.DAG) bool { return !dag.Found })
}

func (f *dagFile) countImportedDAGs() int {
	return len(slices.DeleteFunc(f.listFoundDAGs(), func(dag *dagimport.DAG) bool { return !dag.IsImported }))
}
