// Command goapi times the Go API for ../scaling.js. It reads one request from standard input, and prints the median
// milliseconds and the allocated megabytes of a call with each of its inputs.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"runtime"
	"slices"
	"time"

	"github.com/dagtime/dagtime/engine"
)

// request names a method of the JavaScript API. Each input is a scenario's JSON, a link or Python source.
type request struct {
	Method     string
	Inputs     []string
	RoundCount int
}

type measurement struct {
	Milliseconds float64 `json:"milliseconds"`
	Megabytes    float64 `json:"megabytes"`
}

func main() {
	if err := measureRequest(); err != nil {
		log.Fatal(err)
	}
}

func measureRequest() error {
	var r request
	if err := json.NewDecoder(os.Stdin).Decode(&r); err != nil {
		return err
	}
	e, err := engine.New(engine.Options{})
	if err != nil {
		return err
	}
	measurements, durations := make([]measurement, len(r.Inputs)), make([][]time.Duration, len(r.Inputs))
	for range r.RoundCount {
		for i, input := range r.Inputs {
			var before, after runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&before)
			startedAt := time.Now()
			if err := callMethod(context.Background(), e, r.Method, input); err != nil {
				return err
			}
			durations[i] = append(durations[i], time.Since(startedAt))
			runtime.ReadMemStats(&after)
			measurements[i].Megabytes = float64(after.TotalAlloc-before.TotalAlloc) / 1e6
		}
	}
	for i := range measurements {
		slices.Sort(durations[i])
		measurements[i].Milliseconds = durations[i][r.RoundCount/2].Seconds() * 1000
	}
	return json.NewEncoder(os.Stdout).Encode(measurements)
}

func callMethod(ctx context.Context, e *engine.Engine, method, input string) error {
	switch method {
	case "importDags":
		_, err := e.ImportDAGs(ctx, input, engine.ImportOptions{})
		return err
	case "svg", "markdown", "csv", "scenario":
		options := engine.ExportOptions{}
		if method == "csv" {
			options.Rows = 100_000
		}
		_, err := e.Export(ctx, input, engine.Format(method), options)
		return err
	}
	s, err := e.DecodeScenario([]byte(input))
	if err != nil {
		return err
	}
	switch method {
	case "link":
		_, err = e.FormatLink(s, engine.LinkOptions{})
		return err
	case "advise":
		_, err = e.Advise(ctx, s)
		return err
	case "simulate":
		simulation, err := e.Simulate(ctx, s, engine.SimulateOptions{})
		if err != nil {
			return err
		}
		for run := range simulation.Runs() {
			runtime.KeepAlive(run)
		}
		return nil
	}
	return fmt.Errorf("method %q is not supported", method)
}
