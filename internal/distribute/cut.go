package distribute

// Cutting a system along one index. A second cut, along another, makes the strips of a pipeline.

import (
	"slices"

	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// next ends the name of an output that takes the place of the input that has the rest of its name.
const next = ".next"

// knife cuts out the positions from lo up to hi.
type knife struct {
	lo, hi    poly.Expr
	backward  bool
	positions map[string]poly.Expr // of the points of each variable that is computed
	suffix    string               // of the carries' names

	carried   []*ir.Variable // as they were before the cut
	inputAxes axes           // of the inputs that it cut
}

func newKnife(members []*ir.Variable, a *alignment, layout Layout, ends []string, suffix string) *knife {
	k := &knife{lo: poly.Param(ends[0]), hi: poly.Param(ends[1]), backward: a.backward, suffix: suffix,
		positions: map[string]poly.Expr{}, inputAxes: axes{}}
	for _, v := range members {
		position := poly.Dim(a.axes[v.Name]).Plus(a.shifts[v.Name]).Sub(layout.Origin)
		for _, name := range []string{v.Name, v.Name + kept, v.Name + carry + next} {
			k.positions[name] = position
		}
	}
	return k
}

// ends returns the border that the carry comes in by, and the one that it leaves by.
func (k *knife) ends() (entry, exit poly.Expr) {
	if k.backward {
		return k.hi, k.lo
	}
	return k.lo, k.hi
}

// near returns the points of a variable that lie at some offsets from the positions lo up to hi.
func near(v *ir.Variable, position, lo, hi poly.Expr, offsets poly.Interval) poly.Set {
	return between(v.Domain.Dims(), offsets, position.Sub(lo), position.Sub(hi.Plus(-1)))
}

var noOffset = poly.Interval{Lower: exactly(0), Upper: exactly(0)}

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
func (k *knife) cut(sys *ir.System, ends []string) *ir.System {
	sys = sys.Clone()
	all := findUses(sys)
	sys.Params = slices.Concat(sys.Params, ends)
	sys.Context = sys.Context.With(poly.Ge(k.lo, poly.Const(0)), poly.Lt(k.lo, k.hi))
	for _, v := range sys.Variables {
		uses := filter(all, func(u *use) bool { return u.of == v })
		if v.Role == ir.Input {
			k.cutInput(v, uses)
			continue
		}
		position, whole := k.positions[v.Name], *v
		block := near(v, position, k.lo, k.hi, noOffset)
		v.Domain, v.Branches = v.Domain.Intersect(block), nil
		for _, branch := range whole.Branches {
			branch.Domain = branch.Domain.Intersect(block)
			v.Branches = append(v.Branches, branch)
		}
		if slices.ContainsFunc(uses, func(u *use) bool {
			return !u.distance(position.Subst(u.point).Sub(k.positions[u.reader.Name])).isZero()
		}) {
			sys.Variables = append(sys.Variables, k.addCarry(v, &whole, widen(noOffset, k.offsets(position, uses)))...)
		}
	}
	replaceRecurrences(sys, func(branch *ir.Branch) *ir.Recurrence {
		r := *branch.Recurrence
		r.Domain = branch.Domain
		return &r
	})
	return sys
}

// addCarry extends a variable to the points that its block needs of earlier ones, and returns the input that gives
// those and the output that passes them on. A short block passes on some that it was given.
func (k *knife) addCarry(v, whole *ir.Variable, offsets poly.Interval) []*ir.Variable {
	position, here := k.positions[v.Name], poly.Identity(v.Domain.Dims())
	behind := func(border poly.Expr) poly.Set {
		return whole.Domain.Intersect(near(v, position, border, border, offsets))
	}
	entry, exit := k.ends()
	in := like(v, v.Name+k.suffix, ir.Input, behind(entry))
	out := define(like(v, in.Name+next, ir.Output, behind(exit)), ir.Read(v.Name, v.Type, here...))
	v.Domain = whole.Domain.Intersect(near(v, position, k.lo, k.hi, offsets))
	v.Branches = append(v.Branches, &ir.Branch{Domain: in.Domain, Value: ir.Read(in.Name, v.Type, here...), Pos: v.Pos})
	k.carried = append(k.carried, whole)
	return []*ir.Variable{in, out}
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
			v.Domain = v.Domain.Intersect(near(v, poly.Dim(axis), k.lo, k.hi, k.offsets(poly.Dim(axis), uses)))
			k.inputAxes[v.Name] = axis
			return
		}
	}
}

// like returns a variable with no equation, of the type and the origin of another.
func like(v *ir.Variable, name string, role ir.Role, domain poly.Set) *ir.Variable {
	return &ir.Variable{Name: name, Source: v.Source, Role: role, Type: v.Type, Indices: v.Indices[:domain.Dims()],
		Domain: domain, Pos: v.Pos}
}

func define(v *ir.Variable, value *ir.Expr) *ir.Variable {
	v.Branches = []*ir.Branch{{Domain: v.Domain, Value: value, Pos: v.Pos}}
	return v
}
