package project

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/dagimport"
	"github.com/dagtime/dagtime/engine/internal/job"
	"github.com/dagtime/dagtime/engine/internal/message"
)

// tree reads a file system within the limits, and reports what it cannot read.
type tree struct {
	fsys  fs.FS
	yield job.YieldFunc
	// texts caches readText, so that each file counts once towards MaxSourceBytes.
	texts     map[string]string
	byteCount int
	notes     []Note
	// strayFiles appear to define DAGs, but are outside the detected DAGs directories.
	strayFiles []string
	// limitError is set once a limit is exceeded. Nothing is read after that.
	limitError *message.FieldError
}

func (t *tree) addNote(level dagimport.Level, file string, line int, m message.Message) {
	t.notes = append(t.notes, Note{Level: level, File: file, Line: line, Message: m})
}

func (t *tree) reportUnreadable(name string, err error) {
	reason := message.New("project_import.reason.other", "error", err.Error())
	pathError, isPathError := errors.AsType[*fs.PathError](err)
	switch {
	case errors.Is(err, fs.ErrPermission):
		reason = message.New("project_import.reason.permission")
	case errors.Is(err, fs.ErrNotExist):
		reason = message.New("project_import.reason.broken_link")
	case errors.Is(err, dagimport.ErrFileTooLarge), errors.Is(err, errNotRead):
		reason = message.New("project_import.reason.size", "limit", MaxFileBytes>>20)
	case isPathError:
		reason = message.New("project_import.reason.other", "error", pathError.Err.Error())
	}
	t.addNote(dagimport.LevelWarning, name, 0, message.New("project_import.unreadable", "path", name, "why", reason))
}

// readText returns the text of a regular file, without a BOM.
func (t *tree) readText(name string) (string, error) {
	if text, isCached := t.texts[name]; isCached || t.limitError != nil {
		return text, nil
	}
	t.yield()
	text, err := dagimport.ReadText(t.fsys, name)
	if err != nil {
		return "", err
	}
	text = strings.TrimPrefix(text, "\ufeff")
	t.texts[name], t.byteCount = text, t.byteCount+len(text)
	if t.byteCount > MaxSourceBytes {
		t.limitError = newByteLimitError()
	}
	return text, nil
}

func (t *tree) isDirectory(name string) bool {
	info, err := fs.Stat(t.fsys, name)
	return err == nil && info.IsDir()
}

func (t *tree) exists(name string) bool {
	_, err := fs.Stat(t.fsys, name)
	return err == nil
}

// listDirectory returns the entries without skipped directories. It returns none for a virtual environment.
func (t *tree) listDirectory(directory string) ([]fs.DirEntry, error) {
	t.yield()
	entries, err := fs.ReadDir(t.fsys, directory)
	isMarker := func(entry fs.DirEntry) bool { return isEnvironmentMarker(entry.Name()) }
	if directory != "." && slices.ContainsFunc(entries, isMarker) || t.limitError != nil {
		return nil, nil
	}
	return slices.DeleteFunc(entries, func(entry fs.DirEntry) bool { return IsSkippedDirectory(entry.Name()) }), err
}

// countEntries adds count to a walk's total, and applies MaxFiles to it.
func (t *tree) countEntries(total *int, count int) {
	*total += count
	if *total > MaxFiles {
		t.limitError = newFileLimitError()
	}
}

// isCycle reports whether the directory at name is one of its own ancestors.
func (t *tree) isCycle(name string, info fs.FileInfo) bool {
	for name != "." {
		name = path.Dir(name)
		ancestor, err := fs.Stat(t.fsys, name)
		if err == nil && os.SameFile(ancestor, info) {
			return true
		}
	}
	return false
}

// isWithin reports whether name is directory or is under it.
func isWithin(name, directory string) bool {
	rest, hasPrefix := strings.CutPrefix(name, directory)
	return directory == "." || hasPrefix && (rest == "" || rest[0] == '/')
}

func isWithinAny(name string, directories []string) bool {
	return slices.ContainsFunc(directories, func(directory string) bool { return isWithin(name, directory) })
}

func splitLines(text string) []string {
	return strings.Split(strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n"), "\n")
}
