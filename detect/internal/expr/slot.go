package expr

import (
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// Fill is ir.Fill for one kind of slot.
func Fill(parts []*ir.Expr, kind ir.SlotKind, values []*ir.Expr) []*ir.Expr {
	return ir.Fill(parts, map[ir.SlotKind][]*ir.Expr{kind: values})
}

// Combine applies an operator, given over Earlier and Later, to two tuples.
func Combine(operator, earlier, later []*ir.Expr) []*ir.Expr {
	return ir.Fill(operator, map[ir.SlotKind][]*ir.Expr{ir.Earlier: earlier, ir.Later: later})
}

// StepsBack returns the point that lies some steps before the current one.
func StepsBack(direction ir.Direction, steps int64) []poly.Expr {
	point := poly.Identity(len(direction))
	for k := range point {
		point[k] = point[k].Sub(direction[k].Scale(steps))
	}
	return point
}

// StateReads returns the reads that the State slots of a recurrence stand for.
func StateReads(r *ir.Recurrence) []*ir.Expr {
	reads := make([]*ir.Expr, len(r.State))
	for k, carried := range r.State {
		reads[k] = ir.Read(carried.Variable, r.Step[k].Type, StepsBack(r.Directions[0], int64(carried.Lag))...)
	}
	return reads
}
