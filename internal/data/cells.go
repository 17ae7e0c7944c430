package data

// Reading the cells of a table as numbers.

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/scandetect/scandetect/lang/eval"
	"github.com/scandetect/scandetect/lang/ir"
)

// selection is some neighbouring columns of a table's first rows, to be read as a type.
type selection struct {
	column, width, rows int
	element             ir.Type
}

// parsed is a selection in row-major order, or its first faulty cell.
type parsed struct {
	array eval.Array
	fault error
}

// parse reads some selections in one pass.
func (t *table) parse(selections ...selection) []parsed {
	results, rows := make([]parsed, len(selections)), 0
	for k, s := range selections {
		results[k].array, rows = eval.NewArray(s.element, []int{s.rows * s.width}), max(rows, s.rows)
	}
	faults := make([][]error, t.partsBefore(rows))
	err := inParallel(len(faults), func(part int) error {
		found := make([]error, len(selections))
		faults[part] = found
		return t.visit(&t.parts[part], func(number int, r *row) bool {
			for k := range selections {
				if s := &selections[k]; number < s.rows && found[k] == nil {
					found[k] = t.parseRow(s, r, &results[k].array, number*s.width)
				}
			}
			return number < rows
		})
	})
	for k := range results {
		results[k].fault = err
		for _, found := range faults {
			results[k].fault = cmp.Or(results[k].fault, found[k])
		}
	}
	return results
}

func (t *table) parseRow(s *selection, r *row, into *eval.Array, offset int) error {
	mark := byte('.')
	if t.decimalComma {
		mark = ','
	}
	for k := range s.width {
		cell, clock := r.cell(s.column+k), t.clocks[s.column+k]
		number, short := parseShort(s.element, cell, mark)
		if !short || clock != nil {
			var err error
			if number, err = t.parseCell(s.element, cell, clock); err != nil {
				return at(fmt.Sprintf("line %d, column %d", r.line, s.column+k+1), err)
			}
		}
		into.Set(offset+k, number)
	}
	return nil
}

func (t *table) parseCell(element ir.Type, cell string, clock *clock) (ir.Value, error) {
	switch missing := isMissing(cell); {
	case missing && element.IsReal():
		return element.Round(math.NaN()), nil
	case missing:
		return 0, fmt.Errorf("the value is missing (%q), and %v has no NaN: fill it in, or use a real", cell, element)
	case clock != nil:
		return clock.parse(element, cell)
	}
	if t.decimalComma {
		if decimal, _ := classify(cell); decimal {
			cell = strings.Replace(cell, ",", ".", 1)
		}
	}
	number, err := parseScalar(element, cell)
	if err != nil && kindOfKey(cell) == dateKey {
		err = fmt.Errorf("%w; dates are read in ISO form, such as 2024-12-31, from a column that holds nothing else "+
			"and is read by itself", err)
	} else if err != nil && strings.HasSuffix(cell, ",") {
		err = fmt.Errorf("%w, as it ends in a comma: remove the commas that trail the rows", err)
	}
	return number, err
}

// missingWords is what spreadsheets, databases, R, Stata, Python and C write for a missing value, beside NaN.
var missingWords = []string{"NA", "N/A", "#N/A", "<NA>", "null", "None", ".", "-nan"}

func isMissing(cell string) bool {
	const longest = 4
	return cell == "" || len(cell) <= longest &&
		slices.ContainsFunc(missingWords, func(word string) bool { return strings.EqualFold(word, cell) })
}

// batch is the arrays of a table that are likely to be wanted. They are all read when the first is.
type batch struct {
	table   *table
	pending []selection
	ready   map[selection]parsed
}

// value returns a selection as a flat array of any type.
func (b *batch) value(origin string, s selection) value {
	read := func(t ir.Type) (eval.Array, error) {
		wanted := selection{s.column, s.width, s.rows, t}
		if wanted.rows > 1 && len(b.pending) > 0 {
			b.ready = map[selection]parsed{}
			for k, result := range b.table.parse(b.pending...) {
				b.ready[b.pending[k]] = result
			}
			b.pending = nil
		}
		result, ok := b.ready[wanted]
		if !ok {
			result = b.table.parse(wanted)[0]
		}
		delete(b.ready, wanted) // the caller owns the array
		return result.array, result.fault
	}
	pieces := func(t ir.Type, _ bool) (Reader, error) {
		return b.table.pieces(selection{s.column, s.width, s.rows, t}), nil
	}
	return value{origin: origin, shape: []int{s.rows * s.width}, flat: true, read: read, pieces: pieces}
}
