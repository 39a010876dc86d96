package export

import (
	"math"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/svg"
)

// StandaloneMargin is the horizontal margin of a Standalone, in pixels.
const StandaloneMargin = 24

const maxBrokenLineCount = 4

// Standalone is a self-contained SVG image with a headline, a drawing and its inputs.
type Standalone struct {
	Palette *svg.Palette
	Width   float64
	// The fields are in drawing order. Inputs and Summary are below Drawing.
	Title, Answer, Errors, Warnings Line
	Reasons, Limits                 []Line
	Inputs, Summary                 Line
	// Drawing is an SVG document whose width is Width minus both margins.
	Drawing       string
	DrawingHeight float64
}

// Draw returns the SVG document and its height.
func (s Standalone) Draw() (document string, height float64) {
	canvas, y := &svg.Canvas{Palette: s.Palette}, StandaloneMargin-4.0
	addParagraph := func(paragraph Line, size float64, color svg.Color) {
		font := svg.Font{Size: size, Color: color}
		y = drawParagraph(canvas, StandaloneMargin, y, s.Width-2*StandaloneMargin, paragraph, font)
	}
	addParagraph(s.Title, 14, svg.Muted)
	addParagraph(s.Answer, min(20, 12+s.Width/100), svg.Foreground)
	y += 4
	addParagraph(s.Errors, 13, svg.Danger)
	addParagraph(s.Warnings, 13, svg.Warn)
	for _, reason := range s.Reasons {
		addParagraph(reason, 13, svg.Muted)
	}
	for _, limit := range s.Limits {
		addParagraph(limit, 13, svg.Warn)
	}
	y += 16

	canvas.BeginTranslation(StandaloneMargin, y)
	canvas.WriteRaw(s.Drawing)
	canvas.EndGroup()

	y = math.Round(y+s.DrawingHeight) + 10
	lineY := svg.AlignToPixel(y)
	canvas.DrawLine(StandaloneMargin, lineY, s.Width-StandaloneMargin, lineY, svg.Style{Stroke: svg.Border})
	y += 10
	addParagraph(s.Inputs, 12, svg.Foreground)
	y += 2
	addParagraph(s.Summary, 12, svg.Muted)
	height = y + StandaloneMargin - 8
	description := strings.TrimSpace(joinParts(s.Inputs) + " " + joinParts(s.Summary))
	return canvas.RenderDocument(s.Width, height, joinParts(s.Answer), description), height
}

func joinParts(line Line) (text string) {
	for _, part := range line {
		text += part.Text
	}
	return text
}

// drawParagraph draws paragraph at (left, top) and returns the y coordinate of its bottom. The SVG renderer
// positions the styled spans within a line.
func drawParagraph(canvas *svg.Canvas, left, top, width float64, paragraph Line, font svg.Font) float64 {
	for _, line := range wrapParagraph(paragraph, width, font) {
		pitch := math.Round(font.Size * 1.45)
		canvas.WriteRaw(`<text xml:space="preserve"`)
		canvas.WriteNumber("x", left)
		canvas.WriteNumber("y", math.Round(top+pitch/2+font.Size*0.35))
		canvas.WriteNumber("font-size", font.Size)
		canvas.WriteAttribute("fill", canvas.Palette.Colors[font.Color])
		canvas.WriteRaw(">")
		for _, part := range line {
			canvas.WriteRaw("<tspan")
			if part.Code {
				canvas.WriteAttribute("font-family", canvas.Palette.Mono)
				canvas.WriteNumber("font-size", applyStyle(font, part).Size)
			}
			if part.Strong {
				canvas.WriteRaw(` font-weight="600"`)
			}
			canvas.WriteRaw(">" + svg.Escape(part.Text) + "</tspan>")
		}
		canvas.WriteRaw("</text>")
		top += pitch
	}
	return top
}

func applyStyle(f svg.Font, part message.Part) svg.Font {
	f.Mono, f.Bold = part.Code, part.Strong
	if part.Code {
		f.Size *= 0.92
	}
	return f
}

// wrapParagraph breaks paragraph into lines of at most width. A word or a code span is broken only if it exceeds
// width, and is truncated after maxBrokenLineCount lines.
func wrapParagraph(paragraph Line, width float64, font svg.Font) (lines []Line) {
	var line Line
	used := 0.0
	for i, part := range paragraph {
		styled := applyStyle(font, part)
		for remainder := CollapseLines(part.Text); remainder != ""; {
			word := remainder
			if !part.Code {
				word = findFirstWord(remainder)
			}
			remainder, word = remainder[len(word):], styled.TruncateText(word, maxBrokenLineCount*width)
			if head, isCut := strings.CutSuffix(styled.TruncateText(word, width), "…"); isCut && head != "" &&
				styled.MeasureText(word) > width {
				word, remainder = head, word[len(head):]+remainder
			}
			trimmed := strings.TrimRight(word, " ")
			requiredWidth := styled.MeasureText(trimmed)
			if remainder == "" && trimmed == word {
				requiredWidth += font.MeasureText(findLeadingParticle(paragraph[i+1:]))
			}
			if used > 0 && used+requiredWidth > width && strings.Trim(trimmed, closingPunctuation) != "" {
				lines, line, used = append(lines, line), nil, 0
			}
			if last := len(line) - 1; last >= 0 && line[last].Code == part.Code && line[last].Strong == part.Strong {
				line[last].Text += word
			} else {
				line = append(line, message.Part{Text: word, Code: part.Code, Strong: part.Strong})
			}
			used += styled.MeasureText(word)
		}
	}
	if line != nil {
		lines = append(lines, line)
	}
	return lines
}

// findLeadingParticle returns the Korean particle at the start of parts, or "". It must not wrap away from the
// preceding span.
func findLeadingParticle(parts Line) string {
	if len(parts) == 0 || strings.IndexFunc(parts[0].Text, func(r rune) bool { return r >= '가' && r <= '힣' }) != 0 {
		return ""
	}
	return strings.TrimRight(findFirstWord(parts[0].Text), " ")
}

// closingPunctuation lists the characters that must not start a line. They may overflow into the margin.
const closingPunctuation = ".,:;)·、。）：」ー"

// findFirstWord returns the prefix of text up to the first break opportunity: after a space or a Japanese character.
func findFirstWord(text string) string {
	for index, r := range text {
		if r == ' ' || r >= 0x3000 && r < 0xA000 {
			return text[:index+len(string(r))]
		}
	}
	return text
}
