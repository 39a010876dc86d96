package jinja

import (
	"slices"
	"strings"

	py "github.com/dagtime/dagtime/engine/internal/python"
	"github.com/dagtime/dagtime/engine/internal/python/syntax"
)

// extractor removes a template's literal text, and the statements that no remaining {{ }} tag needs.
type extractor struct {
	thread *py.Thread
	source string
	// opaqueNames contains the names whose values depend on literal text, a macro or another file.
	opaqueNames nameSet
	// readNames contains the names that live statements read.
	readNames nameSet
	// mutatedNames contains the names whose values a statement changes in place.
	mutatedNames nameSet
	dropped      map[*statement]bool
	live         map[*statement]bool
}

// ExtractExpressions returns templates that contain the {{ }} tags of t and no literal text, comment or raw block.
// Each tag that renders alone is one template. The other tags share the last one with the statements that they need.
// A tag whose value depends on removed text is omitted.
func (t *Template) ExtractExpressions() (sources []string) {
	thread := &py.Thread{}
	x := extractor{
		thread: thread, source: t.Source, opaqueNames: nameSet{}, readNames: nameSet{}, mutatedNames: nameSet{},
		dropped: map[*statement]bool{}, live: map[*statement]bool{},
	}
	err := thread.Run(func() {
		markMutated := func(name string) { x.mutatedNames[name] = true }
		visitStatements(thread, t.body, func(s *statement) { s.visitMutatedNames(markMutated) })
		for count := -1; count != len(x.dropped); {
			count = len(x.dropped)
			visitStatements(thread, t.body, x.dropIfOpaque)
		}
		for count := -1; count != len(x.live); {
			count = len(x.live)
			x.markLive(t.body)
		}
		sources = x.splitTemplates(t.body)
	})
	if err != nil {
		return nil
	}
	return sources
}

func (x *extractor) dropIfOpaque(s *statement) {
	markOpaque := func(name string) { x.opaqueNames[name] = true }
	if s.tag == "capture" {
		visitNames(s.targets, markOpaque)
	}
	isOpaque := s.tag == "macro" || s.tag == "call" || s.tag == "include" || s.recursive ||
		s.readsAny(x.thread, x.opaqueNames)
	if s.tag == "if" {
		isOpaque = isOpaque ||
			slices.ContainsFunc(s.elseBody, func(branch *statement) bool { return x.dropped[branch] })
	}
	if !isOpaque || x.dropped[s] {
		return
	}
	visitStatements(x.thread, []*statement{s}, func(inner *statement) {
		x.dropped[inner] = true
		if inner.tag == "macro" {
			markOpaque(inner.text) // Its parameters are local to it.
		} else {
			inner.visitWrittenNames(markOpaque)
		}
	})
}

// markLive marks the statements of body that print, or that write a name which a live statement reads.
func (x *extractor) markLive(body []*statement) (foundAny bool) {
	markRead := func(name string) { x.readNames[name] = true }
	for _, s := range slices.Backward(body) {
		x.thread.AddSteps(1)
		if x.dropped[s] {
			continue
		}
		inElseBody, inBody := x.markLive(s.elseBody), x.markLive(s.body)
		isLive := s.tag == "{{" || inElseBody || inBody
		if s.tag == "set" || s.tag == "do" {
			s.visitWrittenNames(func(name string) { isLive = isLive || x.readNames[name] })
		}
		if x.bindsMutatedName(s) && s.readsAny(x.thread, x.readNames) {
			isLive = true
			visitNames(s.targets, markRead)
		}
		if !isLive {
			continue
		}
		x.live[s], foundAny = true, true
		s.visitReadNames(x.thread, markRead)
		for _, branch := range s.elseBody {
			if s.tag == "if" {
				branch.visitReadNames(x.thread, markRead)
			}
		}
	}
	return foundAny
}

// bindsMutatedName reports whether s may create an alias through which a value that it reads is changed.
func (x *extractor) bindsMutatedName(s *statement) (found bool) {
	visitNames(s.targets, func(name string) { found = found || x.mutatedNames[name] })
	return found
}

func (x *extractor) splitTemplates(body []*statement) (sources []string) {
	written := nameSet{}
	markWritten := func(name string) { written[name] = true }
	visitStatements(x.thread, body, func(s *statement) {
		if x.live[s] {
			s.visitWrittenNames(markWritten)
		}
		if x.live[s] && x.bindsMutatedName(s) {
			s.visitReadNames(x.thread, markWritten)
		}
	})
	var combined strings.Builder
	for _, s := range body {
		if x.live[s] && s.tag == "{{" && !s.readsAny(x.thread, written) {
			sources = append(sources, x.formatTag(s.span))
		} else {
			x.writeStatements(&combined, s)
		}
	}
	if combined.Len() > 0 {
		sources = append(sources, strings.TrimSpace(combined.String()))
	}
	return sources
}

func (x *extractor) formatTag(span syntax.Span) string {
	return NormalizeTag(x.source[span.Start:span.End])
}

func (x *extractor) writeStatements(out *strings.Builder, statements ...*statement) {
	for _, s := range statements {
		if !x.live[s] {
			continue
		}
		switch s.tag {
		case "{{":
			out.WriteString(x.formatTag(s.span) + " ")
		case "set", "do":
			out.WriteString(x.formatTag(s.span))
		case "capture", "filter", "block":
			out.WriteString("{% with %}")
			x.writeStatements(out, s.body...)
			out.WriteString("{% endwith %}")
		default:
			x.writeBlock(out, s)
		}
	}
}

func (x *extractor) writeBlock(out *strings.Builder, s *statement) {
	out.WriteString(x.formatTag(s.openingTag))
	x.writeStatements(out, s.body...)
	if s.tag == "if" {
		for _, branch := range s.elseBody {
			out.WriteString(x.formatTag(branch.openingTag))
			x.writeStatements(out, branch.body...)
		}
	} else if slices.ContainsFunc(s.elseBody, func(inner *statement) bool { return x.live[inner] }) {
		out.WriteString("{% else %}")
		x.writeStatements(out, s.elseBody...)
	}
	out.WriteString("{% end" + s.tag + " %}")
}
