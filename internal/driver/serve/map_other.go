//go:build !unix

package serve

import (
	"errors"
	"os"
)

// Map fails, so that its callers read and write instead.
func Map(file *os.File, offset, size int64, writable bool) (view []byte, unmap func() error, err error) {
	return nil, nil, errors.ErrUnsupported
}
