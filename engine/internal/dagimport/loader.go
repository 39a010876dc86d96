package dagimport

import (
	"errors"
	"io/fs"

	"github.com/dagtime/dagtime/engine/internal/message"
	py "github.com/dagtime/dagtime/engine/internal/python"
	"github.com/dagtime/dagtime/engine/internal/python/syntax"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// LoaderOptions describes a project.
type LoaderOptions struct {
	FS fs.FS
	// Roots are the directories of FS that are in sys.path, in order.
	Roots []string
	// Packages maps a name to a directory that is imported under it if Roots have no such module.
	Packages map[string]string
	Release  *scenario.Release
	// DAGDirectory is the DAGs directory in FS. It determines the absolute paths that the code sees.
	DAGDirectory string
	// Answers maps the key of a VariableRead to its value. UnsetVariables lists the keys that have no value; a
	// prefix followed by `*` stands for every key with that prefix that is read with a default.
	Answers        map[string]string
	UnsetVariables []string
	ConfigDefaults
	// MayBeDeployed reports whether a deployment may have a module that FS lacks. modulePath has no extension.
	MayBeDeployed func(modulePath string) bool
	// IsAirflowIgnored reports whether an .airflowignore file excludes the file at path.
	IsAirflowIgnored func(path string) bool
}

// ConfigDefaults are the defaults that the Airflow configuration changes.
type ConfigDefaults struct {
	// DefaultTimezone is nil for UTC.
	DefaultTimezone *tz.Zone
	// DAGArguments and TaskArguments apply where the code omits them.
	DAGArguments, TaskArguments []py.Keyword
}

// Loader imports the DAG files of a project, each as if in its own process. It is not safe for concurrent use.
type Loader struct {
	options LoaderOptions
	// interpreter is reset for each file. Its address is constant, because cached modules contain closures over it.
	interpreter interpreter
	// sources contains the imported files. The index of each is in its spans; index 0 is the DAG file.
	sources       []*sourceFile
	sourcesByPath map[string]*sourceFile
	cache         map[moduleKey]*module
	// directories caches listDirectory.
	directories     map[string]map[string]bool
	answeredReads   map[VariableRead]bool
	templateSources map[string]string
	lastYAML        cachedYAML
}

// NewLoader returns a Loader for a project.
func NewLoader(options LoaderOptions) *Loader {
	return &Loader{
		options: options, sources: []*sourceFile{nil}, sourcesByPath: map[string]*sourceFile{},
		directories: map[string]map[string]bool{}, cache: map[moduleKey]*module{},
		answeredReads: map[VariableRead]bool{}, templateSources: map[string]string{},
	}
}

// LoadFile imports the DAG file at path. It returns an error only if the file is unreadable or exceeds a limit.
func (l *Loader) LoadFile(path string) (*File, *message.FieldError) {
	source := l.parseSource(path)
	if source.readError != nil {
		return nil, source.readError
	}
	if err := source.syntaxError; err != nil {
		m := message.New("dagfile.syntax_error", "why", err.Message)
		note := Note{Level: LevelError, File: path, Line: source.FindLine(err.Span), Message: m}
		return &File{Notes: []Note{note}, IsRejected: true}, nil
	}
	return l.interpreter.importSource(source, l.options.Release, l)
}

// ListModulePaths returns the files that the DAG files have imported so far, in no particular order.
func (l *Loader) ListModulePaths() (paths []string) {
	for path := range l.sourcesByPath {
		paths = append(paths, path)
	}
	return paths
}

func (l *Loader) parseSource(path string) *sourceFile {
	text, err := ReadText(l.options.FS, path)
	if errors.Is(err, ErrFileTooLarge) {
		return &sourceFile{path: path, readError: newSizeError()}
	} else if err != nil {
		return &sourceFile{path: path, readError: message.NewFieldError("dagfile.read_failed", "file", path)}
	}
	source := splitSource(path, text)
	if source.readError == nil {
		source.syntaxError = source.ParseAll()
	}
	return source
}

// getModuleSource returns the parsed file of an imported module.
func (l *Loader) getModuleSource(path string) *sourceFile {
	source := l.sourcesByPath[path]
	if source != nil {
		return source
	}
	source = l.parseSource(path)
	l.sourcesByPath[path] = source
	if source.readError == nil && source.syntaxError == nil {
		source.Relocate(len(l.sources) << sourceIndexShift)
		l.sources = append(l.sources, source)
	}
	return source
}

// sourceIndexShift is the position, in a span's offsets, of the index in Loader.sources.
const sourceIndexShift = 32

func getSourceIndex(span syntax.Span) int { return span.Start >> sourceIndexShift }
