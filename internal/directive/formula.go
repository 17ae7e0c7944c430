package directive

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/scandetect/scandetect/internal/syntax"
	"github.com/scandetect/scandetect/lang"
	"github.com/scandetect/scandetect/lang/ir"
)

// FormulaError is a fault in a formula.
type FormulaError struct {
	Column  int
	Message string
}

func (e *FormulaError) Error() string { return e.Message }

// ParseFormula reads one line that holds an expression of some type, in which the given names are real scalars.
func ParseFormula(text string, names []string, t ir.Type) (*ir.Expr, *FormulaError) {
	if k := strings.IndexAny(text, ";#\r\n"); k >= 0 {
		column := utf8.RuneCountInString(text[:k]) + 1
		return nil, &FormulaError{column, fmt.Sprintf("a formula cannot hold %q", text[k])}
	}
	// It is checked as the one equation of a system, and stands alone on the second line of that.
	const result, line = "formula'''", 2
	heading := "system formula;"
	for _, name := range names {
		heading += "input " + name + " : real;"
	}
	sys, err := lang.Parse("", fmt.Appendf(nil, "%soutput %s : %v; %[2]s =\n%[4]s;", heading, result, t, text))
	if err != nil {
		fault, placed := errors.AsType[*syntax.Error](err)
		if !placed {
			return nil, &FormulaError{1, "this formula is too long"}
		}
		pos, message := fault.First()
		if pos.Line != line {
			pos.Column = 1
		}
		message = strings.NewReplacer(result, "the formula", "';'", "the end").Replace(message)
		return nil, &FormulaError{pos.Column, message}
	}
	values := sys.ByName()[result].Values()
	if len(sys.Variables) != len(names)+1 || len(values) != 1 || values[0].CanFault() {
		return nil, &FormulaError{1, "a formula cannot hold a Scan, a reduce, a case, or an operation that can fail"}
	}
	return values[0], nil
}
