package dagimport

import (
	"errors"
	"io/fs"
	"path"
	"strings"
	"unicode/utf8"

	"github.com/dagtime/dagtime/engine/internal/message"
	py "github.com/dagtime/dagtime/engine/internal/python"
	"github.com/dagtime/dagtime/engine/internal/python/syntax"
	"github.com/dagtime/dagtime/engine/internal/words"
	"github.com/dagtime/dagtime/engine/scenario"
)

// The costs of file system operations.
const (
	stepsPerAccess = 50
	bytesPerStep   = 16
)

// fileFunctions are the functions of callFunction.
var fileFunctions = words.NewSet(`open io.open os.fspath os.getcwd os.listdir os.scandir os.walk pathlib.Path.cwd
	glob.glob glob.iglob fnmatch.fnmatch fnmatch.fnmatchcase importlib.resources.files importlib.resources.read_text
	json.load csv.reader csv.DictReader tomllib.load tomllib.loads tomli.load tomli.loads configparser.ConfigParser
	configparser.RawConfigParser`)

// fileCall is a call of a function on paths or files. Its methods raise if their result is unknown.
type fileCall struct {
	*interpreter
	*call
}

// callFileFunction evaluates a function of the libraries for paths, files and their formats. It returns nil for any
// other function.
func (r *interpreter) callFileFunction(function string, c *call) value {
	name, module := getLastName(function), getParentPath(function)
	switch {
	case (module == "os.path" || module == "posixpath") && words.Contains(osPathFunctions, name):
		return r.evalFileCall(c, func(f fileCall) value { return f.callOSPath(name) })
	case module == "pathlib" && words.Contains("Path PosixPath PurePath PurePosixPath", name):
		return r.evalFileCall(c, func(f fileCall) value { return newPurePath(f.joinPaths(c.values)) })
	case function == "gusty.create_dag" && r.loader != nil:
		d := r.evalFileCall(c, fileCall.createGustyDAG)
		if !isUnknown(d) {
			return d
		}
	case fileFunctions[function]:
		return r.evalFileCall(c, func(f fileCall) value { return f.callFunction(function) })
	case module == "yaml" && words.Contains("load safe_load full_load unsafe_load", strings.TrimSuffix(name, "_all")):
		return r.evalFileCall(c, func(f fileCall) value { return f.loadYAML(strings.HasSuffix(name, "_all")) })
	}
	return nil
}

// evalFileCall is evalPureCall for a function that may raise if its result is unknown.
func (r *interpreter) evalFileCall(c *call, compute func(fileCall) value) value {
	result := r.evalPureCall(c, func() value { return compute(fileCall{r, c}) })
	if isUnknown(result) {
		r.addPossibleException(result)
	}
	return result
}

func (r *interpreter) newFileMethod(compute func(fileCall) value) value {
	return &nativeFunction{call: func(c *call) value { return r.evalFileCall(c, compute) }}
}

func (f fileCall) callFunction(function string) value {
	switch function {
	case "open", "io.open":
		return f.openFile(f.getPath(0, "file"), f.getArgument(1, "mode"))
	case "os.fspath":
		return f.getPath(0, "path")
	case "os.getcwd":
		return f.toAbsolute(".")
	case "pathlib.Path.cwd":
		return newPurePath(f.toAbsolute("."))
	case "os.listdir":
		return py.NewStringList(f.thread, f.listNames(convertToPath(firstNonNil(f.getArgument(0, "path"), "."))))
	case "os.scandir":
		return f.scanDirectory(f.getPath(0, "path"))
	case "os.walk":
		return f.walkDirectory(f.getPath(0, "top"))
	case "glob.glob", "glob.iglob":
		return f.callGlob()
	case "fnmatch.fnmatch", "fnmatch.fnmatchcase":
		return matchName(f.getPath(1, "pat"), f.getPath(0, "name"))
	case "importlib.resources.files":
		return f.findPackageDirectory()
	case "importlib.resources.read_text":
		return f.findPackageDirectory().joinName(f.getPath(1, "resource")).callFileMethod(f, "read_text")
	case "json.load":
		return f.loadJSON()
	case "csv.reader", "csv.DictReader":
		return f.readCSV(function == "csv.DictReader")
	case "configparser.ConfigParser", "configparser.RawConfigParser":
		return f.newConfigParser(function == "configparser.RawConfigParser")
	}
	return f.loadTOML()
}

// findPackageDirectory returns the directory of the project's package that the first argument is or names.
func (f fileCall) findPackageDirectory() purePath {
	f.requireProject()
	anchor := firstNonNil(f.getArgument(0, "package"), py.None)
	m, isModule := anchor.(*module)
	if !isModule {
		m = f.requireModule(py.AsStr(anchor), f.span)
	}
	if m == nil || len(m.directories) != 1 {
		py.NotImplemented.Raise()
	}
	return purePath(f.loader.toAbsolutePath(m.directories[0]))
}

func (f fileCall) getPath(position int, name string) string {
	return convertToPath(firstNonNil(f.getArgument(position, name), py.None))
}

// convertToPath implements os.fspath.
func convertToPath(v value) string {
	switch v := v.(type) {
	case purePath:
		return string(v)
	case *directoryEntry:
		return v.path
	}
	return py.AsStr(v)
}

func (f fileCall) raiseUnknown(reason message.Message) {
	py.RequireKnown(f.newUnknown(&origin{reason: reason, span: f.span, sideEffectFree: true}))
}

func (f fileCall) raiseMissing(name string) {
	f.raiseUnknown(message.New("project_import.unknown.missing_file", "path", scenario.TruncateText(name)))
}

func (f fileCall) requireProject() {
	if f.loader == nil {
		f.raiseUnknown(message.New("project_import.unknown.no_project"))
	}
}

// toAbsolute assumes that the working directory is the Airflow home, as it is in the usual images.
func (f fileCall) toAbsolute(name string) string {
	if path.IsAbs(name) {
		return path.Clean(name)
	}
	f.requireProject()
	return path.Join(path.Dir(f.loader.getAbsoluteDAGDirectory()), name)
}

// fileKind is what a path of the project's code refers to.
type fileKind int

const (
	// unknownFile is not in the project, but a deployment may have it.
	unknownFile fileKind = iota
	missingFile
	regularFile
	directoryFile
)

// findFile returns the path in LoaderOptions.FS for a path of the project's code. A file is certainly missing only
// from the DAGs directory and its siblings, because deployments add files to the home and above it.
func (l *Loader) findFile(name string) (projectPath string, kind fileKind) {
	projectPath, isInside := l.toProjectPath(name)
	if !isInside || name == "" {
		return "", unknownFile
	}
	dagDirectory, directory := path.Join("/", l.options.DAGDirectory), "."
	for part := range strings.SplitSeq(projectPath, "/") {
		isDirectory, exists := l.listDirectory(directory)[part]
		_, isAbove := cutDirectory(path.Dir(dagDirectory), path.Join("/", directory))
		directory = path.Join(directory, part)
		switch {
		case part == ".":
		case !exists && isAbove && dagDirectory != "/":
			return "", unknownFile
		case !exists:
			return "", missingFile
		case !isDirectory && directory == projectPath:
			return projectPath, regularFile
		}
	}
	return projectPath, directoryFile
}

// getFileKind raises instead of returning unknownFile.
func (f fileCall) getFileKind(name string) (projectPath string, kind fileKind) {
	f.requireProject()
	f.thread.AddSteps(stepsPerAccess + len(name)/bytesPerStep)
	projectPath, kind = f.loader.findFile(name)
	if kind == unknownFile {
		f.raiseMissing(name)
	}
	return projectPath, kind
}

// readTextFile returns a file as Python's text mode does, except that it also removes a BOM.
func (l *Loader) readTextFile(projectPath string) (string, error) {
	text, err := ReadText(l.options.FS, projectPath)
	if err == nil && !utf8.ValidString(text) {
		return "", fs.ErrInvalid
	}
	text = strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r\n", "\n")
	return strings.ReplaceAll(text, "\r", "\n"), err
}

// openFile does not make a missing file an import error, because a build step may generate it.
func (f fileCall) openFile(name string, modeArgument value) *textFile {
	mode := py.AsStr(firstNonNil(modeArgument, "r"))
	if strings.Trim(mode, "rtb") != "" {
		py.NotImplemented.Raise()
	}
	projectPath, kind := f.getFileKind(name)
	if kind == missingFile {
		f.recordException("FileNotFoundError")
	}
	if kind != regularFile {
		f.raiseMissing(name)
	}
	text, err := f.loader.readTextFile(projectPath)
	if errors.Is(err, ErrFileTooLarge) {
		f.raiseUnknown(message.New(
			"project_import.unknown.large_file", "path", projectPath, "limit", MaxDataFileBytes>>20,
		))
	} else if err != nil {
		f.raiseUnknown(message.New("project_import.unknown.unread_file", "path", projectPath))
	}
	f.thread.AddSteps(len(text) / bytesPerStep)
	return &textFile{name: name, projectPath: projectPath, remaining: text}
}

// iterator is an iterableObject that iteration consumes.
type iterator interface {
	iterableObject
	// takeNext returns nil at the end.
	takeNext() value
	isExhausted() bool
}

func takeRemaining(r *interpreter, i iterator) (items []value) {
	for item := i.takeNext(); item != nil; item = i.takeNext() {
		r.thread.AddSteps(1)
		items = append(items, item)
	}
	return items
}

// textFile is a file that is open for reading. Bytes are represented as text.
type textFile struct {
	object
	name, projectPath, remaining string
}

func (t *textFile) takeNext() value {
	for line := range strings.Lines(t.remaining) {
		t.remaining = t.remaining[len(line):]
		return line
	}
	return nil
}

func (t *textFile) isExhausted() bool                { return t.remaining == "" }
func (t *textFile) listItems(r *interpreter) []value { return takeRemaining(r, t) }

func (t *textFile) readAll() (text string) {
	text, t.remaining = t.remaining, ""
	return text
}

func (t *textFile) getAttribute(r *interpreter, name string, _ syntax.Span) value {
	if name == "name" {
		return t.name
	}
	return r.newFileMethod(func(f fileCall) value {
		switch {
		case len(f.values) > 0:
		case name == "read":
			f.thread.CheckTextSize(len(t.remaining))
			return t.readAll()
		case name == "readline":
			return firstNonNil(t.takeNext(), "")
		case name == "readlines":
			return py.NewList(f.thread, t.listItems(r))
		case name == "close":
			return py.None
		}
		return nil
	})
}
