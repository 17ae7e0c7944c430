package atomicfile

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// Reserve takes the blocks at once, so that a full disk is an error here and not a fault in a mapping.
func Reserve(file *os.File, size int64) error {
	// A request that is bound to fail would first fill the disk.
	var disk unix.Statfs_t
	if unix.Fstatfs(int(file.Fd()), &disk) == nil && disk.Blocks > 0 && uint64(size) > disk.Bfree*uint64(disk.Bsize) {
		return unix.ENOSPC
	}
	err := unix.Fallocate(int(file.Fd()), 0, 0, size)
	if errors.Is(err, errors.ErrUnsupported) || errors.Is(err, unix.EINTR) {
		return file.Truncate(size)
	}
	return err
}
