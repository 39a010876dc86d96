package svg

import "strings"

// Font contains the style of a text element.
type Font struct {
	Size                float64
	Color               Color
	Mono, Bold, Centred bool
}

// MeasureText returns an upper estimate of the width of text, because the browser's font metrics are unavailable.
func (f Font) MeasureText(text string) (width float64) {
	for _, r := range text {
		width += f.MeasureRune(r)
	}
	return width
}

func (f Font) MeasureRune(r rune) float64 {
	ems := 0.58
	switch {
	case r >= 0x2E80 || r >= 0x2190 && r < 0x2200: // East Asian scripts, emoji and arrows
		ems = 1
	case f.Mono:
		ems = 0.61
	case strings.ContainsRune(" .,:;'()ijlftrI", r):
		ems = 0.35
	case strings.ContainsRune("mwMW", r):
		ems = 0.9
	case r >= 'A' && r <= 'Z':
		ems = 0.7
	case r <= '9':
		ems = 0.63
	}
	if f.Bold && !f.Mono {
		ems *= 1.06
	}
	return ems * f.Size
}

// TruncateText truncates text with an ellipsis to fit width.
func (f Font) TruncateText(text string, width float64) string {
	cut, used := 0, 0.0
	for index, r := range text {
		if used+f.Size <= width {
			cut = index
		}
		used += f.MeasureRune(r)
		if used > width {
			return text[:cut] + "…"
		}
	}
	return text
}

// SelectFittingText returns the first of texts that fits width, or "".
func (f Font) SelectFittingText(width float64, texts ...string) string {
	for _, text := range texts {
		if f.MeasureText(text) <= width {
			return text
		}
	}
	return ""
}

// TruncateMiddle is TruncateText for identifiers, which often differ only in their last characters.
func (f Font) TruncateMiddle(text string, width float64) string {
	if f.MeasureText(text) <= width {
		return text
	}
	runes, used := []rune(text), 0.0
	start := len(runes)
	for ; start > 0 && used+f.MeasureRune(runes[start-1]) <= width/2; start-- {
		used += f.MeasureRune(runes[start-1])
	}
	return f.TruncateText(string(runes[:start]), width-used) + string(runes[start:])
}
