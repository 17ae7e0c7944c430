package data

import (
	"encoding/csv"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// addCSV reads a column for each name. Columns may differ in length, as a scalar's does from an array's, but the
// longest must reach the last row: otherwise its empty cells are values that are missing.
func (in *Inputs) addCSV(path string, text []byte) error {
	t, err := findTable(path, text, func(labels []string) int {
		found, err := in.match(labels)
		if err != nil {
			return len(in.ranks) // a header for certain, whose fault is reported below
		}
		return len(found)
	})
	if err != nil {
		return err
	}
	if t == nil {
		return fmt.Errorf("%s: none of the first %d rows is a header with any of the names %s; "+
			"give a file without one as NAME=@%[1]s", path, maxTitleRows, strings.Join(in.names(), ", "))
	}
	found, err := in.match(t.header.cells)
	if err != nil {
		return t.fault(t.header, "%v", err)
	}
	if err := t.settleDecimalMark(slices.Sorted(maps.Values(found))); err != nil {
		return err
	}
	longest, length := "", 0
	for _, name := range in.names() {
		if column, ok := found[name]; ok {
			in.values[name] = t.column(column)
			if n := in.values[name].shape[0]; in.ranks[name] > 0 && (longest == "" || n > length) {
				longest, length = name, n
			}
		}
	}
	if longest != "" && length < len(t.rows) {
		return t.fault(t.rows[length], "the cell for %s is empty", longest)
	}
	return nil
}

// column returns the cells of a column, down to the last that is not empty.
func (t *table) column(column int) value {
	length := len(t.rows)
	for length > 0 && t.rows[length-1].cell(column) == "" {
		length--
	}
	origin := t.path
	if length < len(t.rows) {
		origin += fmt.Sprintf(", where its cells are empty from line %d", t.rows[length].line)
	}
	return t.block(origin, t.rows[:length], []int{column})
}

// block returns the cells of some rows and columns as one flat value.
func (t *table) block(origin string, rows []row, columns []int) value {
	texts := make([]string, 0, len(rows)*len(columns))
	for _, r := range rows {
		for _, column := range columns {
			texts = append(texts, r.cell(column))
		}
	}
	v := textValue(origin, []int{len(texts)}, texts, func(k int) string {
		return fmt.Sprintf("line %d, column %d", rows[k/len(columns)].line, columns[k%len(columns)]+1)
	})
	v.flat = true
	return v
}

// csvValue reads a file that holds one array: the column with its name, or else all the cells, as a row, a column or
// a matrix, below any rows of text.
func csvValue(path string, text []byte, name string, rank int) (value, error) {
	isName := func(label string) bool { return strings.EqualFold(label, name) }
	t, err := findTable(path, text, func(labels []string) int {
		return min(1, 1+slices.IndexFunc(labels, isName))
	})
	if err != nil {
		return value{}, err
	}
	var columns []int
	if t != nil {
		column := slices.Index(t.header.cells, name)
		if column < 0 {
			column = slices.IndexFunc(t.header.cells, isName)
		}
		if slices.Contains(t.header.cells[column+1:], t.header.cells[column]) {
			return value{}, t.fault(t.header, "the name %s appears twice", name)
		}
		columns = []int{column}
	} else if t, columns, err = grid(path, text); err != nil {
		return value{}, err
	}
	if err := t.settleDecimalMark(columns); err != nil {
		return value{}, err
	}
	v := t.block(path, t.rows, columns)
	if isMatrix := len(t.rows) > 1 && len(columns) > 1; isMatrix || rank == 2 && len(t.header.cells) == 0 {
		v.shape, v.flat = []int{len(t.rows), len(columns)}, !isMatrix
	}
	return v, nil
}

// grid reads a file with no header that names an array, and returns the columns that hold anything.
func grid(path string, text []byte) (*table, []int, error) {
	t, err := bareTable(path, text)
	if err != nil {
		return nil, nil, err
	}
	if start := slices.IndexFunc(t.rows, func(r row) bool { return slices.ContainsFunc(r.cells, isValue) }); start > 0 {
		t.rows = t.rows[start:]
	}
	var columns []int
	for _, r := range t.rows {
		if len(columns) > 0 && r.width() != len(columns) {
			return nil, nil, t.fault(r, "the row has %d values, but line %d has %d",
				r.width(), t.rows[0].line, len(columns))
		}
		for len(columns) < r.width() {
			columns = append(columns, len(columns))
		}
	}
	return t, columns, nil
}

// isValue reports whether a cell is a value, even a faulty or missing one, and so must not be passed over as a title.
func isValue(cell string) bool {
	return cell != "" && (!titleStart.MatchString(cell) || valueWord.MatchString(cell))
}

var (
	titleStart = regexp.MustCompile(`^(# )?[\pL_]`) // NumPy's savetxt puts "# " before a header
	valueWord  = regexp.MustCompile(`(?i)^(true|false|inf|infinity|nan|n/?a|null|none)$`)
)

// writeCSV writes a column for each output, in row-major order. A shorter column ends in empty cells.
func writeCSV(w io.Writer, outputs []Named) error {
	writer := csv.NewWriter(w)
	cells, rows := make([]string, len(outputs)), 0
	for k, output := range outputs {
		cells[k], rows = output.Name, max(rows, output.Array.Len())
	}
	for r := 0; ; r++ {
		if err := writer.Write(cells); err != nil {
			return err
		}
		if r == rows {
			writer.Flush()
			return writer.Error()
		}
		for k, output := range outputs {
			cells[k] = ""
			if r < output.Array.Len() {
				cells[k] = FormatScalar(output.Array.Type, output.Array.At(r))
			}
		}
	}
}
