package engine

import (
	"fmt"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/export"
	"github.com/dagtime/dagtime/engine/internal/svg"
)

type (
	// MarkdownBuilder builds a document from Text values, escaped for GitHub, MkDocs and MyST. Its zero value is empty.
	MarkdownBuilder = export.Markdown
	// CSVBuilder builds a file whose cells no spreadsheet evaluates as formulas.
	CSVBuilder = export.CSV
	// MarkdownLine is a paragraph or a cell. A Text is assignable to it.
	MarkdownLine = export.Line
	// MarkdownLink is an argument of MarkdownBuilder.WriteLinks.
	MarkdownLink = export.Link
)

// CollapseLines replaces each line break in text with an arrow, and any other control character with a space.
func CollapseLines(text string) string { return export.CollapseLines(text) }

// AddDarkScheme returns lightSVG, an image exported with the theme "light", with a style sheet that applies the dark
// theme's colours on a page whose colour scheme is dark.
func AddDarkScheme(lightSVG string) string {
	var rules strings.Builder
	for color, light := range svg.LightPalette.Colors {
		if dark := svg.DarkPalette.Colors[color]; dark != light {
			fmt.Fprintf(&rules, `[fill="%s"]{fill:%s}[stroke="%[1]s"]{stroke:%[2]s}`, light, dark)
		}
	}
	body, suffix, _ := strings.CutLast(lightSVG, "</svg>")
	return body + "<style>@media (prefers-color-scheme:dark){" + rules.String() + "}</style></svg>" + suffix
}
