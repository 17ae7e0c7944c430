package data

// Rows that may not be data, or may not be whole. Each is refused with its cause, since an empty cell is a value and
// would otherwise hide it.

import (
	"regexp"
	"slices"
)

// outline is what the checks need to know of a row once its text is gone.
type outline struct {
	line, lastLine, cells int
	hashed                bool // it starts with #, as a comment does
}

func (t *table) outline(r *row) outline {
	return outline{r.line, r.lastLine, min(len(r.cells), t.fullCells), isComment(r.cells[0])}
}

// start returns the outline of what comes before the first row.
func (t *table) start() outline { return outline{lastLine: t.above, cells: t.fullCells} }

// maxHeaderRows is how far down the first date may be, for the rows above it to be suspected of being a header's.
const maxHeaderRows = 8

// checkRow checks a row by itself.
func (t *table) checkRow(r *row) error {
	switch labels, width := len(t.header.cells), r.width(); {
	case width == 0 && t.columns > 1:
		return t.fault(r.line, "every cell is empty, so the row may be a blank one or a row of missing values; "+
			"remove it, or write NA in its cells")
	case labels > 0 && width > labels:
		return t.fault(r.line, "the row has %d cells, but the header on line %d has %d; "+
			"a number with a decimal comma needs quotes, or semicolons between the cells", width, t.header.line, labels)
	case labels == 0 && width > t.columns:
		return t.fault(r.line, "the row has %d values, but line %d has %d", width, t.top[0].line, t.columns)
	case r.line == t.doubtful && !slices.ContainsFunc(t.used, func(column int) bool { return isWord(r.cell(column)) }):
		return t.doubtfulHeader(r) // a word in a column that is read gets its own message
	case t.key == anyKey && t.names == 0 && r.line <= t.above+maxHeaderRows && kindOfKey(r.cells[0]) == dateKey:
		return t.doubtfulHeader(&t.top[0])
	case t.key != anyKey && !startsWithDigit(r.cells[0]) && isWord(r.cells[0]) &&
		(t.key == dateKey || width == 1 || summaryLabel.MatchString(r.cells[0])):
		return t.footer(r)
	}
	return nil
}

// checkAfter checks a row against the one before it. Rows may leave off the columns that have ended, so a short row
// is at fault only if a longer one follows. A # is part of a label only if every row has one.
func (t *table) checkAfter(before, next outline) error {
	switch {
	case next.hashed && !before.hashed && before.line > 0:
		return t.commented(next)
	case before.hashed && !next.hashed:
		return t.commented(before)
	case next.cells > before.cells:
		return t.cutShort(before)
	case t.columns == 1 && before.lastLine > 0 && next.line > before.lastLine+1:
		return t.fault(next.line, "a blank line comes before this one; in a file of one column that may be a missing "+
			"value, so remove it or write NA in it")
	}
	return nil
}

// checkLast checks the rows that no other follows, after one that is there for comparison.
func (t *table) checkLast(foot []row) error {
	if err := t.checkFoot(foot); err != nil {
		return err
	}
	before := t.start()
	if len(foot) > 1 {
		before = t.outline(&foot[len(foot)-2])
	}
	if last := t.outline(&foot[len(foot)-1]); last.cells < before.cells {
		return t.cutShort(last)
	}
	return nil
}

// checkReaches checks that the rows have a cell in a column, if only an empty one.
func (t *table) checkReaches(last outline, column int) error {
	if last.cells < min(column+1, t.fullCells) {
		return t.cutShort(last)
	}
	return nil
}

func (t *table) cutShort(r outline) error {
	if len(t.header.cells) == 0 && t.top[0].width() == r.cells && t.top[0].line != r.line {
		return t.fault(r.line, "line %d ends in a separator and this row does not, so it may be cut short: "+
			"end all the rows in one, or none", t.top[0].line)
	}
	return t.fault(r.line, "the row is cut short: it has %d of the %d cells; "+
		"complete it, with a separator for each empty cell, or remove it", r.cells, t.columns)
}

func (t *table) commented(r outline) error {
	return t.fault(r.line, "the row starts with #, unlike others, so it may be a comment or data: "+
		"remove the row, or if it is data, the #")
}

func (t *table) doubtfulHeader(r *row) error {
	return t.fault(r.line, "the row that starts with %.40q may be data or a further row of the header: "+
		"remove it, or if it is data, label it like the others and write NA for what is missing", r.cells[0])
}

// keyKind is what the first column holds, where it only labels the rows.
type keyKind int

const (
	anyKey keyKind = iota
	numberKey
	dateKey
)

func kindOfKey(cell string) keyKind {
	switch {
	case findClock(cell) != nil || localDate.MatchString(cell):
		return dateKey
	case startsWithDigit(cell) && !isWord(cell):
		return numberKey
	}
	return anyKey
}

var localDate = regexp.MustCompile(`^\d{1,4}[-/.]\d{1,2}[-/.]\d{2,4}( |$)`)
