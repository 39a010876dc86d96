package main

import (
	"cmp"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// maxZipBytes bounds the bytes read from an archive. It is above the engine's limit, which reports the error.
const maxZipBytes = 1 << 30

// source is the file system of a project, and the part of it that the command line selects.
type source struct {
	fsys fs.FS
	// root is the absolute path of the project's directory or archive.
	root string
	// selection lists the selected files and directories. It is ["."] for the whole project.
	selection []string
	// isGitRoot is set if root is the top of a git work tree.
	isGitRoot bool
	// ref names the commit that fsys contains. It is empty for files on disk.
	ref string
	// workingDirectory is absolute and has no symbolic links.
	workingDirectory string
	// isAbsolute is set if the user gave an absolute path.
	isAbsolute bool
}

// openSource returns the project that contains paths. The default is the working directory.
func (a *app) openSource(paths []string) (*source, error) {
	if len(paths) == 0 {
		paths = []string{"."}
	}
	workingDirectory, err := os.Getwd()
	if err == nil {
		workingDirectory, err = filepath.EvalSymlinks(workingDirectory)
	}
	if err != nil {
		return nil, a.newPathError(".", err)
	}
	s := &source{workingDirectory: workingDirectory, isAbsolute: filepath.IsAbs(paths[0])}
	isZip := false
	for _, name := range paths {
		info, err := os.Stat(name)
		if err != nil {
			return nil, a.newPathError(name, err)
		}
		if !info.IsDir() && !info.Mode().IsRegular() {
			return nil, a.newError("cli.error.special_file", "path", name)
		}
		root := s.makeAbsolute(name)
		isZip = !info.IsDir() && strings.EqualFold(filepath.Ext(name), ".zip")
		if !isZip {
			root = findRoot(root, info.IsDir())
		}
		switch {
		case s.root == "", !isZip && isUnder(s.root, root):
			s.root = root
		case isZip || !isUnder(root, s.root):
			return nil, a.newError("cli.error.two_projects", "first", paths[0], "second", name)
		}
	}
	for _, name := range paths {
		selected, _ := s.convertPath(name)
		s.selection = append(s.selection, selected)
	}
	if isZip {
		s.fsys, err = a.openZip(paths[0])
		return s, err
	}
	s.fsys, s.isGitRoot = os.DirFS(s.root), containsEntry(s.root, ".git")
	return s, nil
}

func (a *app) openZip(name string) (fs.FS, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, a.newPathError(name, err)
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxZipBytes))
	if err != nil {
		return nil, a.newPathError(name, err)
	}
	fsys, err := a.engine.OpenProjectZip(data)
	return fsys, labelError(name, err)
}

// findRoot returns the directory from which the imports and pins of absolutePath resolve: the nearest git work tree,
// or else the nearest directory with a project's files, or else the parent of the DAGs directory.
func findRoot(absolutePath string, isDirectory bool) string {
	start := absolutePath
	if !isDirectory {
		start = filepath.Dir(absolutePath)
	}
	ancestors := listAncestors(start)
	for _, directory := range ancestors {
		if containsEntry(directory, ".git") {
			return directory
		}
	}
	for _, directory := range ancestors {
		hasProjectFile := containsEntry(directory, configFileName, "airflow.cfg", "requirements.txt", "setup.py")
		if hasProjectFile && !isInDAGsDirectory(directory, start) {
			return directory
		}
	}
	for _, directory := range ancestors {
		if isNamedDAGs(directory) {
			return filepath.Dir(directory)
		}
	}
	for containsEntry(start, "__init__.py") && filepath.Dir(start) != start {
		start = filepath.Dir(start)
	}
	return start
}

func isNamedDAGs(directory string) bool { return strings.EqualFold(filepath.Base(directory), "dags") }

// isInDAGsDirectory reports whether directory, an ancestor of start, is or is under a directory called "dags". A
// requirements.txt there belongs to a task or is deployed with the DAGs.
func isInDAGsDirectory(directory, start string) bool {
	return slices.ContainsFunc(listAncestors(start), func(ancestor string) bool {
		return isNamedDAGs(ancestor) && isUnder(directory, ancestor)
	})
}

// listAncestors returns start and its ancestors, nearest first. It stops below the directories that unrelated projects
// share: the home directory, the temporary directory and the root.
func listAncestors(start string) []string {
	home, _ := os.UserHomeDir()
	ancestors := []string{start}
	for directory := start; directory != home; {
		directory = filepath.Dir(directory)
		if directory == home || directory == filepath.Clean(os.TempDir()) || directory == filepath.Dir(directory) {
			break
		}
		ancestors = append(ancestors, directory)
	}
	return ancestors
}

func containsEntry(directory string, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		_, err := os.Stat(filepath.Join(directory, name))
		return err == nil
	})
}

// isUnder reports whether the native path name is directory or is under it.
func isUnder(name, directory string) bool {
	relativePath, err := filepath.Rel(directory, name)
	return err == nil && filepath.IsLocal(relativePath)
}

func (s *source) makeAbsolute(name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(s.workingDirectory, name)
}

// convertPath returns the name in s.fsys of a path from the command line. It returns false if that is outside s.root.
func (s *source) convertPath(name string) (string, bool) {
	relativePath, err := filepath.Rel(s.root, s.makeAbsolute(name))
	if err != nil || !filepath.IsLocal(relativePath) {
		return ".", false
	}
	return filepath.ToSlash(relativePath), true
}

// formatPath returns a path that leads from the working directory to name, which is in s.fsys.
// In a commit it returns "ref:name", as `git show` takes it.
func (s *source) formatPath(name string) string {
	if s.ref != "" {
		return s.ref + ":" + name
	}
	absolutePath := filepath.Join(s.root, filepath.FromSlash(name))
	relativePath, err := filepath.Rel(s.workingDirectory, absolutePath)
	if err != nil || s.isAbsolute && !filepath.IsLocal(relativePath) {
		return filepath.ToSlash(absolutePath)
	}
	return filepath.ToSlash(relativePath)
}

// formatFile is formatPath, except that it returns "" for "".
func (s *source) formatFile(name string) string {
	if name == "" {
		return ""
	}
	return s.formatPath(name)
}

// formatRepositoryPath returns name as code hosts expect it: relative to the top of the work tree, if there is one.
func (s *source) formatRepositoryPath(name string) string {
	if s.isGitRoot {
		return name
	}
	return s.formatFile(name)
}

// formatLocation returns "file:line", without the line if that is 0.
func formatLocation(file string, line int) string {
	if file == "" || line == 0 {
		return file
	}
	return file + ":" + strconv.Itoa(line)
}

// isWithin reports whether the slash-separated name is directory or is under it.
func isWithin(name, directory string) bool {
	return directory == "." || name == directory || strings.HasPrefix(name, directory+"/")
}

func (s *source) isSelected(name string) bool {
	return slices.ContainsFunc(s.selection, func(selected string) bool { return isWithin(cmp.Or(name, "."), selected) })
}

func (s *source) isDirectory(name string) bool {
	info, err := fs.Stat(s.fsys, name)
	return err == nil && info.IsDir()
}

// findCommonDirectory returns the deepest directory that contains the whole selection.
func (s *source) findCommonDirectory() string {
	directory := s.selection[0]
	if !s.isDirectory(directory) {
		directory = path.Dir(directory)
	}
	for slices.ContainsFunc(s.selection, func(name string) bool { return !isWithin(name, directory) }) {
		directory = path.Dir(directory)
	}
	return directory
}
