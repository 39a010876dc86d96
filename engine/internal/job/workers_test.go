package job

import (
	"context"
	"errors"
	"slices"
	"testing"
)

func TestForEachVisitsEveryIndexOnce(t *testing.T) {
	for _, workerCount := range []int{0, 1, 3, 20} {
		var progress []int
		onProgress := func(doneCount, totalCount int) { progress = append(progress, doneCount, totalCount) }
		sums := make([]int, 4)
		workers := Workers{workerCount, NoYield, onProgress}
		workers.ForEach(4, func(_ YieldFunc, _, index int) { sums[index] += index + 1 })
		if !slices.Equal(sums, []int{1, 2, 3, 4}) || !slices.Equal(progress, []int{1, 4, 2, 4, 3, 4, 4, 4}) {
			t.Errorf("%d workers: sums %v, progress %v", workerCount, sums, progress)
		}
	}
}

func TestCancellationStopsRunningWorkers(t *testing.T) {
	for _, workerCount := range []int{1, 3} {
		ctx, cancel := context.WithCancel(t.Context())
		err := Run(ctx, func(yield YieldFunc) {
			Workers{Count: workerCount, Yield: yield}.ForEach(5, func(yield YieldFunc, _, _ int) {
				cancel()
				for { // No item finishes.
					yield()
				}
			})
		})
		if !errors.Is(err, context.Canceled) {
			t.Errorf("%d workers: error %v, expected context.Canceled", workerCount, err)
		}
		cancel()
	}
}
