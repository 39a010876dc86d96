package main

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dagtime/dagtime/engine"
	"github.com/dagtime/dagtime/engine/scenario"
)

const defaultRunCount, maxRunCount = 10, 1000

// maxSuggestedDAGs is the number of ids in the error for a missing --dag.
const maxSuggestedDAGs = 8

// runsRequest contains the flags of the command runs.
type runsRequest struct {
	engine.ViewOptions
	taskID string
}

// runsResult is a DAG's runs, and the link that opens them.
type runsResult struct {
	*engine.DAGView
	// location is empty for a link.
	location, link string
	linkNotes      []engine.Text
}

func (a *app) newRunsCommand() *cobra.Command {
	command := a.newCommand("runs [PATH | LINK]", "cli.help.runs", 1, `dagtime runs . --dag daily_sales
dagtime runs dags/sales.py --now 2027-03-13 --count 3 --task load
dagtime runs dags/sales.py --template '{{ data_interval_end | ds }}'
dagtime runs '#schedule=@daily&start_date=2027-01-01&catchup=true'`)
	request := runsRequest{RunCount: defaultRunCount}
	a.addLocalFlag(command, &request.DagID, flagSpec{
		name: "dag", shorthand: "d", placeholder: "ID", helpID: "cli.flag.dag", completion: a.completeDagID,
	})
	a.addLocalFlag(command, &request.RunCount, flagSpec{
		name: "count", shorthand: "n", placeholder: "NUMBER", helpID: "cli.flag.count",
	})
	a.addLocalFlag(command, &request.taskID, flagSpec{name: "task", placeholder: "ID", helpID: "cli.flag.task"})
	a.addLocalFlag(command, &request.Templates, flagSpec{
		name: "template", placeholder: "JINJA", helpID: "cli.flag.template",
	})
	a.addBaseURLFlag(command)
	a.addFormatFlag(command, formatJSON, formatMarkdown, formatCSV)
	command.RunE = func(command *cobra.Command, args []string) error {
		return a.showRuns(command.Context(), args, request)
	}
	return command
}

func (a *app) completeDagID(
	command *cobra.Command, paths []string, prefix string,
) ([]string, cobra.ShellCompDirective) {
	var ids []string
	p, err := a.loadProject(command.Context(), paths, importOptions{selectionOnly: true})
	if err == nil {
		for _, dag := range p.result.DAGs {
			if strings.HasPrefix(dag.ID, prefix) {
				ids = append(ids, engine.CollapseLines(dag.ID))
			}
		}
	}
	return ids, cobra.ShellCompDirectiveNoFileComp
}

// isLink reports whether argument is a link. An existing path never is.
func isLink(argument string) bool {
	_, err := os.Lstat(argument)
	return err != nil && (strings.Contains(argument, "=") || strings.Contains(argument, "://"))
}

func (a *app) showRuns(ctx context.Context, args []string, request runsRequest) (err error) {
	if request.RunCount < 1 || request.RunCount > maxRunCount {
		return a.newError("export.out_of_range", "name", "--count", "min", 1, "max", maxRunCount)
	}
	var result runsResult
	request.DagID = trimValue(request.DagID)
	if len(args) == 1 && isLink(args[0]) {
		result, err = a.viewLink(ctx, args[0], request.ViewOptions)
	} else {
		result, err = a.viewProjectDAG(ctx, args, request.ViewOptions)
	}
	if err != nil {
		return err
	}
	if request.taskID != "" {
		taskIDs := mapSlice(result.DAG.Tasks, func(task scenario.Task) string { return task.ID })
		request.taskID, err = a.engine.ParseChoice(request.taskID, taskIDs)
		if err != nil {
			return labelError("--task", err)
		}
	}
	return a.printRuns(result, request.taskID)
}

func (a *app) viewLink(ctx context.Context, link string, options engine.ViewOptions) (runsResult, error) {
	f, c := &a.flags, &config{}
	if len(slices.Concat(f.env, f.variables, f.unset, f.dagDirectories, f.importRoots)) > 0 || f.configFile != "" {
		return runsResult{}, a.newError("cli.error.link_options")
	}
	baseURL, err := a.resolveBaseURL(c)
	err = cmp.Or(err, a.applySettings(c))
	if err != nil {
		return runsResult{}, err
	}
	if f.airflow != "" {
		options.Airflow, err = a.engine.ParseRelease(f.airflow)
		if err != nil {
			return runsResult{}, labelError("--airflow", err)
		}
	}
	options.Zone = a.zone
	view, err := a.engine.ViewLink(ctx, trimValue(link), a.now, options)
	if err != nil {
		return runsResult{}, err
	}
	return a.newRunsResult(view, baseURL), nil
}

func (a *app) viewProjectDAG(ctx context.Context, paths []string, options engine.ViewOptions) (runsResult, error) {
	p, err := a.loadProject(ctx, paths, importOptions{})
	if err != nil {
		return runsResult{}, err
	}
	baseURL, err := a.resolveBaseURL(p.config)
	if err != nil {
		return runsResult{}, err
	}
	options.Zone = a.zone
	options.DagID, err = a.selectDAG(p, options.DagID)
	var view *engine.DAGView
	if err == nil {
		view, err = a.engine.NewDAGViewer(a.newDeployment(p).Scenario).ViewDAG(ctx, options)
	}
	if err != nil {
		a.reportProblems(p) // The DAG may be in a file that is not loaded.
		return runsResult{}, err
	}
	result := a.newRunsResult(view, baseURL)
	result.location = formatLocation(p.formatFile(view.DAG.File), view.DAG.Line)
	p.selection = []string{view.DAG.File}
	if p.isReleaseAssumed() || view.DAG.HasUnknownSchedule() {
		a.reportContext(p)
		a.stderr.PrintBlankLine()
	}
	return result, nil
}

// selectDAG returns dagID, with its case corrected, or the only selected DAG if dagID is empty.
func (a *app) selectDAG(p *project, dagID string) (string, error) {
	ids := mapSlice(p.listSelectedDAGs(), func(dag *scenario.DAG) string { return dag.ID })
	switch {
	case len(ids) == 0:
		return "", a.newError("cli.error.no_dags", "paths", mapSlice(p.selection, p.formatPath))
	case dagID != "":
		match, _ := a.engine.ParseChoice(dagID, ids) // ViewDAG has the error that does not list every id.
		return cmp.Or(match, dagID), nil
	case len(ids) == 1:
		return ids[0], nil
	}
	count := len(ids)
	if count > maxSuggestedDAGs {
		ids = append(ids[:maxSuggestedDAGs], "…")
	}
	return "", a.newError("cli.error.which_dag", "count", count, "ids", ids)
}

func (a *app) newRunsResult(view *engine.DAGView, baseURL string) runsResult {
	result := runsResult{DAGView: view}
	document, err := view.Export(engine.ShareURL, engine.ExportOptions{Now: a.now, BaseURL: baseURL})
	if err != nil {
		result.linkNotes = []engine.Text{a.localize("cli.runs.no_link", "why", err.Error())}
	}
	result.link = document.Text
	if strings.HasPrefix(result.link, "#") {
		result.linkNotes = []engine.Text{a.localize("cli.runs.fragment")}
	}
	return result
}
