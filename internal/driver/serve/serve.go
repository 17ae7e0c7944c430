// Package serve is the part of a driver that is the same for every system: it calls generated functions as requests
// arrive on standard input. It is copied into each driver, and imports little so that a driver builds quickly.
//
// Both ends run on one machine, so a message is its bytes in memory. A driver first sends its back end's name and its
// number of threads. Then each Request is followed by the parameters, a Place for each output and any new inputs, and
// each Reply by the error's text, or else by the outputs if they were asked for. An array whose Place is in a file is
// used there instead.
package serve

import (
	"io"
	"os"
	"runtime"
	"time"
	"unsafe"
)

// Request asks for a function to be called. Its fields are all words, so that it has no padding.
type Request struct {
	Function, Threads, Repeats int64
	Params, Outputs            int64 // how many follow
	Inputs                     int64 // how many follow, each after its Place; negative to keep the last ones
	Fill                       int64 // the byte that the outputs start as; negative to leave them
	Shared, Over               int64 // unless negative, the output Shared takes the place of the input Over
	Fetch                      int64 // whether to send the outputs
}

// Reply reports on a call.
type Reply struct {
	Nanoseconds, Replayed int64
	Error                 int64 // the length of its text
}

// Frame holds a function's arguments. A scalar is an array of one element.
type Frame struct {
	Params          []int64
	Inputs, Outputs [][]byte
	Repeats         int64

	places []Place // of the outputs
	mapped []bool
}

// Package is what a generated package offers.
type Package struct {
	Functions      []func(*Frame) error
	SetMaxThreads  func(int)
	BackEnd        func() string
	ReplayedBlocks func() int64
}

// View returns raw bytes as the elements that they hold.
func View[T any](raw []byte) []T {
	var element T
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(raw))), len(raw)/int(unsafe.Sizeof(element)))
}

// Bytes returns the memory of a message.
func Bytes[T Request | Reply | Place | int64](message *T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(message)), unsafe.Sizeof(*message))
}

// Main serves requests until standard input ends.
func Main(p Package) {
	name := p.BackEnd()
	write(Bytes(new(int64(len(name)))), []byte(name), Bytes(new(int64(runtime.GOMAXPROCS(0)))))
	var frame Frame
	for {
		var request Request
		read(Bytes(&request))
		frame.receive(request)
		p.call(request, frame.arranged(request))
	}
}

func (f *Frame) receive(request Request) {
	f.Repeats, f.Params = request.Repeats, make([]int64, request.Params)
	for k := range f.Params {
		f.Params[k] = readWord()
	}
	if len(f.Outputs) != int(request.Outputs) {
		f.Outputs = make([][]byte, request.Outputs)
	}
	f.places, f.mapped = make([]Place, request.Outputs), make([]bool, request.Outputs)
	for k, output := range f.Outputs {
		place := readPlace()
		view := place.view(true)
		f.places[k], f.mapped[k] = place, view != nil
		fresh := f.mapped[k] || place.Size != int64(len(output))
		if f.mapped[k] {
			f.Outputs[k] = view
		} else if fresh {
			f.Outputs[k] = allocate(place.Size)
		}
		if request.Fill > 0 || request.Fill == 0 && !fresh {
			fill(f.Outputs[k], byte(request.Fill))
		}
	}
	if request.Inputs >= 0 {
		f.Inputs = make([][]byte, request.Inputs)
		for k := range f.Inputs {
			f.Inputs[k] = readPlace().load()
		}
	}
}

// arranged returns the frame for one call. In place, the input is a copy, so that the next call finds it unchanged.
func (f Frame) arranged(request Request) *Frame {
	if request.Shared >= 0 {
		copy(f.Outputs[request.Shared], f.Inputs[request.Over])
		f.Inputs = append([][]byte(nil), f.Inputs...)
		f.Inputs[request.Over] = f.Outputs[request.Shared]
	}
	return &f
}

func (p Package) call(request Request, frame *Frame) {
	p.SetMaxThreads(int(request.Threads))
	replayed, start := p.ReplayedBlocks(), time.Now()
	err := p.Functions[request.Function](frame)
	reply := Reply{Nanoseconds: int64(time.Since(start)), Replayed: p.ReplayedBlocks() - replayed}
	if err != nil {
		reply.Error = int64(len(err.Error()))
		write(Bytes(&reply), []byte(err.Error()))
		return
	}
	write(Bytes(&reply))
	for k, output := range frame.Outputs {
		if request.Fetch != 0 && !frame.mapped[k] {
			frame.places[k].store(output)
		}
	}
}

// allocate returns zeroed memory that is aligned for any element.
func allocate(size int64) []byte {
	words := make([]uint64, (size+7)/8)
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(words))), size)
}

func fill(raw []byte, b byte) {
	for done := copy(raw, []byte{b}); done < len(raw); {
		done += copy(raw[done:], raw[:done])
	}
}

func readWord() (word int64) {
	read(Bytes(&word))
	return word
}

// read and write end the driver when the other end has gone, which is how it is told to stop.
func read(into []byte) {
	if _, err := io.ReadFull(os.Stdin, into); err != nil {
		os.Exit(0)
	}
}

func write(parts ...[]byte) {
	for _, part := range parts {
		if _, err := os.Stdout.Write(part); err != nil {
			os.Exit(0)
		}
	}
}
