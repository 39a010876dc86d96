package dagimport

import (
	"io/fs"
	"path"
	"slices"

	py "github.com/dagtime/dagtime/engine/internal/python"
)

// moduleSpec locates a module of the project. It is zero if there is none.
type moduleSpec struct {
	// path is the module's file, or empty for a namespace package.
	path string
	// directories contain the submodules of a package.
	directories []string
}

func (spec moduleSpec) exists() bool { return spec.path != "" || spec.directories != nil }

// listDirectory maps the name of each entry of directory to whether it is a directory. Unlike fs.Stat, a lookup in it
// is case-sensitive on every file system, as Python's import is.
func (l *Loader) listDirectory(directory string) map[string]bool {
	names := l.directories[directory]
	if names != nil {
		return names
	}
	names = map[string]bool{}
	entries, _ := fs.ReadDir(l.options.FS, directory) // Python ignores an unreadable directory too.
	for _, entry := range entries {
		names[entry.Name()] = entry.IsDir()
		if entry.Type()&fs.ModeSymlink != 0 {
			target, err := fs.Stat(l.options.FS, path.Join(directory, entry.Name()))
			names[entry.Name()] = err == nil && target.IsDir()
		}
	}
	l.directories[directory] = names
	return names
}

func (l *Loader) containsFile(directory, name string) bool {
	isDirectory, exists := l.listDirectory(directory)[name]
	return exists && !isDirectory
}

func (l *Loader) getPackageSpec(directory string) moduleSpec {
	spec := moduleSpec{directories: []string{directory}}
	if l.containsFile(directory, "__init__.py") {
		spec.path = path.Join(directory, "__init__.py")
	}
	return spec
}

// findSpec searches directories for the module name, which has no dots.
func (l *Loader) findSpec(directories []string, name string) moduleSpec {
	var namespace moduleSpec
	for _, directory := range directories {
		isDirectory, child := l.listDirectory(directory)[name], ""
		if isDirectory {
			child = path.Join(directory, name)
		}
		switch {
		case isDirectory && l.containsFile(child, "__init__.py"):
			return l.getPackageSpec(child)
		case l.containsFile(directory, name+".py"):
			return moduleSpec{path: path.Join(directory, name+".py")}
		case isDirectory && !slices.Contains(namespace.directories, child):
			namespace.directories = append(namespace.directories, child)
		}
	}
	return namespace
}

// getSysPath returns sys.path, which contains only the project's entries.
func (r *interpreter) getSysPath() value {
	r.markUncacheable()
	if r.sysPath == nil {
		list := &py.List{}
		for _, root := range r.loader.options.Roots {
			list.Items = append(list.Items, r.loader.toAbsolutePath(root))
		}
		r.sysPath = list
	}
	return r.sysPath
}

// listImportRoots returns the directories of the project that are in sys.path.
func (r *interpreter) listImportRoots() []string {
	list, isList := r.sysPath.(*py.List)
	if !isList {
		return r.loader.options.Roots
	}
	r.thread.AddSteps(len(list.Items))
	var roots []string
	for _, item := range list.Items {
		absolutePath, _ := item.(string)
		if root, isInside := r.loader.toProjectPath(absolutePath); isInside && !slices.Contains(roots, root) {
			roots = append(roots, root)
		}
	}
	return roots
}
