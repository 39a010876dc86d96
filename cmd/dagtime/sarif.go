package main

import (
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dagtime/dagtime/engine"
)

const sarifSchema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"

// object is a JSON object.
type object = map[string]any

// buildSARIF returns a SARIF 2.1.0 log. The findings are its results. The summary and notes are its notifications.
func (a *app) buildSARIF(report *checkReport, notes []engine.Diagnostic) object {
	ruleIDs := a.listRuleIDs()
	rules := mapSlice(a.listRules(), func(rule engine.Rule) object {
		text := object{"text": rule.Title.String()}
		return object{"id": rule.ID, "shortDescription": text, "fullDescription": text, "help": text}
	})
	results := mapSlice(report.findings, func(d engine.Diagnostic) object {
		result := a.buildSARIFEntry(report.source, d)
		result["ruleId"], result["ruleIndex"] = d.ID, slices.Index(ruleIDs, d.ID)
		return result
	})
	summary := engine.Diagnostic{Severity: severityNote, Title: a.joinSentences(report.summary...)}
	notifications := mapSlice(slices.Concat(notes, []engine.Diagnostic{summary}), func(d engine.Diagnostic) object {
		return a.buildSARIFEntry(report.source, d)
	})
	return object{"$schema": sarifSchema, "version": "2.1.0", "runs": []object{{
		"tool":    object{"driver": object{"name": "dagtime", "semanticVersion": version, "rules": rules}},
		"results": results,
		"invocations": []object{
			{"executionSuccessful": a.exitStatus != exitError, "toolExecutionNotifications": notifications},
		},
	}}}
}

// buildSARIFEntry returns the properties that a result and a notification share.
func (a *app) buildSARIFEntry(s *source, d engine.Diagnostic) object {
	// In a SARIF message, braces are placeholders and "[text](target)" is a link.
	text := strings.NewReplacer("{", "{{", "}", "}}", "](", "] (").Replace(a.formatPlainDiagnostic(d))
	entry := object{"level": d.Severity, "message": object{"text": text}}
	if d.File == "" {
		return entry
	}
	location := object{"artifactLocation": object{"uri": formatFileURI(s.formatRepositoryPath(d.File))}}
	if d.Line > 0 {
		location["region"] = object{"startLine": d.Line}
	}
	entry["locations"] = []object{{"physicalLocation": location}}
	return entry
}

func formatFileURI(name string) string {
	if filepath.IsAbs(name) {
		return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(name, "/")}).String()
	}
	return (&url.URL{Path: name}).String()
}
