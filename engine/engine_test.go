package engine_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/dagtime/dagtime/engine"
	"github.com/dagtime/dagtime/engine/internal/conformancetest"
	"github.com/dagtime/dagtime/engine/scenario"
)

// describeScenario returns the runs and findings of s, or their errors, as text.
func describeScenario(ctx context.Context, e *engine.Engine, s *scenario.Scenario) string {
	simulation, err := e.Simulate(ctx, s, engine.SimulateOptions{})
	if err != nil {
		return err.Error()
	}
	findings, err := e.Advise(ctx, s)
	text := fmt.Sprint(slices.Collect(simulation.Runs()), err)
	for _, finding := range findings {
		text += finding.ID + finding.Message
		if finding.Fix != nil {
			text += string(scenario.Encode(finding.Fix.Scenario))
		}
	}
	return text
}

// describeFile imports the recorded file and returns its DAGs, notes, runs and findings as text.
func describeFile(ctx context.Context, e *engine.Engine, file conformancetest.Case) string {
	imported, err := e.ImportDAGs(ctx, file.Source, engine.ImportOptions{Airflow: file.Airflow})
	if err != nil {
		return err.Error()
	}
	from := time.Date(2025, 3, 8, 10, 0, 0, 0, time.UTC)
	s := imported.NewScenario(from, from.Add(6*time.Hour))
	for i := range s.DAGs {
		s.DAGs[i].AlreadyRunning = true
	}
	text := string(scenario.Encode(s))
	for _, note := range imported.Notes {
		text += note.Message
	}
	return text + describeScenario(ctx, e, s)
}

func TestConcurrentCallsMatchSerialResults(t *testing.T) {
	const goroutineCount, fileCount = 4, 24
	e, ctx := must(engine.New(engine.Options{})), t.Context()
	shared := must(e.ParseLink(exampleLink+"&tasks=a >> b&zones=Europe/Paris", time.Time{}))
	calls := []func() string{
		func() string { return describeScenario(ctx, e, shared) },
		func() string { return must(e.Export(ctx, exampleLink, engine.SVG, engine.ExportOptions{})).Text },
	}
	files := conformancetest.Load(t, "import.jsonl.gz")
	for i := range fileCount {
		calls = append(calls, func() string { return describeFile(ctx, e, files[i*len(files)/fileCount]) })
	}

	// The parallel calls come first, so that they are the ones to fill any lazy cache.
	actual := make([][goroutineCount]string, len(calls))
	var group sync.WaitGroup
	for goroutine := range goroutineCount {
		group.Go(func() {
			for i, call := range calls {
				actual[i][goroutine] = call()
			}
		})
	}
	group.Wait()
	simulatedCount := 0
	for i, call := range calls {
		expected := call()
		if strings.Contains(expected, "scheduled__") {
			simulatedCount++
		}
		for _, text := range actual[i] {
			if text != expected {
				t.Errorf("call %d returned\n%.2000s\nexpected\n%.2000s", i, text, expected)
			}
		}
	}
	if simulatedCount < fileCount/4 {
		t.Errorf("only %d of %d calls produced runs", simulatedCount, len(calls))
	}
}

func TestCancelledContextStopsEveryMethod(t *testing.T) {
	e := must(engine.New(engine.Options{}))
	s := must(e.ParseLink(exampleLink, time.Time{}))
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, simulateError := e.Simulate(ctx, s, engine.SimulateOptions{})
	_, adviseError := e.Advise(ctx, s)
	_, importError := e.ImportDAGs(ctx, exampleSource, engine.ImportOptions{})
	_, exportError := e.Export(ctx, exampleLink, engine.SVG, engine.ExportOptions{})
	for i, err := range []error{simulateError, adviseError, importError, exportError} {
		if !errors.Is(err, context.Canceled) {
			t.Errorf("call %d returned %v, expected context.Canceled", i, err)
		}
	}
}

func TestInvalidInputReturnsLocalizedError(t *testing.T) {
	e, ctx := must(engine.New(engine.Options{Language: "ko"})), t.Context()
	s := must(e.ParseLink(exampleLink, time.Time{}))
	_, limitError := e.Simulate(ctx, s, engine.SimulateOptions{MaxRuns: 2})
	_, emptyError := e.Advise(ctx, &scenario.Scenario{})
	_, releaseError := e.ImportDAGs(ctx, exampleSource, engine.ImportOptions{Airflow: "1.10"})
	_, widthError := e.Export(ctx, exampleLink, engine.SVG, engine.ExportOptions{Width: 1})
	_, decodeError := e.DecodeScenario([]byte("{"))
	for i, err := range []error{limitError, emptyError, releaseError, widthError, decodeError} {
		inputError, ok := errors.AsType[*engine.Error](err)
		if !ok || !strings.ContainsFunc(inputError.Text, func(r rune) bool { return r >= '가' }) {
			t.Errorf("call %d returned %v, expected an *Error in Korean", i, err)
		}
	}
	if _, err := engine.New(engine.Options{Language: "fr"}); err == nil {
		t.Error("expected an error for the language fr")
	}
}

// jsonRun is the part of a run's JSON that TestRunsMatchResultJSON compares.
type jsonRun struct {
	ID          string    `json:"run_id"`
	LogicalDate time.Time `json:"logical_date"`
	EndedAt     time.Time `json:"ended_at"`
	Tasks       []struct {
		ID    string `json:"task_id"`
		State string
		Tries []struct{}
	}
}

func TestRunsMatchResultJSON(t *testing.T) {
	e := must(engine.New(engine.Options{}))
	for _, recorded := range conformancetest.Load(t, "examples-[23].jsonl.gz") {
		simulation := must(e.Simulate(t.Context(), must(e.DecodeScenario(recorded.Scenario)), engine.SimulateOptions{}))
		var result struct{ Runs []jsonRun }
		if err := json.Unmarshal(must(json.Marshal(simulation)), &result); err != nil {
			t.Fatal(err)
		}
		var expected, actual []string
		for _, run := range result.Runs {
			expected = append(expected, fmt.Sprint(run.ID, run.LogicalDate, run.EndedAt))
			for _, task := range run.Tasks {
				expected = append(expected, fmt.Sprint(task.ID, task.State, len(task.Tries)))
			}
		}
		for run := range simulation.Runs() {
			actual = append(actual, fmt.Sprint(run.ID, run.LogicalDate, run.EndedAt))
			for _, task := range run.Tasks {
				actual = append(actual, fmt.Sprint(task.TaskID, task.State, len(task.Tries)))
			}
		}
		if !slices.Equal(actual, expected) {
			t.Errorf("%s: got %q, expected %q", recorded.Name, actual, expected)
		}
	}
}
