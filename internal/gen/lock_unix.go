//go:build unix && !aix

package gen

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// lock takes the folder itself, which leaves no file behind and works on a full disk.
func lock(dir string) (unlock func(), _ error) {
	folder, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	for err = unix.EINTR; errors.Is(err, unix.EINTR); {
		err = unix.Flock(int(folder.Fd()), unix.LOCK_EX)
	}
	if err != nil {
		return nil, errors.Join(err, folder.Close())
	}
	return func() { folder.Close() }, nil
}
