package project

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/dagimport"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/scenario"
)

// dagFileFinder lists the files of a DAGs directory that DagBag would import.
type dagFileFinder struct {
	*tree
	dagDirectory        string
	release             *scenario.Release
	usesGlobs, safeMode bool
	// scopes are the files and directories to which the search is restricted.
	scopes     []string
	entryCount int
	paths      []string
}

func (f *dagFileFinder) walk(directory string, rules []ignoreRule) {
	entries, err := f.listDirectory(directory)
	if err != nil {
		f.reportUnreadable(directory, err)
	}
	f.countEntries(&f.entryCount, len(entries))
	if slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == ignoreFileName }) {
		rules = slices.Concat(rules, f.readIgnoreFile(directory))
	}
	for _, entry := range entries {
		name := path.Join(directory, entry.Name())
		switch {
		case !f.overlapsScope(name):
		case entry.Type()&fs.ModeSymlink != 0:
			f.followLink(name, rules)
		case !entry.IsDir():
			f.addFile(name, rules)
		case !isIgnored(rules, name, true, f.release):
			f.walk(name, rules)
		}
	}
}

func (f *dagFileFinder) overlapsScope(name string) bool {
	return slices.ContainsFunc(f.scopes, func(scope string) bool {
		return isWithin(name, scope) || isWithin(scope, name)
	})
}

func (f *dagFileFinder) followLink(name string, rules []ignoreRule) {
	switch info, err := fs.Stat(f.fsys, name); {
	case err == nil && !info.IsDir(), errors.Is(err, fs.ErrNotExist):
		f.addFile(name, rules)
	case isIgnored(rules, name, err == nil, f.release):
	case err != nil:
		f.reportUnreadable(name, err)
	case f.isCycle(name, info):
		f.addNote(dagimport.LevelWarning, name, 0, message.New("project_import.symlink_cycle", "path", name))
	default:
		f.walk(name, rules)
	}
}

func (f *dagFileFinder) readIgnoreFile(directory string) []ignoreRule {
	name := path.Join(directory, ignoreFileName)
	text, err := f.readText(name)
	if err != nil {
		f.reportUnreadable(name, err)
	}
	if len(text) > MaxIgnoreBytes {
		f.limitError = message.NewFieldError(
			"project_import.limit.ignore_file", "path", name, "limit", MaxIgnoreBytes>>10,
		)
		return nil
	}
	rules, invalidLines := parseIgnoreFile(text, directory, f.dagDirectory, f.usesGlobs)
	syntax := "regexp"
	if f.usesGlobs {
		syntax = "glob"
	}
	for _, line := range invalidLines {
		f.addNote(dagimport.LevelWarning, name, line, message.New("project_import.invalid_pattern", "syntax", syntax))
	}
	return rules
}

func (f *dagFileFinder) addFile(name string, rules []ignoreRule) {
	extension := path.Ext(name)
	if extension != ".py" && extension != ".zip" || isIgnored(rules, name, false, f.release) {
		return
	}
	if extension == ".zip" {
		f.addNote(dagimport.LevelWarning, name, 0, message.New("project_import.packaged_dags", "path", name))
		return
	}
	text, err := f.readText(name)
	if err != nil {
		f.reportUnreadable(name, err)
	} else if !f.safeMode || passesSafeMode(text, f.release) {
		f.paths = append(f.paths, name)
	}
}

func passesSafeMode(text string, release *scenario.Release) bool {
	text = strings.ToLower(text)
	return strings.Contains(text, "airflow") &&
		(strings.Contains(text, "dag") || release.SafeModeAcceptsAsset && strings.Contains(text, "asset"))
}
