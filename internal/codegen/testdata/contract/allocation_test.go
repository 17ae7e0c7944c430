//go:build !race

// Under the race detector, a sync.Pool drops items at random.

package contract

import (
	"runtime/debug"
	"testing"
	"testing/synctest"
)

func TestOneThreadAllocatesNothing(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	o := newOutputs()
	call := func() { check(t, o.compute()) }
	testing.AllocsPerRun(5, call) // the pooled arrays reach their sizes over several calls
	if allocations := testing.AllocsPerRun(5, call); allocations > 0 {
		t.Errorf("a warm call allocates %v times", allocations)
	}
}

func TestWorkersEndWithTheCall(t *testing.T) {
	useThreads(t, 3)
	o := newOutputs()
	for range 2 {
		synctest.Test(t, func(t *testing.T) { check(t, o.compute()) })
	}
}
