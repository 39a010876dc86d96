package template

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// Excerpt returns the text of ListExcerptParts.
func (r Result) Excerpt(maxBytes int) string {
	var text strings.Builder
	for _, part := range r.ListExcerptParts(maxBytes) {
		text.WriteString(part.Text)
	}
	return text.String()
}

// ListExcerptParts returns the text on one line, in at most maxBytes bytes plus ellipses.
// Of a longer text it keeps the date tags, each with some of the text before it.
func (r Result) ListExcerptParts(maxBytes int) []Part {
	parts := r.ListParts()
	totalBytes, dateBytes, dateCount := 0, 0, 0
	for i := range parts {
		parts[i].Text = collapseWhitespace(parts[i].Text, i == 0, i == len(parts)-1)
		totalBytes += len(parts[i].Text)
		if parts[i].isDate() {
			dateBytes, dateCount = dateBytes+len(parts[i].Text), dateCount+1
		}
	}
	if totalBytes > maxBytes && dateCount > 0 {
		parts = keepDateContext(parts, max((maxBytes-dateBytes)/dateCount, maxBytes/8))
	}
	for i := range parts {
		if len(parts[i].Text) > maxBytes && parts[i].Text != ellipsis {
			truncated, _ := cutAtByte(parts[i].Text, maxBytes)
			parts[i].Text = truncated + ellipsis
			return parts[:i+1]
		}
		if parts[i].Text != ellipsis {
			maxBytes -= len(parts[i].Text)
		}
	}
	return parts
}

const ellipsis = "…"

func (p Part) isDate() bool { return p.Tag != nil && p.Tag.IsDate }

// keepDateContext keeps each date part and about contextBytes of text around it. An ellipsis replaces the rest.
func keepDateContext(parts []Part, contextBytes int) (excerpt []Part) {
	afterBytes := contextBytes / 4
	gapStart := 0
	for i := 0; i <= len(parts); i++ {
		if i < len(parts) && !parts[i].isDate() {
			continue
		}
		headBytes, tailBytes := afterBytes, contextBytes-afterBytes
		if gapStart == 0 {
			headBytes = 0
		}
		if i == len(parts) {
			tailBytes = 0
		}
		excerpt = append(excerpt, elideMiddle(parts[gapStart:i], headBytes, tailBytes)...)
		if i < len(parts) {
			excerpt = append(excerpt, parts[i])
		}
		gapStart = i + 1
	}
	return excerpt
}

// elideMiddle keeps at most the first headBytes and the last tailBytes of parts, cut at a space where there is one.
func elideMiddle(parts []Part, headBytes, tailBytes int) []Part {
	totalBytes := 0
	for _, part := range parts {
		totalBytes += len(part.Text)
	}
	if totalBytes <= headBytes+tailBytes {
		return parts
	}
	var head, tail []Part
	offset, tailStart := 0, totalBytes-tailBytes
	for _, part := range parts {
		start, end := offset, offset+len(part.Text)
		offset = end
		switch {
		case end <= headBytes:
			head = append(head, part)
		case start >= tailStart:
			tail = append(tail, part)
		case part.Tag == nil:
			prefix, _ := cutAtByte(part.Text, headBytes-start)
			_, suffix := cutAtByte(part.Text, tailStart-start)
			if index := strings.LastIndexByte(prefix, ' '); index >= 0 {
				prefix = prefix[:index+1]
			}
			if index := strings.IndexByte(suffix, ' '); index >= 0 && index < len(suffix)/2 {
				suffix = suffix[index:]
			}
			head, tail = append(head, Part{Text: prefix}), append(tail, Part{Text: suffix})
		}
	}
	excerpt := slices.Concat(head, []Part{{Text: ellipsis}}, tail)
	return slices.DeleteFunc(excerpt, func(part Part) bool { return part.Text == "" })
}

// cutAtByte splits text at the last character boundary that is not after index.
func cutAtByte(text string, index int) (before, after string) {
	index = min(max(index, 0), len(text))
	for index > 0 && index < len(text) && !utf8.RuneStart(text[index]) {
		index--
	}
	return text[:index], text[index:]
}

// collapseWhitespace replaces each run of whitespace with one space, or with none at a trimmed end.
func collapseWhitespace(text string, trimStart, trimEnd bool) string {
	if !trimStart {
		text = "." + text
	}
	if !trimEnd {
		text += "."
	}
	text = strings.Join(strings.Fields(text), " ")
	if !trimStart {
		text = text[1:]
	}
	if !trimEnd {
		text = text[:len(text)-1]
	}
	return text
}
