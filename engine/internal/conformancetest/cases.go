// Package conformancetest loads the cases in conformance/cases, recorded from Airflow, for tests.
package conformancetest

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"
)

// Case is a recorded case. Scenario is set for a scenario case; Source and Airflow are set for a DAG file case.
type Case struct {
	Name            string
	Scenario        json.RawMessage
	Source, Airflow string
	Expect          json.RawMessage
	// JSON is the whole case, for the keys that have no field.
	JSON json.RawMessage `json:"-"`
}

// DecodeExpected unmarshals c.Expect into target, and fails t on an error.
func (c Case) DecodeExpected(t testing.TB, target any) {
	t.Helper()
	if err := json.Unmarshal(c.Expect, target); err != nil {
		t.Fatalf("%s: %v", c.Name, err)
	}
}

// ListFiles returns the paths that match the glob pattern, and fails t if there are none.
// A relative pattern is resolved against conformance/cases.
func ListFiles(t testing.TB, pattern string) []string {
	t.Helper()
	if !filepath.IsAbs(pattern) {
		pattern = filepath.Join(findModuleRoot(t), "conformance", "cases", pattern)
	}
	paths, err := filepath.Glob(pattern)
	if len(paths) == 0 {
		t.Fatalf("no file matches %s (error: %v)", pattern, err)
	}
	return paths
}

// Load returns the cases of every file in ListFiles(t, pattern), in order. It fails t if a file is unreadable or empty.
func Load(t testing.TB, pattern string) []Case {
	t.Helper()
	var cases []Case
	for _, path := range ListFiles(t, pattern) {
		fileCases, err := readFile(path)
		if err != nil || len(fileCases) == 0 {
			t.Fatalf("%s: read %d cases (error: %v)", path, len(fileCases), err)
		}
		cases = append(cases, fileCases...)
	}
	return cases
}

func readFile(path string) ([]Case, error) {
	compressed, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	reader, err := gzip.NewReader(bytes.NewReader(compressed))
	if err != nil {
		return nil, err
	}
	var cases []Case
	decoder := json.NewDecoder(reader)
	for {
		var recorded Case
		err := decoder.Decode(&recorded.JSON)
		if errors.Is(err, io.EOF) {
			return cases, nil
		}
		if err == nil {
			err = json.Unmarshal(recorded.JSON, &recorded)
		}
		if err != nil {
			return nil, err
		}
		cases = append(cases, recorded)
	}
}

// findModuleRoot returns the nearest ancestor of the working directory that contains go.mod.
func findModuleRoot(t testing.TB) string {
	t.Helper()
	directory, err := os.Getwd()
	for err == nil && directory != filepath.Dir(directory) {
		if _, err := os.Stat(filepath.Join(directory, "go.mod")); err == nil {
			return directory
		}
		directory = filepath.Dir(directory)
	}
	t.Fatalf("no go.mod above the working directory (error: %v)", err)
	return ""
}
