package project

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/words"
)

// deploymentKind classifies the files that pin a release or configure Airflow. An earlier kind takes precedence.
type deploymentKind int

const (
	dockerfile deploymentKind = iota
	requirementsFile
	lockFile
	manifestFile
	composeFile
	buildFile
	airflowConfigFile
	otherFile
)

func classifyDeploymentFile(name string) deploymentKind {
	base := strings.ToLower(path.Base(name))
	extension := path.Ext(base)
	switch {
	case strings.HasPrefix(base, "dockerfile"), extension == ".dockerfile", base == "containerfile":
		return dockerfile
	case words.Contains(".txt .in", extension) &&
		(strings.Contains(name, "requirements") || strings.Contains(base, "constraints")):
		return requirementsFile
	case words.Contains("uv.lock poetry.lock pdm.lock pipfile.lock pylock.toml", base):
		return lockFile
	case words.Contains("pyproject.toml setup.py setup.cfg pipfile environment.yml environment.yaml", base):
		return manifestFile
	case words.Contains(".yml .yaml", extension) && strings.Contains(base, "compose") &&
		!strings.Contains(base, "composer"):
		return composeFile
	case base == "makefile", extension == ".tf":
		return buildFile
	case base == "airflow.cfg":
		return airflowConfigFile
	}
	return otherFile
}

// listDeploymentFiles returns the files that may describe the deployment of dagDirectory: those in it and in each of
// its ancestors, the nearest first.
func (t *tree) listDeploymentFiles(dagDirectory string) (names []string) {
	for directory := dagDirectory; ; directory = path.Dir(directory) {
		found := t.findDeploymentFiles(directory, 0)
		slices.SortStableFunc(found, func(a, b string) int {
			return cmp.Or(
				strings.Count(a, "/")-strings.Count(b, "/"),
				int(classifyDeploymentFile(a)-classifyDeploymentFile(b)), len(a)-len(b),
			)
		})
		names = append(names, found...)
		if directory == "." {
			return names
		}
	}
}

// findDeploymentFiles searches directory, and the subdirectories whose names suggest deployment files.
func (t *tree) findDeploymentFiles(directory string, depth int) (names []string) {
	const directoryNames = "requirements docker config conf deploy deployment infra terraform"
	const maxDepth = 3
	entries, _ := t.listDirectory(directory)
	for _, entry := range entries {
		name := path.Join(directory, entry.Name())
		switch {
		case !entry.IsDir() && classifyDeploymentFile(name) != otherFile:
			names = append(names, name)
		case entry.IsDir() && depth < maxDepth && (depth > 0 || words.Contains(directoryNames, entry.Name())):
			names = append(names, t.findDeploymentFiles(name, depth+1)...)
		}
	}
	return names
}

// stripComment removes a `#` comment, and surrounding whitespace.
func stripComment(line string) string {
	line, _, _ = strings.Cut(line, "#")
	return strings.TrimSpace(line)
}
