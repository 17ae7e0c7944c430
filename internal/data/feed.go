package data

// CSV on standard input. It is either read row by row as it arrives, or copied to a file and read as any other.

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"io"
	"iter"
	"os"
	"slices"

	"github.com/scandetect/scandetect/internal/region"
	"github.com/scandetect/scandetect/lang/eval"
	"github.com/scandetect/scandetect/lang/ir"
)

// Standard names standard input or standard output, as a CSV file.
const Standard = "-"

const feedName = "standard input"

// Feed is CSV that arrives through a pipe.
type Feed struct {
	head []byte // what has been read in search of the header
	rest *bufio.Reader

	// These are set if it is read row by row.
	table   *table
	columns map[string]int
	streams []string
	next    func() (*row, bool)
	waiting *row // the first, until it is read
	marks   decimalMarks
	line    int // the last of the latest row
	err     error
}

// NewFeed starts to read a pipe.
func NewFeed(r io.Reader) *Feed { return &Feed{rest: bufio.NewReaderSize(r, 1<<16)} }

// Follow reads down to the header, and reports whether the arrays in it are just the streams, with no length. If so,
// the feed gives Open only the scalars of its first row, and the streams come from Read.
func (f *Feed) Follow(sys *ir.System, streams []string, length string) bool {
	in := newInputs(sys)
	var t *table
	for line := 0; t == nil && line < maxTitleRows; line++ {
		text, err := f.rest.ReadBytes('\n')
		f.head = append(f.head, text...)
		if err != nil || f.head[0] >= 0xfe { // UTF-16's mark
			return false
		}
		t = findTable(feedName, csvInMemory(f.head), in.countNames)
	}
	if t == nil {
		return false
	}
	found, err := in.match(t.header.cells)
	if err != nil || slices.ContainsFunc(in.names(), func(name string) bool {
		_, has := found[name]
		isStream := slices.Contains(streams, name)
		return isStream != has && (isStream || in.ranks[name] > 0 || name == length)
	}) {
		return false
	}
	f.table, f.columns, f.streams = t, found, streams
	f.next, _ = iter.Pull(func(yield func(*row) bool) {
		if err := visitQuotedRows(f.rest, t.above+1, t.separator, yield); err != nil {
			f.err = fmt.Errorf("%s: %w", feedName, err)
		}
	})
	f.line = t.above
	return true
}

// row returns the next row, or nil after the last.
func (f *Feed) row() (*row, error) {
	if r := f.waiting; r != nil {
		f.waiting = nil
		return r, nil
	}
	r, more := f.next()
	if !more {
		return nil, f.err
	}
	if err := f.table.checkRow(r, f.line); err != nil {
		return nil, err
	}
	if label := r.cells[0]; f.line > f.table.above && isTitle(label) && totalLabel.MatchString(label) {
		return nil, f.table.fault(r.line, totalRow)
	}
	f.line = r.lastLine
	for _, column := range f.columns {
		f.marks.see(r, r.cell(column))
	}
	return r, f.table.settleDecimalMark(f.marks)
}

// isTitle spares most cells the slower test for a total.
func isTitle(cell string) bool { return cell != "" && cell[0] > '9' }

// Read fills an array for each stream, all of one length, and returns the elements that each got. That is short of the
// length only at the end.
func (f *Feed) Read(into map[string]eval.Array) (int, error) {
	arrays, selections := make([]eval.Array, len(f.streams)), make([]selection, len(f.streams))
	for k, name := range f.streams {
		arrays[k], selections[k] = into[name], selection{column: f.columns[name], width: 1, element: into[name].Type}
	}
	for count := range arrays[0].Len() {
		r, err := f.row()
		if r == nil || err != nil {
			return count, err
		}
		for k, name := range f.streams {
			if err := f.table.parseRow(&selections[k], r, &arrays[k], count); err != nil {
				return count, value{origin: feedName}.fault(name, err)
			}
		}
	}
	return arrays[0].Len(), nil
}

func (in *Inputs) addFeed() (err error) {
	f := cmp.Or(in.feed, NewFeed(os.Stdin))
	if f.table == nil {
		file, size, err := in.spool(io.MultiReader(bytes.NewReader(f.head), f.rest))
		if err != nil {
			return fmt.Errorf("%s: %w", feedName, err)
		}
		text, err := csvText(file, size)
		if err != nil {
			return fmt.Errorf("%s: %w", feedName, err)
		}
		return in.addCSV(feedName, text)
	}
	if len(f.columns) == len(f.streams) {
		return nil
	}
	if f.waiting, err = f.row(); f.waiting == nil || err != nil {
		return err
	}
	first := &row{f.waiting.line, f.waiting.lastLine, slices.Clone(f.waiting.cells)}
	for name, column := range f.columns {
		if slices.Contains(f.streams, name) || first.cell(column) == "" {
			continue
		}
		in.values[name] = value{origin: feedName, read: func(t ir.Type) (eval.Array, error) {
			array := eval.NewArray(t, nil)
			return array, f.table.parseRow(&selection{column: column, width: 1, element: t}, first, &array, 0)
		}}
	}
	return nil
}

// spool copies all that a reader has to a file, which lasts until Close.
func (in *Inputs) spool(r io.Reader) (file *os.File, size int64, err error) {
	if file, err = region.Temporary(); err != nil {
		return nil, 0, err
	}
	in.spools = append(in.spools, file)
	if size, err = io.Copy(file, r); err == nil {
		_, err = file.Seek(0, io.SeekStart)
	}
	return file, size, err
}
