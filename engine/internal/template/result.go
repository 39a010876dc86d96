package template

import (
	"strings"

	"github.com/dagtime/dagtime/engine/internal/jinja"
	"github.com/dagtime/dagtime/engine/internal/message"
	py "github.com/dagtime/dagtime/engine/internal/python"
)

// Failure describes an error that Airflow would raise or, if Limit is set, an exceeded evaluation limit.
type Failure struct {
	Range
	// Line and Column are those of Start, counted from 1.
	Line, Column int
	Message      message.Message
	// Hint is an optional suggestion. Fix is an optional replacement text for Range.
	Hint  message.Message
	Fix   string
	Limit bool
}

// Result contains a Failure, or Segments if the text is partly unknown, or only Text.
type Result struct {
	// Text is the rendered text. If Segments is set, it is the concatenation of their texts.
	Text     string
	Failure  *Failure
	Segments []Segment
	// Unknown lists the distinct sources of the unknown expressions.
	Unknown []string
	// Steps is the number of steps that the rendering used. See python.MaxSteps.
	Steps int
	// Tags is set by RenderTags only.
	Tags []Tag
	// IsLiteral is set if render_template_as_native_obj parses Text as a Python literal.
	IsLiteral bool
}

// Segment is a span of a partly unknown text.
type Segment struct {
	// Text is rendered text or, if there is a Reason, the source of the statement that cannot be rendered.
	Text string
	// Reason explains why the segment is unknown. It is zero for rendered text.
	Reason message.Message
	// Pattern, unless it is empty, is the rendered text with "?" for each character that cannot be known.
	Pattern string
}

func (t *Template) buildResult(output jinja.Output, withTags bool) Result {
	if len(output.Marks) == 0 {
		return Result{Text: string(output.Text)}
	}
	var result Result
	var text strings.Builder
	addSegment := func(segment Segment) {
		if segment.Text != "" {
			result.Segments = append(result.Segments, segment)
			text.WriteString(segment.Text)
		}
	}
	tags := tagBuilder{template: t}
	offset, listed := 0, map[string]bool{}
	for _, mark := range output.Marks {
		if withTags {
			start := text.Len() + mark.Text.Start - offset
			result.Tags = append(
				result.Tags,
				tags.newTag(mark, string(output.Text[mark.Text.Start:mark.Text.End]), start),
			)
		}
		if mark.Unknown.IsZero() {
			continue
		}
		addSegment(Segment{Text: string(output.Text[offset:mark.Text.Start])})
		segment := Segment{Text: t.Source[mark.Statement.Start:mark.Statement.End], Reason: mark.Unknown}
		offset = mark.Text.End
		if pattern := string(output.Text[mark.Text.Start:offset]); strings.Trim(pattern, "?") != "" {
			segment.Pattern = pattern
		}
		addSegment(segment)
		if expression := t.Source[mark.Expression.Start:mark.Expression.End]; !listed[expression] {
			result.Unknown, listed[expression] = append(result.Unknown, expression), true
		}
	}
	addSegment(Segment{Text: string(output.Text[offset:])})
	result.Text = text.String()
	if result.Unknown == nil {
		result.Segments = nil
	}
	return result
}

// ToMessage returns f as one message, with its position and any hint.
func (f *Failure) ToMessage() message.Message {
	if f.Hint.IsZero() {
		return message.New("template.failure", "line", f.Line, "column", f.Column, "message", f.Message)
	}
	return message.New("template.failure_with_hint",
		"line", f.Line, "column", f.Column, "message", f.Message, "hint", f.Hint)
}

func (t *Template) newFailure(err *py.Error) *Failure {
	before := t.Source[:err.Span.Start]
	return &Failure{
		Range:   Range{countUTF16Units(before), countUTF16Units(t.Source[:max(err.Span.Start, err.Span.End)])},
		Line:    strings.Count(before, "\n") + 1,
		Column:  countUTF16Units(before[strings.LastIndexByte(before, '\n')+1:]) + 1,
		Message: err.Message, Hint: err.Hint, Fix: err.Fix, Limit: err.Kind == py.LimitExceeded,
	}
}
