package terminal

import (
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const unlimitedWidth = math.MaxInt32

// noBreakBefore lists the characters that must not start a line.
const noBreakBefore = " 、。）」：ー,.:;)"

// splitWords splits line at each break opportunity: after spaces, and around Japanese characters. A word includes its
// trailing spaces, and can have several styles.
func splitWords(line Line) (words []Line) {
	var word Line
	previous := utf8.RuneError
	for _, span := range line {
		start := 0
		for offset, r := range span.Text {
			canBreak := (previous == ' ' || isJapanese(previous) || isJapanese(r)) && (offset == 0 || !span.IsUnbroken)
			if canBreak && !strings.ContainsRune(noBreakBefore, r) && !strings.ContainsRune("（「", previous) {
				words = append(words, appendSpan(word, Span{Text: span.Text[start:offset], Style: span.Style}))
				word, start = nil, offset
			}
			previous = r
		}
		word = appendSpan(word, Span{Text: span.Text[start:], Style: span.Style})
	}
	return append(words, word)
}

func isJapanese(r rune) bool {
	return r >= 0x3000 && (r < 0x3100 || unicode.Is(unicode.Han, r) || r == '）' || r == '（')
}

// appendSpan appends span to line, and merges it with the last span if their styles are equal.
func appendSpan(line Line, span Span) Line {
	last := len(line) - 1
	switch {
	case span.Text == "":
	case last >= 0 && line[last].Style == span.Style:
		line[last].Text += span.Text
	default:
		line = append(line, span)
	}
	return line
}

// wrapLine breaks line into lines of at most width columns, or firstWidth for the first. A longer word overflows.
func wrapLine(line Line, firstWidth, width int) (lines []Line) {
	if len(line) == 0 {
		return nil
	}
	if firstWidth == unlimitedWidth || line.measureWidth() <= firstWidth {
		return []Line{line}
	}
	var current Line
	usedWidth, availableWidth := 0, firstWidth
	for _, word := range splitWords(line) {
		if usedWidth > 0 && usedWidth+trimEnd(word).measureWidth() > availableWidth {
			lines, current, usedWidth, availableWidth = append(lines, trimEnd(current)), nil, 0, width
		}
		for _, span := range word {
			current = appendSpan(current, span)
		}
		usedWidth += word.measureWidth()
	}
	return append(lines, trimEnd(current))
}

// trimEnd returns line without its trailing spaces.
func trimEnd(line Line) Line {
	for last, span := range slices.Backward(line) {
		if text := strings.TrimRight(span.Text, " "); text != "" {
			return append(line[:last:last], Span{Text: text, Style: span.Style})
		}
	}
	return nil
}
