package algebra

// This file builds the Unordered summaries of selections, which must restore the order of points where it matters.

import (
	"github.com/scandetect/scandetect/detect/internal/expr"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// lanes builds an exact Unordered summary part by part.
type lanes struct{ *ir.Summary }

// lanePart is one part of two summaries that are being combined.
type lanePart struct{ earlier, later *ir.Expr }

func newLanes() lanes { return lanes{&ir.Summary{Exact: true}} }

// add appends a part, and leaves its Combine for the caller to set.
func (l lanes) add(identity *ir.Expr, advance func(earlier *ir.Expr) *ir.Expr) lanePart {
	k := len(l.Identity)
	part := lanePart{ir.Hole(ir.Earlier, k, identity.Type), ir.Hole(ir.Later, k, identity.Type)}
	l.Identity = append(l.Identity, identity)
	l.Advance = append(l.Advance, advance(part.earlier))
	l.Lift = append(l.Lift, expr.Fill(l.Advance[k:], ir.Earlier, l.Identity)[0])
	l.Combine = append(l.Combine, nil)
	return part
}

// pick makes a part follow the winner of two summaries.
func (l lanes) pick(part lanePart, laterWins *ir.Expr) {
	l.Combine[part.earlier.Slot.Part] = expr.Choose(laterWins, part.later, part.earlier)
}

// doubt adds a flag that is raised at a point, or on combining two summaries, and returns it.
func (l lanes) doubt(atPoint, onCombining *ir.Expr) *ir.Expr {
	flag := l.add(ir.Truth(false), func(earlier *ir.Expr) *ir.Expr { return expr.Or(earlier, atPoint) })
	l.Combine[flag.earlier.Slot.Part] = expr.Or(expr.Or(flag.earlier, flag.later), onCombining)
	return flag.earlier
}

// signsDiffer reports whether a real part holds zeros of opposite signs in the two summaries.
func (p lanePart) signsDiffer() *ir.Expr {
	return expr.And(ir.Binary(ir.OpEq, p.earlier, p.later), expr.Not(ir.Binary(ir.OpSame, p.earlier, p.later)))
}

// offset adds a part for the offset of a lane's last find, which is -1 while there is none.
func (l lanes) offset(found *ir.Expr) lanePart {
	return l.add(ir.Number(ir.Int32, -1), func(earlier *ir.Expr) *ir.Expr {
		return expr.Choose(found, ir.Hole(ir.Offset, 0, ir.Int32), earlier)
	})
}

// taken reports whether an offset part holds a find.
func (p lanePart) taken() *ir.Expr { return ir.Binary(ir.OpGe, p.earlier, expr.Zero(ir.Int32)) }

// payload returns a search's value at the winning offset. It adds a part only if the offset does not determine it.
func (l lanes) payload(r *ir.Recurrence, s search, at lanePart, laterWins *ir.Expr) *ir.Expr {
	if value, ok := atOffset(s.value, r.Directions[len(r.Directions)-1], at.earlier); ok {
		return value
	}
	part := l.add(expr.Zero(s.value.Type),
		func(earlier *ir.Expr) *ir.Expr { return expr.Choose(s.found, s.value, earlier) })
	l.pick(part, laterWins)
	return part.earlier
}

// atOffset returns the value that e has some steps further along a line, if it varies only through affine indices.
func atOffset(e *ir.Expr, direction ir.Direction, offset *ir.Expr) (*ir.Expr, bool) {
	ok, next := !e.CanFault(), expr.StepsBack(direction, -1)
	moved := ir.Rewriter(func(part *ir.Expr) *ir.Expr {
		switch {
		case part.Op == ir.OpRead && part.Faults():
			ok = false
		case part.Op == ir.OpIndex:
			slope := part.Affine.Subst(next).Sub(part.Affine)
			if slope.Depth() > 0 {
				ok = false
			} else if !slope.Equal(poly.Const(0)) {
				return expr.Plus(part, expr.Times(expr.IndexValue(slope), ir.Convert(ir.Int, offset)))
			}
		}
		return part
	})(e)
	return moved, ok
}
