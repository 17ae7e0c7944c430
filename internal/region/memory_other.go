//go:build !linux

package region

import "os"

// InMemory is Temporary for a file that need never reach a disk.
func InMemory() (*os.File, error) { return Temporary() }
