package job

import (
	"context"
	"errors"
	"testing"
)

// counter is a computation of 100 units of work.
type counter struct {
	unitCount int
	hasExited bool
}

func (c *counter) compute(yield YieldFunc) {
	defer func() { c.hasExited = true }()
	for range 100 {
		yield()
		c.unitCount++
	}
}

func TestStepStaysWithinBudget(t *testing.T) {
	var c counter
	j := New(c.compute)
	if j.Step(10) || c.unitCount != 10 {
		t.Errorf("Step(10) performed %d units", c.unitCount)
	}
	if !j.Step(1000) || c.unitCount != 100 {
		t.Errorf("Step(1000) stopped after %d units, expected 100", c.unitCount)
	}
}

func TestCancelUnwindsComputation(t *testing.T) {
	var c counter
	j := New(c.compute)
	j.Step(10)
	j.Cancel()
	if !c.hasExited || !j.Step(1000) || c.unitCount != 10 {
		t.Errorf("state after Cancel: %+v", c)
	}
}

func TestRunFinishesComputation(t *testing.T) {
	var c counter
	err := Run(t.Context(), c.compute)
	if err != nil || c.unitCount != 100 {
		t.Errorf("Run returned %v after %d units", err, c.unitCount)
	}
}

func TestRunStopsWhenContextIsCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	var c counter
	err := Run(ctx, func(yield YieldFunc) {
		cancel()
		c.compute(yield)
	})
	if !errors.Is(err, context.Canceled) || !c.hasExited || c.unitCount != 0 {
		t.Errorf("Run returned %v with state %+v", err, c)
	}
	err = Run(ctx, func(YieldFunc) { t.Error("Run started a computation under a cancelled context") })
	if !errors.Is(err, context.Canceled) {
		t.Errorf("Run returned %v, expected context.Canceled", err)
	}
}

func TestStepPropagatesPanic(t *testing.T) {
	defer func() {
		if recover() != "failure" {
			t.Error("Step did not propagate the panic")
		}
	}()
	New(func(YieldFunc) { panic("failure") }).Step(1)
}
