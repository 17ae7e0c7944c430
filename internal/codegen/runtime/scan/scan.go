// Package scan is the runtime of the code that scandetect generates: the choice of back end, worker threads, scratch
// memory, and the few scalar operations that Go lacks. It imports only the standard library.
package scan

import (
	"runtime"
	"sync/atomic"
)

// BackEnd is a set of vector instructions.
type BackEnd int

// The back ends, narrowest first.
const (
	Portable BackEnd = iota
	NEON
	AVX2
	AVX512
)

// String returns the back end's name.
func (b BackEnd) String() string { return [...]string{"portable", "neon", "avx2", "avx512"}[b] }

// build has the methods of baseline, unless a file with build tags hides one with its own.
type build struct{ baseline }

type baseline struct{}

//lint:ignore U1000 A build with vectors hides it.
func (baseline) widest() BackEnd { return Portable }

// level gives that of GOAMD64 as the size of its result, which is a constant.
//
//lint:ignore U1000 A build for v3 hides it.
func (baseline) level() (_ [1]byte) { return }

// Active is the widest back end that this processor and this build allow.
var Active = build{}.widest()

var maxThreads, replayed atomic.Int64

// SetMaxThreads caps the threads of each later call. A cap of 0 or less leaves GOMAXPROCS as the only one.
func SetMaxThreads(n int) { maxThreads.Store(int64(n)) }

// Threads returns how many threads a call may use.
func Threads() int {
	threads := runtime.GOMAXPROCS(0)
	if limit := maxThreads.Load(); limit > 0 {
		return int(min(int64(threads), limit))
	}
	return threads
}

// ReplayedBlocks returns how many blocks have been redone in order so far.
func ReplayedBlocks() int64 { return replayed.Load() }

// Replayed counts one block that has to be redone in order.
func Replayed() { replayed.Add(1) }
