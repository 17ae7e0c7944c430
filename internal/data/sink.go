package data

// Outputs that are written a part at a time.

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/scandetect/scandetect/internal/atomicfile"
	"github.com/scandetect/scandetect/internal/driver/serve"
	"github.com/scandetect/scandetect/internal/region"
	"github.com/scandetect/scandetect/lang/eval"
)

// Piece is some elements of an output, which follow a number of others.
type Piece struct {
	Array  eval.Array
	Before int64
}

func (p Piece) offset() int64 { return p.Before * int64(p.Array.Type.Bits()/8) }

// Sink takes outputs in pieces.
type Sink interface {
	// Write takes a piece of each output, in order. Any may be empty.
	Write(pieces []Piece) error

	// Interrupted ends when the user has asked to stop, if that is left to the caller to do.
	Interrupted() context.Context

	// Finish completes the file, given the outputs with their shapes and no data. A sink that is no file returns them.
	Finish(outputs []Named) ([]Named, error)

	// Discard must always be called. It removes whatever Finish has not completed.
	Discard()
}

// IsCSV reports whether a path names CSV output.
func IsCSV(path string) bool { return path == Standard || extension(path) == ".csv" }

type draftSink struct{ *Draft }

// NewNumPySink starts to replace a .npy or .npz file. The outputs need no data.
func NewNumPySink(path string, outputs []Named) (Sink, error) {
	d, err := NewDraft(path, outputs)
	return draftSink{d}, err
}

func (d draftSink) Write(pieces []Piece) error {
	for k, p := range pieces {
		if _, err := d.Temporary.WriteAt(p.Array.Data, d.Regions[k].Offset+p.offset()); err != nil {
			return d.Explain(err)
		}
	}
	return nil
}

func (d draftSink) Interrupted() context.Context { return d.Context }

func (d draftSink) Finish([]Named) ([]Named, error) {
	if err := d.Seal(); err != nil {
		return nil, err
	}
	return nil, d.Commit()
}

// rowSink writes each row of a CSV file as soon as it has all its cells.
type rowSink struct {
	file    *atomicfile.File // nil for standard output
	to      io.Writer
	pending []Named
}

// NewRowSink starts a CSV file whose columns all arrive in order, and at one pace. The outputs need no data or shape.
func NewRowSink(path string, outputs []Named) (_ Sink, err error) {
	s := &rowSink{to: os.Stdout, pending: slices.Clone(outputs)}
	if path != Standard {
		if s.file, err = atomicfile.Create(path); err != nil {
			return nil, err
		}
		s.to = s.file.Temporary
	}
	if err := s.explain(writeCSVHeader(s.to, outputs)); err != nil {
		s.Discard()
		return nil, err
	}
	return s, nil
}

func (s *rowSink) explain(err error) error {
	if s.file == nil {
		return err
	}
	return s.file.Explain(err)
}

func elements(a eval.Array) int { return len(a.Data) / (a.Type.Bits() / 8) }

func (s *rowSink) Write(pieces []Piece) error {
	counts := make([]int, len(pieces))
	for k, p := range pieces {
		column := &s.pending[k].Array
		column.Data = append(column.Data, p.Array.Data...)
		counts[k] = elements(*column)
	}
	return s.writeRows(slices.Min(counts))
}

func (s *rowSink) writeRows(most int) error {
	for k := range s.pending {
		s.pending[k].Array.Shape = []int{min(most, elements(s.pending[k].Array))}
	}
	err := writeCSVRows(s.to, s.pending)
	for k := range s.pending {
		column := &s.pending[k].Array
		column.Data = slices.Delete(column.Data, 0, int(byteSize(*column)))
	}
	return s.explain(err)
}

func (s *rowSink) Interrupted() context.Context {
	if s.file == nil {
		return context.Background()
	}
	return s.file.Context
}

func (s *rowSink) Finish([]Named) ([]Named, error) {
	longest := 0
	for _, column := range s.pending {
		longest = max(longest, elements(column.Array))
	}
	if err := s.writeRows(longest); err != nil || s.file == nil {
		return nil, err
	}
	return nil, s.file.Commit()
}

func (s *rowSink) Discard() {
	if s.file != nil {
		s.file.Discard()
	}
}

// spoolSink keeps each output in a temporary file.
type spoolSink []*os.File

// NewSpoolSink returns a sink that gives the outputs back, mapped from temporary files where that can be done. Each
// output that has a shape gets its room at once.
func NewSpoolSink(outputs []Named) (Sink, error) {
	var s spoolSink
	for _, output := range outputs {
		file, err := region.Temporary()
		if err == nil {
			s = append(s, file)
			if size := byteSize(output.Array); size > 0 {
				err = atomicfile.Reserve(file, size)
			}
		}
		if err != nil {
			s.Discard()
			return nil, noRoom(err)
		}
	}
	return s, nil
}

func noRoom(err error) error {
	return fmt.Errorf("cannot keep the outputs in %s until the end: %w", os.TempDir(), err)
}

func (s spoolSink) Write(pieces []Piece) error {
	for k, p := range pieces {
		if _, err := s[k].WriteAt(p.Array.Data, p.offset()); err != nil {
			return noRoom(err)
		}
	}
	return nil
}

func (spoolSink) Interrupted() context.Context { return context.Background() }

func (s spoolSink) Finish(outputs []Named) (_ []Named, err error) {
	outputs = slices.Clone(outputs)
	for k, file := range s {
		array := &outputs[k].Array
		if array.Data, _, err = serve.Map(file, 0, byteSize(*array), false); err != nil {
			*array = eval.NewArray(array.Type, array.Shape)
			if _, err := file.ReadAt(array.Data, 0); err != nil {
				return nil, noRoom(err)
			}
		}
	}
	return outputs, nil
}

func (s spoolSink) Discard() {
	for _, file := range s {
		region.Discard(file)
	}
}
