package engine_test

import (
	"context"
	"errors"
	"testing"

	"github.com/dagtime/dagtime/engine"
)

func TestImportProjectStopsWhenCancelled(t *testing.T) {
	e := must(engine.New(engine.Options{}))
	const source = "from airflow import DAG\ndag = DAG(__file__[-4], schedule=None)"
	fsys := must(e.NewProjectFS(map[string]string{"a.py": source, "b.py": source, "c.py": source}, nil))
	for _, workerCount := range []int{0, 2} {
		ctx, cancel := context.WithCancel(t.Context())
		progressCount := 0
		options := engine.ProjectOptions{WorkerCount: workerCount, OnProgress: func(int, int) {
			progressCount++
			cancel()
		}}
		_, err := e.ImportProject(ctx, fsys, options)
		if !errors.Is(err, context.Canceled) || progressCount != 1 {
			t.Errorf("%d workers: got %v after %d files", workerCount, err, progressCount)
		}
		cancel()
	}
}
