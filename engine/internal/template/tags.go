package template

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/jinja"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/python/syntax"
	"github.com/dagtime/dagtime/engine/scenario"
)

// Tag is one output of a {{ }} tag, or a statement that cannot be rendered.
type Tag struct {
	// Source is the tag's text, and Range its position in the template.
	Source string
	Range
	// Value is the rendered text. If Reason is set, it is empty or has "?" for each unknown character.
	Value  string
	Reason message.Message
	// TextStart and TextEnd are byte offsets into Result.Text.
	TextStart, TextEnd int
	// IsDate is set if the value depends on the run's dates or on the clock.
	IsDate bool
}

// HasValue reports whether Value has at least one known character.
func (t *Tag) HasValue() bool { return strings.Trim(t.Value, "?") != "" }

// tagBuilder converts marks to tags. It counts UTF-16 units from the previous mark, so a template is scanned once.
type tagBuilder struct {
	template                *Template
	byteOffset, utf16Offset int
}

func (b *tagBuilder) newTag(mark jinja.Mark, value string, textStart int) Tag {
	source, start := b.template.Source, mark.Statement.Start
	if start < b.byteOffset {
		b.utf16Offset -= countUTF16Units(source[start:b.byteOffset])
	} else {
		b.utf16Offset += countUTF16Units(source[b.byteOffset:start])
	}
	b.byteOffset = start
	tag := Tag{Source: source[start:mark.Statement.End], Value: value, Reason: mark.Unknown, TextStart: textStart}
	tag.Range = Range{b.utf16Offset, b.utf16Offset + countUTF16Units(tag.Source)}
	tag.TextEnd, tag.IsDate = textStart+len(value), b.template.findDateStatements()[start]
	if !tag.Reason.IsZero() {
		tag.TextEnd = textStart + len(tag.Source)
	}
	return tag
}

// findDateStatements returns the start offsets of the statements that depend on a date.
func (t *Template) findDateStatements() map[int]bool {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.dateStatements == nil && t.parsed != nil {
		variables := strings.Fields(dateVariables + " " + legacyVariables)
		attributes := strings.Fields(`logical_date execution_date data_interval_start data_interval_end run_after run_id
			start_date end_date now utcnow today`)
		t.dateStatements = t.parsed.FindDependents(func(n *syntax.Node) bool {
			return n.Kind == syntax.Name && slices.Contains(variables, n.Text) ||
				n.Kind == syntax.Attribute && slices.Contains(attributes, n.Text)
		})
	}
	return t.dateStatements
}

// DateTagCache maps a source to its date-bearing tags, except ds, ds_nodash and those that need a {% %} statement.
type DateTagCache map[string][]string

// ListTags returns the entry of source, which it computes at the first call.
func (c DateTagCache) ListTags(source string) []string {
	tags, isCached := c[source]
	if isCached {
		return tags
	}
	isDateByTag := map[string]bool{}
	for _, tag := range RedactSource(source) {
		isDate, isKnown := isDateByTag[tag]
		if !isKnown && !IsPlainDS(tag) && tag != "{{ ds_nodash }}" && !strings.Contains(tag, "{%") {
			isDate = Compile(tag).findDateStatements()[0]
			isDateByTag[tag] = isDate
		}
		if isDate {
			tags = append(tags, tag)
		}
	}
	c[source] = tags
	return tags
}

// ListMostUsed returns at most maxCount distinct tags of dag's tasks, the most used first, each with the first task
// that has it.
func (c DateTagCache) ListMostUsed(dag *scenario.DAG, maxCount int) []Source {
	var sources []Source
	useCounts := map[string]int{}
	for _, source := range ListSources(&scenario.Scenario{}, dag) {
		for _, tag := range c.ListTags(source.Text) {
			useCounts[tag]++
			if useCounts[tag] == 1 {
				sources = append(sources, Source{tag, source.Task})
			}
		}
	}
	slices.SortStableFunc(sources, func(a, b Source) int { return cmp.Compare(useCounts[b.Text], useCounts[a.Text]) })
	return sources[:min(len(sources), maxCount)]
}

// IsPlainDS reports whether source is {{ ds }} with any spacing.
func IsPlainDS(source string) bool {
	return len(source) < len("{{ ds }}")*2 && strings.Join(strings.Fields(source), "") == "{{ds}}"
}

// Part is a span of a rendered text: literal text, or the output of Tag.
type Part struct {
	Text string
	Tag  *Tag
}

// ListParts splits the Text of a result of RenderTags at its tags.
func (r Result) ListParts() (parts []Part) {
	if len(r.Tags) == 0 {
		for _, segment := range r.Segments {
			parts = append(parts, Part{segment.Text, &Tag{Source: segment.Text, Reason: segment.Reason}})
		}
		if parts != nil {
			return parts
		}
	}
	offset := 0
	for i := range r.Tags {
		tag := &r.Tags[i]
		if tag.TextStart > offset {
			parts = append(parts, Part{Text: r.Text[offset:tag.TextStart]})
		}
		text := r.Text[tag.TextStart:tag.TextEnd]
		if tag.HasValue() {
			text = tag.Value
		} else if tag.Source == unknownTag {
			text = "?"
		}
		parts, offset = append(parts, Part{text, tag}), tag.TextEnd
	}
	if offset < len(r.Text) {
		parts = append(parts, Part{Text: r.Text[offset:]})
	}
	return parts
}
