package main

import (
	"bytes"
	"io/fs"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/spf13/cobra"

	"github.com/dagtime/dagtime/engine"
)

var (
	directivePrefix = regexp.MustCompile(`(?i)#\s*dagtime\s*:\s*`)
	ignoreDirective = regexp.MustCompile(`(?i)^ignore(-file)?\s*\[([^\]]*)\]`)
)

// suppression is a "# dagtime: ignore[id]" comment.
type suppression struct {
	engine.Comment
	ids         []string
	isWholeFile bool
	// err is set for an invalid directive.
	err error
}

// filter selects the findings that the flags, the configuration and the comments ignore.
type filter struct {
	ids       []string
	idsByGlob map[string][]string
	// suppressions caches the directives of each file that has been read.
	suppressions map[string][]suppression
	ignoredCount int
	app          *app
}

func (a *app) addIgnoreFlag(command *cobra.Command) {
	a.addLocalFlag(command, &a.flags.ignore, flagSpec{
		name: "ignore", placeholder: "ID", helpID: "cli.flag.ignore", choices: a.listRuleIDs(),
	})
}

func (a *app) newFilter(c *config) (*filter, error) {
	flagIDs, err := a.parseRuleIDs(a.flags.ignore)
	if err != nil {
		return nil, labelError("--ignore", err)
	}
	configIDs, err := a.parseRuleIDs(c.Ignore)
	if err != nil {
		return nil, labelError(c.formatKey("ignore"), err)
	}
	f := &filter{
		app: a, ids: slices.Concat(flagIDs, configIDs), idsByGlob: map[string][]string{},
		suppressions: map[string][]suppression{},
	}
	for _, glob := range slices.Sorted(maps.Keys(c.PerFileIgnores)) {
		ids, err := a.parseRuleIDs(c.PerFileIgnores[glob])
		if !doublestar.ValidatePattern(glob) {
			err = a.newError("cli.error.glob", "text", glob)
		}
		if err != nil {
			return nil, labelError(c.formatKey("per-file-ignores"), err)
		}
		if !strings.Contains(glob, "/") {
			glob = "**/" + glob
		}
		f.idsByGlob[c.resolvePath(glob)] = append(f.idsByGlob[c.resolvePath(glob)], ids...)
	}
	return f, nil
}

// parseRuleIDs parses lists of finding ids, each separated by commas or spaces.
func (a *app) parseRuleIDs(lists []string) (ids []string, err error) {
	for text := range strings.FieldsSeq(strings.ReplaceAll(strings.Join(lists, ","), ",", " ")) {
		id, err := a.engine.ParseChoice(strings.ReplaceAll(text, "_", "-"), a.listRuleIDs())
		if err != nil {
			return nil, err
		}
		ids = append(ids, id)
	}
	return ids, nil
}

// readSuppressions returns the directives of file.
func (f *filter) readSuppressions(p *project, file string) []suppression {
	suppressions, isCached := f.suppressions[file]
	if !isCached {
		suppressions = mapSlice(readDirectiveComments(p.fsys, file), f.app.parseSuppression)
		f.suppressions[file] = suppressions
	}
	return suppressions
}

// listInvalidDirectives returns a finding for each invalid directive in the selected DAG files and in the files of
// findings.
func (f *filter) listInvalidDirectives(p *project, findings []engine.Diagnostic) (invalid []engine.Diagnostic) {
	files := slices.DeleteFunc(slices.Clone(p.result.Project.DAGFiles), func(file string) bool {
		return !p.isSelected(file)
	})
	for _, d := range findings {
		files = append(files, d.File)
	}
	slices.Sort(files)
	for _, file := range slices.Compact(files) {
		for _, s := range f.readSuppressions(p, file) {
			if s.err != nil {
				invalid = append(invalid, engine.Diagnostic{
					ID: ruleInvalidIgnore, Severity: severityError, File: file, Line: s.Line,
					Title: f.app.formatError(s.err),
				})
			}
		}
	}
	return invalid
}

// readDirectiveComments returns the "# dagtime:" comments of a Python file. The import reports a file that it cannot
// read, so that has none.
func readDirectiveComments(fsys fs.FS, file string) []engine.Comment {
	const maxBytes = 16 << 20
	info, err := fs.Stat(fsys, file)
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxBytes {
		return nil
	}
	data, _ := fs.ReadFile(fsys, file)
	if !bytes.Contains(bytes.ToLower(data), []byte("dagtime")) {
		return nil
	}
	return slices.DeleteFunc(engine.ListComments(string(data)), func(comment engine.Comment) bool {
		return !directivePrefix.MatchString(comment.Text)
	})
}

func (a *app) parseSuppression(comment engine.Comment) suppression {
	match := ignoreDirective.FindStringSubmatch(directivePrefix.Split(comment.Text, 2)[1])
	if match == nil || strings.Trim(match[2], " ,") == "" {
		return suppression{Comment: comment, err: a.newError("cli.error.directive")}
	}
	ids, err := a.parseRuleIDs([]string{match[2]})
	return suppression{comment, ids, match[1] != "", err}
}

// newPredicate returns a function that reports whether a diagnostic of p is ignored, and counts those that are.
func (f *filter) newPredicate(p *project) func(engine.Diagnostic) bool {
	return func(d engine.Diagnostic) bool {
		dag := p.findDAG(d.DagID)
		isIgnored := slices.Contains(f.ids, d.ID) || f.isIgnoredAt(p, d.ID, d.File, d.Line) ||
			dag != nil && f.isIgnoredAt(p, d.ID, dag.File, dag.Line)
		if isIgnored {
			f.ignoredCount++
		}
		return isIgnored
	}
}

// describeIgnored returns a sentence with f.ignoredCount, unless that is 0.
func (f *filter) describeIgnored() engine.Text {
	if f.ignoredCount == 0 {
		return nil
	}
	return f.app.localize("cli.ignored", "count", f.ignoredCount)
}

func (f *filter) isIgnoredAt(p *project, id, file string, line int) bool {
	for glob, ids := range f.idsByGlob {
		if slices.Contains(ids, id) && doublestar.MatchUnvalidated(glob+"/**", file) {
			return true
		}
	}
	return slices.ContainsFunc(f.readSuppressions(p, file), func(s suppression) bool {
		return slices.Contains(s.ids, id) && (s.isWholeFile || s.FirstLine <= line && line <= s.LastLine)
	})
}
