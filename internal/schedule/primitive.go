package schedule

import (
	"slices"
	"strings"
	"unicode"
)

// The names that High Performance Fortran and the thesis give to operators.
var primitiveNames = map[string]string{
	"+": "Sum", "*": "Product", "max": "Maxval", "min": "Minval", "search": "Sel",
	"and": "All", "or": "Any", "xor": "Parity",
}

// Primitive returns the name of the array primitive that a node of an unfused schedule is, such as SumPrefix for a
// scan or SumScatter for a reduction. It is empty for a node that is not just one recurrence.
func (s *Schedule) Primitive(node Node) string {
	statements := slices.Collect(node.Statements())
	r := statements[0].Recurrence()
	if !s.Options.NoFuse || r == nil ||
		slices.ContainsFunc(statements, func(other *Statement) bool { return other.Recurrence() != r }) {
		return ""
	}
	name, known := primitiveNames[r.Operator]
	if !known {
		separates := func(c rune) bool { return c > unicode.MaxASCII || !unicode.IsLetter(c) }
		for word := range strings.FieldsFuncSeq(r.Operator, separates) {
			name += strings.ToUpper(word[:1]) + word[1:]
		}
	}
	for _, statement := range statements {
		if storage := s.Storage[statement.Variable.Name]; storage != nil && storage.IsWhole() {
			return name + "Prefix"
		}
	}
	return name + "Scatter"
}
