// Package job runs long computations incrementally and cancels them. A computation is an ordinary function that calls
// a YieldFunc between units of work. A Job runs it in steps, for an event loop; Run runs it under a context.
package job

import "iter"

// YieldFunc is called once for each unit of work, which takes a few microseconds. It returns when the computation
// may continue. If the computation is cancelled, it unwinds the stack instead, and deferred calls run.
type YieldFunc func()

// NoYield is the YieldFunc of a computation that is never suspended or cancelled.
func NoYield() {}

// RunSteps calls step, such as Simulation.Step, and yields between calls until step returns true.
func (yield YieldFunc) RunSteps(step func(budget int) bool) {
	const iterationsPerYield = 2
	for !step(iterationsPerYield) {
		yield()
	}
}

// Job is a computation that runs only inside Step. It is not safe for concurrent use.
// A Job that has started must be stepped to its end or cancelled; otherwise its goroutine leaks.
type Job struct {
	resume func() (struct{}, bool)
	stop   func()
	budget int
}

// New returns a Job for compute, without starting it.
func New(compute func(YieldFunc)) *Job {
	j := &Job{}
	j.resume, j.stop = iter.Pull(func(suspend func(struct{}) bool) {
		defer recoverCancellation()
		compute(func() {
			j.budget--
			if j.budget >= 0 {
				return
			}
			isResumed := suspend(struct{}{})
			if !isResumed {
				panic(cancellation{})
			}
		})
	})
	return j
}

// Step performs about budget units of work, and reports whether the computation has finished or is cancelled.
func (j *Job) Step(budget int) bool {
	j.budget = budget
	_, isSuspended := j.resume()
	return !isSuspended
}

// Cancel stops the computation. It has no effect on a finished Job.
func (j *Job) Cancel() { j.stop() }

// Context is the method of context.Context that Run needs. It keeps package context out of the WASM modules.
type Context interface{ Err() error }

// Run calls compute on the caller's goroutine. Once ctx is done, it stops compute at the next yield and returns
// ctx.Err(). It returns nil if compute finishes.
func Run(ctx Context, compute func(YieldFunc)) (err error) {
	defer recoverCancellation()
	yield := func() {
		err = ctx.Err()
		if err != nil {
			panic(cancellation{})
		}
	}
	yield()
	compute(yield)
	return nil
}

// cancellation is the panic value that unwinds a cancelled computation.
type cancellation struct{}

// recoverCancellation ends a cancellation panic and propagates any other. It must be deferred directly.
func recoverCancellation() {
	cause := recover()
	if cause != nil && cause != (cancellation{}) {
		panic(cause)
	}
}
