package schedule

import (
	"slices"

	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// Alias is an output that the caller may put in the place of an input.
type Alias struct{ Output, Input string }

func (s *Schedule) findInPlace() {
	type use struct {
		statement *Statement
		read      *ir.Expr
	}
	uses, writers := map[string][]use{}, map[string][]*Statement{}
	outputsOf := map[*Line][]*ir.Variable{}
	for _, statement := range s.statements() {
		v := statement.Variable
		writers[v.Name] = append(writers[v.Name], statement)
		if statement.line != nil && v.Role == ir.Output && !slices.Contains(outputsOf[statement.line], v) {
			outputsOf[statement.line] = append(outputsOf[statement.line], v)
		}
		for _, read := range ir.Reads(statement.Value) {
			uses[read.Name] = append(uses[read.Name], use{statement, read})
		}
	}
	outputs := s.System.WithRole(ir.Output)
	unwritten := slices.DeleteFunc(slices.Clone(outputs), func(v *ir.Variable) bool { return writers[v.Name] != nil })
	s.InPlace = map[Alias]bool{}
	for _, input := range s.System.WithRole(ir.Input) {
		candidates := outputs
		if reads := uses[input.Name]; reads != nil {
			// Trying every pair would be quadratic in the carry of a stream.
			candidates = slices.Concat(outputsOf[reads[0].statement.line], unwritten)
		}
		for _, output := range candidates {
			clashes := func(u use) bool {
				return slices.ContainsFunc(writers[output.Name], func(w *Statement) bool {
					return !readsFirst(u.statement, u.read, w)
				})
			}
			if input.Type == output.Type &&
				slices.EqualFunc(s.Storage[input.Name].Box, s.Storage[output.Name].Box, sameInterval) &&
				!slices.ContainsFunc(uses[input.Name], clashes) {
				s.InPlace[Alias{output.Name, input.Name}] = true
			}
		}
	}
}

// readsFirst reports whether a read is safe from a statement that overwrites its array: both are on one line, and
// each point loads only the cell that it then stores.
func readsFirst(reader *Statement, read *ir.Expr, writer *Statement) bool {
	point, affine := read.Point()
	if !affine || reader.line == nil || reader.line != writer.line || reader.line.Interleaved {
		return false
	}
	for k, index := range point {
		if lo, hi, bounded := extent(reader.Domain, index.Sub(writer.Point[k])); !bounded || lo != 0 || hi != 0 {
			return false
		}
	}
	// A counter that no index stands for would visit the cell again.
	return len(writer.Point) == len(writer.loops)
}

// sameInterval reports whether two intervals are written alike.
func sameInterval(a, b poly.Interval) bool {
	sameRow := func(x, y []poly.Expr) bool { return slices.EqualFunc(x, y, poly.Expr.Equal) }
	return slices.EqualFunc(a.Lower, b.Lower, sameRow) && slices.EqualFunc(a.Upper, b.Upper, sameRow)
}
