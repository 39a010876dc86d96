package main

import (
	"cmp"
	"io"
	"net/url"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/dagtime/dagtime/engine"
	"github.com/dagtime/dagtime/engine/scenario"
)

// placeholderKey is the flag annotation that names the flag's value in the help.
const placeholderKey = "placeholder"

// The values of --format.
const (
	formatText     = "text"
	formatJSON     = "json"
	formatMarkdown = "markdown"
	formatCSV      = "csv"
	formatSARIF    = "sarif"
	formatGitHub   = "github"
	formatICal     = "ical"
)

var (
	languages = []string{"en", "ko", "ja"}
	// aliases maps other spellings of a language, a format or a severity to its name.
	aliases = map[string]string{
		"english": "en", "c": "en", "posix": "en", "korean": "ko", "kr": "ko", "한국어": "ko",
		"japanese": "ja", "jp": "ja", "日本語": "ja",
		"txt": formatText, "table": formatText, "plain": formatText, "md": formatMarkdown, "gh": formatGitHub,
		"github-actions": formatGitHub, "ics": formatICal, "icalendar": formatICal,
		"errors": severityError, "warn": severityWarning, "warnings": severityWarning, "notes": severityNote,
		"none": failNever,
	}
)

// sharedFlags contains the unparsed values of the flags that several commands have.
type sharedFlags struct {
	airflow, now, timezone, language, configFile string
	env, variables, unset                        []string
	dagDirectories, importRoots                  []string
	format, baseURL, failOn                      string
	ignore                                       []string
}

// flagSpec describes a flag. Its help is the message helpID, with the argument "choices".
type flagSpec struct {
	name, shorthand, placeholder, helpID string
	// Shell completion offers paths if isPath is set, or else calls completion, or else offers choices.
	choices    []string
	isPath     bool
	completion cobra.CompletionFunc
}

// addFlag defines a flag in set, which belongs to command. target is a *string, a *[]string, an *int or a *bool, and
// contains the default.
func (a *app) addFlag(command *cobra.Command, set *pflag.FlagSet, target any, spec flagSpec) {
	usage := a.localize(spec.helpID, "choices", spec.choices).String()
	switch target := target.(type) {
	case *string:
		set.StringVarP(target, spec.name, spec.shorthand, *target, usage)
	case *[]string:
		set.StringArrayVarP(target, spec.name, spec.shorthand, *target, usage)
	case *int:
		set.IntVarP(target, spec.name, spec.shorthand, *target, usage)
	case *bool:
		set.BoolVarP(target, spec.name, spec.shorthand, *target, usage)
		return
	}
	set.Lookup(spec.name).Annotations = map[string][]string{placeholderKey: {spec.placeholder}}
	if spec.completion == nil {
		spec.completion = cobra.FixedCompletions(spec.choices, cobra.ShellCompDirectiveNoFileComp)
	}
	if !spec.isPath {
		_ = command.RegisterFlagCompletionFunc(spec.name, spec.completion) // It fails only for an undefined flag.
	}
}

func (a *app) addLocalFlag(command *cobra.Command, target any, spec flagSpec) {
	a.addFlag(command, command.Flags(), target, spec)
}

func (a *app) addSharedFlags(root *cobra.Command) {
	add := func(target any, spec flagSpec) { a.addFlag(root, root.PersistentFlags(), target, spec) }
	f, releases := &a.flags, scenario.ListReleaseNames()
	add(&f.airflow, flagSpec{name: "airflow", placeholder: "RELEASE", helpID: "cli.flag.airflow", choices: releases})
	add(&f.now, flagSpec{name: "now", placeholder: "DATE", helpID: "cli.flag.now"})
	add(&f.timezone, flagSpec{name: "timezone", placeholder: "ZONE", helpID: "cli.flag.timezone"})
	add(&f.language, flagSpec{name: "lang", placeholder: "LANGUAGE", helpID: "cli.flag.lang", choices: languages})
	add(&f.env, flagSpec{name: "env", placeholder: "NAME=VALUE", helpID: "cli.flag.env"})
	add(&f.variables, flagSpec{name: "var", placeholder: "NAME=VALUE", helpID: "cli.flag.var"})
	add(&f.unset, flagSpec{name: "unset", placeholder: "NAME", helpID: "cli.flag.unset"})
	add(&f.configFile, flagSpec{name: "config", placeholder: "FILE", helpID: "cli.flag.config", isPath: true})
	add(&f.dagDirectories, flagSpec{
		name: "dag-directory", placeholder: "PATH", helpID: "cli.flag.dag_directory", isPath: true,
	})
	add(
		&f.importRoots,
		flagSpec{name: "import-root", placeholder: "PATH", helpID: "cli.flag.import_root", isPath: true},
	)
}

// addFormatFlag defines --format, whose choices are "text" and otherFormats, and parses it before command runs.
func (a *app) addFormatFlag(command *cobra.Command, otherFormats ...string) {
	formats := append([]string{formatText}, otherFormats...)
	a.addLocalFlag(command, &a.flags.format, flagSpec{
		name: "format", shorthand: "f", placeholder: "FORMAT", helpID: "cli.flag.format", choices: formats,
	})
	command.PreRunE = func(*cobra.Command, []string) (err error) {
		a.flags.format, err = a.parseChoice(cmp.Or(a.flags.format, formatText), formats)
		return labelError("--format", err)
	}
}

func (a *app) addBaseURLFlag(command *cobra.Command) {
	a.addLocalFlag(
		command, &a.flags.baseURL, flagSpec{name: "base-url", placeholder: "URL", helpID: "cli.flag.base_url"},
	)
}

func trimValue(text string) string { return strings.Trim(text, " \t\r\n\ufeff\"'") }

func (a *app) parseChoice(text string, choices []string) (string, error) {
	if name := aliases[strings.ToLower(trimValue(text))]; slices.Contains(choices, name) {
		return name, nil
	}
	return a.engine.ParseChoice(text, choices)
}

// requireExactChoice returns an error that suggests the nearest of choices, unless name is one of them.
func (a *app) requireExactChoice(name string, choices []string) error {
	match, err := a.engine.ParseChoice(name, choices)
	if err == nil && match != name {
		return a.newError("cli.error.fixes", "fixes", match)
	}
	return err
}

// selectHelpLanguage creates a.engine for the --lang in args. The help texts are needed before Cobra parses args.
func (a *app) selectHelpLanguage(args []string) (err error) {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.ParseErrorsAllowlist.UnknownFlags = true
	flags.BoolP("help", "h", false, "")
	language := flags.String("lang", "", "")
	_ = flags.Parse(args) // Cobra reports the errors.
	a.engine, err = engine.New(engine.Options{})
	if err != nil || len(args) > 0 && strings.HasPrefix(args[0], cobra.ShellCompRequestCmd) {
		return err
	}
	return labelError("--lang", a.setLanguage(*language))
}

// setLanguage accepts a language's code, its name, or a locale such as "ko_KR.UTF-8". It ignores "".
func (a *app) setLanguage(text string) error {
	if text == "" {
		return nil
	}
	if index := strings.IndexAny(text, "-_."); index > 0 {
		text = trimValue(text[:index])
	}
	language, err := a.parseChoice(text, languages)
	if err == nil {
		a.engine, err = engine.New(engine.Options{Language: language})
	}
	return err
}

// applySettings sets a's language, zone and current time from the flags, or else from c.
func (a *app) applySettings(c *config) (err error) {
	if a.flags.language == "" {
		if err := a.setLanguage(c.Language); err != nil {
			return labelError(c.formatKey("lang"), err)
		}
	}
	if text, label := c.selectValue(a.flags.timezone, c.Timezone, "timezone"); text != "" {
		a.zone, err = a.engine.ParseZone(text)
		if err != nil {
			return labelError(label, err)
		}
	}
	a.now = a.environment.now
	return a.resolveNow(nil)
}

// resolveNow parses --now, in the display zone, or else in defaultZone, or else in UTC.
func (a *app) resolveNow(defaultZone *scenario.Zone) (err error) {
	if a.flags.now != "" {
		a.now, err = a.engine.ParseTime(a.flags.now, cmp.Or(a.zone, defaultZone), a.environment.now)
	}
	return labelError("--now", err)
}

// resolveBaseURL returns the address of the hosted page from --base-url or c, or "".
func (a *app) resolveBaseURL(c *config) (string, error) {
	text, label := c.selectValue(a.flags.baseURL, c.BaseURL, "base-url")
	if text == "" {
		return "", nil
	}
	address, err := url.Parse(trimValue(text))
	isWebAddress := err == nil && (address.Scheme == "http" || address.Scheme == "https") && address.Host != ""
	if !isWebAddress && (err != nil || address.Scheme != "" || !strings.HasPrefix(address.Path, "/")) {
		return "", labelError(label, a.newError("cli.error.base_url", "text", text))
	}
	address.RawQuery, address.Fragment, address.ForceQuery = "", "", false
	return address.String(), nil
}
