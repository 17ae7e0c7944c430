// Package region names a range of bytes in an open file, so that an array can be used where it lies.
package region

import (
	"errors"
	"hash/crc32"
	"os"
	"runtime/debug"

	"github.com/scandetect/scandetect/internal/driver/serve"
)

// Region is a range of bytes in a file.
type Region struct {
	File         *os.File
	Offset, Size int64
}

// Temporary returns an empty file, which has no name where the system allows that.
func Temporary() (*os.File, error) {
	file, err := os.CreateTemp("", "scandetect-")
	if err == nil {
		os.Remove(file.Name())
	}
	return file, err
}

// Discard ends the use of a Temporary.
func Discard(file *os.File) {
	file.Close()
	os.Remove(file.Name())
}

// Spill copies some bytes to a Temporary, which the caller closes.
func Spill(content []byte) (Region, error) {
	file, err := Temporary()
	if err != nil {
		return Region{}, err
	}
	if _, err = file.Write(content); err != nil {
		file.Close()
		return Region{}, err
	}
	return Region{File: file, Size: int64(len(content))}, nil
}

// Checksum returns the CRC-32 of the bytes, as a zip archive has it.
func (r Region) Checksum() (sum uint32, err error) {
	const piece = 8 << 20 // so that a large region never counts as memory in use
	for done := int64(0); done < r.Size && err == nil; done += piece {
		sum, err = Region{r.File, r.Offset + done, min(piece, r.Size-done)}.addTo(sum)
	}
	return sum, err
}

func (r Region) addTo(sum uint32) (_ uint32, err error) {
	view, unmap, err := serve.Map(r.File, r.Offset, r.Size, false)
	if err != nil {
		view = make([]byte, r.Size)
		_, err := r.File.ReadAt(view, r.Offset)
		return crc32.Update(sum, crc32.IEEETable, view), err
	}
	defer unmap()
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if recover() != nil {
			err = errors.New("it was cut short while it was being read")
		}
	}()
	return crc32.Update(sum, crc32.IEEETable, view), nil
}
