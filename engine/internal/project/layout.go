package project

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/words"
	"github.com/dagtime/dagtime/engine/scenario"
)

// treeScan lists the paths under a directory that determine its layout, in the order of a walk.
type treeScan struct {
	*tree
	top        string
	entryCount int
	// namedDirectories are the outermost directories called "dags".
	namedDirectories, pythonFiles []string
}

func isNamedDAGs(name string) bool { return strings.EqualFold(path.Base(name), "dags") }

// detectDAGDirectories returns the DAGs directories that contain scope or are under it.
func (t *tree) detectDAGDirectories(scope string) []string {
	if !t.isDirectory(scope) {
		return []string{cmp.Or(findEnclosingDAGDirectory(path.Dir(scope)), path.Dir(scope))}
	}
	if scope == "." {
		scope = t.findTop()
	}
	if enclosing := findEnclosingDAGDirectory(scope); enclosing != "" {
		return []string{enclosing}
	}
	s := &treeScan{tree: t, top: scope}
	s.walk(scope)
	directories := s.findDAGDirectories()
	t.strayFiles = append(t.strayFiles, s.listStrayFiles(directories)...)
	return directories
}

// findEnclosingDAGDirectory returns the outermost of directory and its ancestors that is called "dags", or "".
func findEnclosingDAGDirectory(directory string) (outermost string) {
	for ; directory != "."; directory = path.Dir(directory) {
		if isNamedDAGs(directory) {
			outermost = directory
		}
	}
	return outermost
}

// walk follows no symlink except one called "dags", because others may lead to large trees outside the project.
func (s *treeScan) walk(directory string) {
	entries, _ := s.listDirectory(directory) // dagFileFinder reports the errors that matter.
	s.countEntries(&s.entryCount, len(entries))
	for _, entry := range entries {
		name := path.Join(directory, entry.Name())
		switch {
		case isNamedDAGs(name) && !isWithinAny(name, s.namedDirectories) && s.isDirectory(name):
			s.namedDirectories = append(s.namedDirectories, name)
			s.walk(name)
		case entry.IsDir():
			s.walk(name)
		case path.Ext(name) == ".py":
			s.pythonFiles = append(s.pythonFiles, name)
		}
	}
}

// findTop returns the root, or the directory that a dropped directory or an archive wraps around the project.
func (t *tree) findTop() string {
	entries, _ := t.listDirectory(".")
	entries = slices.DeleteFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == ".DS_Store" })
	if len(entries) == 1 && entries[0].IsDir() {
		return entries[0].Name()
	}
	return "."
}

// isAuxiliary reports whether name is under a directory of top that holds tests, examples or documentation.
func isAuxiliary(name, top string) bool {
	return slices.ContainsFunc(strings.Split(strings.TrimPrefix(name, top+"/"), "/"), func(part string) bool {
		return words.Contains("test tests testdata fixtures doc docs example examples", part)
	})
}

// isLikelyDAGFile is a stricter test than safe mode, which most files of an Airflow repository pass.
func (s *treeScan) isLikelyDAGFile(name string) bool {
	text, _ := s.readText(name)
	containsMarker := func(marker string) bool { return strings.Contains(text, marker) }
	return passesSafeMode(text, scenario.Airflow30) && slices.ContainsFunc(
		[]string{" DAG(", "=DAG(", ".DAG(", "\nDAG(", "@dag", "@asset", "globals()"}, containsMarker,
	)
}

// findDAGDirectories returns the directories called "dags", or else those that contain DAG files.
func (s *treeScan) findDAGDirectories() []string {
	top := s.top
	hasDAGsAtTop := slices.ContainsFunc(s.pythonFiles, func(name string) bool {
		return path.Dir(name) == top && s.isLikelyDAGFile(name)
	})
	isBare := hasDAGsAtTop || s.exists(path.Join(top, ignoreFileName))
	named := slices.DeleteFunc(slices.Clone(s.namedDirectories), func(directory string) bool {
		return isAuxiliary(directory, top) || isBare && path.Dir(directory) != top ||
			!slices.ContainsFunc(s.pythonFiles, func(name string) bool { return isWithin(name, directory) })
	})
	isRepository := slices.ContainsFunc(
		strings.Fields("pyproject.toml setup.py Dockerfile airflow.cfg plugins tests"),
		func(name string) bool { return s.exists(path.Join(top, name)) },
	)
	if len(named) > 0 {
		return named
	}
	if isBare || !isRepository {
		return []string{top}
	}
	var directories []string
	for _, name := range s.listStrayFiles(nil) {
		child, _, _ := strings.Cut(strings.TrimPrefix(name, top+"/"), "/")
		directories = append(directories, path.Join(top, child))
	}
	if len(directories) == 0 {
		return []string{top}
	}
	return slices.Compact(directories)
}

// listStrayFiles returns the likely DAG files outside directories, except tests, examples, plugins and includes.
func (s *treeScan) listStrayFiles(directories []string) []string {
	return slices.DeleteFunc(slices.Clone(s.pythonFiles), func(name string) bool {
		isLibrary := strings.Contains("/"+name, "/plugins/") || strings.Contains("/"+name, "/include/")
		return isLibrary || isAuxiliary(name, s.top) || isWithinAny(name, directories) || !s.isLikelyDAGFile(name)
	})
}

// findImportRoots returns the sys.path of a DAGs directory: Airflow's own entries, and then the usual additions.
func (t *tree) findImportRoots(dagDirectory string) []string {
	home := path.Dir(dagDirectory)
	packageParent := dagDirectory
	for packageParent != "." && t.exists(path.Join(path.Dir(packageParent), "__init__.py")) {
		packageParent = path.Dir(packageParent)
	}
	var roots []string
	for _, root := range []string{
		dagDirectory, path.Join(home, "config"), path.Join(home, "plugins"), home, path.Dir(packageParent),
		path.Join(home, "src"), path.Join(home, "include"),
	} {
		if !slices.Contains(roots, root) && t.isDirectory(root) {
			roots = append(roots, root)
		}
	}
	for !isNamedDAGs(dagDirectory) && home != "." { // It may be only a subdirectory of the real DAGs directory.
		home = path.Dir(home)
		if !slices.Contains(roots, home) {
			roots = append(roots, home)
		}
	}
	return roots
}

// findPackages returns the directories that the files at paths may import by name although no import root contains
// them: the ancestors of dagDirectory, and the project itself under the name that its own imports use.
func (t *tree) findPackages(dagDirectory string, paths []string) map[string]string {
	packages, top := map[string]string{}, t.findTop()
	for directory := dagDirectory; directory != "."; directory = path.Dir(directory) {
		packages[path.Base(directory)] = cmp.Or(packages[path.Base(directory)], directory)
	}
	isChecked := map[string]bool{}
	for _, name := range paths {
		text, _ := t.readText(name)
		for line := range strings.Lines(text) {
			rest, isImport := strings.CutPrefix(line, "from ")
			moduleName, _, _ := strings.Cut(rest, " ")
			if !isImport || isChecked[moduleName] || strings.Count(moduleName, ".") < 2 {
				continue
			}
			isChecked[moduleName] = true
			root, submodule, _ := strings.Cut(strings.ReplaceAll(moduleName, ".", "/"), "/")
			if root != "" && packages[root] == "" && t.exists(path.Join(top, submodule+".py")) {
				packages[root] = top
			}
		}
	}
	return packages
}
