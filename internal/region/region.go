// Package region names a range of bytes in an open file, so that an array can be used where it lies.
package region

import (
	"errors"
	"hash/crc32"
	"io"
	"os"
	"runtime/debug"

	"github.com/scandetect/scandetect/internal/driver/serve"
)

// Region is a range of bytes in a file.
type Region struct {
	File         *os.File
	Offset, Size int64
}

// Spill copies some bytes to a temporary file with no name, which the caller closes.
func Spill(content []byte) (Region, error) {
	file, err := os.CreateTemp("", "scandetect-")
	if err != nil {
		return Region{}, err
	}
	if err = os.Remove(file.Name()); err == nil {
		_, err = file.Write(content)
	}
	if err != nil {
		file.Close()
		return Region{}, err
	}
	return Region{File: file, Size: int64(len(content))}, nil
}

// Checksum returns the CRC-32 of the bytes, as a zip archive has it.
func (r Region) Checksum() (sum uint32, err error) {
	view, unmap, err := serve.Map(r.File, r.Offset, r.Size, false)
	if err != nil {
		hash := crc32.NewIEEE()
		_, err := io.CopyN(hash, io.NewSectionReader(r.File, r.Offset, r.Size), r.Size)
		return hash.Sum32(), err
	}
	defer unmap()
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if recover() != nil {
			err = errors.New("it was cut short while it was being read")
		}
	}()
	return crc32.ChecksumIEEE(view), nil
}
