package job

import (
	"sync"
	"sync/atomic"
)

// yieldsPerReport makes a worker report every few milliseconds.
const yieldsPerReport = 1024

// Workers distributes independent items of a computation over goroutines.
type Workers struct {
	// Count is the number of goroutines. With 0 or 1, the items run on the caller's goroutine.
	Count int
	// Yield is the caller's YieldFunc. It is only called on the caller's goroutine.
	Yield YieldFunc
	// OnProgress, if not nil, is called on the caller's goroutine after each item.
	OnProgress func(doneCount, totalCount int)
}

// ForEach calls compute for each index in [0, itemCount). Calls with the same workerIndex, which is in
// [0, max(w.Count, 1)), do not overlap. If w.Yield cancels the computation, ForEach stops each worker within
// yieldsPerReport yields or after its item, and waits for it.
func (w Workers) ForEach(itemCount int, compute func(yield YieldFunc, workerIndex, index int)) {
	if w.Count <= 1 {
		for index := range itemCount {
			compute(w.Yield, 0, index)
			w.reportProgress(index+1, itemCount)
		}
		return
	}
	// A worker blocks until its report is received, so w.Yield runs even without preemption, as in WASM.
	reports := make(chan bool)
	var isCancelled atomic.Bool
	sendReport := func(isItemDone bool) {
		reports <- isItemDone
		if isCancelled.Load() {
			panic(cancellation{})
		}
	}
	var nextIndex atomic.Int64
	var group sync.WaitGroup
	for workerIndex := range min(w.Count, itemCount) {
		group.Go(func() {
			defer recoverCancellation()
			yieldCount := 0
			yield := func() {
				yieldCount++
				if yieldCount%yieldsPerReport == 0 {
					sendReport(false)
				}
			}
			for index := int(nextIndex.Add(1)) - 1; index < itemCount; index = int(nextIndex.Add(1)) - 1 {
				compute(yield, workerIndex, index)
				sendReport(true)
			}
		})
	}
	go func() {
		group.Wait()
		close(reports)
	}()
	defer func() {
		isCancelled.Store(true)
		for range reports { // Waits for the workers.
		}
	}()
	doneCount := 0
	for isItemDone := range reports {
		if isItemDone {
			doneCount++
			w.reportProgress(doneCount, itemCount)
		} else {
			w.Yield()
		}
	}
}

func (w Workers) reportProgress(doneCount, totalCount int) {
	if w.OnProgress != nil {
		w.OnProgress(doneCount, totalCount)
	}
	w.Yield()
}
