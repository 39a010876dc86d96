// Package export converts a simulated scenario to links, SVG, Markdown, CSV and JSON.
package export

import (
	"cmp"
	"strconv"

	"github.com/dagtime/dagtime/engine/internal/explain"
	"github.com/dagtime/dagtime/engine/internal/link"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/session"
	"github.com/dagtime/dagtime/engine/internal/table"
	"github.com/dagtime/dagtime/engine/scenario"
)

// Options selects an export format and its settings, with the JSON keys of the page's request. A zero field selects its
// default.
type Options struct {
	Format string `json:"format"`
	// Pairs are the session's form keys with the current view keys.
	Pairs []link.Pair `json:"pairs"`
	// Base is the URL of the page that links open.
	Base    string `json:"base"`
	FromNow bool   `json:"fromNow"`
	Inputs  bool   `json:"inputs"`
	Theme   string `json:"theme"`
	Width   int    `json:"width"`
	Height  int    `json:"height"`
	Rows    int    `json:"rows"`
	// WholeTemplates turns off the redaction of links.
	WholeTemplates bool `json:"wholeTemplates"`
	// Language is the `lang` key of links. If it is empty, the page uses the browser's language.
	Language string `json:"language"`
	// Preview limits a CSV to csvPreviewRows rows. The notes still describe the complete file.
	Preview bool `json:"preview"`
	// Now is in seconds since the Unix epoch.
	Now int64 `json:"now"`
}

// Document is the result of an export.
type Document struct {
	Text string
	// Notes report truncated content and links that may stop working.
	Notes []message.Message
	// Width and Height are in pixels. They are zero for formats without a size.
	Width, Height float64
}

// exporter contains the state that all formats share.
type exporter struct {
	Options
	session   *session.Session
	catalogue message.Catalogue
	history   *scheduler.History
	table     *table.Table
	headline  explain.Headline
	// selected is the index of the selected run, or -1.
	selected int
}

// BuildDocument exports s, whose simulation must have finished, in options.Format.
func BuildDocument(s *session.Session, catalogue message.Catalogue, options Options) (Document, error) {
	x := &exporter{Options: options, session: s, catalogue: catalogue}
	x.history = s.FindHistory(x.GetKey("dag"))
	x.table, x.headline = s.GetTable(x.history), explain.NewHeadline(s.Simulation, x.history)
	x.selected = x.headline.RunIndex
	if run := x.parseIndexKey("run"); run >= 0 && run < x.history.Runs.Len() {
		x.selected = run
	}
	switch options.Format {
	case "link", "embed", "iframe":
		return x.exportShareLink()
	case "markdown":
		return x.exportMarkdown()
	case "csv":
		return x.exportCSV()
	case "svg":
		return x.exportSVG()
	case "scenario":
		return x.exportScenarioFile()
	}
	return Document{}, message.NewFieldError("engine.bad_request", "detail", options.Format)
}

// GetKey returns the value of the pair with name, or "".
func (o *Options) GetKey(name string) string {
	for _, pair := range o.Pairs {
		if pair.Key == name {
			return pair.Value
		}
	}
	return ""
}

// parseIndexKey converts the 1-based view key name to an index. It returns -1 if the key is absent or invalid.
func (x *exporter) parseIndexKey(name string) int {
	number, _ := strconv.Atoi(x.GetKey(name))
	return max(number, 0) - 1
}

// validateRange returns value, or fallback if value is 0. It fails if the result is outside [minValue, maxValue].
func validateRange(name string, value, fallback, minValue, maxValue int) (int, *message.FieldError) {
	value = cmp.Or(value, fallback)
	if value < minValue || value > maxValue {
		return 0, message.NewFieldError("export.out_of_range", "name", name, "min", minValue, "max", maxValue).
			WithField(name)
	}
	return value, nil
}

// formatLine localizes sentences and joins them with the language's separator.
func (x *exporter) formatLine(sentences ...message.Message) (line Line) {
	for i, sentence := range sentences {
		if i > 0 {
			line = append(line, x.catalogue.FormatParts(message.New("list.gap"))...)
		}
		line = append(line, x.catalogue.FormatParts(sentence)...)
	}
	return line
}

// describeFormInput returns a message for pair, with its value truncated to maxLength runes.
func describeFormInput(pair link.Pair, maxLength int) message.Message {
	return message.New("export.input", "key", pair.Key, "value", scenario.TruncateRunes(pair.Value, maxLength))
}

func checkTheme(theme string) *message.FieldError {
	if theme == "" || theme == "light" || theme == "dark" {
		return nil
	}
	return scenario.NewInvalidChoiceError(theme, []string{"light", "dark"}).WithField("theme")
}
