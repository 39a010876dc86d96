// Package project finds the DAG files of a directory tree as Airflow's DagBag does, and imports them.
package project

import (
	"cmp"
	"io/fs"
	"slices"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/dagimport"
	"github.com/dagtime/dagtime/engine/internal/job"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/scenario"
)

// Options is engine.ProjectOptions.
type Options struct {
	Airflow, FallbackAirflow    string
	DAGDirectories, ImportRoots []string
	Files                       []string
	Answers                     map[string]string
	UnsetVariables              []string
	WorkerCount                 int
	OnProgress                  func(doneCount, totalCount int)
}

// Result is an imported project. engine.Project describes its fields.
type Result struct {
	ReleaseChoice
	Config                                scenario.Config
	DAGDirectories, ImportRoots, DAGFiles []string
	DAGs                                  []*scenario.DAG
	Notes                                 []Note
	ImportErrors                          []ImportError
	Variables                             []Variable
}

// ReleaseChoice is a release with the reason for it. Source is an engine.ReleaseSource.
type ReleaseChoice struct {
	Release      *scenario.Release
	Source, File string
	Line         int
	Reason       message.Message
}

// Note is a diagnostic. DAG is nil unless it is about one DAG.
type Note struct {
	dagimport.Note
	DAG *scenario.DAG
}

// ImportError is the first error of a file, with the DAGs that Airflow does not load from that file.
type ImportError struct {
	dagimport.Note
	DAGs []scenario.DAG
}

// bundle is a DAGs directory with its sys.path and configuration.
type bundle struct {
	directory              string
	roots, deploymentFiles []string
	config                 config
}

// importer contains the state of one call of Import.
type importer struct {
	tree
	options Options
	// scopes is options.Files, or the root if there are none.
	scopes  []string
	bundles []bundle
}

// Import imports the project in fsys. It calls yield on the caller's goroutine, between files.
func Import(fsys fs.FS, options Options, yield job.YieldFunc) (*Result, *message.FieldError) {
	m := &importer{fsys: fsys, yield: yield, texts: map[string]string{}, options: options}
	fieldError := cmp.Or(checkAnswers(options), m.findBundles())
	if fieldError != nil {
		return nil, fieldError
	}
	choice, fieldError := m.chooseRelease()
	if fieldError != nil {
		return nil, fieldError
	}
	layoutNotes := slices.Clip(m.notes)
	result, files, fieldError := m.importBundles(choice)
	if fieldError != nil || choice.Source != "fallback" {
		return result, fieldError
	}
	result.ReleaseChoice = inferRelease(files, choice)
	if result.Release != choice.Release {
		m.notes = layoutNotes
		result, _, fieldError = m.importBundles(result.ReleaseChoice)
	}
	return result, fieldError
}

// checkPaths cleans the paths of an option, and returns an error for one that does not exist.
func (m *importer) checkPaths(field string, names []string, allowsFiles bool) ([]string, *message.FieldError) {
	var cleanedNames []string
	for _, name := range names {
		cleaned, isValid := cleanPath(strings.TrimSpace(name))
		switch {
		case !isValid || !m.exists(cleaned):
			return nil, message.NewFieldError("project_import.no_path", "path", scenario.TruncateText(name)).
				WithField(field)
		case !allowsFiles && !m.isDirectory(cleaned):
			return nil, message.NewFieldError("project_import.not_directory", "path", cleaned).WithField(field)
		case !slices.Contains(cleanedNames, cleaned):
			cleanedNames = append(cleanedNames, cleaned)
		}
	}
	return cleanedNames, nil
}

func (m *importer) findBundles() *message.FieldError {
	directories, directoriesError := m.checkPaths("dag_directories", m.options.DAGDirectories, false)
	roots, rootsError := m.checkPaths("import_roots", m.options.ImportRoots, false)
	scopes, scopesError := m.checkPaths("files", m.options.Files, true)
	if fieldError := cmp.Or(directoriesError, rootsError, scopesError); fieldError != nil {
		return fieldError
	}
	m.scopes = scopes
	if len(scopes) == 0 {
		m.scopes = []string{"."}
	}
	if len(directories) == 0 {
		for _, scope := range m.scopes {
			directories = append(directories, m.detectDAGDirectories(scope)...)
		}
	}
	slices.Sort(directories)
	for _, directory := range slices.Compact(directories) {
		b := bundle{directory: directory, roots: roots, deploymentFiles: m.listDeploymentFiles(directory)}
		if len(roots) == 0 {
			b.roots = m.findImportRoots(directory)
		} else if !slices.Contains(roots, directory) { // Airflow always adds the DAGs directory.
			b.roots = slices.Concat([]string{directory}, roots)
		}
		b.config = m.readConfig(b.deploymentFiles)
		m.bundles = append(m.bundles, b)
	}
	return m.limitError
}

// chooseRelease returns the release of the options or of the pins, or else the fallback.
func (m *importer) chooseRelease() (ReleaseChoice, *message.FieldError) {
	release, fieldError := scenario.ParseRelease(
		cmp.Or(m.options.Airflow, m.options.FallbackAirflow, scenario.DefaultRelease.Name),
	)
	if fieldError != nil {
		return ReleaseChoice{}, fieldError.WithField("airflow")
	}
	if m.options.Airflow != "" {
		reason := message.New("project_import.release.option", "release", release.Name)
		return ReleaseChoice{Release: release, Source: "option", Reason: reason}, nil
	}
	var pins []pin
	parser := newPinParser()
	for _, b := range m.bundles {
		if found := m.findPin(parser, b.deploymentFiles); found.version != "" {
			pins = append(pins, found)
		}
	}
	if len(pins) > 0 {
		return m.choosePinnedRelease(pins), nil
	}
	reason := message.New("project_import.release.fallback", "release", release.Name)
	return ReleaseChoice{Release: release, Source: "fallback", Reason: reason}, nil
}

// inferRelease returns the newest release that a file needs, within the major version that most files suggest.
// So one stale or one migrated file does not decide.
func inferRelease(files []*dagFile, fallback ReleaseChoice) ReleaseChoice {
	counts, majority := map[int]int{}, fallback.Release.Major
	files = slices.DeleteFunc(slices.Clone(files), func(f *dagFile) bool {
		return f.File == nil || f.SuggestedRelease == nil
	})
	for _, file := range files {
		counts[file.SuggestedRelease.Major]++
	}
	for _, release := range scenario.Releases {
		if counts[release.Major] > counts[majority] {
			majority = release.Major
		}
	}
	choice := fallback
	for _, file := range files {
		release := file.SelectRelease(fallback.Release)
		if release.Major == majority && (choice.File == "" || choice.Release.Precedes(release)) {
			reason := message.New("project_import.release.imports", "release", release.Name, "path", file.path)
			choice = ReleaseChoice{release, "imports", file.path, file.SuggestedLine, reason}
		}
	}
	return choice
}
