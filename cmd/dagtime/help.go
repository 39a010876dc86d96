package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/dagtime/dagtime/cmd/dagtime/internal/terminal"
	"github.com/dagtime/dagtime/engine"
)

// runHelpCommand replaces Cobra's, which succeeds for an unknown command.
func (a *app) runHelpCommand(help *cobra.Command, names []string) error {
	command, unknownNames, err := help.Root().Find(names)
	if err != nil {
		return err
	}
	return a.runParentCommand(command, unknownNames)
}

func (a *app) printHelp(command *cobra.Command, _ []string) {
	const defaultHelpWidth = 100
	p := a.stdout
	if p.Width == 0 {
		p.Width = defaultHelpWidth
	}
	printHeading := func(id string) {
		p.PrintBlankLine()
		p.PrintParagraph(0, a.newLine(terminal.Bold, id))
	}
	if strings.Contains(command.Long, "\n") { // Cobra's own pages, on shell completion, are preformatted.
		p.PrintCode(0, command.Long, terminal.Plain)
	} else {
		p.PrintParagraph(0, terminal.Line{{Text: command.Long}})
	}
	printHeading("cli.help.usage")
	p.PrintCode(2, command.UseLine(), terminal.Plain)
	if command.HasAvailableSubCommands() {
		printHeading("cli.help.commands")
		p.PrintDefinitions(mapSlice(listCommands(command), func(child *cobra.Command) terminal.Definition {
			return terminal.Definition{Term: child.Name(), Description: child.Short}
		}))
	}
	if command.Example != "" {
		printHeading("cli.help.examples")
		p.PrintCode(2, command.Example, terminal.Plain)
	}
	if command.HasAvailableLocalFlags() {
		printHeading("cli.help.options")
		p.PrintDefinitions(describeFlags(command.LocalFlags()))
	}
	if command.HasAvailableInheritedFlags() {
		printHeading("cli.help.shared_options")
		p.PrintDefinitions(describeFlags(command.InheritedFlags()))
	}
}

func describeFlags(flags *pflag.FlagSet) (definitions []terminal.Definition) {
	flags.VisitAll(func(flag *pflag.Flag) {
		term := strings.Join(append([]string{"--" + flag.Name}, flag.Annotations[placeholderKey]...), " ")
		if flag.Shorthand != "" {
			term = "-" + flag.Shorthand + ", " + term
		}
		definitions = append(definitions, terminal.Definition{Term: term, Description: flag.Usage})
	})
	return definitions
}

func (a *app) newUsageError(command *cobra.Command, err error) error {
	return fmt.Errorf("%w %s", err, a.localize("cli.error.see_help", "command", command.CommandPath()))
}

// localizeFlagError replaces the English errors of pflag.
func (a *app) localizeFlagError(command *cobra.Command, err error) error {
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		err = a.newUnknownFlagError(command, unknown)
	} else if missing, ok := errors.AsType[*pflag.ValueRequiredError](err); ok {
		err = a.newError("cli.error.missing_value", "option", "--"+missing.GetFlag().Name)
	} else if invalid, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		err = a.newError("cli.error.invalid_value", "option", "--"+invalid.GetFlag().Name, "text", invalid.GetValue())
	}
	return a.newUsageError(command, err)
}

// newUnknownFlagError suggests the nearest long flag of command.
func (a *app) newUnknownFlagError(command *cobra.Command, unknown *pflag.NotExistError) error {
	name := unknown.GetSpecifiedName()
	if unknown.GetSpecifiedShortnames() != "" {
		return a.newError("cli.error.unknown_option", "option", "-"+name)
	}
	var names []string
	command.Flags().VisitAll(func(flag *pflag.Flag) { names = append(names, flag.Name) })
	nearest, err := a.engine.ParseChoice(name, names)
	if choiceError, ok := errors.AsType[*engine.Error](err); ok && len(choiceError.Fixes) > 0 {
		nearest = choiceError.Fixes[0]
	}
	text := a.localize("cli.error.unknown_option", "option", "--"+name)
	if nearest != "" {
		text = a.joinSentences(text, a.localize("cli.error.fixes", "fixes", "--"+nearest))
	}
	return errors.New(text.String())
}
