package project

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/dagimport"
	"github.com/dagtime/dagtime/engine/scenario"
)

// The files that list what a checkout may lack.
const (
	gitIgnoreFileName  = ".gitignore"
	gitModulesFileName = ".gitmodules"
)

// mayBeGenerated reports whether a deployment may have the module at modulePath, a path without an extension, although
// fsys lacks it. It is safe for concurrent use.
func mayBeGenerated(fsys fs.FS, modulePath string) bool {
	directory, name := path.Dir(modulePath), path.Base(modulePath)
	entries, _ := fs.ReadDir(fsys, directory)
	isSource := func(entry fs.DirEntry) bool { return strings.HasPrefix(entry.Name(), name+".") } // Such as a.pyx.
	if strings.Contains(name, "_pb2") || name == "_version" || slices.ContainsFunc(entries, isSource) {
		return true
	}
	for ancestor := modulePath; ancestor != "."; {
		ancestor = path.Dir(ancestor)
		text, _ := dagimport.ReadText(fsys, path.Join(ancestor, gitModulesFileName))
		if slices.Contains(strings.Fields(text), strings.TrimPrefix(modulePath, ancestor+"/")) {
			return true
		}
	}
	git := ignoreFiles{fsys: fsys, fileName: gitIgnoreFileName, top: ".", usesGlobs: true, release: scenario.Airflow31}
	return git.excludes(modulePath+".py") || git.excludes(modulePath+"/__init__.py")
}
