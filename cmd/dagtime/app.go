package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strconv"
	"time"

	"github.com/dagtime/dagtime/cmd/dagtime/internal/terminal"
	"github.com/dagtime/dagtime/engine"
	"github.com/dagtime/dagtime/engine/scenario"
)

// The exit statuses.
const (
	exitClean       = 0
	exitFindings    = 1
	exitError       = 2
	exitInterrupted = 130
)

// environment contains the inputs and outputs of the process, other than its arguments and files.
type environment struct {
	stdout, stderr stream
	getenv         func(name string) string
	now            time.Time
}

type stream struct {
	writer     io.Writer
	isTerminal bool
	width      int
}

// app is the state of one invocation.
type app struct {
	environment    environment
	engine         *engine.Engine
	stdout, stderr *terminal.Printer
	flags          sharedFlags
	now            time.Time
	// zone is the display zone, or nil if neither --timezone nor the configuration sets one.
	zone       *scenario.Zone
	exitStatus int
}

// runCommand executes the command line args and returns the exit status.
func runCommand(ctx context.Context, args []string, env environment) int {
	a := &app{environment: env, stdout: env.newPrinter(env.stdout), stderr: env.newPrinter(env.stderr)}
	err := a.selectHelpLanguage(args)
	if err == nil {
		root := a.newRootCommand()
		root.SetArgs(append([]string{}, args...)) // Cobra reads os.Args for a nil slice.
		err = errors.Join(root.ExecuteContext(ctx), a.stdout.Err())
	}
	switch {
	case ctx.Err() != nil:
		return exitInterrupted
	case err != nil:
		a.printError(err)
		return exitError
	}
	return a.exitStatus
}

func (env environment) newPrinter(s stream) *terminal.Printer {
	printer := &terminal.Printer{Writer: s.writer, Width: s.width}
	printer.IsColored = env.acceptsEscapes(s) && env.getenv("NO_COLOR") == ""
	if width, _ := strconv.Atoi(env.getenv("COLUMNS")); width > 0 {
		printer.Width = width
	}
	return printer
}

func (env environment) acceptsEscapes(s stream) bool {
	return s.isTerminal && env.getenv("TERM") != "dumb"
}

// raiseExitStatus sets the exit status to status, unless it is already higher.
func (a *app) raiseExitStatus(status int) { a.exitStatus = max(a.exitStatus, status) }

func (a *app) localize(id string, namesAndValues ...any) engine.Text {
	return a.engine.Localize(id, namesAndValues...)
}

// newLine returns the message id for a terminal.
func (a *app) newLine(style terminal.Style, id string, namesAndValues ...any) terminal.Line {
	return terminal.NewLine(a.localize(id, namesAndValues...), style)
}

func (a *app) newError(id string, namesAndValues ...any) error {
	return errors.New(a.localize(id, namesAndValues...).String())
}

// newPathError returns the error of a file operation, with the path that the user knows and a localized cause.
func (a *app) newPathError(path string, err error) error {
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return a.newError("cli.error.no_path", "path", path)
	case errors.Is(err, fs.ErrPermission):
		return a.newError("cli.error.permission", "path", path)
	}
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err
	}
	return fmt.Errorf("%s: %w", path, err)
}

// labelError prefixes err with the option or the key that caused it. It returns nil if err is nil.
func labelError(label string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", label, err)
}

// formatError returns the text of err, followed by the replacement values that it suggests.
func (a *app) formatError(err error) engine.Text {
	text := newText(err.Error())
	if engineError, ok := errors.AsType[*engine.Error](err); ok && len(engineError.Fixes) > 0 {
		text = a.joinSentences(text, a.localize("cli.error.fixes", "fixes", engineError.Fixes))
	}
	return text
}

func (a *app) printError(err error) {
	label := terminal.NewWord("dagtime:", terminal.Red)
	a.stderr.PrintHanging(0, 2, terminal.Join(" ", label, terminal.NewLine(a.formatError(err), terminal.Plain)))
}

func newText(text string) engine.Text {
	if text == "" {
		return nil
	}
	return engine.Text{{Text: text}}
}

func newCode(text string) engine.Text {
	if text == "" {
		return nil
	}
	return engine.Text{{Text: text, Code: true}}
}

// joinTexts concatenates the texts that are not empty, with separator between them.
func joinTexts(separator string, texts ...engine.Text) (joined engine.Text) {
	for _, text := range texts {
		if len(joined) > 0 && len(text) > 0 {
			joined = append(joined, newText(separator)...)
		}
		joined = append(joined, text...)
	}
	return joined
}

func (a *app) joinSentences(sentences ...engine.Text) engine.Text {
	return joinTexts(a.localize("list.gap").String(), sentences...)
}

// startProgress returns the progress callback for a step, which is nil unless stderr is a terminal, and a function that
// erases the progress.
func (a *app) startProgress(labelID string) (update func(doneCount, totalCount int), erase func()) {
	if !a.environment.acceptsEscapes(a.environment.stderr) {
		return nil, func() {}
	}
	progress := terminal.NewProgress(a.environment.stderr.writer, a.localize(labelID).String())
	return progress.Update, progress.Clear
}

// mapSlice returns the result of convert for each item. It is never nil, so JSON encodes it as an array.
func mapSlice[Item, Result any](items []Item, convert func(Item) Result) []Result {
	results := make([]Result, len(items))
	for index, item := range items {
		results[index] = convert(item)
	}
	return results
}
