package dagimport

import (
	"path"
	"strings"

	py "github.com/dagtime/dagtime/engine/internal/python"
)

// createGustyDAG implements gusty.create_dag without its tasks. The DAG is named after its directory, and METADATA.yml
// overrides the call's arguments.
func (f fileCall) createGustyDAG() value {
	directory, keywords := f.getPath(0, "dag_dir"), f.buildKeywordDict(f.call)
	if _, kind := f.getFileKind(directory); kind != directoryFile || strings.HasSuffix(directory, "/") {
		f.raiseMissing(directory)
	}
	metadata := &py.Dict{}
	if name := joinPath(directory, "METADATA.yml"); f.testPath("isfile", name) {
		file := f.openFile(name, nil)
		if hasJinja(file.remaining) { // gusty renders it.
			py.NotImplemented.Raise()
		}
		metadata = f.mergeDicts(f.span, f.loadYAMLFile(file))
	}
	py.RequireKnown(f.findUnknown(metadata))
	arguments := f.overrideArguments(keywords, metadata)
	c := &call{values: []value{path.Base(directory)}, span: f.span}
	for _, key := range py.ListItems(f.thread, arguments) {
		if name, _ := key.(string); f.signatures["DAG"][name] != 0 {
			c.keywords = append(c.keywords, py.Keyword{Name: name, Value: arguments.Get(f.thread, key), Span: f.span})
		}
	}
	d := f.newDAG(c)
	d.markIncomplete(f.span)
	return d
}

// overrideArguments merges two dicts of DAG arguments, and the default_args in them.
func (f fileCall) overrideArguments(base, overrides *py.Dict) *py.Dict {
	const key = "default_args"
	arguments := f.mergeDicts(f.span, base, overrides)
	arguments.Set(f.thread, key, f.mergeDicts(f.span, base.GetByName(key), overrides.GetByName(key)))
	return arguments
}
