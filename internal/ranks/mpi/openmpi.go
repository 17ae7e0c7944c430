//go:build mpi

package mpi

/*
#cgo pkg-config: ompi-c
#include <stdlib.h>
#include <mpi.h>

// cgo cannot see through these macros.
static MPI_Datatype bytes(void) { return MPI_BYTE; }
static MPI_Fint world(void) { return MPI_Comm_c2f(MPI_COMM_WORLD); }
static MPI_Errhandler fatal(void) { return MPI_ERRORS_ARE_FATAL; }
*/
import "C"

import (
	"errors"
	"runtime"
	"unsafe"
)

// MPI must end on the thread that started it.
func init() { runtime.LockOSThread() }

// Join returns all the ranks of the job, and starts MPI if the program has not. It needs the same thread level as Adopt.
func Join() (*Comm, error) {
	var started, level C.int
	if C.MPI_Initialized(&started); started == 0 {
		C.MPI_Init_thread(nil, nil, C.MPI_THREAD_SERIALIZED, &level)
	}
	return adopt(C.world(), started == 0)
}

// Adopt returns the ranks of a communicator, given the handle that MPI_Comm_c2f has for it. MPI must provide
// MPI_THREAD_SERIALIZED or more. MPI_THREAD_FUNNELED will do if every call is made on the thread that started MPI.
func Adopt(handle int) (*Comm, error) { return adopt(C.MPI_Fint(handle), false) }

func adopt(handle C.MPI_Fint, finalize bool) (*Comm, error) {
	var started, ended, level, rank, size C.int
	C.MPI_Initialized(&started)
	if C.MPI_Finalized(&ended); started == 0 || ended != 0 {
		return nil, errors.New("MPI is not running")
	}
	C.MPI_Query_thread(&level)
	if err := checkThread(level); err != nil {
		if finalize {
			C.MPI_Finalize()
		}
		return nil, err
	}
	// A copy keeps these messages apart from the program's own. Any failure in it ends the job.
	var comm C.MPI_Comm
	C.MPI_Comm_dup(C.MPI_Comm_f2c(handle), &comm)
	C.MPI_Comm_set_errhandler(comm, C.fatal())
	C.MPI_Comm_rank(comm, &rank)
	C.MPI_Comm_size(comm, &size)
	return &Comm{rank: int(rank), size: int(size), link: &openMPI{comm: comm, level: level, finalize: finalize}}, nil
}

// checkThread returns an error unless this thread may call MPI at a thread level.
func checkThread(level C.int) error {
	const remedy = "start MPI by MPI_Init_thread with MPI_THREAD_SERIALIZED, in a library that provides that"
	switch level {
	case C.MPI_THREAD_SINGLE:
		return errors.New("MPI provides only MPI_THREAD_SINGLE, and a Go program has several threads: " + remedy)
	case C.MPI_THREAD_FUNNELED:
		var isMain C.int
		if C.MPI_Is_thread_main(&isMain); isMain == 0 {
			return errors.New("MPI provides only MPI_THREAD_FUNNELED, and this thread did not start it: " + remedy)
		}
	}
	return nil
}

type openMPI struct {
	comm     C.MPI_Comm
	level    C.int // of threads
	finalize bool
	requests []C.MPI_Request
	buffers  []unsafe.Pointer // in C's memory, since MPI keeps them after the call
}

// needThread panics on a thread that may not call MPI, since the other ranks could not be told of an error.
func (m *openMPI) needThread() {
	if err := checkThread(m.level); err != nil {
		panic(err)
	}
}

func (m *openMPI) post(to int, message []byte) {
	m.needThread()
	var request C.MPI_Request
	buffer := C.CBytes(message)
	C.MPI_Isend(buffer, C.int(len(message)), C.bytes(), C.int(to), 0, m.comm, &request)
	m.requests, m.buffers = append(m.requests, request), append(m.buffers, buffer)
	m.retire()
}

// retire frees the oldest messages that have gone, and lets MPI move the next on.
func (m *openMPI) retire() {
	for len(m.requests) > 0 {
		var done C.int
		if C.MPI_Test(&m.requests[0], &done, nil); done == 0 {
			return
		}
		C.free(m.buffers[0])
		m.requests, m.buffers = m.requests[1:], m.buffers[1:]
	}
}

func (m *openMPI) receive(from int) []byte {
	m.needThread()
	var status C.MPI_Status
	var length C.int
	C.MPI_Probe(C.int(from), 0, m.comm, &status)
	C.MPI_Get_count(&status, C.bytes(), &length)
	message := make([]byte, length)
	C.MPI_Recv(unsafe.Pointer(unsafe.SliceData(message)), length, C.bytes(), C.int(from), 0, m.comm, nil)
	return message
}

func (m *openMPI) drain() {
	for len(m.requests) > 0 {
		m.retire()
	}
}

func (m *openMPI) close() {
	m.needThread()
	m.drain()
	comm := m.comm
	if C.MPI_Comm_free(&comm); m.finalize {
		C.MPI_Finalize()
	}
}
