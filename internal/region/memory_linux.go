package region

import (
	"os"

	"golang.org/x/sys/unix"
)

// InMemory is Temporary for a file that need never reach a disk.
func InMemory() (*os.File, error) {
	descriptor, err := unix.MemfdCreate("scandetect", unix.MFD_CLOEXEC)
	if err != nil {
		return Temporary()
	}
	return os.NewFile(uintptr(descriptor), ""), nil
}
