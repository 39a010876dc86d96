package engine

import (
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const modulePrefix = "github.com/dagtime/dagtime/engine"

// layers lists the packages in the order of docs/internals/architecture.md. "" is this package.
var layers = []string{
	"words", "message", "tz", "delta", "cron", "scenario", "dependency", "conformancetest", "timetable", "scheduler", "python",
	"input", "link", "jinja", "template", "dagwrite", "dagimport", "job", "project", "explain", "trial", "rewrite",
	"findings", "solve", "compare", "impact", "svg", "table", "timeline", "taskview", "overview", "session",
	"formedit", "export", "", "rpc",
}

// findLayer returns the index in layers of a slash-separated directory under engine, or -1.
func findLayer(directory string) int {
	name, _, _ := strings.Cut(strings.TrimPrefix(strings.TrimLeft(directory, "./"), "internal/"), "/")
	return slices.Index(layers, name)
}

func TestImportsGoOneWay(t *testing.T) {
	err := filepath.WalkDir(".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		layer := findLayer(filepath.ToSlash(filepath.Dir(path)))
		if layer < 0 {
			t.Errorf("the package of %s is missing from layers", path)
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ImportsOnly)
		for _, spec := range file.Imports {
			importPath := strings.Trim(spec.Path.Value, `"`)
			directory, isInModule := strings.CutPrefix(importPath, modulePrefix)
			if importPath == "syscall/js" || isInModule && findLayer(directory) > layer {
				t.Errorf("%s imports %s", path, importPath)
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}
