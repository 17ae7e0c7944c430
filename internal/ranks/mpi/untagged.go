//go:build !mpi || !cgo

package mpi

import "errors"

var errUntagged = errors.New("this program was built without MPI: build it with cgo and -tags mpi")

// Join returns an error in this build.
func Join() (*Comm, error) { return nil, errUntagged }

// Adopt returns an error in this build.
func Adopt(int) (*Comm, error) { return nil, errUntagged }
