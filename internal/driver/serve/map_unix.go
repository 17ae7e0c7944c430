//go:build unix

package serve

import (
	"os"
	"syscall"
)

// Map returns some bytes of a file as memory, which faults if the file is later cut short.
func Map(file *os.File, offset, size int64, writable bool) (view []byte, unmap func() error, err error) {
	protection := syscall.PROT_READ
	if writable {
		protection |= syscall.PROT_WRITE
	}
	lead := offset % int64(os.Getpagesize())
	pages, err := syscall.Mmap(int(file.Fd()), offset-lead, int(lead+size), protection, syscall.MAP_SHARED)
	if err != nil {
		return nil, nil, err
	}
	return pages[lead:], func() error { return syscall.Munmap(pages) }, nil
}
