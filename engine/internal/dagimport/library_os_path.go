package dagimport

import (
	"path"
	"strings"

	py "github.com/dagtime/dagtime/engine/internal/python"
)

const osPathFunctions = `join basename dirname split splitext normpath abspath realpath relpath isabs expanduser
	exists isfile isdir`

// findPathConstant returns the value of a dotted name that is a constant about paths, or nil.
func (r *interpreter) findPathConstant(name string) value {
	switch {
	case name == "os.sep", name == "os.path.sep":
		return "/"
	case name == "os.pardir", name == "os.path.pardir":
		return ".."
	case name == "os.curdir", name == "os.path.curdir":
		return "."
	case r.loader == nil:
	case name == "airflow.settings.DAGS_FOLDER":
		return r.loader.getAbsoluteDAGDirectory()
	case name == "airflow.settings.AIRFLOW_HOME", name == "airflow.configuration.AIRFLOW_HOME":
		return path.Dir(r.loader.getAbsoluteDAGDirectory())
	}
	return nil
}

func (f fileCall) callOSPath(function string) value {
	if function == "join" {
		if unknown := f.findUnknown(f.values...); unknown != nil {
			return f.derivePartialText(unknown, f.values, func(parts []value) value { return f.joinPaths(parts) })
		}
		return f.joinPaths(f.values)
	}
	name := convertToPath(firstNonNil(f.getArgument(0, "path"), f.getArgument(0, "p"), py.None))
	directory, base := path.Split(name)
	if trimmed := strings.TrimRight(directory, "/"); trimmed != "" {
		directory = trimmed
	}
	switch function {
	case "basename":
		return base
	case "dirname":
		return directory
	case "split":
		return py.Tuple{directory, base}
	case "splitext":
		extension := path.Ext(strings.TrimLeft(base, "."))
		return py.Tuple{strings.TrimSuffix(name, extension), extension}
	case "normpath":
		return path.Clean(name)
	case "abspath", "realpath":
		return f.toAbsolute(name)
	case "relpath":
		start := convertToPath(firstNonNil(f.getArgument(1, "start"), "."))
		return makeRelative(f.toAbsolute(name), f.toAbsolute(start))
	case "isabs":
		return path.IsAbs(name)
	case "expanduser":
		if strings.HasPrefix(name, "~") {
			return nil
		}
		return name
	}
	return f.testPath(function, name)
}

// testPath evaluates exists, isfile or isdir.
func (f fileCall) testPath(function, name string) bool {
	_, kind := f.getFileKind(name)
	return kind == regularFile && function != "isdir" || kind == directoryFile && function != "isfile"
}

// joinPath implements os.path.join for two strings.
func joinPath(directory, name string) string {
	switch {
	case path.IsAbs(name):
		return name
	case directory == "", strings.HasSuffix(directory, "/"):
		return directory + name
	}
	return directory + "/" + name
}

func (f fileCall) joinPaths(parts []value) (joined string) {
	for _, part := range parts {
		joined = joinPath(joined, convertToPath(part))
		f.thread.CheckTextSize(len(joined))
	}
	return joined
}

// makeRelative returns name relative to directory. Both are clean and absolute.
func makeRelative(name, directory string) string {
	for prefix := "."; ; prefix, directory = prefix+"/..", path.Dir(directory) {
		if rest, isWithin := cutDirectory(name, directory); isWithin {
			return path.Join(prefix, rest)
		}
	}
}
