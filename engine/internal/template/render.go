package template

import (
	"cmp"

	"github.com/dagtime/dagtime/engine/internal/jinja"
	"github.com/dagtime/dagtime/engine/internal/message"
	py "github.com/dagtime/dagtime/engine/internal/python"
	"github.com/dagtime/dagtime/engine/internal/python/syntax"
)

// Render renders the template for a run. Unless c comes from ForTask, it uses the first task that has this source.
func (t *Template) Render(c *Context) Result { return t.renderForOwner(c, false) }

// RenderTags is Render that also sets Result.Tags.
func (t *Template) RenderTags(c *Context) Result { return t.renderForOwner(c, true) }

func (t *Template) renderForOwner(c *Context, withTags bool) Result {
	if !c.isTaskBound {
		c = c.ForTask(findOwner(c.run.Version.DAG, t.Source))
	}
	if isTemplateFilePath(c.Task, t.Source) {
		err := &py.Error{Message: message.New("template.file_not_found"), Span: syntax.Span{End: len(t.Source)}}
		return Result{Failure: t.newFailure(err)}
	}
	if !c.loadSettings() {
		return t.newUnknownResult(jinja.UnknownSettings.Reason)
	}
	result := t.renderOnce(c, withTags)
	if result.Failure != nil && !c.isTaskBound && hasOwner(c.run.Version.Scenario, t.Source) {
		return t.newUnknownResult("template.unknown.other_dag")
	}
	result.IsLiteral = c.settings.Native && result.Failure == nil && result.Unknown == nil && isLiteral(result.Text)
	return result
}

func (t *Template) newUnknownResult(reason string) Result {
	sourceSpan := syntax.Span{End: len(t.Source)}
	mark := jinja.Mark{Statement: sourceSpan, Expression: sourceSpan, Unknown: message.New(reason)}
	return t.buildResult(jinja.Output{Marks: []jinja.Mark{mark}}, false)
}

// getParsed returns the syntax tree for the given whitespace options.
func (t *Template) getParsed(whitespace jinja.Whitespace) (*jinja.Template, *py.Error) {
	if whitespace == (jinja.Whitespace{}) {
		return t.parsed, nil
	}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if variant := t.variants[whitespace]; variant != nil {
		return variant, nil
	}
	variant, err := jinja.Parse(t.Source, whitespace)
	if t.variants == nil {
		t.variants = map[jinja.Whitespace]*jinja.Template{}
	}
	t.variants[whitespace] = variant
	return variant, err
}

func (t *Template) getStepLimitFailure(key taskKey) *Failure {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return t.stepLimitFailures[key]
}

func (t *Template) setStepLimitFailure(key taskKey, failure *Failure) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.stepLimitFailures == nil {
		t.stepLimitFailures = map[taskKey]*Failure{}
	}
	t.stepLimitFailures[key] = failure
}

func (t *Template) renderOnce(c *Context, withTags bool) Result {
	if t.parsed == nil {
		return Result{Failure: t.Failure}
	}
	parsed, err := t.getParsed(c.settings.Whitespace)
	if err == nil && t.Failure != nil {
		err = parsed.CheckFunctions(c.settings)
	}
	if err != nil {
		return Result{Failure: t.newFailure(err)}
	}
	key := taskKey{c.history.ID, c.Task.ID}
	if failure := t.getStepLimitFailure(key); failure != nil {
		return Result{Failure: failure}
	}
	output, err := c.renderWithSample(parsed, lowSample, withTags)
	steps := output.Steps
	switch isOverLimit := err != nil && steps > cmp.Or(c.MaxSteps, py.MaxSteps); {
	case isOverLimit && c.MaxSteps == 0:
		t.setStepLimitFailure(key, t.newFailure(err))
	case !isOverLimit && c.usedSample:
		output, err = c.renderWithBothSamples(parsed)
		steps *= 3
	}
	if err != nil {
		return Result{Failure: t.newFailure(err), Steps: steps}
	}
	result := t.buildResult(output, withTags)
	result.Steps = steps
	return result
}

func (c *Context) renderWithSample(
	parsed *jinja.Template, sample *nondeterministicSample, markAll bool,
) (jinja.Output, *py.Error) {
	c.beginRendering(sample, parsed.Mutates)
	return parsed.Render(c, markAll, cmp.Or(c.MaxSteps, py.MaxSteps))
}

var clockReason = message.New("template.unknown.clock")

// renderWithBothSamples renders parsed with lowSample and highSample, and writes "?" where the outputs differ.
func (c *Context) renderWithBothSamples(parsed *jinja.Template) (jinja.Output, *py.Error) {
	low, err := c.renderWithSample(parsed, lowSample, true)
	high, otherErr := c.renderWithSample(parsed, highSample, true)
	if err != nil && otherErr != nil {
		return low, err
	}
	sourceSpan := syntax.Span{End: len(parsed.Source)}
	unknownOutput := jinja.Output{
		Marks: []jinja.Mark{{Statement: sourceSpan, Expression: sourceSpan, Unknown: clockReason}},
	}
	if err != nil || otherErr != nil || len(low.Marks) != len(high.Marks) {
		return unknownOutput, nil
	}
	lowOffset, highOffset := 0, 0
	for i, mark := range low.Marks {
		other := high.Marks[i].Text
		if string(low.Text[lowOffset:mark.Text.Start]) != string(high.Text[highOffset:other.Start]) {
			return unknownOutput, nil
		}
		lowOffset, highOffset = mark.Text.End, other.End
		lowText, highText := low.Text[mark.Text.Start:lowOffset], high.Text[other.Start:highOffset]
		if string(lowText) != string(highText) {
			low.Marks[i].Unknown = clockReason
			maskDifferences(lowText, highText)
		}
	}
	if string(low.Text[lowOffset:]) != string(high.Text[highOffset:]) {
		return unknownOutput, nil
	}
	return low, nil
}

// maskDifferences replaces each byte of text that differs from other with "?", or all bytes if the lengths differ.
func maskDifferences(text, other []byte) {
	for i, b := range text {
		if len(text) != len(other) || b != other[i] {
			text[i] = '?'
		}
	}
}
