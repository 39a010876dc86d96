package rpc

import (
	"github.com/dagtime/dagtime/engine/internal/session"
	"github.com/dagtime/dagtime/engine/internal/template"
)

const (
	// maxWindowSteps and maxRunSteps limit the template steps for a range of the run table and for one run.
	maxWindowSteps, maxRunSteps = 200_000, 3_000_000
	// maxQuickSteps limits those of a call on the main thread, to about one frame.
	maxQuickSteps = 12_000
	// bytesPerStep converts the length of a source or of a rendered text to steps.
	bytesPerStep = 16
	// compiledBytesPerStep converts the length of a source to the steps that take as long as its compilation.
	compiledBytesPerStep = 3
	// overheadSteps take as long as compiling or rendering an empty template.
	overheadSteps = 30
)

// quickRequest is part of a request that renders templates.
type quickRequest struct {
	// IsQuick limits the call to maxQuickSteps. The page repeats it in the worker if any rendering is then pending.
	IsQuick bool `json:"quick"`
}

// renderBudget is the steps that remain for the templates of one call.
type renderBudget struct {
	session *session.Session
	steps   int
	isQuick bool
}

func (e *Server) newRenderBudget(request quickRequest, steps int) *renderBudget {
	if request.IsQuick {
		steps = maxQuickSteps
	}
	return &renderBudget{e.currentSession.Session, steps, request.IsQuick}
}

// compileTemplate compiles source and deducts the work. It returns nil if the budget has no steps for it.
func (b *renderBudget) compileTemplate(source string) *template.Template {
	if b.isQuick && !b.session.IsCompiled(source) {
		b.steps -= overheadSteps + len(source)/compiledBytesPerStep
	}
	if b.steps <= 0 {
		return nil
	}
	return b.session.CompileTemplate(source)
}

// renderTemplate renders source and deducts the work. It returns false if the budget has no steps for it.
func (b *renderBudget) renderTemplate(source string, context *template.Context) (template.Result, bool) {
	t := b.compileTemplate(source)
	if t == nil {
		return template.Result{}, false
	}
	if b.isQuick {
		context.MaxSteps = b.steps
	}
	result := t.RenderTags(context)
	isCutShort := b.isQuick && result.Failure != nil && result.Steps > b.steps
	b.steps -= overheadSteps + result.Steps + max(len(result.Text), len(t.Source))/bytesPerStep
	if isCutShort {
		return template.Result{}, false
	}
	return result, true
}

// getPlaceholder returns the rendering that replaces one for which there were no steps.
func (b *renderBudget) getPlaceholder() rendering {
	return rendering{Skipped: !b.isQuick, IsPending: b.isQuick}
}
