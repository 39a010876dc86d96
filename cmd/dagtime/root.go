package main

import (
	"github.com/spf13/cobra"
)

func (a *app) newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use: "dagtime COMMAND", Version: version, Long: a.localize("cli.help.root").String(),
		Example: `dagtime list .
dagtime runs . --dag daily_sales
dagtime check . --airflow 3.1
dagtime diff --base origin/main`,
		SilenceErrors: true, SilenceUsage: true, Args: cobra.ArbitraryArgs,
		RunE: a.runParentCommand,
	}
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	root.SetHelpFunc(a.printHelp)
	root.SetFlagErrorFunc(a.localizeFlagError)
	root.Flags().Bool("version", false, a.localize("cli.flag.version").String())
	root.PersistentFlags().BoolP("help", "h", false, a.localize("cli.flag.help").String())
	a.addSharedFlags(root)
	root.AddCommand(
		a.newListCommand(), a.newRunsCommand(), a.newCheckCommand(), a.newDiffCommand(), a.newUpgradeCommand(),
		a.newDocsCommand(),
	)
	root.SetHelpCommand(&cobra.Command{Use: "help [COMMAND]", Hidden: true, RunE: a.runHelpCommand})
	root.InitDefaultCompletionCmd()
	completion, _, _ := root.Find([]string{"completion"}) // The previous line adds it.
	completion.Short, completion.Args = a.localize("cli.help.completion").String(), cobra.ArbitraryArgs
	completion.RunE = a.runParentCommand
	return root
}

// runParentCommand prints the help of parent, or rejects args, which name none of its subcommands.
func (a *app) runParentCommand(parent *cobra.Command, args []string) error {
	if len(args) == 0 {
		return parent.Help()
	}
	if !parent.HasAvailableSubCommands() {
		return a.newUsageError(parent, a.newError("cli.error.extra_argument", "text", args[0]))
	}
	return labelError("COMMAND", a.requireExactChoice(args[0], mapSlice(listCommands(parent), (*cobra.Command).Name)))
}

// newCommand returns a subcommand with at most maxArgCount arguments, or any number if that is negative. Its help is
// the messages helpID and helpID+".long".
func (a *app) newCommand(use, helpID string, maxArgCount int, example string) *cobra.Command {
	return &cobra.Command{
		Use: use, Short: a.localize(helpID).String(), Long: a.localize(helpID + ".long").String(), Example: example,
		Args: func(command *cobra.Command, args []string) error {
			if maxArgCount >= 0 && len(args) > maxArgCount {
				return a.newUsageError(command, a.newError("cli.error.extra_argument", "text", args[maxArgCount]))
			}
			return nil
		},
	}
}

func listCommands(parent *cobra.Command) (commands []*cobra.Command) {
	for _, command := range parent.Commands() {
		if command.IsAvailableCommand() {
			commands = append(commands, command)
		}
	}
	return commands
}
