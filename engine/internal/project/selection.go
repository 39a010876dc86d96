package project

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/words"
)

// FileInfo is a file that has not been read yet.
type FileInfo struct {
	Path string
	Size int64
}

// IsSkippedDirectory reports whether a directory with this base name holds tooling or dependencies.
func IsSkippedDirectory(name string) bool {
	const names = ".git .hg .svn .venv venv .tox .nox .eggs .direnv .pixi .conda .terraform .idea .vscode .cache " +
		".mypy_cache .pytest_cache .ruff_cache .ipynb_checkpoints __pycache__ __MACOSX node_modules site-packages"
	return words.Contains(names, name)
}

// isEnvironmentMarker reports whether a directory that has an entry with this name is a Python environment.
func isEnvironmentMarker(name string) bool { return name == "pyvenv.cfg" || name == "conda-meta" }

// isSourceFile reports whether discovery itself may read the file at name.
func isSourceFile(name string) bool {
	return path.Ext(name) == ".py" || classifyDeploymentFile(name) != otherFile ||
		slices.Contains([]string{ignoreFileName, gitIgnoreFileName, gitModulesFileName}, path.Base(name))
}

// isDataFile reports whether a DAG file is likely to read a file as configuration or as a template.
func isDataFile(name string, size int64) bool {
	const maxTableBytes = 256 << 10 // A larger table is a data set.
	if words.Contains(".csv .tsv", strings.ToLower(path.Ext(name))) {
		return size <= maxTableBytes
	}
	const extensions = ".json .yaml .yml .toml .ini .cfg .conf .txt .sql .hql .sh .bash .j2 .jinja .jinja2 .tpl"
	return words.Contains(extensions, strings.ToLower(path.Ext(name)))
}

// SelectFiles returns the paths of files whose content an import may need, and those that it needs only to list.
// It omits the files in skipped directories and Python environments. Data files are read only up to MaxDataBytes in
// total, the smallest first, so that a repository of data sets stays readable.
func SelectFiles(files []FileInfo) (readPaths, unreadPaths []string, fieldError *message.FieldError) {
	files = removeSkippedFiles(files)
	if len(files) > MaxFiles {
		return nil, nil, newFileLimitError()
	}
	slices.SortStableFunc(files, func(a, b FileInfo) int { return cmp.Compare(a.Size, b.Size) })
	var sourceByteCount, dataByteCount int64
	for _, file := range files {
		switch name, _ := cleanPath(file.Path); {
		case file.Size <= MaxFileBytes && isSourceFile(name):
			readPaths, sourceByteCount = append(readPaths, file.Path), sourceByteCount+file.Size
		case file.Size <= MaxFileBytes && isDataFile(name, file.Size) && dataByteCount+file.Size <= MaxDataBytes:
			readPaths, dataByteCount = append(readPaths, file.Path), dataByteCount+file.Size
		default:
			unreadPaths = append(unreadPaths, file.Path)
		}
	}
	if sourceByteCount > MaxSourceBytes {
		return nil, nil, newByteLimitError()
	}
	return readPaths, unreadPaths, nil
}

func removeSkippedFiles(files []FileInfo) []FileInfo {
	environments := map[string]bool{}
	for _, file := range files {
		for name, _ := cleanPath(file.Path); strings.Contains(name, "/"); name = path.Dir(name) {
			if isEnvironmentMarker(path.Base(name)) {
				environments[path.Dir(name)] = true
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(files), func(file FileInfo) bool {
		for name, _ := cleanPath(file.Path); strings.Contains(name, "/"); {
			name = path.Dir(name)
			if environments[name] || IsSkippedDirectory(path.Base(name)) {
				return true
			}
		}
		return false
	})
}
