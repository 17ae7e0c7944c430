package dropin

// The test that sends a call to the generated code, and not to the original.

import (
	"fmt"
	"go/types"
	"math"
	"slices"
	"strings"

	"github.com/scandetect/scandetect/internal/adapter"
	"github.com/scandetect/scandetect/internal/binding"
	"github.com/scandetect/scandetect/internal/loops"
	"github.com/scandetect/scandetect/lang/poly"
)

// Below these sizes the original takes less time than the tests and the entry of the generated code.
const (
	longLine = 128
	longSide = 24 // of a loop nest
	longRow  = 8  // however many there are
)

// isLarge returns the test that a call has enough work, or nothing if its size is fixed.
func (w *wrapper) isLarge(in instance) string {
	least := longLine
	for _, v := range in.Model.System.Variables {
		if len(v.Indices) > 1 {
			least = longSide
		}
	}
	var lengths, counts, rows []string
	for _, place := range in.Places {
		v, expr := place.Variables[0], w.here(place.Expr)
		flat := slices.ContainsFunc(in.Model.Bindings, func(b loops.Binding) bool { return b.Variable == v && b.Flat })
		count := slices.IndexFunc(in.Model.Parameters, func(p loops.Parameter) bool { return p.Argument == v })
		_, isArray := place.Type.Underlying().(*types.Array)
		switch {
		case isArray:
		case len(v.Bounds) == 2 && v.Bounds[1].Sized:
			lengths = append(lengths, fmt.Sprintf("len(%s) > 0 && len(%[1]s)*len(%[1]s[0]) >= %d", expr, longSide*longSide))
		case flat:
			lengths = append(lengths, fmt.Sprintf("len(%s) >= %d", expr, longSide*longSide))
		case len(v.Bounds) > 0:
			lengths = append(lengths, fmt.Sprintf("len(%s) >= %d", expr, least))
		case count >= 0:
			value := w.argument(place, adapter.Value{Parts: place.Variables})
			counts = append(counts, fmt.Sprintf("%s >= %d", value, min(least, math.MaxInt8)))
			if boundsRows(in.Model, in.Model.Parameters[count].Name) {
				rows = append(rows, fmt.Sprintf("%s >= %d", value, longRow))
			}
		}
	}
	if lengths == nil {
		lengths = counts
	}
	if len(lengths) > 1 {
		lengths = []string{"(" + strings.Join(lengths, " || ") + ")"}
	}
	return strings.Join(append(lengths, rows...), " && ")
}

// boundsRows reports whether the rows of some flat array are short whenever a parameter is small.
func boundsRows(model *loops.Model, parameter string) bool {
	return slices.ContainsFunc(model.Bindings, func(b loops.Binding) bool {
		box := binding.Box(b)
		if !b.Flat || box == nil {
			return false
		}
		far := box.Domain.With(poly.Ge(poly.Dim(box.Domain.Dims()-1), poly.Const(2*longRow)))
		return !far.IsEmpty() && far.With(poly.Lt(poly.Param(parameter), poly.Const(longRow))).IsEmpty()
	})
}
