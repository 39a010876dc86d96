package main

import (
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func runCommand(t *testing.T, variables []string, name string, arguments ...string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), name, arguments...)
	command.Env = append(os.Environ(), variables...)
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", command, err, output)
	}
	return string(output)
}

// buildModules runs a go command that writes a module, and returns its path and that of its optimized copy.
func buildModules(t *testing.T, packagePath string, command ...string) (original, optimized string) {
	t.Helper()
	directory := t.TempDir()
	original, optimized = filepath.Join(directory, "original.wasm"), filepath.Join(directory, "optimized.wasm")
	target := []string{"GOOS=js", "GOARCH=wasm", "GOEXPERIMENT=nojsonv2"}
	runCommand(t, target, "go", append(command, "-trimpath", "-o", original, packagePath)...)
	if err := optimizeFile(original, optimized); err != nil {
		t.Fatal(err)
	}
	return original, optimized
}

// runModule sets the collector to run often, and to fail on a wrong pointer map or a missing write barrier.
func runModule(t *testing.T, path string) string {
	t.Helper()
	goRoot := strings.TrimSpace(runCommand(t, nil, "go", "env", "GOROOT"))
	runner := filepath.Join(goRoot, "lib", "wasm", "wasm_exec_node.js")
	// The runner rejects a large environment.
	return runCommand(t, nil, "env", "-i", "PATH="+os.Getenv("PATH"), "GOGC=5",
		"GODEBUG=clobberfree=1,gccheckmark=1", "node", runner, path)
}

func TestOptimizedTestsOfTheEnginePass(t *testing.T) {
	t.Parallel()
	_, optimized := buildModules(t, "../../engine/internal/python", "test", "-c", "-vet=off")
	if output := runModule(t, optimized); output != "PASS\n" {
		t.Errorf("the output is %q", output)
	}
}

func TestOptimizedProgramHasTheSameOutput(t *testing.T) {
	t.Parallel()
	original, optimized := buildModules(t, "./testdata/program", "build")
	expected := runModule(t, original)
	if !strings.HasSuffix(expected, "done\n") {
		t.Fatalf("the original program did not finish:\n%s", expected)
	}
	actual := runModule(t, optimized)
	if actual != expected {
		t.Errorf("the output is\n%s\nexpected\n%s", actual, expected)
	}
}

func TestSignedIntegersRoundTrip(t *testing.T) {
	for _, expected := range []int64{0, 63, 64, -64, -65, 1 << 55, 1<<62 - 1, 1 << 62, math.MaxInt64, math.MinInt64} {
		r := reader{append(appendSigned(nil, expected), byte(opEnd))}
		if actual := r.readSigned(); actual != expected || len(r.data) != 1 {
			t.Errorf("%d decodes to %d, before %d bytes", expected, actual, len(r.data))
		}
	}
}

func TestOtherModulesAreRejected(t *testing.T) {
	producers := appendVector([]byte{customSection}, []byte("\x09producers\x01\x08language\x01\x02Go\x08go1.28.0"))
	for input, expected := range map[string]string{
		"<html>":                         "not a WebAssembly module",
		moduleHeader:                     "not from Go 1.27",
		moduleHeader + string(producers): "not from Go 1.27",
	} {
		if _, err := optimizeModule([]byte(input)); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("the error for %q is %v, expected %q", input, err, expected)
		}
	}
}
