package data

// The layout of a CSV file as people save it: its separator, its header and the extent of its columns.

import (
	"bytes"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
)

// maxTitleRows is how far down a header is looked for.
const maxTitleRows = 100

var separators = []byte{';', '\t', '|', ','}

// table is the rows of a file below its header or titles. It keeps none of them, only where they are.
type table struct {
	path      string
	text      *io.SectionReader
	separator byte
	header    row
	above     int // the last line of the header or titles

	// With no header, each row must be as wide as the first.
	gridWidth, gridLine int

	// These are known after survey.
	parts        []part
	rows         int
	decimalComma bool
}

// part is a block, and what the survey found in it.
type part struct {
	block
	start, rows int   // the number of its first row in the table, and how many it has
	filled      []int // for each column of a header, the rows down to its last cell that is not empty
	marks       decimalMarks

	firstLine, lastLine int
	startsWithOneCell   bool
	lastRowLine         int
	lastLabel           string
}

// findTable takes as the header the first row that holds the most names, under any separator. It returns nil if no row
// holds any.
func findTable(path string, text *io.SectionReader, countNames func(labels []string) int) (best *table) {
	most := 0
	for _, separator := range separators {
		for _, r := range firstRows(text, separator) {
			if n := countNames(r.cells); n > most {
				best, most = &table{path: path, text: text, separator: separator, header: r, above: r.lastLine}, n
			}
		}
	}
	return best
}

// findGrid lays out a file that has no header. Its separator is the first that its last line holds, and its rows start
// below any of text.
func findGrid(path string, text *io.SectionReader) (*table, error) {
	tail := make([]byte, min(text.Size(), 1<<16))
	if err := readAt(text, tail, text.Size()-int64(len(tail))); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	tail = bytes.TrimSpace(tail)
	last := tail[bytes.LastIndexAny(tail, "\r\n")+1:]
	t := &table{path: path, text: text, separator: ','}
	if k := slices.IndexFunc(separators, func(c byte) bool { return slices.Contains(last, c) }); k >= 0 {
		t.separator = separators[k]
	}
	if rows := firstRows(text, t.separator); len(rows) > 0 {
		start := max(0, slices.IndexFunc(rows, func(r row) bool { return slices.ContainsFunc(r.cells, isValue) }))
		t.gridWidth, t.gridLine = rows[start].width(), rows[start].line
		if start > 0 {
			t.above = rows[start-1].lastLine
		}
	}
	return t, nil
}

// isValue reports whether a cell is a value, even a faulty or missing one, and so must not be passed over as a title.
func isValue(cell string) bool {
	return cell != "" && (!titleStart.MatchString(cell) || valueWord.MatchString(cell))
}

var (
	titleStart = regexp.MustCompile(`^(# )?[\pL_]`) // NumPy's savetxt puts "# " before a header
	valueWord  = regexp.MustCompile(`(?i)^(true|false|inf|infinity|nan|n/?a|null|none)$`)
	totalLabel = regexp.MustCompile(`(?i)^(grand )?(totals?|sum):?$`)
)

// survey counts and checks the rows, and settles the decimal mark of the columns that are used.
func (t *table) survey(columns []int) error {
	blocks, err := cutBlocks(t.text)
	if err != nil {
		return fmt.Errorf("%s: %w", t.path, err)
	}
	t.parts = make([]part, len(blocks))
	if err := inParallel(len(blocks), func(k int) (err error) {
		t.parts[k], err = t.surveyBlock(blocks[k], columns)
		return err
	}); err != nil {
		return err
	}
	t.parts = slices.DeleteFunc(t.parts, func(p part) bool { return p.rows == 0 })

	var marks decimalMarks
	last := &part{lastLine: t.above}
	for k := range t.parts {
		p := &t.parts[k]
		if last.lastLine > 0 && p.firstLine > last.lastLine+1 && p.startsWithOneCell && len(t.header.cells) <= 1 {
			return t.fault(p.firstLine, blankLine)
		}
		p.start, t.rows, last = t.rows, t.rows+p.rows, p
		marks.add(p.marks)
	}
	if t.rows > 1 && totalLabel.MatchString(last.lastLabel) {
		return t.fault(last.lastRowLine, totalRow)
	}
	return t.settleDecimalMark(marks)
}

const totalRow = "the last row looks like a total and not data: remove it"

const blankLine = "a blank line comes before this one; in a file of one column that is an empty cell, " +
	"so remove it or give it a value"

func (t *table) surveyBlock(b block, columns []int) (part, error) {
	p := part{block: b, filled: make([]int, len(t.header.cells))}
	var fault error
	err := b.read(t.text, func(content string) error {
		defer func() { p.lastLabel, p.marks = strings.Clone(p.lastLabel), p.marks.clone() }()
		// Most blocks can show nothing but a decimal point, and need show that only once.
		commas := strings.Contains(content, `"`) || t.separator != ',' && strings.Contains(content, ",")
		points := strings.Contains(content, ".")
		return visitRows(content, b.line, t.separator, func(r *row) bool {
			if r.line <= t.above {
				return true
			}
			if fault = t.checkRow(r, p.lastLine); fault != nil {
				return false
			}
			if p.rows++; p.rows == 1 {
				p.firstLine, p.startsWithOneCell = r.line, len(r.cells) == 1
			}
			p.lastRowLine, p.lastLine, p.lastLabel = r.line, r.lastLine, r.cells[0]
			for _, column := range columns {
				if column < len(p.filled) && r.cell(column) != "" {
					p.filled[column] = p.rows
				}
				if commas || points && !p.marks.point.certain {
					p.marks.see(r, r.cell(column))
				}
			}
			return true
		})
	})
	if err != nil {
		return p, fmt.Errorf("%s: %w", t.path, err)
	}
	return p, fault
}

// checkRow checks a row, given the last line of the one before it in its block, or 0.
func (t *table) checkRow(r *row, previous int) error {
	switch labels := len(t.header.cells); {
	case labels > 0 && r.width() > labels:
		return t.fault(r.line, "the row has %d cells, but the header on line %d has %d; "+
			"a number with a decimal comma needs quotes, or semicolons between the cells",
			r.width(), t.header.line, labels)
	case labels <= 1 && len(r.cells) == 1 && previous > 0 && r.line > previous+1:
		return t.fault(r.line, blankLine)
	case labels == 0 && r.width() != t.gridWidth:
		return t.fault(r.line, "the row has %d values, but line %d has %d", r.width(), t.gridLine, t.gridWidth)
	}
	return nil
}

// length returns the number of rows down to the last cell of a column that is not empty.
func (t *table) length(column int) int {
	for _, p := range slices.Backward(t.parts) {
		if p.filled[column] > 0 {
			return p.start + p.filled[column]
		}
	}
	return 0
}

// visit calls a function on each row of a part, with its number in the table, until it returns false.
func (t *table) visit(p *part, visit func(number int, r *row) bool) error {
	return p.read(t.text, func(content string) error {
		number, end, stopped := p.start, p.start+p.rows, false
		err := visitRows(content, p.line, t.separator, func(r *row) bool {
			if r.line <= t.above {
				return true
			}
			stopped = number < end && !visit(number, r)
			number++
			return !stopped
		})
		if err != nil || !stopped && number != end {
			return errChanged
		}
		return nil
	})
}

// partsBefore returns how many parts hold the first rows.
func (t *table) partsBefore(rows int) int {
	count, _ := slices.BinarySearchFunc(t.parts, rows, func(p part, rows int) int { return p.start - rows })
	return count
}

// lineOf returns the line on which a row starts.
func (t *table) lineOf(wanted int) int {
	p := &t.parts[t.partsBefore(wanted+1)-1]
	line := p.firstLine // near enough for a message, should the file have changed
	t.visit(p, func(number int, r *row) bool {
		line = r.line
		return number < wanted
	})
	return line
}

func (t *table) fault(line int, format string, args ...any) error {
	return fmt.Errorf("%s:%d: %s", t.path, line, fmt.Sprintf(format, args...))
}
