// Command dagtime reports when Airflow DAGs run, without executing their code.
package main

import (
	"context"
	"os"
	"os/signal"
	"runtime"
	"syscall"
	"time"

	"golang.org/x/term"
)

// ballastBytes is added to the garbage collector's live heap, and so delays collections while the real heap is small.
// The ballast itself is never written, so it uses no memory.
const ballastBytes = 48 << 20

func main() {
	ballast := make([]byte, ballastBytes)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // A second signal terminates the process at once.
	status := runCommand(ctx, os.Args[1:], environment{
		stdout: newStream(os.Stdout), stderr: newStream(os.Stderr), getenv: os.Getenv, now: time.Now(),
	})
	runtime.KeepAlive(ballast)
	os.Exit(status)
}

func newStream(file *os.File) stream {
	width, _, _ := term.GetSize(int(file.Fd())) // It is 0 unless file is a terminal.
	return stream{writer: file, isTerminal: term.IsTerminal(int(file.Fd())), width: width}
}
