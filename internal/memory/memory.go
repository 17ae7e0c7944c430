// Package memory refuses a run that would not fit, and keeps garbage within what does.
package memory

import (
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// ErrShort matches each error of Check.
var ErrShort = errors.New("not enough memory")

type shortage string

func (e shortage) Error() string { return string(e) }

func (shortage) Is(target error) bool { return target == ErrShort }

// Check returns an error if this process may not have so many bytes. Go cannot recover from running out.
func Check(bytes float64) error {
	const gigabyte = 1e9
	if bytes < gigabyte/16 {
		return nil // not worth the time that asking takes
	}
	if limit, known := available(); known && bytes > float64(limit) {
		return shortage(fmt.Sprintf("this run needs at least %.1f GB of memory, and there is %.1f GB",
			bytes/gigabyte, float64(limit)/gigabyte))
	}
	return nil
}

func available() (bytes uint64, known bool) {
	for _, ask := range []memlimit.Provider{memlimit.FromCgroup, memlimit.FromSystem} {
		if limit, err := ask(); err == nil && (!known || limit < bytes) {
			bytes, known = limit, true
		}
	}
	return bytes, known
}

// CollectRarely lets garbage grow to 100 MB beyond twice the live heap, but not past half of the memory that there is.
// The 100 MB last until done is called. A higher percentage would serve a small heap as well, but a large one would
// then spend more on touching fresh pages than it saved.
func CollectRarely() (done func()) {
	ballast := make([]byte, 50<<20) // counts as live, and takes no memory while untouched
	debug.SetGCPercent(200)
	if limit, known := available(); known {
		debug.SetMemoryLimit(min(debug.SetMemoryLimit(-1), int64(limit/2)))
	}
	return func() { runtime.KeepAlive(ballast) }
}
