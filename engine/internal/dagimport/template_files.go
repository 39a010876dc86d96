package dagimport

import (
	"path"
	"slices"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/message"
	py "github.com/dagtime/dagtime/engine/internal/python"
	"github.com/dagtime/dagtime/engine/internal/python/syntax"
	"github.com/dagtime/dagtime/engine/scenario"
)

// maxIncludeDepth limits nested `{% include %}` tags.
const maxIncludeDepth = 5

// listSearchPath returns the directory of the DAG file, followed by template_searchpath. isComplete is false if that
// is not fully known.
func (d dagConverter) listSearchPath() (directories []string, isComplete bool) {
	directories = []string{path.Dir(d.loader.toAbsolutePath(d.file.path))}
	searchPath := firstNonNil(d.lookupEntry(d.source.arguments, "template_searchpath"), py.None)
	items, isSequence := asSequence(d.thread, searchPath)
	if !isSequence && searchPath != py.None {
		items = []value{searchPath}
	}
	err := d.thread.Try(func() {
		for _, item := range items {
			directories = append(directories, convertToPath(item))
		}
	})
	return directories, err == nil && d.findUnknown(searchPath) == nil
}

// loadTemplateFile returns the source that Jinja's FileSystemLoader finds for name, if kind is regularFile.
func (d dagConverter) loadTemplateFile(name string) (source string, kind fileKind) {
	directories, isComplete := d.listSearchPath()
	if slices.Contains(strings.Split(name, "/"), "..") {
		return "", missingFile
	}
	for _, directory := range directories {
		d.thread.AddSteps(stepsPerAccess)
		switch projectPath, kind := d.loader.findFile(path.Join(directory, name)); kind {
		case regularFile:
			source, err := d.loader.getTemplateSource(projectPath)
			if err != nil {
				return "", unknownFile
			}
			d.thread.AddSteps(len(source) / bytesPerStep)
			return source, regularFile
		case unknownFile:
			isComplete = false
		}
	}
	if !isComplete {
		return "", unknownFile
	}
	return "", missingFile
}

// getTemplateSource caches each file, so that the tasks that use it share one string.
func (l *Loader) getTemplateSource(projectPath string) (string, error) {
	if source, isCached := l.templateSources[projectPath]; isCached {
		return source, nil
	}
	source, err := l.readTextFile(projectPath)
	if err == nil && len(source) <= scenario.MaxTemplateBytes {
		l.templateSources[projectPath] = source
	}
	return source, err
}

// resolveTemplateFiles returns argument.texts with the content of each template file that the argument names, and with
// included files in place of their tags. For an operator whose template_ext is unknown, it assumes SQL files.
func (d dagConverter) resolveTemplateFiles(t *task, argument operatorArgument) []string {
	isRendered, isCertain := d.isTemplateField(t, argument.name)
	if !isRendered || d.signatures["BaseOperator"][argument.name] != 0 {
		return argument.texts
	}
	texts := slices.Clone(argument.texts)
	d.walkArgument(argument.value, func(part value) {
		name, _ := part.(string)
		isAssumed := !isCertain && (strings.HasSuffix(name, ".sql") || strings.HasSuffix(name, ".hql"))
		if !strings.Contains(name, ".") || hasJinja(name) || !isAssumed && d.findTemplateExtension(t, name) == "" {
			return
		}
		source, kind := "", unknownFile
		if !strings.Contains(name, unknownPlaceholder) {
			source, kind = d.loadTemplateFile(name)
		}
		if kind == regularFile && hasJinja(source) {
			texts = append(texts, source)
		} else if kind != regularFile && !isAssumed {
			d.reportTemplateFile(name, kind, argument.span)
		}
	})
	for i, text := range texts {
		texts[i] = d.expandIncludes(text, maxIncludeDepth)
	}
	return texts
}

func (d dagConverter) reportTemplateFile(name string, kind fileKind, span syntax.Span) {
	name = scenario.TruncateText(strings.ReplaceAll(name, unknownPlaceholder, "…"))
	if kind == missingFile {
		d.addNote(LevelWarning, span, message.New("project_import.template_not_found", "path", name))
	} else if !strings.HasSuffix(name, ".txt") { // A virtual environment's requirements rarely contain Jinja.
		d.addNote(LevelInfo, span, message.New("project_import.template_not_read", "path", name))
	}
}

// expandIncludes replaces each `{% include "name" %}` with that file. It leaves any other form of the tag.
func (d dagConverter) expandIncludes(source string, depth int) string {
	if depth == 0 || !strings.Contains(source, "include") || strings.Contains(source, "endraw") {
		return source
	}
	parts := strings.Split(source, "{%")
	for i := 1; i < len(parts); i++ {
		tag, rest, isClosed := strings.Cut(parts[i], "%}")
		parts[i] = "{%" + parts[i]
		tagParts := strings.Fields(tag)
		if !isClosed || len(tagParts) != 2 || tagParts[0] != "include" || !strings.ContainsAny(tagParts[1][:1], `"'`) {
			continue
		}
		included, kind := d.loadTemplateFile(strings.Trim(tagParts[1], tagParts[1][:1]))
		if kind == regularFile && len(included) <= scenario.MaxTemplateBytes {
			// Jinja drops a template's last newline.
			parts[i] = d.expandIncludes(strings.TrimSuffix(included, "\n"), depth-1) + rest
			d.thread.AddSteps(len(parts[i]) / bytesPerStep)
		}
	}
	return strings.Join(parts, "")
}
