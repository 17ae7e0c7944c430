// Package memory refuses a run that would not fit.
package memory

import (
	"errors"
	"fmt"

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
	for _, ask := range []memlimit.Provider{memlimit.FromCgroup, memlimit.FromSystem} {
		if limit, err := ask(); err == nil && bytes > float64(limit) {
			return shortage(fmt.Sprintf("this run needs at least %.1f GB of memory, and there is %.1f GB",
				bytes/gigabyte, float64(limit)/gigabyte))
		}
	}
	return nil
}
