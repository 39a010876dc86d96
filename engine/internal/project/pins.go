package project

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/dagimport"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/scenario"
)

// pin is a line of a deployment file that determines the version of Airflow.
type pin struct {
	version, file string
	line          int
	// isLowerBound is set for a range that is confined to one major version.
	isLowerBound bool
}

// pinParser recognizes pins in lower-case lines.
type pinParser struct {
	exact, lockedName, lockedVersion, astroRuntime, lowerBound *regexp.Regexp
}

func newPinParser() *pinParser {
	const (
		version = `(\d+\.\d+(?:\.\d+)?)`
		// A requirement, or a key of Poetry or Pipenv, up to its operator.
		requirement = `(?:^|[\s"'\[])apache[-_]airflow(?:[-_]core)?(?:\[[^\]]*\])?` +
			`(?:"?\s*=\s*(?:\{.*version\s*=\s*)?["'])?[\s(]*`
	)
	return &pinParser{
		exact: regexp.MustCompile(strings.Join([]string{
			requirement + `={0,3}\s*` + version,
			requirement + `~=?\s*(\d+\.\d+)\.\d+`,
			`apache/airflow:(?:slim-)?` + version,
			`apache/airflow/constraints-` + version,
			`composer-[\d.]+-airflow-` + version,
			`\bairflow_version\s*[:?]?[= ]\s*["']?` + version,
			`\bairflow_image_(?:name|tag):-(?:apache/airflow:)?` + version,
		}, "|")),
		lockedName:    regexp.MustCompile(`^(?:name = "apache-airflow"|"apache-airflow": \{)$`),
		lockedVersion: regexp.MustCompile(`^"?version"?\s*[:=] "=*` + version),
		astroRuntime:  regexp.MustCompile(`(?:astronomer/astro-runtime|astrocr\S*/runtime):(\d+)\.(\d+)([.-])`),
		lowerBound: regexp.MustCompile(
			requirement + `(?:(?:\^|~=)\s*` + version + `|>=\s*(3\.\d+(?:\.\d+)?)|>=\s*` + version + `\s*,\s*<\s*[23])`,
		),
	}
}

// findGroup returns the first group of pattern that matches some text in line.
func findGroup(pattern *regexp.Regexp, line string) string {
	for i, group := range pattern.FindStringSubmatch(line) {
		if i > 0 && group != "" {
			return group
		}
	}
	return ""
}

// parseAstroRuntime returns the Airflow series of an Astro Runtime image. Since Airflow 3, a tag is SERIES-BUILD.
// Before it, each major version from 7 to 13 has one series.
func (p *pinParser) parseAstroRuntime(line string) string {
	groups := p.astroRuntime.FindStringSubmatch(line)
	if groups == nil {
		return ""
	}
	if groups[3] == "-" {
		return groups[1] + "." + groups[2]
	}
	if major, _ := strconv.Atoi(groups[1]); major >= 7 && major <= 13 {
		return "2." + strconv.Itoa(major-2)
	}
	return ""
}

// parseFile returns the first exact pin in text, or else the first lower bound. Its version is empty if there is none.
func (p *pinParser) parseFile(name, text string) pin {
	found, isLocked, isInPackage := pin{file: name}, classifyDeploymentFile(name) == lockFile, false
	for i, line := range splitLines(strings.ToLower(text)) {
		line = stripComment(line)
		version := ""
		switch {
		case isInPackage:
			version = findGroup(p.lockedVersion, line)
		case isLocked:
			isInPackage = strings.Contains(line, `"apache-airflow"`) && p.lockedName.MatchString(line)
		case strings.Contains(line, "runtime:"):
			version = p.parseAstroRuntime(line)
		case strings.Contains(line, "airflow"):
			version = findGroup(p.exact, line)
			if lowerBound := findGroup(p.lowerBound, line); lowerBound != "" && found.version == "" {
				found = pin{lowerBound, name, i + 1, true}
			}
		}
		if version != "" {
			return pin{version, name, i + 1, false}
		}
	}
	return found
}

// findPin returns the first exact pin of deploymentFiles, or else the first lower bound.
func (t *tree) findPin(parser *pinParser, deploymentFiles []string) (lowerBound pin) {
	for _, name := range deploymentFiles {
		text, _ := t.readText(name)
		found := parser.parseFile(name, text)
		if found.version != "" && !found.isLowerBound {
			return found
		}
		if lowerBound.version == "" {
			lowerBound = found
		}
	}
	return lowerBound
}

// findRelease returns the release of the pin or, if that is not supported, the nearest one.
func (p pin) findRelease() (release *scenario.Release, isSupported bool) {
	release, fieldError := scenario.ParseRelease(p.version)
	if fieldError == nil {
		return release, true
	}
	if len(fieldError.Fixes) == 0 {
		return scenario.DefaultRelease, false
	}
	return scenario.FindRelease(fieldError.Fixes[0]), false
}

// choosePinnedRelease returns the release of the first pin, and reports the pins that it does not satisfy.
func (t *tree) choosePinnedRelease(pins []pin) ReleaseChoice {
	first := pins[0]
	release, isSupported := first.findRelease()
	arguments := []any{"release", release.Name, "version", first.version, "path", first.file}
	reason := message.New("project_import.release.pin", arguments...)
	switch {
	case first.isLowerBound:
		release = release.GetSeries()
		reason = message.New("project_import.release.range", "release", release.Name, "path", first.file)
	case !isSupported:
		reason = message.New("project_import.release.unsupported", arguments...)
		t.addNote(dagimport.LevelWarning, first.file, first.line, reason)
	}
	for _, other := range pins[1:] {
		if otherRelease, _ := other.findRelease(); otherRelease.GetSeries() != release.GetSeries() {
			t.addNote(dagimport.LevelWarning, other.file, other.line, message.New(
				"project_import.release.conflict",
				"release", release.Name, "version", other.version, "path", other.file,
			))
		}
	}
	return ReleaseChoice{Release: release, Source: "pin", File: first.file, Line: first.line, Reason: reason}
}
