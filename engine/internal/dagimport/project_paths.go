package dagimport

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"path"
	"strings"
)

// homeDirectory is the absolute path that a project's code sees for the parent of its DAGs directory.
const homeDirectory = "/opt/airflow"

// homeAliases are the values of AIRFLOW_HOME in the official image, Astro, MWAA and Cloud Composer.
var homeAliases = []string{homeDirectory, "/usr/local/airflow", "/home/airflow/gcs"}

// getAbsoluteDAGDirectory keeps the name of the DAGs directory, and leaves room for each of its ancestors.
func (l *Loader) getAbsoluteDAGDirectory() string {
	switch directory := path.Clean(l.options.DAGDirectory); {
	case directory == ".":
		return homeDirectory + "/dags"
	case strings.Count(directory, "/") > strings.Count(homeDirectory, "/"):
		return "/" + directory
	default:
		return homeDirectory + "/" + path.Base(directory)
	}
}

// cutDirectory returns name relative to directory. Both are clean and absolute.
func cutDirectory(name, directory string) (rest string, isWithin bool) {
	return strings.CutPrefix(name+"/", strings.TrimSuffix(directory, "/")+"/")
}

// rebasePath returns the path that is to target what name is to source. isValid is false if it is above the root.
func rebasePath(name, source, target string) (rebased string, isValid bool) {
	for {
		if rest, isWithin := cutDirectory(name, source); isWithin {
			return path.Join(target, rest), true
		}
		if target == "/" {
			return "", false
		}
		source, target = path.Dir(source), path.Dir(target)
	}
}

// toAbsolutePath returns the path that the project's code sees for a path of LoaderOptions.FS.
func (l *Loader) toAbsolutePath(projectPath string) string {
	source := path.Join("/", l.options.DAGDirectory)
	absolutePath, _ := rebasePath(path.Join("/", projectPath), source, l.getAbsoluteDAGDirectory())
	return absolutePath
}

// toProjectPath is the inverse of toAbsolutePath, and also accepts homeAliases. A relative path starts at the home.
func (l *Loader) toProjectPath(name string) (projectPath string, isInside bool) {
	source := l.getAbsoluteDAGDirectory()
	if !path.IsAbs(name) {
		name = path.Join(path.Dir(source), name)
	}
	name = path.Clean(name)
	for _, home := range homeAliases {
		if _, isWithin := cutDirectory(name, home+"/dags"); isWithin {
			source = home + "/dags"
		} else if _, isWithin := cutDirectory(name, home); isWithin {
			source = path.Join(home, path.Base(source))
		}
	}
	rebased, isInside := rebasePath(name, source, path.Join("/", l.options.DAGDirectory))
	return path.Join(".", rebased), isInside
}

// MaxDataFileBytes limits a file that ReadText reads.
const MaxDataFileBytes = 4 << 20

// ErrFileTooLarge is the error of ReadText for a file that exceeds MaxDataFileBytes.
var ErrFileTooLarge = errors.New("the file exceeds MaxDataFileBytes")

// ReadText returns the content of a regular file. It does not open any other, because a named pipe would block.
func ReadText(fsys fs.FS, name string) (string, error) {
	info, err := fs.Stat(fsys, name)
	switch {
	case err != nil:
		return "", err
	case !info.Mode().IsRegular():
		return "", errors.New("not a regular file")
	case info.Size() > MaxDataFileBytes:
		return "", ErrFileTooLarge
	}
	file, err := fsys.Open(name)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	data := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	_, err = data.ReadFrom(io.LimitReader(file, MaxDataFileBytes))
	return data.String(), err
}
