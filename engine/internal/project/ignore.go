package project

import (
	"io/fs"
	"path"
	"regexp"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/dagimport"
	"github.com/dagtime/dagtime/engine/scenario"
)

const ignoreFileName = ".airflowignore"

// ignoreRule is a line of an .airflowignore file.
type ignoreRule struct {
	pattern *regexp.Regexp
	// base is the directory that paths are relative to. It is empty if only the base name is matched.
	base                               string
	isGlob, isNegated, isDirectoryOnly bool
}

// parseIgnoreFile returns the rules of the file in directory, and the numbers of the lines that are invalid.
// A regular expression is relative to dagDirectory even in a nested file.
func parseIgnoreFile(text, directory, dagDirectory string, usesGlobs bool) (rules []ignoreRule, invalidLines []int) {
	for i, line := range splitLines(text) {
		if beforeComment, _, hasComment := strings.Cut(line, "#"); hasComment {
			line = strings.TrimRight(beforeComment, " \t")
		}
		rule, expression := ignoreRule{base: dagDirectory}, line
		if usesGlobs {
			rule, expression = parseGlob(line, directory)
		}
		if expression == "" {
			continue
		}
		rule.pattern, _ = regexp.Compile(expression)
		if rule.pattern == nil {
			invalidLines = append(invalidLines, i+1)
		} else {
			rules = append(rules, rule)
		}
	}
	return rules, invalidLines
}

// parseGlob translates a gitignore pattern to a regular expression, which is empty if the pattern has no effect.
func parseGlob(line, directory string) (rule ignoreRule, expression string) {
	if !strings.HasSuffix(line, `\ `) {
		line = strings.TrimRight(line, " \t")
	}
	glob, isNegated := strings.CutPrefix(line, "!")
	glob, isDirectoryOnly := strings.CutSuffix(glob, "/")
	rule = ignoreRule{isGlob: true, isNegated: isNegated, isDirectoryOnly: isDirectoryOnly}
	if glob == "" {
		return rule, ""
	}
	if strings.Contains(glob, "/") {
		rule.base = directory
	}
	expression = "^"
	segments := strings.Split(strings.TrimPrefix(glob, "/"), "/")
	for i, segment := range segments {
		isLast := i == len(segments)-1
		switch {
		case segment == "**" && isLast && isDirectoryOnly && strings.Trim(glob, "*/") == "":
			return rule, "/"
		case segment == "**" && isLast:
			return rule, expression
		case segment == "**":
			expression += "(?:.+/)?"
		case isLast && !isDirectoryOnly:
			expression += translateSegment(segment) + "(?:/|$)"
		default:
			expression += translateSegment(segment) + "/"
		}
	}
	return rule, expression
}

// translateSegment returns an invalid expression for an unclosed bracket or a trailing backslash.
func translateSegment(segment string) string {
	if segment == "*" {
		return "[^/]+"
	}
	var expression strings.Builder
	for i := 0; i < len(segment); i++ {
		switch character := segment[i]; character {
		case '*':
			expression.WriteString("[^/]*")
		case '?':
			expression.WriteString("[^/]")
		case '[':
			class, length := translateClass(segment[i+1:])
			expression.WriteString(class)
			i += length
		case '\\':
			i++
			if i == len(segment) {
				return "("
			}
			fallthrough
		default:
			expression.WriteString(regexp.QuoteMeta(segment[i : i+1]))
		}
	}
	return expression.String()
}

// translateClass translates the character class whose opening bracket precedes text, and returns its length in text.
func translateClass(text string) (class string, length int) {
	class, members := "[", text
	if strings.HasPrefix(text, "!") || strings.HasPrefix(text, "^") {
		class, members = "[^", text[1:]
	}
	end := strings.IndexByte(members[min(1, len(members)):], ']') + 1 // A bracket is a member if it comes first.
	if end == 0 {
		return "(", len(text)
	}
	return class + strings.ReplaceAll(members[:end], `\`, `\\`) + "]", len(text) - len(members) + end + 1
}

// isIgnored applies rules to the file or directory at name. The last rule that matches decides.
func isIgnored(rules []ignoreRule, name string, isDir bool, release *scenario.Release) bool {
	isExcluded := false
	for _, rule := range rules {
		if rule.isDirectoryOnly && !isDir && release.DirectoryGlobsExcludeFiles {
			continue
		}
		subject := path.Base(name)
		if rule.base != "" {
			subject = strings.TrimPrefix(name, rule.base+"/")
		}
		if isDir && rule.isGlob && (rule.isDirectoryOnly || release.GlobsSeeTrailingSlash) {
			subject += "/"
		}
		if rule.pattern.MatchString(subject) {
			isExcluded = !rule.isNegated
		}
	}
	return isExcluded
}

// ignoreFiles applies the files called fileName in top and under it to single paths. It is safe for concurrent use.
type ignoreFiles struct {
	fsys          fs.FS
	fileName, top string
	usesGlobs     bool
	release       *scenario.Release
}

// excludes reports whether the file at name, or one of its directories, is ignored.
func (f ignoreFiles) excludes(name string) bool {
	var rules []ignoreRule
	current := "."
	for part := range strings.SplitSeq(name, "/") {
		text, _ := dagimport.ReadText(f.fsys, path.Join(current, f.fileName))
		if isWithin(current, f.top) && len(text) <= MaxIgnoreBytes {
			added, _ := parseIgnoreFile(text, current, f.top, f.usesGlobs)
			rules = append(rules, added...)
		}
		current = path.Join(current, part)
		if isIgnored(rules, current, current != name, f.release) {
			return true
		}
	}
	return false
}
