package main

import (
	"strconv"
	"strings"

	"github.com/dagtime/dagtime/engine"
)

// printAnnotations prints a GitHub Actions workflow command for each of diagnostics.
func (a *app) printAnnotations(s *source, diagnostics []engine.Diagnostic) {
	dataEscaper := strings.NewReplacer("%", "%25", "\n", "%0A")
	propertyEscaper := strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
	for _, d := range diagnostics {
		level, properties := d.Severity, "title=dagtime "+d.ID
		if level == severityNote {
			level = "notice"
		}
		if d.File != "" {
			properties += ",file=" + propertyEscaper.Replace(engine.CollapseLines(s.formatRepositoryPath(d.File)))
		}
		if d.File != "" && d.Line > 0 {
			properties += ",line=" + strconv.Itoa(d.Line)
		}
		// The log shows only the message, so it repeats the location.
		location := engine.CollapseLines(formatLocation(s.formatRepositoryPath(d.File), d.Line))
		message := strings.TrimPrefix(location+": "+a.formatPlainDiagnostic(d), ": ")
		a.stdout.PrintRaw("::" + level + " " + properties + "::" + dataEscaper.Replace(message) + "\n")
	}
}
