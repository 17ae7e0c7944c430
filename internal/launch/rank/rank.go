// Package rank is the part of an MPI driver that is the same for every system. It is copied into each driver.
//
// Every rank reads a job, a list of calls, from the file that its argument names. For each call it reads its own part
// of each input, runs the function, and writes its own part of each output. It leaves its reports beside the job.
package rank

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"strconv"
	"time"
	"unsafe"
)

// Call is one call of a function.
type Call struct {
	Settings
	Function        int
	Params          []int
	Inputs, Outputs []Place
}

// Settings say how to make a call. Each field's zero value is the usual one.
type Settings struct {
	Strip   int // the rows in a strip of a pipeline
	Threads int // of each rank; by default a host's cores are shared among its ranks
	Repeats int // further calls, which are timed
}

// Place is where an array lies in a file.
type Place struct {
	Path   string
	Offset int64
}

// Report is what one rank has to say of one call.
type Report struct {
	Fault   string // the same on every rank
	Traffic Traffic
	Fastest time.Duration // of the repeats
}

// Traffic counts what a rank sent in one call.
type Traffic struct{ Messages, Bytes, InOrder int64 }

// ReportPath returns where a rank leaves its reports.
func ReportPath(job string, rank int) string { return job + "." + strconv.Itoa(rank) }

// Box is a range for each index.
type Box = []struct{ Lo, Hi int }

// Array is an input or an output.
type Array struct {
	Size        int // of a cell
	Whole, Part Box
	Shared      bool // every rank has all of it
}

// Program is the generated functions on one rank.
type Program struct {
	Rank    int
	Array   func(call Call, k int) Array
	Run     func(call Call, parts [][]byte) error
	Agree   func(error) error
	Traffic func() Traffic
}

// Main does the job.
func Main(p Program) {
	if p.Rank == 0 {
		// Standard input ends only if the launcher has gone. When one rank stops, mpirun stops the rest.
		go func() {
			io.Copy(io.Discard, os.Stdin)
			os.Exit(1)
		}()
	}
	var calls []Call
	text, err := os.ReadFile(os.Args[1])
	exitOn(err)
	exitOn(json.Unmarshal(text, &calls))
	neighbours, _ := strconv.Atoi(os.Getenv("OMPI_COMM_WORLD_LOCAL_SIZE"))
	share := max(runtime.GOMAXPROCS(0)/max(neighbours, 1), 1)
	reports := make([]Report, len(calls))
	for k, call := range calls {
		runtime.GOMAXPROCS(cmp.Or(call.Threads, share))
		if err := p.serve(call, &reports[k]); err != nil {
			reports[k].Fault = err.Error()
		}
	}
	text, err = json.Marshal(reports)
	exitOn(err)
	exitOn(os.WriteFile(ReportPath(os.Args[1], p.Rank), text, 0o666))
}

func exitOn(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func (p Program) serve(call Call, report *Report) (err error) {
	var parts [][]byte
	for k, place := range slices.Concat(call.Inputs, call.Outputs) {
		a := p.Array(call, k)
		if parts = append(parts, allocate(cells(a.Part)*a.Size)); k < len(call.Inputs) {
			err = cmp.Or(err, place.transfer(a, parts[k], os.O_RDONLY, (*os.File).ReadAt))
		}
	}
	if err := p.Agree(err); err != nil {
		return err
	}
	if err := p.measure(call, parts, report); err != nil {
		return err
	}
	for k, place := range call.Outputs {
		if a := p.Array(call, len(call.Inputs)+k); p.Rank == 0 || !a.Shared {
			err = cmp.Or(err, place.transfer(a, parts[len(call.Inputs)+k], os.O_WRONLY, (*os.File).WriteAt))
		}
	}
	return p.Agree(err)
}

func (p Program) measure(call Call, parts [][]byte, report *Report) error {
	before := p.Traffic()
	err := p.Run(call, parts)
	after := p.Traffic()
	report.Traffic = Traffic{after.Messages - before.Messages, after.Bytes - before.Bytes, after.InOrder - before.InOrder}
	// A call starts and ends with all ranks agreeing, so one rank's time is that of all.
	for k := 0; k < call.Repeats && err == nil; k++ {
		start := time.Now()
		err = p.Run(call, parts)
		if taken := time.Since(start); k == 0 || taken < report.Fastest {
			report.Fastest = taken
		}
	}
	return err
}

func cells(box Box) int {
	count := 1
	for _, r := range box {
		count *= max(r.Hi-r.Lo, 0)
	}
	return count
}

// allocate returns zeroed memory that is aligned for any element.
func allocate(size int) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(make([]uint64, (size+7)/8)))), size)
}

// transfer reads or writes a part, one run of consecutive cells at a time. It maps nothing, since hosts that share a
// file over a network would write back each other's bytes with a page.
func (p Place) transfer(a Array, part []byte, flag int, move func(*os.File, []byte, int64) (int, error)) error {
	if len(part) == 0 {
		return nil
	}
	file, err := os.OpenFile(p.Path, flag, 0)
	if err != nil {
		return err
	}
	var walk func(whole, box Box, offset int64, part []byte) error
	walk = func(whole, box Box, offset int64, part []byte) error {
		if slices.Equal(whole, box) {
			_, err := move(file, part, offset)
			return err
		}
		stride := int64(cells(whole[1:]) * a.Size)
		if offset += int64(box[0].Lo-whole[0].Lo) * stride; slices.Equal(whole[1:], box[1:]) {
			return walk(nil, nil, offset, part)
		}
		for row := range slices.Chunk(part, cells(box[1:])*a.Size) {
			if err := walk(whole[1:], box[1:], offset, row); err != nil {
				return err
			}
			offset += stride
		}
		return nil
	}
	if err = walk(a.Whole, a.Part, p.Offset, part); err == io.EOF {
		err = fmt.Errorf("%s was cut short while it was being read", p.Path)
	}
	return cmp.Or(err, file.Close())
}
