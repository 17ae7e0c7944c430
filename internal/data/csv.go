package data

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"io"
	"slices"
	"strings"
)

// addCSV reads a column for each name. Columns may differ in length, as a scalar's does from an array's, but the
// longest reaches the last row: its empty cells are values that are missing. Fit decides about the others.
func (in *Inputs) addCSV(path string, text *io.SectionReader) error {
	hint := encodingHint(path, text)
	t := findTable(path, text, in.countNames)
	if t == nil {
		return fmt.Errorf("%s: none of the first %d rows is a header with any of the names %s%s", path, maxTitleRows,
			strings.Join(in.names(), ", "), cmp.Or(hint, fmt.Sprintf(
				"; choose a column as NAME=@%s:COLUMN, or give a file without a header as NAME=@%[1]s", path)))
	}
	in.encodingHint += hint
	found, err := in.match(t.header.cells)
	if err != nil {
		return t.fault(t.header.line, "%v", err)
	}
	in.holdTable(t, found)
	arrays := in.useColumns(t, found)
	if err := t.survey(); err != nil {
		return err
	}
	longest, columns := 0, &batch{table: t}
	for _, column := range arrays {
		longest = max(longest, t.length(column))
	}
	for _, name := range in.names() {
		column, ok := found[name]
		if !ok {
			continue
		}
		s := selection{column: column, width: 1, rows: t.length(column), element: in.types[name]}
		full, isArray := selection{column, 1, t.rows, s.element}, in.ranks[name] > 0
		cut := t.checkReaches(t.last, column)
		if isArray && s.rows == longest {
			if s = full; cut != nil {
				return cut
			}
		}
		if isArray {
			columns.pending = append(columns.pending, s)
		}
		v := columns.value(path, s)
		if s.rows < t.rows {
			v.origin += fmt.Sprintf(", where its cells are empty from line %d", t.lineOf(s.rows))
			if isArray && s.element.IsReal() && cut == nil {
				v.full = new(columns.value(path, full))
			}
		}
		in.values[name] = v
	}
	return nil
}

// useColumns tells a table which columns hold names, and returns those of arrays.
func (in *Inputs) useColumns(t *table, found map[string]int) (arrays []int) {
	var scalars []int
	for _, name := range in.names() {
		if column, ok := found[name]; ok && in.ranks[name] > 0 {
			arrays = append(arrays, column)
		} else if ok {
			scalars = append(scalars, column)
		}
	}
	t.use(arrays, scalars)
	return arrays
}

func (in *Inputs) countNames(labels []string) int {
	found, err := in.match(labels)
	if err != nil {
		return len(in.ranks) // a header for certain, whose fault is reported later
	}
	return len(found)
}

// csvValue reads a file that holds the one array name: the column with a label, or else all the cells, as a row, a
// column or a matrix, below any rows of text.
func (in *Inputs) csvValue(name, path string, text *io.SectionReader, label string) (value, error) {
	t := findColumn(path, text, label)
	if t == nil {
		return in.gridValue(name, path, text)
	}
	column := slices.Index(t.header.cells, label)
	if column < 0 {
		column = slices.IndexFunc(t.header.cells, func(other string) bool { return strings.EqualFold(other, label) })
	}
	if slices.Contains(t.header.cells[column+1:], t.header.cells[column]) {
		return value{}, t.fault(t.header.line, "the name %s appears twice", label)
	}
	in.holdTable(t, map[string]int{name: column})
	t.use([]int{column}, nil)
	if err := t.survey(); err != nil {
		return value{}, err
	}
	s := selection{column: column, width: 1, rows: t.rows}
	return (&batch{table: t}).value(path, s), t.checkReaches(t.last, column)
}

func (in *Inputs) gridValue(name, path string, text *io.SectionReader) (value, error) {
	t, err := findGrid(path, text)
	if err != nil {
		return value{}, err
	}
	in.holdTable(t, map[string]int{name: 0})
	t.use(nil, nil)
	if err := t.survey(); err != nil {
		return value{}, fmt.Errorf("%w%s", err, encodingHint(path, text))
	}
	width := t.columns
	for width > 1 && t.length(width-1) == 0 { // each row ends in a separator
		width--
	}
	v := (&batch{table: t}).value(path, selection{width: width, rows: t.rows})
	if isMatrix := t.rows > 1 && width > 1; isMatrix || in.ranks[name] == 2 {
		v.shape, v.flat = []int{t.rows, width}, !isMatrix
	}
	return v, t.checkReaches(t.last, width-1)
}

// writeCSV writes a column for each output, in row-major order. A shorter column ends in empty cells.
func writeCSV(w io.Writer, outputs []Named) error {
	if err := writeCSVHeader(w, outputs); err != nil {
		return err
	}
	return writeCSVRows(w, outputs)
}

func writeCSVHeader(w io.Writer, outputs []Named) error {
	names := make([]string, len(outputs))
	for k, output := range outputs {
		names[k] = output.Name
	}
	return csv.NewWriter(w).WriteAll([][]string{names})
}

func writeCSVRows(w io.Writer, outputs []Named) error {
	lengths, rows := make([]int, len(outputs)), 0
	for k, output := range outputs {
		lengths[k] = output.Array.Len()
		rows = max(rows, lengths[k])
	}
	return writeItems(w, rows, func(text []byte, r int) []byte {
		for k := range outputs {
			if array := &outputs[k].Array; r < lengths[k] {
				text = appendScalar(text, array.Type, array.At(r))
			}
			text = append(text, ',')
		}
		text[len(text)-1] = '\n'
		return text
	})
}
