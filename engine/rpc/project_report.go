package rpc

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dagtime/dagtime/engine"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/overview"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// defaultRowsPerGroup is the number of a group's diagnostics that the page shows at first.
const defaultRowsPerGroup = 3

func (task *projectTask) newAnalysisOptions() engine.AnalysisOptions {
	return engine.AnalysisOptions{OnProgress: func(doneCount, totalCount int) {
		task.progress = &projectProgress{"checking", doneCount, totalCount}
	}}
}

// getDeployment returns the project with every DAG already running at now.
func (p *loadedProject) getDeployment(now tz.Instant) engine.Deployment {
	if p.imported != nil {
		return p.imported.NewDeployment(tz.UTC.ToTime(now))
	}
	s := *p.scenario
	s.From, s.Until, s.Events, s.DAGs = now, now, nil, slices.Clone(s.DAGs)
	for i := range s.DAGs {
		s.DAGs[i].AlreadyRunning = true
	}
	isComplete := p.form == nil && !slices.ContainsFunc(p.omissions, affectsEveryView)
	return engine.Deployment{Scenario: &s, IsComplete: isComplete}
}

// projectReport is an upgrade report or, if From is nil, only the groups of the findings.
type projectReport = engine.UpgradeReport

// stepFindings returns the findings of the project without fixes, or nil if they are not ready. It sets
// loadedProject.marks.
func (c *projectCall) stepFindings() *projectReport {
	if c.loaded == nil {
		return nil
	}
	report, _ := c.stepTask("findings", [...]any{c.loaded, c.now}, func(task *projectTask) (any, error) {
		groups, err := c.checkProject(task, nil)
		if err != nil {
			return nil, err
		}
		c.loaded.marks = &findingMarks{counts: map[string]overview.FindingCounts{}, hasFixes: map[string]bool{}}
		for _, group := range groups {
			c.loaded.marks.addDiagnostics(group.Diagnostics)
		}
		return &projectReport{Groups: groups}, nil
	}).(*projectReport)
	return report
}

// checkProject returns the findings of the DAGs in fixedIDs with their fixes or, if it is empty, of all without.
func (c *projectCall) checkProject(task *projectTask, fixedIDs []string) ([]engine.DiagnosticGroup, error) {
	options := task.newAnalysisOptions()
	options.DagIDs, options.SkipFixes = fixedIDs, len(fixedIDs) == 0
	return engine.NewWithCatalogue(c.catalogue).CheckProject(task.newContext(), c.loaded.getDeployment(c.now), options)
}

// stepFixes adds the fixes of the DAGs in dagIDs to the result of stepFindings, and reports whether it has finished.
func (c *projectCall) stepFixes(taskName string, dagIDs []string) bool {
	report, marks := c.stepFindings(), c.loaded.marks
	dagIDs = slices.DeleteFunc(dagIDs, func(id string) bool { return marks.hasFixes[id] })
	slices.Sort(dagIDs)
	dagIDs = slices.Compact(dagIDs)
	if len(dagIDs) == 0 {
		return true
	}
	key := [...]any{marks, strings.Join(dagIDs, " ")}
	result := c.stepTask(taskName, key, func(task *projectTask) (any, error) {
		fixedGroups, err := c.checkProject(task, dagIDs)
		if err != nil {
			return nil, err
		}
		fixedByID := map[string][]engine.Diagnostic{}
		for _, group := range fixedGroups {
			fixedByID[group.ID] = group.Diagnostics
		}
		for _, group := range report.Groups {
			fixed := fixedByID[group.ID] // It is a subsequence of group.Diagnostics.
			for i, d := range group.Diagnostics {
				if len(fixed) > 0 && d.DagID == fixed[0].DagID {
					group.Diagnostics[i], fixed = fixed[0], fixed[1:]
				}
			}
		}
		for _, id := range dagIDs {
			marks.hasFixes[id] = true
		}
		return report, nil
	})
	return result != nil
}

func (marks *findingMarks) addDiagnostics(diagnostics []engine.Diagnostic) {
	for _, d := range diagnostics {
		counts := marks.counts[d.DagID]
		switch d.Severity {
		case "error":
			counts.Errors++
		case "warning":
			counts.Warnings++
		default:
			counts.Notes++
		}
		marks.counts[d.DagID] = counts
		if d.ID == "sensor-misses" {
			marks.brokenSensors = append(marks.brokenSensors, d.DagID+":"+d.TaskID)
		}
	}
}

type projectFindingsResponse struct {
	projectStatus
	Counts severityCounts `json:"counts"`
	// UncheckedCount is the number of DAGs whose runs are not checked, because their schedule is unknown.
	UncheckedCount int `json:"uncheckedCount"`
}

// countProjectFindings advances the findings. Once they are done, the table and the dependency graph show them.
func (e *Server) countProjectFindings(request projectRequest) (projectFindingsResponse, error) {
	c := e.loadProject(request)
	if c.stepFindings() == nil {
		return projectFindingsResponse{projectStatus: c.status}, c.err
	}
	var total severityCounts
	for _, counts := range c.loaded.marks.counts {
		total.Errors += counts.Errors
		total.Warnings += counts.Warnings
		total.Notes += counts.Notes
	}
	return projectFindingsResponse{c.status, total, c.loaded.countUnknownSchedules()}, nil
}

func (p *loadedProject) countUnknownSchedules() (count int) {
	for i := range p.scenario.DAGs {
		if p.scenario.DAGs[i].HasUnknownSchedule() {
			count++
		}
	}
	return count
}

// resolveUpgrade returns the releases of selection. By default the upgrade is from the project's release to the
// newest, or to the newest from the last Airflow 2 if the project already has it.
func resolveUpgrade(selection viewSelection, current *scenario.Release) (older, newer *scenario.Release, err error) {
	names := scenario.ListReleaseNames()
	newestName, olderName := names[len(names)-1], current.Name
	if olderName == newestName && selection.NewerRelease == "" {
		olderName = scenario.Airflow211.Name
	}
	older, olderError := scenario.ParseRelease(cmp.Or(selection.OlderRelease, olderName))
	newer, newerError := scenario.ParseRelease(cmp.Or(selection.NewerRelease, newestName))
	return older, newer, cmp.Or(olderError, newerError).ToError()
}

// stepRelease returns the project on release, or nil if it is not ready. Files are imported again, because their
// meaning depends on the release.
func (c *projectCall) stepRelease(taskName string, release *scenario.Release) *loadedProject {
	if c.loaded.imported == nil || release.Name == c.loaded.scenario.Airflow.Name {
		return c.loaded
	}
	settings := c.Settings
	settings.Airflow = release.Name
	return c.stepLoad(taskName, settings)
}

// stepUpgrade returns the upgrade report of the project, or nil if it is not ready.
func (c *projectCall) stepUpgrade(selection viewSelection) *projectReport {
	olderRelease, newerRelease, err := resolveUpgrade(selection, c.loaded.scenario.Airflow)
	if err != nil {
		c.err = err
		return nil
	}
	older := c.stepRelease("older", olderRelease)
	if older == nil {
		return nil
	}
	newer := c.stepRelease("newer", newerRelease)
	if newer == nil {
		return nil
	}
	key := [...]any{older, newer, olderRelease.Name, newerRelease.Name, c.now}
	report, _ := c.stepTask("upgrade", key, func(task *projectTask) (any, error) {
		before, after := older.getDeployment(c.now), newer.getDeployment(c.now)
		before.Scenario.Airflow, after.Scenario.Airflow = olderRelease, newerRelease
		e := engine.NewWithCatalogue(c.catalogue)
		return e.AnalyzeUpgrade(task.newContext(), before, after, task.newAnalysisOptions())
	}).(*projectReport)
	return report
}

// stepReport returns the report of selection.Tab with only the selected DAGs, or nil if it is not ready.
func (c *projectCall) stepReport(selection viewSelection) *projectReport {
	o := c.stepOverview(selection.zoneRequest)
	if o == nil {
		return nil
	}
	var report *projectReport
	if selection.Tab == "upgrade" {
		report = c.stepUpgrade(selection)
	} else {
		report = c.stepFindings()
	}
	if report == nil || selection.Search == "" && selection.DAG == "" {
		return report
	}
	isSelected := map[string]bool{}
	for _, index := range o.Select(selection.toRequest().Query) {
		isSelected[o.Rows[index].DAG.ID] = true
	}
	filtered := *report
	filtered.Groups = nil
	for _, group := range report.Groups {
		diagnostics := slices.DeleteFunc(slices.Clone(group.Diagnostics), func(d engine.Diagnostic) bool {
			return !isSelected[d.DagID]
		})
		if len(diagnostics) > 0 {
			group.Diagnostics, group.Severity = diagnostics, diagnostics[0].Severity
			filtered.Groups = append(filtered.Groups, group)
		}
	}
	return &filtered
}

// stepReportWithFixes is stepReport with the fixes of the first countRows diagnostics of each group. The search for
// the other fixes would delay the page for rows that it does not show.
func (c *projectCall) stepReportWithFixes(
	taskName string, selection viewSelection, countRows func(engine.DiagnosticGroup) int,
) *projectReport {
	report := c.stepReport(selection)
	if report == nil || report.From != nil {
		return report
	}
	var dagIDs []string
	for _, group := range report.Groups {
		for _, d := range group.Diagnostics[:countRows(group)] {
			dagIDs = append(dagIDs, d.DagID)
		}
	}
	if !c.stepFixes(taskName, dagIDs) {
		return nil
	}
	return c.stepReport(selection)
}

// describeReportLimits states what report does not check. The summary of an upgrade counts its own unknown DAGs.
func (p *loadedProject) describeReportLimits(report *projectReport) []message.Message {
	limits := p.describeOmissions(affectsOnlyFindings)
	if report.From != nil && p.files == nil && p.scenario.DAGs[0].IsImported() {
		limits = append(limits, message.New("project.imports_unchecked"))
	}
	if count := p.countUnknownSchedules(); report.From == nil && count > 0 {
		limits = append(limits, message.New("project.schedules_unchecked", "count", count))
	}
	if report.From == nil && len(p.scenario.Pools) > 0 && len(p.scenario.DAGs) > 1 {
		limits = append(limits, message.New("project.pools_unchecked"))
	}
	return limits
}

type projectReportRequest struct {
	projectRequest
	viewSelection
	// RowCounts maps a group's id to the number of its diagnostics to return, if that is not the default.
	RowCounts map[string]int `json:"rowCounts"`
}

type projectReportResponse struct {
	projectStatus
	Groups []projectGroup `json:"groups,omitzero"`
	// Limits state what is not checked.
	Limits []LocalizedMessage `json:"limits,omitzero"`
	// The remaining fields are set for an upgrade. Config contains lines of airflow.cfg.
	Summary      []message.Part `json:"summary,omitzero"`
	Config       string         `json:"config,omitzero"`
	OlderRelease string         `json:"olderRelease,omitzero"`
	NewerRelease string         `json:"newerRelease,omitzero"`
}

type projectGroup struct {
	ID       string         `json:"id"`
	Severity string         `json:"severity"`
	Title    []message.Part `json:"title"`
	Note     []message.Part `json:"note,omitzero"`
	// Diagnostics contains the first of Count diagnostics.
	Count       int                 `json:"count"`
	Diagnostics []projectDiagnostic `json:"diagnostics"`
}

type projectDiagnostic struct {
	DAG string `json:"dag"`
	// CanOpen is false for a DAG that only the other release has.
	CanOpen  bool           `json:"canOpen"`
	Task     string         `json:"task"`
	Location string         `json:"location"`
	Title    []message.Part `json:"title"`
	Details  []message.Part `json:"details,omitzero"`
	Fix      []message.Part `json:"fix,omitzero"`
	// IsPrevented means that the report's Config prevents the diagnostic.
	IsPrevented bool   `json:"isPrevented"`
	Code        string `json:"code"`
}

func (e *Server) getProjectReport(request projectReportRequest) (projectReportResponse, error) {
	c := e.loadProject(request.projectRequest)
	countRows := func(group engine.DiagnosticGroup) int {
		return min(max(request.RowCounts[group.ID], defaultRowsPerGroup), len(group.Diagnostics))
	}
	report := c.stepReportWithFixes("fixes", request.viewSelection, countRows)
	response := projectReportResponse{projectStatus: c.status}
	if report == nil {
		return response, c.err
	}
	response.Summary, response.Config = report.Summary, report.Config
	if report.From != nil {
		response.OlderRelease, response.NewerRelease = report.From.Name, report.To.Name
	}
	response.Limits = e.localizeMessages(c.loaded.describeReportLimits(report))
	for _, group := range report.Groups {
		localized := projectGroup{
			ID: group.ID, Severity: group.Severity, Title: group.Title, Note: group.Note, Count: len(group.Diagnostics),
		}
		for _, d := range group.Diagnostics[:countRows(group)] {
			localized.Diagnostics = append(localized.Diagnostics, projectDiagnostic{
				DAG: d.DagID, CanOpen: c.loaded.scenario.FindDAG(d.DagID) != nil, Task: d.TaskID,
				Location: overview.FormatLocation(d.File, d.Line), Title: d.Title,
				Details: d.Details, Fix: d.FixLabel, IsPrevented: d.IsPrevented, Code: d.Code,
			})
		}
		response.Groups = append(response.Groups, localized)
	}
	return response, nil
}
