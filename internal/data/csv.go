package data

import (
	"encoding/csv"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
)

// addCSV reads a column for each name. Columns may differ in length, as a scalar's does from an array's, but the
// longest must reach the last row: otherwise its empty cells are values that are missing.
func (in *Inputs) addCSV(path string, text *io.SectionReader) error {
	t := findTable(path, text, in.countNames)
	if t == nil {
		return fmt.Errorf("%s: none of the first %d rows is a header with any of the names %s; "+
			"choose a column as NAME=@%[1]s:COLUMN, or give a file without a header as NAME=@%[1]s",
			path, maxTitleRows, strings.Join(in.names(), ", "))
	}
	found, err := in.match(t.header.cells)
	if err != nil {
		return t.fault(t.header.line, "%v", err)
	}
	if err := t.survey(slices.Sorted(maps.Values(found))); err != nil {
		return err
	}
	longest, length, columns := "", 0, &batch{table: t}
	for _, name := range in.names() {
		column, ok := found[name]
		if !ok {
			continue
		}
		s, origin := selection{column: column, width: 1, rows: t.length(column)}, path
		if s.rows < t.rows {
			origin += fmt.Sprintf(", where its cells are empty from line %d", t.lineOf(s.rows))
		}
		if in.ranks[name] > 0 {
			s.element = in.types[name]
			columns.pending = append(columns.pending, s)
			if longest == "" || s.rows > length {
				longest, length = name, s.rows
			}
		}
		in.values[name] = columns.value(origin, s)
	}
	if longest != "" && length < t.rows {
		return t.fault(t.lineOf(length), "the cell for %s is empty", longest)
	}
	return nil
}

func (in *Inputs) countNames(labels []string) int {
	found, err := in.match(labels)
	if err != nil {
		return len(in.ranks) // a header for certain, whose fault is reported later
	}
	return len(found)
}

// csvValue reads a file that holds one array: the column with its name, or else all the cells, as a row, a column or
// a matrix, below any rows of text.
func csvValue(path string, text *io.SectionReader, name string, rank int) (value, error) {
	isName := func(label string) bool { return strings.EqualFold(label, name) }
	t := findColumn(path, text, name)
	var columns []int
	var err error
	if t != nil {
		column := slices.Index(t.header.cells, name)
		if column < 0 {
			column = slices.IndexFunc(t.header.cells, isName)
		}
		if slices.Contains(t.header.cells[column+1:], t.header.cells[column]) {
			return value{}, t.fault(t.header.line, "the name %s appears twice", name)
		}
		columns = []int{column}
	} else if t, err = findGrid(path, text); err != nil {
		return value{}, err
	}
	for column := range t.gridWidth {
		columns = append(columns, column)
	}
	if err := t.survey(columns); err != nil {
		return value{}, err
	}
	s := selection{width: len(columns), rows: t.rows}
	if len(columns) > 0 {
		s.column = columns[0]
	}
	v := (&batch{table: t}).value(path, s)
	if isMatrix := t.rows > 1 && len(columns) > 1; isMatrix || rank == 2 && len(t.header.cells) == 0 {
		v.shape, v.flat = []int{t.rows, len(columns)}, !isMatrix
	}
	return v, nil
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
