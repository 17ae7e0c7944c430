package distribute

// Cutting a system along one index. A second cut, along another, makes the strips of a pipeline.

import (
	"slices"

	"github.com/scandetect/scandetect/internal/block"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// next ends the name of an output that takes the place of the input that has the rest of its name.
const next = ".next"

// knife knows the positions of the variables of a phase.
type knife struct {
	block.Knife
	positions map[string]poly.Expr // of the points of each variable that is computed
	suffix    string               // of the carries' names

	inputAxes axes // of the inputs that it cut
}

func newKnife(members []*ir.Variable, a *alignment, layout Layout, ends []string, suffix string) *knife {
	k := &knife{Knife: block.NewKnife(ends[0], ends[1], a.backward), suffix: suffix,
		positions: map[string]poly.Expr{}, inputAxes: axes{}}
	for _, v := range members {
		position := poly.Dim(a.axes[v.Name]).Plus(a.shifts[v.Name]).Sub(layout.Origin)
		for _, name := range []string{v.Name, v.Name + kept, v.Name + carry + next} {
			k.positions[name] = position
		}
	}
	return k
}

// offsets returns how far the uses of a variable reach from their own positions.
func (k *knife) offsets(position poly.Expr, uses []*use) (all poly.Interval) {
	for _, u := range uses {
		offset := position.Subst(u.point).Sub(k.positions[u.reader.Name])
		d := u.distance(offset)
		var reach poly.Interval
		if !d.hasLo || !d.hasHi {
			reach = u.image(offset).Box()[0]
		}
		if d.hasLo {
			reach.Lower = exactly(d.lo)
		}
		if d.hasHi {
			reach.Upper = exactly(d.hi)
		}
		all = widen(all, reach)
	}
	return all
}

// cut returns the system for one block, which is not empty. It keeps the recurrences, so it regroups just what
// the whole system would.
func (k *knife) cut(source *ir.System) *ir.System {
	source = source.Clone()
	all := findUses(source)
	sys := k.Open(source, poly.Lt(k.Lo, k.Hi))
	sys.Variables = source.Variables
	for _, v := range source.Variables {
		uses := filter(all, func(u *use) bool { return u.of == v })
		if v.Role == ir.Input {
			k.cutInput(v, uses)
			continue
		}
		slice := k.Slice(new(*v), k.positions[v.Name])
		v.Domain = slice.Held()
		for _, branch := range v.Branches {
			branch.Domain = branch.Domain.Intersect(slice.Own())
		}
		if slices.ContainsFunc(uses, func(u *use) bool {
			return !u.distance(slice.Position.Subst(u.point).Sub(k.positions[u.reader.Name])).isZero()
		}) {
			slice.Reach = widen(slice.Reach, k.offsets(slice.Position, uses))
			c := slice.CarryPoints(v, v.Name+k.suffix, v.Name+k.suffix+next)
			sys.Variables = append(sys.Variables, c.Before, c.After)
		}
	}
	replaceRecurrences(sys, func(branch *ir.Branch) *ir.Recurrence {
		r := *branch.Recurrence
		r.Domain = branch.Domain
		return &r
	})
	return sys
}

// cutInput narrows an input along an index that keeps pace with all its readers, if it has one.
func (k *knife) cutInput(v *ir.Variable, uses []*use) {
	for axis := range v.Domain.Dims() {
		keepsPace, moves := true, false
		for _, u := range uses {
			position := k.positions[u.reader.Name]
			d, follows := u.distance(u.point[axis].Sub(position)), u.point[axis].Coeff(position.Depth()-1) == 1
			keepsPace, moves = keepsPace && (follows || d.hasLo && d.hasHi), moves || follows
		}
		if keepsPace && moves {
			slice := k.Slice(v, poly.Dim(axis))
			slice.Reach = k.offsets(slice.Position, uses)
			v.Domain, k.inputAxes[v.Name] = slice.Held(), axis
			return
		}
	}
}

func define(v *ir.Variable, value *ir.Expr) *ir.Variable {
	v.Branches = []*ir.Branch{{Domain: v.Domain, Value: value, Pos: v.Pos}}
	return v
}
