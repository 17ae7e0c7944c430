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
	waiting *row  // one that has been checked, until it is read
	recent  []row // those that are cleared and then those that are held, after at least one before them
	cleared int   // how many are ready to be read
	held    int   // how many may be a footer, or cut short
	doubt   error // why, should no more follow
	marks   decimalMarks
	latest  outline
	err     error
}

// NewFeed starts to read a pipe.
func NewFeed(r io.Reader) *Feed { return &Feed{rest: bufio.NewReaderSize(r, 1<<16)} }

// Follow reads down to the first row of data, and reports whether the arrays in it are just the streams, with no
// length. If so, the feed gives Open only the scalars of that row, and the streams come from Read.
func (f *Feed) Follow(sys *ir.System, streams []string, length string) bool {
	in := newInputs(sys)
	var t *table
	for line := 0; (t == nil || !slices.ContainsFunc(t.top, isData)) && line < maxTitleRows; line++ {
		text, err := f.rest.ReadBytes('\n')
		f.head = append(f.head, text...)
		if err != nil || f.head[0] >= 0xfe { // UTF-16's mark
			return false
		}
		t = findTable(feedName, csvInMemory(f.head), in.countNames)
	}
	if t == nil || len(t.top) == 0 {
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
	in.useColumns(t, found)
	f.latest, f.marks = t.start(), t.firstMarks()
	f.next, _ = iter.Pull(func(yield func(*row) bool) {
		below := bytes.SplitAfterN(decodeText(f.head), []byte("\n"), t.above+1)[t.above]
		text := io.MultiReader(bytes.NewReader(below), f.rest)
		if err := visitQuotedRows(text, t.above+1, t.separator, yield); err != nil {
			f.err = fmt.Errorf("%s: %w", feedName, err)
		}
	})
	return true
}

// row returns the next row, or nil after the last.
func (f *Feed) row() (*row, error) {
	if r := f.waiting; r != nil {
		f.waiting = nil
		return r, nil
	}
	// Rows that cannot be the last wait for more.
	t := f.table
	for f.cleared == 0 {
		r, _ := f.next()
		if r == nil {
			return nil, cmp.Or(f.err, f.doubt)
		}
		if err := f.take(r); err != nil {
			return nil, err
		}
	}
	r := &f.recent[len(f.recent)-f.held-f.cleared]
	f.cleared--
	for _, name := range f.streams {
		if err := t.checkReaches(t.outline(r), f.columns[name]); err != nil {
			return nil, err
		}
	}
	f.marks.see(r, t.used)
	return r, t.settleDecimalMark(f.marks)
}

// take checks a row that has arrived, once all those that were cleared have been read.
func (f *Feed) take(r *row) error {
	t := f.table
	if err := cmp.Or(t.checkAfter(f.latest, t.outline(r)), t.checkRow(r)); err != nil {
		return err
	}
	if r.cells[0] == "" {
		t.unlabelled++
	}
	if len(t.top) < maxTitleRows && r.line > t.top[len(t.top)-1].line {
		t.top = append(t.top, *r.clone())
	}
	f.latest, f.recent = t.outline(r), append(slices.Delete(f.recent, 0, max(0, len(f.recent)-f.held-1)), *r.clone())
	if f.held++; f.held > footRows {
		f.held, f.cleared = footRows, 1
	}
	if f.doubt = t.checkLast(f.recent[f.cleared:]); f.doubt == nil {
		f.held, f.cleared = 0, f.cleared+f.held
	}
	return nil
}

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
	in.holdTable(f.table, f.columns)
	if len(f.columns) == len(f.streams) {
		return nil
	}
	if f.waiting, err = f.row(); f.waiting == nil || err != nil {
		return err
	}
	first := f.waiting.clone()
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
