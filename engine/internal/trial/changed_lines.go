package trial

import (
	"slices"
	"strconv"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/input"
	"github.com/dagtime/dagtime/engine/scenario"
)

// maxChangedTemplates limits the templates in the result of FormatChangedLines.
const maxChangedTemplates = 3

// FormatChangedLines returns the Python lines of the DAG arguments in which after differs from before, and
// those of the templates of the first task that differs. Both must have the same tasks.
func FormatChangedLines(before, after *scenario.DAG) string {
	var lines, templates []string
	if input.FormatCompleteSchedule(before.Schedule) != input.FormatCompleteSchedule(after.Schedule) {
		lines = append(lines, "schedule="+FormatPythonSchedule(after.Schedule)+",")
	}
	if start := after.StartDate; start != nil && !start.IsRelative && isChanged(before.StartDate, start) {
		lines = append(lines, "start_date="+input.FormatPythonDate(start.Wall, after.Timezone)+",")
	}
	if isChanged(before.Catchup, after.Catchup) {
		lines = append(lines, FormatPythonCatchup(*after.Catchup))
	}
	if isChanged(before.MaxActiveRuns, after.MaxActiveRuns) {
		lines = append(lines, "max_active_runs="+strconv.Itoa(*after.MaxActiveRuns)+",")
	}
	for i := 0; i < len(after.Tasks) && templates == nil; i++ {
		for j, source := range after.Tasks[i].Templates {
			isEdited := source != before.Tasks[i].Templates[j]
			if isEdited && len(templates) < maxChangedTemplates {
				templates = appendChangedLines(templates, before.Tasks[i].Templates[j], source)
			}
		}
	}
	return strings.Join(append(lines, templates[:min(len(templates), maxChangedTemplates)]...), "\n")
}

// appendChangedLines appends each line of edited that differs from that of original, unless lines contains it.
func appendChangedLines(lines []string, original, edited string) []string {
	originalLines := strings.Split(original, "\n")
	for i, line := range strings.Split(edited, "\n") {
		isEdited := i >= len(originalLines) || line != originalLines[i]
		line = strings.TrimSpace(line)
		if isEdited && !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	return lines
}

// isChanged reports whether after is set and differs from before.
func isChanged[T comparable](before, after *T) bool {
	return after != nil && (before == nil || *before != *after)
}
