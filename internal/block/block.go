// Package block cuts a system into blocks. Each point has a position, and a block is an ordinary system for the
// positions from one parameter up to another. What it needs of earlier blocks is its carry: a further input, and a
// further output for the next block.
//
// Streams and ranks both run on such blocks. Packages chunk and distribute choose the positions.
package block

import (
	"slices"

	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// Knife cuts out the positions from Lo up to Hi.
type Knife struct {
	Lo, Hi   poly.Expr
	Backward bool // the carry comes in at Hi, and leaves at Lo

	ends []string
}

// NewKnife returns a knife whose ends are new parameters.
func NewKnife(lo, hi string, backward bool) Knife {
	return Knife{poly.Param(lo), poly.Param(hi), backward, []string{lo, hi}}
}

// Open returns the system of a block, with no variables yet. The limits are on its ends.
func (k Knife) Open(source *ir.System, limits ...poly.Constraint) *ir.System {
	return &ir.System{
		Name: source.Name, File: source.File, Params: slices.Concat(source.Params, k.ends),
		Context: source.Context.With(poly.Ge(k.Lo, poly.Const(0))).With(limits...),
	}
}

// Slice is a block's share of a variable.
type Slice struct {
	Knife
	Whole    *ir.Variable
	Position poly.Expr     // of a point
	Reach    poly.Interval // how far from a position the points that it needs may lie
}

// Slice returns the share of a variable that needs no other block.
func (k Knife) Slice(whole *ir.Variable, position poly.Expr) Slice {
	return Slice{k, whole, position, Offsets(poly.Const(0), poly.Const(0))}
}

// Offsets returns the interval from one value to another.
func Offsets(least, most poly.Expr) poly.Interval {
	return poly.Interval{Lower: [][]poly.Expr{{least}}, Upper: [][]poly.Expr{{most}}}
}

// During returns the points whose positions are from one up to another, within the domain or not.
func (s Slice) During(from, to poly.Expr) poly.Set {
	return poly.Where(s.Whole.Domain.Dims(), poly.Ge(s.Position, from), poly.Lt(s.Position, to))
}

// Own returns the points of the block's positions, within the domain or not.
func (s Slice) Own() poly.Set { return s.During(s.Lo, s.Hi) }

// Held returns the points that the block computes or needs.
func (s Slice) Held() poly.Set { return s.reached(s.Lo, s.Hi) }

// Entering returns the points that the block needs of earlier ones.
func (s Slice) Entering() poly.Set {
	entry, _ := s.borders()
	return s.reached(entry, entry)
}

// borders returns where the carry comes in, and where it leaves.
func (k Knife) borders() (entry, exit poly.Expr) {
	if k.Backward {
		return k.Hi, k.Lo
	}
	return k.Lo, k.Hi
}

// reached returns the points within reach of the positions from one up to another.
func (s Slice) reached(from, to poly.Expr) poly.Set {
	domain := s.Whole.Domain
	return domain.Intersect(Between(domain.Dims(), s.Reach, s.Position.Sub(from), s.Position.Sub(to.Plus(-1))))
}

// Between returns the points at which low is at least the start of an interval, and high at most its end.
func Between(dims int, interval poly.Interval, low, high poly.Expr) poly.Set {
	side := func(rows [][]poly.Expr, e poly.Expr, relation func(a, b poly.Expr) poly.Constraint) poly.Set {
		union := poly.Empty(dims)
		for _, row := range rows {
			piece := poly.Where(dims)
			for _, bound := range row {
				piece = piece.With(relation(e, bound))
			}
			union = union.Union(piece)
		}
		return union
	}
	return side(interval.Lower, low, poly.Ge).Intersect(side(interval.Upper, high, poly.Le))
}

// Like returns a variable with no equation, of the type and the origin of another.
func Like(v *ir.Variable, name string, role ir.Role, domain poly.Set) *ir.Variable {
	return &ir.Variable{
		Name: name, Source: v.Source, Role: role, Type: v.Type, Indices: v.Indices[:domain.Dims()], Domain: domain,
		Pos: v.Pos,
	}
}

// Here returns a read of a variable at the present point.
func Here(v *ir.Variable) *ir.Expr { return ir.Read(v.Name, v.Type, poly.Identity(v.Domain.Dims())...) }

// Define adds a branch to a variable of a system, unless it has no points.
func Define(sys *ir.System, v *ir.Variable, points poly.Set, value *ir.Expr, pos ir.Pos) {
	if !sys.Allowed(points).IsEmpty() {
		v.Branches = append(v.Branches, &ir.Branch{Domain: points.Simplify(), Value: value, Pos: pos})
	}
}
