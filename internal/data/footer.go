package data

// Footers. The last few rows are compared with the first hundred, in the columns that are not read, and one that stands
// out is refused. A row that is suspect is so too when it is the last, which tells a feed to hold it back.

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// footRows is how far from the end a footer may start.
const footRows = 8

// suspect is one of the last rows, with its surroundings.
type suspect struct {
	*table
	row    *row
	before *row
	above  []row // some of the first rows
	below  []row
}

// checkFoot checks the rows that end a table. The first of them is only there for comparison.
func (t *table) checkFoot(foot []row) error {
	for k := 1; k < len(foot); k++ {
		above, _ := slices.BinarySearchFunc(t.top, foot[k].line, func(r row, line int) int { return r.line - line })
		if above == 0 {
			continue
		}
		if err := (suspect{t, &foot[k], &foot[k-1], t.top[:above], foot[k+1:]}).check(); err != nil {
			return err
		}
	}
	return nil
}

func (s suspect) check() error {
	if len(s.below) == 0 && slices.ContainsFunc(s.row.cells, isTotal) {
		return s.fault(s.row.line, "the last row looks like a total and not data: remove it")
	}
	which := "the last row"
	if len(s.below) > 0 {
		which = "a row near the end"
	}
	for column := range s.columns {
		switch cell := s.row.cell(column); {
		case slices.Contains(s.used, column):
		case cell == "" && s.lacksLabel(column):
			return s.fault(s.row.line, "only %s has no label in column %d, so it looks like a footer: remove it, or label it",
				which, column+1)
		case !hasLetter(cell):
		case s.isSummary(column):
			return s.fault(s.row.line, "%s, %.40q, looks like a summary and not data: "+
				"remove it, or if it is data, change its label", which, cell)
		case s.endsNumbers(column):
			return s.fault(s.row.line, "%.40q is at the foot of a column of numbers, so its row looks like a footer: "+
				"remove it, or if it is data, write a number or NA there", cell)
		}
	}
	if s.isNote() || len(s.below) == 0 && s.key == dateKey && s.row.cells[0] == "" {
		return s.footer(s.row)
	}
	return nil
}

// lacksLabel reports whether an empty cell is the first in a column of labels, with none below but those next to it.
func (s suspect) lacksLabel(column int) bool {
	first := s.above[0].cell(column)
	isEmpty := func(r row) bool { return r.cell(column) == "" }
	if first == "" || isEmpty(*s.before) {
		return false
	}
	if column > 0 {
		varies := slices.ContainsFunc(s.above, func(r row) bool { return r.cell(column) != first })
		return varies && !slices.ContainsFunc(s.above, isEmpty) && every(s.below, isEmpty) &&
			isLabel(first) && !s.hasOwnLabel(column, true)
	}
	run := 1
	for run <= len(s.below) && isEmpty(s.below[run-1]) {
		run++
	}
	if len(s.below) == 0 {
		// A number in the first row alone may be a scalar, and no label.
		return s.unlabelled == 1 && (s.names == 0 || len(s.above) > 1)
	}
	return s.unlabelled == run && len(s.above) > 1 && (isLabel(first) || s.isCounted())
}

// isCounted reports whether the first column numbers the rows.
func (s suspect) isCounted() bool {
	return len(s.above) > 1 && slices.Contains([]string{"0 1", "1 2"}, s.above[0].cells[0]+" "+s.above[1].cells[0])
}

// hasOwnLabel reports whether another column tells the row from the one before. A subtotal repeats the labels of its
// group, or leaves them out.
func (s suspect) hasOwnLabel(except int, orNumber bool) bool {
	for column, cell := range s.row.cells {
		if column != except && cell != "" && cell != s.before.cell(column) &&
			(isLabel(s.above[0].cell(column)) || orNumber && column == 0 && !slices.Contains(s.used, 0)) {
			return true
		}
	}
	return false
}

// isSummary reports whether a cell names a summary, where it is not just one more name or category.
func (s suspect) isSummary(column int) bool {
	cell, isLast := s.row.cell(column), len(s.below) == 0
	if s.key == dateKey && s.row.cells[0] != "" && s.row.cells[0] != s.before.cells[0] ||
		!summaryLabel.MatchString(cell) || summaryLabel.MatchString(s.above[0].cell(column)) {
		return false
	}
	recurs := s.isAbove(column, cell) && !isTotal(cell)
	if !isLast {
		goesOn := slices.ContainsFunc(s.below, func(r row) bool {
			return r.cell(column) != "" && s.isAbove(column, r.cell(column)) && !summaryLabel.MatchString(r.cell(column))
		})
		if recurs || goesOn || alsoName.MatchString(cell) && !summaryLabel.MatchString(s.below[0].cell(column)) {
			return false
		}
	}
	return column == s.names || s.isCaption(column) || bareSummary.MatchString(cell) && !recurs
}

// isCaption reports whether a cell is all that tells its row from the one before, and stands before the values.
func (s suspect) isCaption(column int) bool {
	return slices.ContainsFunc(s.used, func(used int) bool { return used > column }) && !s.hasOwnLabel(column, false)
}

func (s suspect) isAbove(column int, cell string) bool {
	return slices.ContainsFunc(s.above, func(r row) bool { return r.cell(column) == cell })
}

// endsNumbers reports whether a cell is a word, with only numbers or dates above it and none below. A code such as A7
// is no word.
func (s suspect) endsNumbers(column int) bool {
	hasFigure := func(r row) bool { return isFigure(r.cell(column)) }
	hasNoWord := func(r row) bool { return hasFigure(r) || !isWord(r.cell(column)) }
	cell := s.row.cell(column)
	isCode := strings.ContainsFunc(cell, unicode.IsDigit) && !strings.Contains(cell, " ")
	return !isCode && every(s.above, hasNoWord) && hasNoWord(*s.before) && isWord(cell) &&
		slices.ContainsFunc(s.above, hasFigure) && !slices.ContainsFunc(s.below, hasFigure)
}

// isNote reports whether a row is text alone, set apart or in sentences, with no more than such below it.
func (s suspect) isNote() bool {
	isAlone := func(r row) bool { return r.width() == 1 }
	return s.columns > 1 && isAlone(*s.row) && isWord(s.row.cells[0]) && every(s.below, isAlone) &&
		(s.row.line > s.before.lastLine+1 || isProseBeside(s.row.cells[0], s.above[0].cells[0]))
}

func (t *table) footer(r *row) error {
	return t.fault(r.line, "the row that starts with %.40q looks like a footer or a heading, not data: remove it",
		r.cells[0])
}

func every(rows []row, holds func(row) bool) bool {
	return !slices.ContainsFunc(rows, func(r row) bool { return !holds(r) })
}

func hasLetter(cell string) bool { return strings.ContainsFunc(cell, unicode.IsLetter) }

// isFigure reports whether a cell is a number or a date.
func isFigure(cell string) bool { return strings.ContainsFunc(cell, unicode.IsDigit) && !isWord(cell) }

// isLabel reports whether a cell is of a kind that names a row.
func isLabel(cell string) bool {
	return isWord(cell) || year.MatchString(cell) || kindOfKey(cell) == dateKey
}

// summaryWords are the labels that spreadsheets and pandas give to a row that sums up the others, in the usual languages.
const summaryWords = `totals?|sum|summary|all|overall|average|avg|mean|median|min|max|minimum|maximum|count|std|stdev|` +
	`(gesamt|zwischen)?summe|gesamt(ergebnis)?|insgesamt|ergebnis|mittelwert|durchschnitt|anzahl|` +
	`somme|totaux|moyenne|ensemble|suma|totales|promedio|m[eé]dia|totale|somma|soma|totaal|som|gemiddelde?|` +
	`summa|totalt|i alt|yhteensä|razem|ogółem|średnia|celkem|součet|összesen|(genel )?toplam|ortalama|jumlah|` +
	`σύνολο|(общий )?итог[ои]?|всего|сумма|среднее|разом|всього|合计|总计|小计|合計|総計|總計|小計|平均值?|합계|총계|평균|المجموع`

var (
	year         = regexp.MustCompile(`^(19|20)\d\d$`)
	totalLabel   = regexp.MustCompile(`(?i)^(grand )?(totals?|sum):?$`)
	summaryLabel = regexp.MustCompile(`(?i)^(grand |sub-?)?(` + summaryWords + `)($|[^\pL\pN])`)
	bareSummary  = regexp.MustCompile(`(?i)^(grand |sub-?)?(` + summaryWords + `)[:.]?$`)
	alsoName     = regexp.MustCompile(`(?i)^(max|min|all|count|media|ensemble|som|soma|suma)($|[ -])`)
	noteStart    = regexp.MustCompile(`^([#*©]|[\pL ]+:( |$))`)
)

func isTotal(cell string) bool { return !startsWithDigit(cell) && totalLabel.MatchString(cell) }

// isProseBeside reports whether a cell reads as a sentence, beside a label of the same column.
func isProseBeside(cell, label string) bool {
	return noteStart.MatchString(cell) && !noteStart.MatchString(label) ||
		len(strings.Fields(cell)) > len(strings.Fields(label))+1
}
