package engine_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sort"
	"strings"
	"testing"
	"time"

	"github.com/dagtime/dagtime/engine"
	"github.com/dagtime/dagtime/engine/scenario"
)

func ExampleEngine_NewOverview() {
	ctx, e := context.Background(), must(engine.New(engine.Options{}))
	imported := must(e.ImportDAGs(ctx, exampleSource, engine.ImportOptions{Airflow: "2.10"}))
	now := time.Date(2025, 3, 10, 12, 0, 0, 0, time.UTC)
	options := engine.OverviewOptions{Zone: must(scenario.LoadZone("Europe/Paris"))}
	overview := must(e.NewOverview(ctx, imported.NewScenario(now, now), options))
	for _, row := range overview.ListDAGs(engine.OverviewQuery{}) {
		fmt.Println(row.DAG.ID, "|", row.Schedule, "|", row.NextRun.Format(time.RFC3339), "| ds", row.DS)
	}
	request := engine.OverviewRequest{Kind: engine.MonthView}
	month := must(overview.Export(ctx, request, engine.CSV, engine.ExportOptions{}))
	fmt.Println(strings.Join(strings.Split(month.Text, "\n")[:2], "\n"))
	// Output:
	// etl | At 05:00, every day | 2025-03-10T21:00:00+01:00 | ds 2025-03-09
	// date,runs,first_run,first_ds,last_ds,skipped
	// 2025-03-01,1,2025-03-01T21:00:00+01:00,2025-02-28,2025-02-28,0
}

var overviewZones = []string{"UTC", "America/New_York", "Europe/Berlin", "Asia/Kolkata", "Australia/Lord_Howe"}

// generateDAG returns the JSON of a DAG with a random schedule and start_date.
func generateDAG(random *rand.Rand, index int) string {
	minute, hour := random.IntN(60), random.IntN(24)
	schedules := []string{
		fmt.Sprintf(`"%d %d * * *"`, minute, hour), fmt.Sprintf(`"%d %d * * 0,3"`, minute, hour%4),
		fmt.Sprintf(`"%d */%d * * *"`, minute, 1+hour%7), fmt.Sprintf(`"*/%d 0-3 * * *"`, 7+hour),
		fmt.Sprintf(`"0 %d L * 5"`, hour), fmt.Sprintf(`{"timedelta": {"minutes": %d}}`, 50+minute*hour),
	}
	return fmt.Sprintf(`{"dag_id": "dag_%04d", "schedule": %s, "timezone": %q, "start_date": "%d-%02d-%02d",
		"catchup": %t, "already_running": true}`, index, schedules[random.IntN(len(schedules))],
		overviewZones[random.IntN(len(overviewZones))], 2024+random.IntN(4), 1+random.IntN(12), 1+random.IntN(28),
		random.IntN(2) == 0)
}

func generateProject(e *engine.Engine, random *rand.Rand, release string, dagCount int) *scenario.Scenario {
	dags := make([]string, dagCount)
	for i := range dags {
		dags[i] = generateDAG(random, i)
	}
	return must(e.DecodeScenario([]byte(`{"airflow": "` + release + `", "from": "2027-02-25T00:00:00Z",
		"until": "2027-04-08T00:00:00Z", "dags": [` + strings.Join(dags, ",") + `]}`)))
}

func TestOverviewAgreesWithSimulate(t *testing.T) {
	ctx, e, random := t.Context(), must(engine.New(engine.Options{})), rand.New(rand.NewPCG(1, 2))
	for i, zone := range overviewZones {
		s := generateProject(e, random, []string{"2.10", "3.1", "3.4"}[i%3], 30)
		var runs []engine.Run
		firstRuns := map[string]engine.Run{}
		for run := range must(e.Simulate(ctx, s, engine.SimulateOptions{})).Runs() {
			runs = append(runs, run)
			if _, found := firstRuns[run.DagID]; !found {
				firstRuns[run.DagID] = run
			}
		}
		overview := must(e.NewOverview(ctx, s, engine.OverviewOptions{Zone: must(scenario.LoadZone(zone))}))
		for _, row := range overview.ListDAGs(engine.OverviewQuery{}) {
			run, found := firstRuns[row.DAG.ID]
			if found && (!row.NextRun.Equal(run.RunAfter) || row.DS != run.LogicalDate.Format(time.DateOnly)) ||
				!found && !row.NextRun.After(s.Until.UTC()) {
				t.Errorf("%s: the next run is %v with ds %s, and the simulation has %+v",
					row.Source, row.NextRun, row.DS, run)
			}
		}
		for _, request := range []engine.OverviewRequest{
			{Kind: engine.DayView, Date: "2027-03-14"}, {Kind: engine.DayView, Date: "2027-04-04"},
			{Kind: engine.WeekView, Date: "2027-03-28"}, {Kind: engine.MonthView, Date: "2027-03-01"},
		} {
			counts, _, err := overview.CountRuns(ctx, request)
			if err != nil {
				t.Fatal(err)
			}
			checkRunCounts(t, counts, runs)
		}
	}
}

// checkRunCounts compares counts with runs, which are ordered by DAG.
func checkRunCounts(t *testing.T, counts []engine.RunCount, runs []engine.Run) {
	t.Helper()
	expected, lastIDs := make([]engine.RunCount, len(counts)), make([]string, len(counts))
	for _, run := range runs {
		i := sort.Search(len(counts), func(i int) bool { return counts[i].Until.After(run.RunAfter) })
		if i == len(counts) || run.RunAfter.Before(counts[i].From) {
			continue
		}
		expected[i].Runs++
		if lastIDs[i] != run.DagID {
			expected[i].DAGs, lastIDs[i] = expected[i].DAGs+1, run.DagID
		}
	}
	for i, count := range counts {
		if count.Runs != expected[i].Runs || count.DAGs != expected[i].DAGs {
			t.Errorf("got %+v, expected %d runs of %d DAGs", count, expected[i].Runs, expected[i].DAGs)
		}
	}
}

func TestOverviewErrors(t *testing.T) {
	e := must(engine.New(engine.Options{}))
	s := generateProject(e, rand.New(rand.NewPCG(1, 2)), "3.1", 2)
	overview, day := must(e.NewOverview(t.Context(), s, engine.OverviewOptions{})), engine.OverviewRequest{Kind: "day"}
	for field, options := range map[string]engine.ExportOptions{
		"width": {Width: 10}, "theme": {Theme: "blue"}, "rows": {Rows: -1},
	} {
		_, err := overview.Export(t.Context(), day, engine.SVG, options)
		if localized, ok := errors.AsType[*engine.Error](err); !ok || localized.Field != field {
			t.Errorf("%s: got the error %v", field, err)
		}
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := overview.Export(cancelled, day, engine.SVG, engine.ExportOptions{})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got the error %v", err)
	}
}

// BenchmarkOverview uses DAGs that all have different schedules, so that no simulation is shared.
func BenchmarkOverview(b *testing.B) {
	ctx, e := b.Context(), must(engine.New(engine.Options{}))
	for _, dagCount := range []int{500, 5000} {
		s := generateProject(e, rand.New(rand.NewPCG(1, 2)), "2.10", dagCount)
		for i := 1; i < dagCount; i++ {
			sensor := scenario.NewTask("wait")
			sensor.Operator = &scenario.Operator{Class: scenario.ExternalTaskSensor, ExternalDagID: s.DAGs[i/3].ID}
			s.DAGs[i].Tasks = []scenario.Task{sensor}
		}
		b.Run(fmt.Sprint("table/", dagCount), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				must(e.NewOverview(ctx, s, engine.OverviewOptions{})).ListDAGs(engine.OverviewQuery{})
			}
		})
		overview := must(e.NewOverview(ctx, s, engine.OverviewOptions{}))
		for _, kind := range []engine.ViewKind{"day", "week", "year", "dependencies"} {
			b.Run(fmt.Sprint(kind, "/", dagCount), func(b *testing.B) {
				request := engine.OverviewRequest{Kind: kind}
				b.ReportAllocs()
				for b.Loop() {
					must(overview.Export(ctx, request, engine.SVG, engine.ExportOptions{Rows: 50}))
				}
			})
		}
	}
}
