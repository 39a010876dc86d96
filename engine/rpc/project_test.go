package rpc

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/dagtime/dagtime/engine/internal/export"
	"github.com/dagtime/dagtime/engine/internal/link"
	"github.com/dagtime/dagtime/engine/scenario"
)

const sampleDirectory = "../../web/features/project/sample"

// projectPage makes the requests of the page's overview.
type projectPage struct {
	*testing.T
	server *Server
	projectRequest
}

func newProjectPage(t *testing.T, server *Server, method string, request any) *projectPage {
	now := time.Date(2025, 3, 3, 9, 0, 0, 0, time.UTC).Unix()
	p := &projectPage{t, server, projectRequest{Now: now, Budget: 500}}
	p.server.Call(method, export.EncodeJSON(request))
	return p
}

func openTestFiles(t *testing.T, files map[string]string) *projectPage {
	server, request := newTestServer(), openProjectRequest{}
	for name, text := range files {
		request.Files = append(request.Files, listedFile{name, int64(len(text))})
		server.Attachment = append(server.Attachment, text...)
	}
	return newProjectPage(t, server, "openProjectFiles", request)
}

// readSample returns the files of the gallery's project, inside a directory as a browser lists them.
func readSample(t *testing.T) map[string]string {
	files, fsys := map[string]string{}, os.DirFS(sampleDirectory)
	err := fs.WalkDir(fsys, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(fsys, name)
		files["repository/"+name] = string(data)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func openTestLink(t *testing.T, server *Server, url string) *projectPage {
	pairs, fieldError := link.Split(url)
	if fieldError != nil {
		t.Fatal(fieldError)
	}
	return newProjectPage(t, server, "openProjectLink", openRequest{Pairs: pairs})
}

// tryCall repeats the request until it is done, and returns the id of its error, or "".
func (p *projectPage) tryCall(method string, request, response any) string {
	p.Helper()
	for {
		text := p.server.Call(method, export.EncodeJSON(request))
		var status struct {
			Done  bool
			Error LocalizedError
		}
		if json.Unmarshal(text, &status) != nil || json.Unmarshal(text, response) != nil {
			p.Fatalf("%s returned %s", method, text)
		}
		if status.Done || status.Error.ID != "" {
			return status.Error.ID
		}
	}
}

func (p *projectPage) call(method string, request, response any) {
	p.Helper()
	if id := p.tryCall(method, request, response); id != "" {
		p.Fatalf("%s failed with %s", method, id)
	}
}

func (p *projectPage) getSummary() (summary projectSummary) {
	p.Helper()
	p.call("projectSummary", projectSummaryRequest{projectRequest: p.projectRequest}, &summary)
	return summary
}

func (p *projectPage) getView(selection viewSelection) (view projectViewResponse) {
	p.Helper()
	p.call("projectView", projectViewRequest{p.projectRequest, selection, 0, 1000}, &view)
	return view
}

func (p *projectPage) getReport(selection viewSelection) (report projectReportResponse) {
	p.Helper()
	p.call("projectReport", projectReportRequest{p.projectRequest, selection, nil}, &report)
	return report
}

func (p *projectPage) exportView(format string, selection viewSelection, includesAnswers bool) exportProjectResponse {
	p.Helper()
	var response exportProjectResponse
	options := export.Options{Format: format, Base: "https://example.com/"}
	p.call("exportProject", exportProjectRequest{p.projectRequest, selection, options, includesAnswers}, &response)
	return response
}

func listGroups(report projectReportResponse) (groups []string) {
	for _, group := range report.Groups {
		groups = append(groups, fmt.Sprint(group.ID, " ", group.Count))
	}
	return groups
}

func TestProjectTableGetsFindingsLater(t *testing.T) {
	p := openTestFiles(t, readSample(t))
	summary := p.getSummary()
	if actual := fmt.Sprint(summary.Statuses); actual != "[{scheduled 10} {assets 2} {manual 1} {unknown 1}]" {
		t.Errorf("the statuses are %s", actual)
	}
	selection := viewSelection{Timezone: "seoul", Search: "revenue"}
	row := p.getView(selection).Rows[0]
	if row.NextRun != "Tue 4 Mar, 14:00" || row.DS != "2025-03-03" || row.Location != "dags/finance.py:9" {
		t.Errorf("the row is %+v", row)
	}
	p.call("projectFindings", p.projectRequest, &projectFindingsResponse{})
	if after := p.getView(selection).Rows[0].Findings; row.Findings.Errors != 0 || after.Errors != 1 {
		t.Errorf("the findings are %v before the check and %v after it", row.Findings, after)
	}
}

func TestProjectIsImportedAgainWhenSettingsChange(t *testing.T) {
	p := openTestFiles(t, readSample(t))
	// Each change cancels an unfinished import.
	for _, release := range []string{"2.10", "3.1"} {
		p.Settings.Airflow, p.Budget = release, 1
		p.server.Call("projectSummary", export.EncodeJSON(p.projectRequest))
	}
	p.Settings, p.Budget = projectSettings{Directories: "missing"}, 500
	if id := p.tryCall("projectSummary", p.projectRequest, &projectSummary{}); id != "project_import.no_path" {
		t.Errorf("the error for a missing directory is %q", id)
	}
	for expected, settings := range map[string]projectSettings{
		"7 5 * * *":   {Answers: map[string]string{"var:crm_schedule": "7 5 * * *"}},
		"0 */6 * * *": {Unset: []string{"var:crm_schedule"}, Directories: " dags, "},
	} {
		p.Settings = settings
		if row := p.getView(viewSelection{DAG: "customers_sync"}).Rows[0]; row.Source != expected {
			t.Errorf("with %v the schedule is %q", settings, row.Source)
		}
	}
}

func TestZipHasTheDAGsOfItsDirectory(t *testing.T) {
	var archive bytes.Buffer
	writer := zip.NewWriter(&archive)
	if writer.AddFS(os.DirFS(sampleDirectory)) != nil || writer.Close() != nil {
		t.Fatal("the archive was not written")
	}
	openZip := func(data []byte) *projectPage {
		server := newTestServer()
		server.Attachment = data
		return newProjectPage(t, server, "openProjectFiles", openProjectRequest{IsZip: true})
	}
	if count := openZip(archive.Bytes()).getSummary().DAGCount; count != 14 {
		t.Errorf("the archive has %d DAGs", count)
	}
	p := openZip(archive.Bytes()[:100])
	if id := p.tryCall("projectSummary", p.projectRequest, &projectSummary{}); id != "project_import.invalid_zip" {
		t.Errorf("the error for a truncated archive is %q", id)
	}
}

func TestBrokenFileCostsOnlyItself(t *testing.T) {
	files := readSample(t)
	files["repository/dags/broken.py"] = "from airflow import DAG\nDAG('a'\n"
	p := openTestFiles(t, files)
	summary := p.getSummary()
	importErrors := summary.Files.ImportErrors
	if summary.DAGCount != 14 || importErrors.Count != 1 || importErrors.Notes[0].Location != "dags/broken.py:2" {
		t.Errorf("there are %d DAGs and the errors %v", summary.DAGCount, importErrors)
	}
	opened := openTestLink(t, newTestServer(), p.exportView("link", viewSelection{}, false).Text).getSummary()
	if len(summary.Limits) != 0 || len(opened.Limits) != 1 || opened.Limits[0].ID != "link.omits.files" {
		t.Errorf("the limits are %v for the files and %v for their link", summary.Limits, opened.Limits)
	}
}

func TestProjectLinkShowsTheSameViews(t *testing.T) {
	p := openTestFiles(t, readSample(t))
	opened := openTestLink(t, newTestServer(), p.exportView("link", viewSelection{}, false).Text)
	opened.Now += 1e6 // The link is pinned.
	findings := viewSelection{Tab: "findings"}
	expectedGroups, actualGroups := listGroups(p.getReport(findings)), listGroups(opened.getReport(findings))
	if !slices.Contains(expectedGroups, "sensor-misses 1") || !slices.Equal(actualGroups, expectedGroups) {
		t.Errorf("the link has the findings %v, and the files %v", actualGroups, expectedGroups)
	}
	if limits := opened.getReport(viewSelection{Tab: "upgrade"}).Limits; limits[0].ID != "project.imports_unchecked" {
		t.Errorf("the limits of the link's upgrade report are %v", limits)
	}
	for _, tab := range []string{"dags", "load", "calendar", "dependencies"} {
		expected, actual := p.getView(viewSelection{Tab: tab}), opened.getView(viewSelection{Tab: tab})
		isEqual := bytes.Equal(export.EncodeJSON(actual), export.EncodeJSON(expected))
		if len(expected.SVG)+len(expected.Rows) == 0 || !isEqual {
			t.Errorf("the tab %s is empty or differs in the link", tab)
		}
	}
}

func TestExportedProjectLinkIsValid(t *testing.T) {
	url := openTestFiles(t, readSample(t)).exportView("link", viewSelection{}, false).Text
	if count := openTestLink(t, newTestServer(), exportText(t, "link", url, nil)).getSummary().DAGCount; count != 14 {
		t.Errorf("the exported link has %d DAGs", count)
	}
}

func TestProjectLinkHasAnswersOnlyOnRequest(t *testing.T) {
	p := openTestFiles(t, readSample(t))
	p.Settings.Answers = map[string]string{"var:crm_schedule": "47 5 * * *"}
	var address projectPairsResponse
	p.call("projectLink", p.projectRequest, &address)
	fragment, _ := link.Join(address.Pairs)
	for url, isExpected := range map[string]bool{
		"#" + fragment: false,
		p.exportView("link", viewSelection{}, false).Text: false,
		p.exportView("link", viewSelection{}, true).Text:  true,
	} {
		pairs, _ := link.Split(url)
		parsed := link.Parse(pairs, 0)
		hasAnswer := bytes.Contains(scenario.Encode(parsed.Scenario), []byte("47 5"))
		if hasAnswer != isExpected || slices.Contains(parsed.Omissions, link.OmitsAnswers) == isExpected {
			t.Errorf("%.80s has the answer: %v; it omits %v", url, hasAnswer, parsed.Omissions)
		}
	}
}

func TestEmbeddedGraphMarksBrokenSensors(t *testing.T) {
	selection := viewSelection{Tab: "dependencies"}
	frameURL := openTestFiles(t, readSample(t)).exportView("iframe", selection, false).FrameURL
	assertContains(t, frameURL, "embed=1", "view.broken=revenue_report:wait_for_orders&")
	server := NewEmbedServer()
	server.catalogue = newTestServer().catalogue
	embed := openTestLink(t, server, frameURL)
	if notes := embed.getView(selection).Notes; notes[len(notes)-1].ID != "project.sensors_unchecked" {
		t.Errorf("without view.broken the notes are %v", notes)
	}
	selection.BrokenSensors = "revenue_report:wait_for_orders"
	assertContains(t, embed.getView(selection).SVG, "wait_for_orders misses")
}

func TestRowOpensItsDAGWithUpstreams(t *testing.T) {
	p := openTestFiles(t, readSample(t))
	var response projectPairsResponse
	p.call("projectDag", projectDAGRequest{projectRequest: p.projectRequest, DAG: "churn_scores"}, &response)
	parsed := link.Parse(response.Pairs, 0)
	var ids []string
	for _, dag := range parsed.Scenario.DAGs {
		ids = append(ids, dag.ID)
	}
	slices.Sort(ids[2:])
	if actual := strings.Join(ids, " "); actual != "churn_scores build_features customers_sync orders_daily" {
		t.Errorf("the form has the DAGs %s", actual)
	}
	if !parsed.FromAbsent || !parsed.Scenario.DAGs[0].AlreadyRunning {
		t.Errorf("the form does not show a running DAG from now: %v", response.Pairs)
	}
	p.call("projectDag", projectDAGRequest{projectRequest: p.projectRequest, DAG: "customers_sync"}, &response)
	assertContains(t, fmt.Sprint(response.Notes), "dags/ingest.py:20", "crm_schedule")
}

func TestProjectWithoutDAGsHasSettings(t *testing.T) {
	for _, files := range []map[string]string{nil, {"repository/README.md": "text"}} {
		p := openTestFiles(t, files)
		if summary := p.getSummary(); summary.DAGCount != 0 || summary.Files == nil {
			t.Errorf("the summary of %v is %+v", files, summary)
		}
		request := exportProjectRequest{projectRequest: p.projectRequest, Options: export.Options{Format: "link"}}
		if id := p.tryCall("exportProject", request, &exportProjectResponse{}); id != "scenario.no_dags" {
			t.Errorf("the error for a link without DAGs is %q", id)
		}
	}
}

func TestUpgradeComparesTheSelectedReleases(t *testing.T) {
	p := openTestFiles(t, readSample(t))
	report := p.getReport(viewSelection{Tab: "upgrade", NewerRelease: "3.1", DAG: "orders_daily"})
	if report.OlderRelease != "2.11" || !slices.Contains(listGroups(report), "dates-change 1") {
		t.Errorf("the upgrade from %s has %v", report.OlderRelease, listGroups(report))
	}
	report = p.getReport(viewSelection{Tab: "upgrade", OlderRelease: "2.10", NewerRelease: "2.11"})
	if !slices.Equal(listGroups(report), []string{"not-analyzed 1"}) { // One schedule is unknown.
		t.Errorf("the upgrade from 2.10 to 2.11 has %v", listGroups(report))
	}
}

func TestEveryProjectViewIsExported(t *testing.T) {
	p := openTestFiles(t, readSample(t))
	for _, tab := range link.OverviewTabs {
		for _, format := range []string{"svg", "markdown", "csv"} {
			text := p.exportView(format, viewSelection{Tab: tab, DAG: "revenue_report"}, false).Text
			hasDAG := strings.Contains(strings.ReplaceAll(text, `\`, ""), "revenue_report")
			if tab != "calendar" && !hasDAG || text == "" {
				t.Errorf("the %s of %s lacks the DAG: %s", format, tab, text)
			}
		}
	}
	assertContains(t, p.exportView("ical", viewSelection{Tab: "load"}, false).Text, "DTSTART:20250303T050000Z")
}

func TestFormCalendarAppliesTheDeployment(t *testing.T) {
	const fragment = "#schedule=0+5+*+*+*&start_date=2025-01-01&catchup=false&from=2025-03-20T12:00&until=2025-03-22"
	p, selection := openTestLink(t, newTestServer(), fragment), viewSelection{Tab: "calendar", DAG: "my_dag"}
	assertContains(t, p.getView(selection).Notes[0].Message, "12 runs")
	assertContains(t, p.exportView("link", selection, false).Text, "tab=calendar", "from=2025-03-20T12:00", "schedule=")
}

func TestProjectFindingsCountUncheckedDAGs(t *testing.T) {
	p := openTestFiles(t, readSample(t))
	var response projectFindingsResponse
	p.call("projectFindings", p.projectRequest, &response)
	limits := p.getReport(viewSelection{Tab: "findings"}).Limits
	if response.UncheckedCount != 1 || len(limits) == 0 || limits[0].ID != "project.schedules_unchecked" {
		t.Errorf("%d DAGs are unchecked, and the limits are %v", response.UncheckedCount, limits)
	}
}

func TestProjectFindsFixesOfRequestedRows(t *testing.T) {
	files := map[string]string{}
	for weekday := 1; weekday <= 5; weekday++ {
		files[fmt.Sprint("dags/d", weekday, ".py")] = fmt.Sprintf(
			"from airflow import DAG\nfrom datetime import datetime\n"+
				"dag = DAG('d%d', schedule='0 0 1-7 * %[1]d', start_date=datetime(2024, 1, 1))\n", weekday)
	}
	p := openTestFiles(t, files)
	for _, row := range []struct {
		search             string
		rowCount, fixCount int
	}{{"d5", 1, 1}, {"", 3, 4}, {"", 5, 5}} {
		var report projectReportResponse
		rowCounts := map[string]int{"day-or-weekday": row.rowCount}
		selection := viewSelection{Tab: "findings", Search: row.search}
		p.call("projectReport", projectReportRequest{p.projectRequest, selection, rowCounts}, &report)
		diagnostics := report.Groups[0].Diagnostics
		for _, d := range diagnostics {
			if expected := `schedule="0 0 * * ` + d.DAG[1:] + `#1",`; d.Code != expected {
				t.Errorf("%v: the fix of %s is %q", row, d.DAG, d.Code)
			}
		}
		fixCount := len(p.server.project.tasks["load"].result.(*loadedProject).marks.hasFixes)
		if len(diagnostics) != row.rowCount || fixCount != row.fixCount {
			t.Errorf("%v: %d rows, and %d DAGs with fixes", row, len(diagnostics), fixCount)
		}
	}
}
