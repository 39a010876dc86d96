package python

import "github.com/dagtime/dagtime/engine/internal/tz"

// The limits of one call of Thread.Run.
const (
	// MaxSteps limits the sum of evaluated nodes, visited items, and processed text in units of bytesPerStep.
	MaxSteps = 1_000_000
	// MaxTextBytes is the maximum size of a string.
	MaxTextBytes = 1_000_000
	// MaxItems is the maximum length of a sequence. Jinja's sandbox has the same limit for range().
	MaxItems = 100_000
	// MaxMemoryBytes limits the estimated size of all the values that an evaluation creates.
	MaxMemoryBytes = 128 << 20
	// MaxDepth limits the total recursion depth, to prevent a stack overflow in WASM.
	MaxDepth = 600
)

// The costs of operations, in proportion to their run time.
const (
	bytesPerStep  = 16
	itemsPerStep  = 4
	stepsPerPanic = 20
)

// The estimated sizes of an item of a sequence and of an entry of a dict.
const (
	bytesPerItem  = 16
	bytesPerEntry = 64
)

// Clock supplies the current time to functions such as datetime.now().
type Clock interface {
	// Now returns the current instant, or raises if it is unknown.
	Now() tz.Instant
}

// Thread contains the state of one evaluation: the step count, the memory estimate, the recursion depth and the clock.
// The zero value is valid. A Thread, and the mutable values that it creates, must be used by one goroutine at a time.
type Thread struct {
	// Clock is nil if the current time is unknown.
	Clock Clock
	// ExtraSteps is added to MaxSteps.
	ExtraSteps int

	stepCount, byteCount, depth int
}

// Now returns the time of t.Clock. It raises NotImplemented if t.Clock is nil.
func (t *Thread) Now() tz.Instant {
	if t.Clock == nil {
		NotImplemented.Raise()
	}
	return t.Clock.Now()
}

// Run resets the counters, calls evaluate, and returns the Error that it raised, or nil.
func (t *Thread) Run(evaluate func()) *Error {
	t.stepCount, t.byteCount, t.depth = 0, 0, 0
	return t.Try(evaluate)
}

// Try calls evaluate within the current step budget, and returns the Error that it raised, or nil.
func (t *Thread) Try(evaluate func()) (err *Error) {
	initialDepth := t.depth
	defer func() {
		recovered := recover()
		if recovered == nil {
			return
		}
		raised, isError := recovered.(*Error)
		if !isError {
			panic(recovered)
		}
		err = raised
		t.depth = initialDepth
		t.stepCount += stepsPerPanic
	}()
	evaluate()
	return nil
}

// TryWithNewBudget is Try with step and byte counts that start at zero, and that are not added to the current ones.
func (t *Thread) TryWithNewBudget(evaluate func()) *Error {
	stepCount, byteCount := t.stepCount, t.byteCount
	t.stepCount, t.byteCount = 0, 0
	err := t.Try(evaluate)
	t.stepCount, t.byteCount = stepCount, byteCount
	return err
}

// Steps returns the number of steps used since the last Run began.
func (t *Thread) Steps() int { return t.stepCount }

// AddSteps adds count to the step count. It raises if the total exceeds MaxSteps.
func (t *Thread) AddSteps(count int) {
	t.stepCount += count
	if t.stepCount > MaxSteps+t.ExtraSteps {
		RaiseLimit("python.limit.steps", MaxSteps+t.ExtraSteps)
	}
}

// AddBytes adds count, which may be negative, to the memory estimate. It raises if that exceeds MaxMemoryBytes.
func (t *Thread) AddBytes(count int) {
	t.byteCount += count
	if t.byteCount > MaxMemoryBytes {
		RaiseLimit("python.limit.memory", MaxMemoryBytes>>20)
	}
}

// CheckBudget raises again if the limit of steps or of memory has been exceeded.
func (t *Thread) CheckBudget() {
	t.AddSteps(0)
	t.AddBytes(0)
}

// CheckTextSize adds the steps for processing a string of byteCount bytes, and raises if it exceeds MaxTextBytes.
func (t *Thread) CheckTextSize(byteCount int) {
	if byteCount > MaxTextBytes {
		RaiseLimit("python.limit.text", MaxTextBytes)
	}
	t.AddSteps(max(byteCount, 0) / bytesPerStep)
}

// reserveText is CheckTextSize for a string that is about to be allocated.
func (t *Thread) reserveText(byteCount int) {
	t.CheckTextSize(byteCount)
	t.AddBytes(max(byteCount, 0))
}

// CheckItemCount adds the cost of a sequence of itemCount items, and raises if it exceeds MaxItems.
// Call it before allocating the sequence.
func (t *Thread) CheckItemCount(itemCount int) {
	t.visitItems(itemCount)
	t.AddBytes(max(itemCount, 0) * bytesPerItem)
}

// visitItems is CheckItemCount for an existing sequence.
func (t *Thread) visitItems(itemCount int) {
	if itemCount > MaxItems {
		RaiseLimit("python.limit.items", MaxItems)
	}
	t.AddSteps(max(itemCount, 0) / itemsPerStep)
}

// Enter adds a step and increments the recursion depth. If a panic skips the matching Leave, Try restores the depth.
func (t *Thread) Enter() {
	t.AddSteps(1)
	t.depth++
	if t.depth > MaxDepth {
		RaiseLimit("python.limit.depth", MaxDepth)
	}
}

// Leave decrements the recursion depth.
func (t *Thread) Leave() { t.depth-- }
