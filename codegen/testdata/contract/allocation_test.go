//go:build !race

// Under the race detector, a sync.Pool drops items at random.

package contract

import (
	"runtime"
	"runtime/debug"
	"testing"
)

// TestSteadyStateAllocatesNothing does its own counting, as testing.AllocsPerRun allows only one thread. The pools of
// each processor fill at their own pace, so it waits for a run of calls that finds them full.
func TestSteadyStateAllocatesNothing(t *testing.T) {
	const inARow, patience = 5, 200
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	for _, threads := range []int{1, 3} {
		useThreads(t, threads)
		o, clean := newOutputs(), 0
		for calls := 0; clean < inARow; calls++ {
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			check(t, o.compute())
			runtime.ReadMemStats(&after)
			if clean++; after.Mallocs > before.Mallocs {
				clean = 0
			}
			if calls == patience {
				t.Fatalf("on %d threads the calls still allocate, last %d times", threads, after.Mallocs-before.Mallocs)
			}
		}
	}
}
