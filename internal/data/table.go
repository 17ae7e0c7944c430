package data

// The survey of a CSV file: where its rows are, and how far its columns reach.

import (
	"fmt"
	"io"
	"slices"
	"strings"
)

// table is the rows of a file below its header or titles. It keeps only the first few, and where the others are.
type table struct {
	path      string
	text      *io.SectionReader
	separator byte
	header    row   // it has no cells in a grid, which is a file that is read whole
	above     int   // the last line of the header or titles
	titled    bool  // more than one row is above the data
	top       []row // the first rows of data
	doubtful  int   // the line of a first row that may be one of the header, if any

	// These are known after use.
	used      []int
	columns   int
	fullCells int      // a row with as many cells lacks at most scalars
	clocks    []*clock // for each column; nil for one of numbers
	key       keyKind
	names     int // the first column of text that is not read, or -1

	// These are known after survey.
	parts        []part
	rows         int
	unlabelled   int // the rows whose first cell is empty
	last         outline
	decimalComma bool
}

// part is a block, and what the survey found in it.
type part struct {
	block
	start, rows int   // the number of its first row in the table, and how many it has
	filled      []int // for each column that is used, the rows down to its last cell that is not empty
	unlabelled  int
	marks       decimalMarks
	first, last outline
}

// use says which columns will be read, as arrays and as scalars. In a grid all are.
func (t *table) use(arrays, scalars []int) {
	t.used, t.columns = slices.Concat(arrays, scalars), len(t.header.cells)
	t.fullCells = t.header.width()
	for slices.Contains(scalars, t.fullCells-1) {
		t.fullCells--
	}
	if t.columns == 0 && len(t.top) > 0 {
		t.columns = len(t.top[0].cells)
		for column := range t.columns {
			t.used = append(t.used, column)
		}
		t.fullCells = t.columns
	}
	t.clocks, t.names = make([]*clock, t.columns), -1
	if len(t.header.cells) == 0 && t.columns > 1 {
		return // dates beside a matrix are its labels, not its values
	}
	for _, column := range t.used {
		if k := slices.IndexFunc(t.top, func(r row) bool { return !isMissing(r.cell(column)) }); k >= 0 {
			t.clocks[column] = findClock(t.top[k].cell(column))
		}
	}
	if len(t.top) == 0 {
		return
	}
	first := t.top[0].cells
	if !slices.Contains(t.used, 0) {
		t.key = kindOfKey(first[0])
		if len(t.top) > 1 && kindOfKey(t.top[1].cells[0]) == dateKey {
			t.key = dateKey // the first row may be one of the header that could not be told from data
		}
	}
	for column, cell := range slices.Backward(first) {
		if t.key != dateKey && isWord(cell) && !slices.Contains(t.used, column) {
			t.names = column
		}
	}
}

// survey counts and checks the rows, and settles the decimal mark of the columns that are used.
func (t *table) survey() error {
	blocks, err := cutBlocks(t.text)
	if err != nil {
		return fmt.Errorf("%s: %w", t.path, err)
	}
	t.parts = make([]part, len(blocks))
	if err := inParallel(len(blocks), func(k int) (err error) {
		t.parts[k], err = t.surveyBlock(blocks[k])
		return err
	}); err != nil {
		return err
	}
	t.parts = slices.DeleteFunc(t.parts, func(p part) bool { return p.rows == 0 })

	marks := t.firstMarks()
	before := t.start()
	for k := range t.parts {
		p := &t.parts[k]
		if err := t.checkAfter(before, p.first); err != nil {
			return err
		}
		t.unlabelled += p.unlabelled
		p.start, t.rows = t.rows, t.rows+p.rows
		before = p.last
		marks.add(p.marks)
	}
	t.last = before
	if err := t.checkEnd(); err != nil {
		return err
	}
	return t.settleDecimalMark(marks)
}

// checkEnd checks the last rows.
func (t *table) checkEnd() error {
	if t.rows == 0 {
		return nil
	}
	var foot []row
	first := max(0, t.rows-footRows-1)
	for k := t.partsBefore(first+1) - 1; k < len(t.parts); k++ {
		if err := t.visit(&t.parts[k], func(number int, r *row) bool {
			if number >= first {
				foot = append(foot, *r.clone())
				for column, cell := range r.cells {
					foot[len(foot)-1].cells[column] = strings.Clone(cell) // the block is only lent
				}
			}
			return true
		}); err != nil {
			return fmt.Errorf("%s: %w", t.path, err)
		}
	}
	return t.checkLast(foot)
}

func (t *table) surveyBlock(b block) (part, error) {
	p := part{block: b, filled: make([]int, t.columns)}
	var fault error
	err := b.read(t.text, func(content string) error {
		defer func() { p.marks = p.marks.clone() }()
		// Most blocks can show nothing but a decimal point, and need show that only once.
		commas := strings.Contains(content, `"`) || t.separator != ',' && strings.Contains(content, ",")
		points := strings.Contains(content, ".")
		return visitRows(content, b.line, t.separator, func(r *row) bool {
			if r.line <= t.above {
				return true
			}
			next := t.outline(r)
			if p.rows++; p.rows == 1 {
				p.first = next
			} else if next.cells != p.last.cells || next.hashed != p.last.hashed || next.line != p.last.lastLine+1 {
				fault = t.checkAfter(p.last, next)
			}
			if p.last = next; fault == nil {
				fault = t.checkRow(r)
			}
			if r.cells[0] == "" {
				p.unlabelled++
			}
			for _, column := range t.used {
				if r.cell(column) != "" {
					p.filled[column] = p.rows
				}
			}
			if commas || points && !p.marks.point.certain {
				p.marks.see(r, t.used)
			}
			return fault == nil
		})
	})
	if err != nil {
		return p, fmt.Errorf("%s: %w", t.path, err)
	}
	return p, fault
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
	line := p.first.line // near enough for a message, should the file have changed
	t.visit(p, func(number int, r *row) bool {
		line = r.line
		return number < wanted
	})
	return line
}

func (t *table) fault(line int, format string, args ...any) error {
	return fmt.Errorf("%s:%d: %s", t.path, line, fmt.Sprintf(format, args...))
}
