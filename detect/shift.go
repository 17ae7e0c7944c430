package detect

// This file shifts variables along their lines, so that those of one cycle take their steps at the same points.

import (
	"strings"

	"github.com/scandetect/scandetect/detect/internal/expr"
	"github.com/scandetect/scandetect/lang/ir"
)

const shiftedSuffix = ".shifted"

// unshifted returns the name that a variable had before any shift.
func unshifted(name string) string { return strings.TrimSuffix(name, shiftedSuffix) }

// shift returns a system in which the equation of each delayed variable has moved on by its delay, into a new variable
// that all its readers use. The old one stays as a copy.
func shift(source *ir.System, delays map[string]ir.Direction) *ir.System {
	sys := source.Clone()
	for _, v := range sys.Variables {
		delay := delays[v.Name]
		if delay == nil {
			continue
		}
		back := expr.StepsBack(delay, 1)
		moved := &ir.Variable{Name: v.Name + shiftedSuffix, Source: v.Source, Type: v.Type, Indices: v.Indices,
			Domain: v.Domain.Preimage(len(back), back), Pos: v.Pos, Branches: v.Branches}
		move := ir.Mover(back)
		for _, b := range moved.Branches {
			b.Domain, b.Value = b.Domain.Preimage(len(back), back), move(b.Value)
		}
		v.Written = nil
		redefine([]*ir.Variable{v}, []piece{{v.Domain,
			expr.List(ir.Read(moved.Name, v.Type, expr.StepsBack(delay, -1)...))}})
		sys.Variables = append(sys.Variables, moved)
	}
	rewriteValues(sys, ir.Rewriter(func(e *ir.Expr) *ir.Expr {
		delay := delays[e.Name]
		if delay == nil || e.Faults() {
			return e
		}
		point, _ := e.Point()
		for k := range point {
			point[k] = point[k].Add(delay[k])
		}
		return ir.Read(e.Name+shiftedSuffix, e.Type, point...)
	}))
	return sys
}
