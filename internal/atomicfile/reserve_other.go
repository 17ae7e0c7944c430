//go:build !linux

package atomicfile

import "os"

// Reserve extends a file with zeros to a size.
func Reserve(file *os.File, size int64) error { return file.Truncate(size) }
