package dagwrite

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/input"
	py "github.com/dagtime/dagtime/engine/internal/python"
	"github.com/dagtime/dagtime/engine/internal/python/syntax"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// quoteString returns text as a Python string literal. Every escape that strconv.Quote emits is valid Python.
func quoteString(text string) string {
	written := strconv.Quote(strings.ToValidUTF8(text, "\uFFFD"))
	if strings.Contains(text, `"`) && !strings.Contains(text, "'") {
		return "'" + strings.ReplaceAll(written[1:len(written)-1], `\"`, `"`) + "'"
	}
	return written
}

func quoteStrings(texts []string) []string {
	items := make([]string, len(texts))
	for i, text := range texts {
		items[i] = quoteString(text)
	}
	return items
}

// listIdentifiers returns the identifiers in code, excluding attribute names.
func listIdentifiers(code string) []string {
	var names []string
	tokens := syntax.Tokenize(code, 0, syntax.Python, "")
	for i, token := range tokens {
		if token.Kind == syntax.Word && (i == 0 || tokens[i-1].Text != ".") {
			names = append(names, token.Text)
		}
	}
	return names
}

// formatValue returns the value of a DAG's or a task's key as Python, or "" if it is not a plain value.
// Dates are in timezone, or naive if that is nil.
func (w *writer) formatValue(member scenario.Member, timezone *tz.Zone) string {
	switch value := member.Value.(type) {
	case string:
		return quoteString(value)
	case bool:
		return py.Repr(&py.Thread{}, value)
	case int:
		if strings.HasSuffix(member.Key, "_delay") || strings.HasSuffix(member.Key, "_timeout") {
			return w.addImportsFor(input.FormatTimedelta(value))
		}
		return strconv.Itoa(value)
	case scenario.Date:
		return w.addImportsFor(formatDate(value, timezone))
	case json.RawMessage:
		return w.formatJSON(value)
	}
	return ""
}

func formatDate(date scenario.Date, timezone *tz.Zone) string {
	switch {
	case !date.IsRelative:
		return input.FormatPythonDate(date.Wall, timezone)
	case date.Base == scenario.UTCMidnight: // Airflow 3 has no days_ago.
		date.Base = scenario.LocalMidnight
		return input.FormatDateWithZone(date, tz.UTC)
	case timezone != nil:
		return input.FormatDateWithZone(date, timezone)
	case date.Base == scenario.LocalMidnight:
		day := "datetime.today() - timedelta(days=" + strconv.Itoa(date.DaysAgo) + ")"
		return "datetime.combine(" + day + ", datetime.min.time())"
	}
	return input.FormatDate(date)
}

// formatJSON returns valid JSON as Python, with UNKNOWN for what scenario.UnknownMarker marks.
func (w *writer) formatJSON(text []byte) (code string) {
	thread := &py.Thread{}
	// Decoding has checked the limits.
	_ = thread.Run(func() { code = w.formatLiteral(thread, py.LoadJSON(thread, string(text))) })
	return code
}

func (w *writer) formatLiteral(thread *py.Thread, literal py.Value) string {
	var items []string
	switch literal := literal.(type) {
	case string:
		return quoteString(literal)
	case *py.List:
		for _, item := range literal.Items {
			items = append(items, w.formatLiteral(thread, item))
		}
		return "[" + strings.Join(items, ", ") + "]"
	case *py.Dict:
		pairs := literal.ListPairs(thread)
		for _, pair := range pairs {
			entry, _ := pair.(py.Tuple)
			key, item := entry[0], entry[1]
			if key != scenario.UnknownMarker {
				items = append(items, w.formatLiteral(thread, key)+": "+w.formatLiteral(thread, item))
				continue
			}
			w.hasUnknownValue = true
			if len(pairs) == 1 {
				return "UNKNOWN"
			}
			items = slices.Insert(items, 0, "**UNKNOWN") // First, so that it cannot override a known key.
		}
		return "{" + strings.Join(items, ", ") + "}"
	}
	return py.Repr(thread, literal)
}
