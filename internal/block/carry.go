package block

// The two layouts of a carry. A short block passes on some points that it was given.

import (
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// Carry is an input of a block, and the output that takes its place in the next.
type Carry struct{ Before, After *ir.Variable }

// CarryPoints extends v, which computes the slice's own points, to all that are held. The carry has the indices of the
// variable, so its shape moves with the block.
func (s Slice) CarryPoints(v *ir.Variable, before, after string) Carry {
	_, exit := s.borders()
	c := Carry{Like(v, before, ir.Input, s.Entering()), Like(v, after, ir.Output, s.reached(exit, exit))}
	c.After.Branches = []*ir.Branch{{Domain: c.After.Domain, Value: Here(v), Pos: v.Pos}}
	v.Domain = s.Held()
	v.Branches = append(v.Branches, &ir.Branch{Domain: c.Before.Domain, Value: Here(c.Before), Pos: v.Pos})
	return c
}

// Rows is some consecutive positions, which start at In when they come into a block and at Out when they leave.
type Rows struct{ Count, In, Out poly.Expr }

// CarryRows gives v the points that come before a block, where positions run along the first index and blocks run
// forwards. The carry has one shape for all blocks, so that it can be saved: the rows in order of position, each over
// its whole box, with zeros outside the domain. The block's own points leave from the variable named origin.
func (s Slice) CarryRows(sys *ir.System, v *ir.Variable, entering poly.Set, rows Rows, origin string) Carry {
	dims, row := v.Domain.Dims(), poly.Dim(0)
	at := func(first poly.Expr) []poly.Expr { return append([]poly.Expr{first}, poly.Identity(dims)[1:]...) }
	cells := RowBox(s.Whole.Domain).With(poly.Ge(row, poly.Const(0)), poly.Lt(row, rows.Count))
	c := Carry{Like(v, v.Name+".before", ir.Input, cells), Like(v, v.Name+".after", ir.Output, cells)}
	carried := func(position poly.Expr) *ir.Expr {
		return ir.Read(c.Before.Name, v.Type, at(position.Sub(rows.In))...)
	}
	leaving := at(s.rowAt(rows.Out.Add(row)))
	held, fresh := v.Domain.Preimage(dims, leaving), s.Own().Preimage(dims, leaving)
	Define(sys, c.After, cells.Intersect(held).Intersect(fresh), ir.Read(origin, v.Type, leaving...), v.Pos)
	Define(sys, c.After, cells.Intersect(held).Subtract(fresh), carried(rows.Out.Add(row)), v.Pos)
	Define(sys, c.After, cells.Subtract(held), ir.Const(v.Type, 0), v.Pos)
	Define(sys, v, entering, carried(s.Position), v.Pos)
	return c
}

// rowAt returns the first index of the points at a position, which moves with it or against it.
func (s Slice) rowAt(position poly.Expr) poly.Expr {
	sign := s.Position.Coeff(0)
	return position.Sub(s.Position).Scale(sign).Add(poly.Dim(0))
}

// RowBox returns the points whose indices after the first are within the box of a set.
func RowBox(set poly.Set) poly.Set {
	box := poly.Where(set.Dims())
	for k, interval := range set.Box()[1:] {
		box = box.Intersect(Between(set.Dims(), interval, poly.Dim(k+1), poly.Dim(k+1)))
	}
	return box
}
