package dagimport

import (
	"maps"
	"path"
	"slices"
	"strings"

	py "github.com/dagtime/dagtime/engine/internal/python"
	"github.com/dagtime/dagtime/engine/internal/python/syntax"
)

// listNames returns the entries of a directory. They are sorted; Python's order depends on the file system.
func (f fileCall) listNames(directory string) []string {
	projectPath, kind := f.getFileKind(directory)
	if kind != directoryFile {
		f.raiseMissing(directory)
	}
	entries := f.loader.listDirectory(projectPath)
	f.thread.AddSteps(len(entries))
	return slices.Sorted(maps.Keys(entries))
}

// directoryEntry is an os.DirEntry.
type directoryEntry struct {
	object
	path string
}

func (*directoryEntry) isImmutable() {}

func (e *directoryEntry) getAttribute(r *interpreter, name string, span syntax.Span) value {
	if name == "path" {
		return e.path
	}
	return purePath(e.path).getAttribute(r, name, span)
}

func (f fileCall) scanDirectory(directory string) value {
	entries := &listIterator{}
	for _, name := range f.listNames(directory) {
		entries.rows = append(entries.rows, &directoryEntry{path: joinPath(directory, name)})
	}
	return entries
}

// directoryWalk is the result of os.walk.
type directoryWalk struct {
	fileCall
	rows []value
}

// walkDirectory implements os.walk. Its rows are computed at once, so they are unknown if the code may prune them.
func (f fileCall) walkDirectory(top string) value {
	f.requireKeywords("top followlinks")
	walk := &directoryWalk{fileCall: f}
	if len(f.values) > 1 || walk.mayBePruned() {
		return nil
	}
	if f.testPath("isdir", top) {
		walk.addRows(top)
	}
	return &listIterator{rows: walk.rows}
}

// mayBePruned reports whether the calling file appears to edit a list of subdirectories in place.
func (w *directoryWalk) mayBePruned() bool {
	text := w.getSource(w.span).Text
	w.thread.AddSteps(len(text) / bytesPerStep)
	return strings.Contains(text, "[:] =") || strings.Contains(text, "s.remove(") || strings.Contains(text, "s.clear(")
}

func (w *directoryWalk) addRows(directory string) {
	w.thread.Enter()
	defer w.thread.Leave()
	var directories, files []string
	for _, name := range w.listNames(directory) {
		if w.testPath("isdir", joinPath(directory, name)) {
			directories = append(directories, name)
		} else {
			files = append(files, name)
		}
	}
	w.rows = append(w.rows, py.Tuple{
		directory, py.NewStringList(w.thread, directories), py.NewStringList(w.thread, files),
	})
	for _, name := range directories {
		w.addRows(joinPath(directory, name))
	}
}

// globber finds the paths that match a pattern, relative to root.
type globber struct {
	fileCall
	root                        string
	isRecursive, includesHidden bool
}

func (f fileCall) callGlob() value {
	f.requireKeywords("pathname recursive root_dir include_hidden")
	g := globber{
		fileCall: f, root: convertToPath(firstNonNil(f.getArgument(-1, "root_dir"), ".")),
		isRecursive:    py.IsTruthy(firstNonNil(f.getArgument(-1, "recursive"), false)),
		includesHidden: py.IsTruthy(firstNonNil(f.getArgument(-1, "include_hidden"), false)),
	}
	return py.NewStringList(f.thread, g.findPaths(f.getPath(0, "pathname")))
}

func (g globber) findPaths(pattern string) []string {
	magicIndex := strings.IndexAny(pattern+"*", "*?[")
	prefix, _ := path.Split(pattern[:magicIndex])
	return g.appendMatches(nil, prefix, strings.Split(pattern[len(prefix):], "/"))
}

// appendMatches appends the paths under prefix that match segments.
func (g globber) appendMatches(paths []string, prefix string, segments []string) []string {
	g.thread.Enter()
	defer g.thread.Leave()
	fullPath := joinPath(g.root, prefix)
	if len(segments) == 0 {
		if prefix != "" && g.testPath("exists", fullPath) {
			return append(paths, prefix)
		}
		return paths
	}
	if !g.testPath("isdir", fullPath) {
		return paths
	}
	segment, rest := segments[0], segments[1:]
	if !strings.ContainsAny(segment, "*?[") {
		return g.appendMatches(paths, joinPath(prefix, segment), rest)
	}
	isAnyDepth := segment == "**" && g.isRecursive
	if isAnyDepth {
		paths = g.appendMatches(paths, prefix, rest)
	}
	for _, name := range g.listNames(fullPath) {
		switch child := joinPath(prefix, name); {
		case name[0] == '.' && segment[0] != '.' && !g.includesHidden:
		case isAnyDepth && g.testPath("isdir", joinPath(fullPath, name)):
			paths = g.appendMatches(paths, child, segments)
		case isAnyDepth && len(rest) == 0, !isAnyDepth && matchName(segment, name):
			paths = g.appendMatches(paths, child, rest)
		}
	}
	return paths
}

// matchName implements fnmatch, in which a backslash is literal.
func matchName(pattern, name string) bool {
	const slash = "\x00" // A wildcard of fnmatch matches a slash too.
	pattern = strings.NewReplacer(`\`, `\\`, "[^", `[\^`, "[!", "[^", "/", slash).Replace(pattern)
	isMatch, err := path.Match(pattern, strings.ReplaceAll(name, "/", slash))
	if err != nil {
		py.NotImplemented.Raise()
	}
	return isMatch
}
