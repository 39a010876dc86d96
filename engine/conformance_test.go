package engine_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/dagtime/dagtime/engine"
	"github.com/dagtime/dagtime/engine/internal/conformancetest"
)

// findDifference describes the first path at which actual differs from expected, or returns "". Like
// conformance/compare_results.mjs, it allows keys that expected lacks, and compares only the field of an error.
func findDifference(expected, actual any, path string) string {
	switch expected := expected.(type) {
	case map[string]any:
		object, _ := actual.(map[string]any)
		if expectedError, isError := expected["error"]; isError {
			errorObject, _ := expectedError.(map[string]any)
			if object["error"] != nil && errorObject["field"] == nil {
				return ""
			}
			return findDifference(map[string]any{"field": errorObject["field"]}, object["error"], path+".error")
		}
		if object == nil || object["error"] != nil {
			break
		}
		for _, key := range slices.Sorted(maps.Keys(expected)) {
			if difference := findDifference(expected[key], object[key], path+"."+key); difference != "" {
				return difference
			}
		}
		return ""
	case []any:
		list, _ := actual.([]any)
		for i := range min(len(expected), len(list)) {
			if difference := findDifference(expected[i], list[i], path+"."+strconv.Itoa(i)); difference != "" {
				return difference
			}
		}
		if len(expected) != len(list) {
			return fmt.Sprintf("%s: expected %d entries, got %d", path, len(expected), len(list))
		}
		return ""
	default:
		if expected == actual {
			return ""
		}
	}
	return fmt.Sprintf("%s: expected %.200s, got %.200s", path, fmt.Sprint(expected), fmt.Sprint(actual))
}

// simulateToJSON returns the decoded JSON result of scenarioJSON, or an object with its error.
func simulateToJSON(t *testing.T, e *engine.Engine, scenarioJSON []byte) (result any) {
	var simulation *engine.Simulation
	s, err := e.DecodeScenario(scenarioJSON)
	if err == nil {
		simulation, err = e.Simulate(t.Context(), s, engine.SimulateOptions{})
	}
	if inputError, ok := errors.AsType[*engine.Error](err); ok {
		return map[string]any{"error": map[string]any{"field": inputError.Field, "message": inputError.Text}}
	}
	if err := json.Unmarshal(must(simulation.MarshalJSON()), &result); err != nil {
		t.Fatal(err)
	}
	return result
}

func TestEveryReleaseMatchesItsRecordings(t *testing.T) {
	e := must(engine.New(engine.Options{}))
	paths := slices.Concat(conformancetest.ListFiles(t, "release-*"), conformancetest.ListFiles(t, "fresh-*"))
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			for _, recorded := range conformancetest.Load(t, path) {
				var expected any
				recorded.DecodeExpected(t, &expected)
				actual := simulateToJSON(t, e, recorded.Scenario)
				if difference := findDifference(expected, actual, ""); difference != "" {
					t.Errorf("%s: %s", recorded.Name, difference)
				}
			}
		})
	}
}
