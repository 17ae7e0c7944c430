package data

// The layout of a CSV file as people save it: its separator, its header and its decimal mark.

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
)

// maxTitleRows is how far down a header is looked for.
const maxTitleRows = 100

var separators = []rune{';', '\t', '|', ','}

// row is a record that is not blank, with its cells trimmed.
type row struct {
	line  int
	cells []string
	gap   bool // a blank row comes before it
}

// cell returns the text in a column, which is empty past the end of a short row.
func (r row) cell(column int) string {
	if column < len(r.cells) {
		return r.cells[column]
	}
	return ""
}

// width returns the number of cells up to the last that is not empty.
func (r row) width() int {
	width := len(r.cells)
	for width > 0 && r.cells[width-1] == "" {
		width--
	}
	return width
}

// readRows returns up to limit rows, or all if limit is negative. With an error it returns those before the fault.
func readRows(text []byte, separator rune, limit int) ([]row, error) {
	if !bytes.Contains(text, []byte("\n")) {
		text = bytes.ReplaceAll(text, []byte("\r"), []byte("\n")) // Excel's "CSV (Macintosh)"
	}
	reader := csv.NewReader(bytes.NewReader(text))
	reader.Comma, reader.FieldsPerRecord, reader.TrimLeadingSpace = separator, -1, separator != '\t'
	var rows []row
	for next := 1; len(rows) != limit; {
		cells, err := reader.Read()
		if err == io.EOF {
			break
		} else if err != nil {
			return rows, err
		}
		line, _ := reader.FieldPos(0)
		last, _ := reader.FieldPos(len(cells) - 1)
		last += strings.Count(cells[len(cells)-1], "\n")
		for k, cell := range cells {
			cells[k] = strings.TrimSpace(cell)
		}
		if r := (row{line, cells, line > next}); r.width() > 0 {
			rows, next = append(rows, r), last+1
		}
	}
	return rows, nil
}

// table is the rows of a file below its header, if it has one.
type table struct {
	path      string
	separator rune
	header    row
	rows      []row
}

// findTable takes as the header the first row that holds the most names, under any separator. It returns nil if no row
// holds any.
func findTable(path string, text []byte, countNames func(labels []string) int) (*table, error) {
	var best *table
	most, start := 0, 0
	for _, separator := range separators {
		rows, _ := readRows(text, separator, maxTitleRows) // under the wrong separator, quotes make no sense
		for k, r := range rows {
			if n := countNames(r.cells); n > most {
				best, most, start = &table{path: path, separator: separator, header: r}, n, k+1
			}
		}
	}
	if best == nil {
		return nil, nil
	}
	return best, best.load(text, start)
}

// bareTable reads a file that has no header. Its separator is the first that its last line holds.
func bareTable(path string, text []byte) (*table, error) {
	trimmed := bytes.TrimSpace(text)
	last := trimmed[bytes.LastIndexAny(trimmed, "\r\n")+1:]
	t := &table{path: path, separator: ','}
	if k := slices.IndexFunc(separators, func(c rune) bool { return bytes.ContainsRune(last, c) }); k >= 0 {
		t.separator = separators[k]
	}
	return t, t.load(text, 0)
}

func (t *table) load(text []byte, start int) error {
	rows, err := readRows(text, t.separator, -1)
	if err != nil {
		return fmt.Errorf("%s: %w", t.path, err)
	}
	t.rows = rows[start:]
	for k, r := range t.rows {
		if len(t.header.cells) > 0 && r.width() > len(t.header.cells) {
			return t.fault(r, "the row has %d cells, but the header on line %d has %d; "+
				"a number with a decimal comma needs quotes, or semicolons between the cells",
				r.width(), t.header.line, len(t.header.cells))
		}
		if start+k > 0 && r.gap && len(r.cells) == 1 && len(t.header.cells) <= 1 {
			return t.fault(r, "a blank line comes before this one; in a file of one column that is an empty cell, "+
				"so remove it or give it a value")
		}
	}
	if last := len(t.rows) - 1; last > 0 && totalLabel.MatchString(t.rows[last].cells[0]) {
		return t.fault(t.rows[last], "the last row looks like a total and not data: remove it")
	}
	return nil
}

var totalLabel = regexp.MustCompile(`(?i)^(grand )?(totals?|sum):?$`)

func (t *table) fault(r row, format string, args ...any) error {
	return fmt.Errorf("%s:%d: %s", t.path, r.line, fmt.Sprintf(format, args...))
}

var (
	decimalNumber = regexp.MustCompile(`^[-+−]?\d*[.,]\d+([eE][-+]?\d+)?$`)
	groupedNumber = regexp.MustCompile(`^[-+−]?[1-9]\d{0,2}[.,]\d{3}$`)
)

// settleDecimalMark turns decimal commas in some columns into points. It refuses to guess whether 1,234 is a thousand
// or about one, and likewise 1.234 between semicolons, unless another number shows which mark is the decimal one.
func (t *table) settleDecimalMark(columns []int) error {
	type sighting struct {
		row     row
		cell    string
		certain bool // some number with this mark cannot be a count of thousands
	}
	var point, comma sighting
	for _, r := range t.rows {
		for _, column := range columns {
			cell, seen := r.cell(column), &point
			if strings.Contains(cell, ",") {
				seen = &comma
			}
			if !seen.certain && strings.ContainsAny(cell, ".,") && decimalNumber.MatchString(cell) {
				*seen = sighting{r, cell, !groupedNumber.MatchString(cell)}
			}
		}
	}
	const doubt = "%s may be a decimal or a count of thousands; save the file with commas between the cells, " +
		"decimal points and no thousands separators"
	switch {
	case comma.cell != "" && point.cell != "":
		return t.fault(comma.row, "%s has a comma, but %s on line %d has a point; "+
			"use one decimal mark and no thousands separators", comma.cell, point.cell, point.row.line)
	case comma.cell != "" && !comma.certain:
		return t.fault(comma.row, doubt, comma.cell)
	case point.cell != "" && !point.certain && t.separator == ';' && len(point.row.cells) > 1:
		return t.fault(point.row, doubt, point.cell)
	case comma.certain:
		for _, r := range t.rows {
			for _, column := range columns {
				if decimalNumber.MatchString(r.cell(column)) {
					r.cells[column] = strings.Replace(r.cells[column], ",", ".", 1)
				}
			}
		}
	}
	return nil
}
