package main

import (
	"context"
	"path"
	"runtime"
	"sync"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/dagtime/dagtime/cmd/dagtime/internal/terminal"
	"github.com/dagtime/dagtime/engine"
	"github.com/dagtime/dagtime/engine/scenario"
)

// site generates the pages of one project.
type site struct {
	*app
	project *project
	// withheldFiles define DAGs that have no page, because they depend on --env or --var.
	withheldFiles []string
	scenario      *scenario.Scenario
	indexZone     *scenario.Zone
	overview      *engine.Overview
	viewer        *engine.DAGViewer
	summaries     []engine.DAGSummary
	baseURL       string
	output        *outputDirectory
}

func (a *app) newDocsCommand() *cobra.Command {
	const example = `dagtime docs . --output docs/schedules
dagtime docs dags/ -o docs/schedules --now 2027-01-04 --timezone Europe/Paris
dagtime docs . -o docs/schedules --base-url https://example.com/dagtime/`
	command := a.newCommand("docs [PATH...] --output DIRECTORY", "cli.help.docs", -1, example)
	var directory string
	var publishesVariables bool
	a.addLocalFlag(command, &directory, flagSpec{
		name: "output", shorthand: "o", placeholder: "DIRECTORY", helpID: "cli.flag.output", isPath: true,
	})
	a.addLocalFlag(command, &publishesVariables, flagSpec{
		name: "publish-variables", helpID: "cli.flag.publish_variables",
	})
	a.addBaseURLFlag(command)
	a.addFormatFlag(command, formatJSON)
	command.RunE = func(command *cobra.Command, paths []string) error {
		if directory == "" {
			return a.newUsageError(command, a.newError("cli.error.required", "option", "--output"))
		}
		return a.writeDocs(command.Context(), paths, directory, publishesVariables)
	}
	return command
}

func (a *app) writeDocs(ctx context.Context, paths []string, directory string, publishesVariables bool) error {
	p, err := a.loadProject(ctx, paths, importOptions{selectionOnly: true})
	if err != nil {
		return err
	}
	if err := a.requireDAGFiles(p); err != nil {
		return err
	}
	s := &site{app: a, project: p}
	s.baseURL, err = a.resolveBaseURL(p.config)
	if err != nil {
		return err
	}
	a.reportContext(p)
	if a.exitStatus == exitError { // The pages of the unreadable DAGs would be removed.
		return a.newError("cli.error.docs_unreadable")
	}
	if len(a.flags.env)+len(a.flags.variables) > 0 && !publishesVariables {
		s.project, s.withheldFiles, err = a.redactProject(ctx, p)
		if err != nil {
			return err
		}
		s.reportRedaction()
	}
	if err := s.loadViews(ctx); err != nil {
		return err
	}
	s.output, err = a.openOutputDirectory(directory, s.listFileNames())
	if err != nil {
		return err
	}
	defer s.output.root.Close()
	if err := s.writePages(ctx); err != nil {
		return err
	}
	removedNames, err := s.output.removeStaleFiles()
	if err != nil {
		return err
	}
	if a.flags.format == formatJSON {
		return a.printJSON(struct {
			jsonContext
			Files   []string `json:"files"`
			Removed []string `json:"removed"`
		}{
			a.newJSONContext(p), mapSlice(s.output.listWrittenNames(), s.output.formatPath),
			mapSlice(removedNames, s.output.formatPath),
		})
	}
	summary := a.localize("cli.docs.written", "count", len(s.summaries), "path", s.output.formatPath(indexPage))
	if len(removedNames) > 0 {
		summary = a.joinSentences(summary, a.localize("cli.docs.removed", "count", len(removedNames)))
	}
	a.stdout.PrintParagraph(0, terminal.NewLine(summary, terminal.Plain))
	return nil
}

func (s *site) reportRedaction() {
	s.stderr.PrintParagraph(0, s.newLine(terminal.Plain, "cli.docs.redacted"))
	if len(s.withheldFiles) > 0 {
		files := mapSlice(s.withheldFiles, s.project.formatFile)
		s.stderr.PrintParagraph(0, s.newLine(terminal.Yellow, "cli.docs.withheld_files", "files", files))
	}
}

// loadViews sets the fields of s that derive from s.project.
func (s *site) loadViews(ctx context.Context) (err error) {
	s.scenario = s.newDeployment(s.project).Scenario
	s.indexZone = s.selectDisplayZone(s.scenario)
	s.overview, err = s.engine.NewOverview(ctx, s.scenario, engine.OverviewOptions{Zone: s.indexZone})
	if err != nil {
		return err
	}
	s.viewer, s.summaries = s.engine.NewDAGViewer(s.scenario), s.overview.ListDAGs(engine.OverviewQuery{Sort: "dag_id"})
	return nil
}

// listFileNames returns every file that s can write.
func (s *site) listFileNames() []string {
	names := []string{indexPage}
	for _, view := range overviewViews {
		names = append(names, listImageNames(path.Join(overviewDirectory, string(view.kind)))...)
	}
	for _, summary := range s.summaries {
		stem := path.Join(dagDirectory, formatFileStem(summary.DAG.ID))
		names = append(append(names, stem+".md"), listImageNames(stem)...)
	}
	return names
}

func (s *site) writePages(ctx context.Context) error {
	update, erase := s.startProgress("cli.progress.write")
	defer erase()
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	group.Go(func() error { return s.writeIndexPage(ctx) })
	var mutex sync.Mutex
	doneCount := 0
	for _, summary := range s.summaries {
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			err := s.writeDAGPage(ctx, summary)
			mutex.Lock()
			defer mutex.Unlock()
			doneCount++
			if update != nil {
				update(doneCount, len(s.summaries))
			}
			return err
		})
	}
	return group.Wait()
}
