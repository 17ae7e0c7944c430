package distribute

// What each equation reads.

import (
	"slices"

	"github.com/scandetect/scandetect/internal/depend"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// use is a read in a branch.
type use struct {
	reader, of *ir.Variable
	read       *ir.Expr
	where      poly.Set    // the reading points, with a further dimension for each computed subscript
	point      []poly.Expr // what they read
	distances  map[string]distance
}

// distance is the range of an expression over the points of a use, for all sizes.
type distance struct {
	lo, hi       int64
	hasLo, hasHi bool
}

func (d distance) isZero() bool { return d == distance{0, 0, true, true} }

func findUses(sys *ir.System) (uses []*use) {
	named := sys.ByName()
	for _, v := range sys.Variables {
		for _, branch := range v.Branches {
			unread := unreadState(v, branch)
			for _, read := range slices.Concat(ir.Reads(branch.Value), unread) {
				of := named[read.Name]
				point, dims := depend.Reach(read, v.Domain.Dims())
				where := sys.Allowed(branch.Domain).Extend(dims)
				if dims > v.Domain.Dims() || slices.Contains(unread, read) {
					where = where.Intersect(of.Domain.Preimage(dims, point))
				}
				if !where.IsEmpty() {
					uses = append(uses, &use{v, of, read, where, point, map[string]distance{}})
				}
			}
		}
	}
	return uses
}

// unreadState returns reads of the earlier values of a variable that its summary takes, though no equation does.
func unreadState(v *ir.Variable, branch *ir.Branch) (reads []*ir.Expr) {
	r := branch.Recurrence
	if r == nil || r.Summary == nil {
		return nil
	}
	for _, carried := range r.Unread() {
		if carried.Variable == v.Name {
			point := poly.Identity(v.Domain.Dims())
			for k, step := range r.Directions[len(r.Directions)-1] {
				point[k] = point[k].Sub(step.Scale(int64(carried.Lag)))
			}
			reads = append(reads, ir.Read(v.Name, v.Type, point...))
		}
	}
	return reads
}

func (u *use) distance(e poly.Expr) distance {
	if c, constant := e.AsConst(); constant {
		return distance{c, c, true, true}
	}
	d, known := u.distances[e.Key()]
	if !known {
		d.lo, d.hi, d.hasLo, d.hasHi = u.where.Range(e)
		u.distances[e.Key()] = d
	}
	return d
}

// image returns the values that some expressions take over the points of a use.
func (u *use) image(values ...poly.Expr) poly.Set {
	dims := len(values) + u.where.Dims()
	moved := poly.Identity(dims)[len(values):]
	pairs := u.where.Preimage(dims, moved)
	for k, value := range values {
		pairs = pairs.With(poly.Eq(poly.Dim(k), value.Subst(moved)))
	}
	return pairs.Project(len(values))
}

// isFixed reports whether a read takes one cell of an array, wherever it stands.
func isFixed(read *ir.Expr) bool {
	point, affine := read.Point()
	return read.Op == ir.OpRead && affine && len(point) > 0 &&
		!slices.ContainsFunc(point, func(e poly.Expr) bool { return e.Depth() > 0 })
}

// cellsRead returns the cells of a variable that some uses take, or all if that is simpler.
func cellsRead(v *ir.Variable, uses []*use) poly.Set {
	const simple = 4 // pieces
	cells := poly.Empty(v.Domain.Dims())
	for _, u := range uses {
		if !slices.ContainsFunc(u.point, func(e poly.Expr) bool { return e.Depth() == 0 }) {
			return v.Domain
		}
		cells = cells.Union(u.image(u.point...))
	}
	if cells = cells.Simplify(); len(cells.Pieces()) > simple || cells.IsEmpty() {
		return v.Domain
	}
	return cells
}

func filter[T *use | *ir.Variable](all []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(item T) bool { return !keep(item) })
}

// recurrences returns those of some variables, once each.
func recurrences(variables ...*ir.Variable) (all []*ir.Recurrence) {
	for _, v := range variables {
		for _, branch := range v.Branches {
			if r := branch.Recurrence; r != nil && !slices.Contains(all, r) {
				all = append(all, r)
			}
		}
	}
	return all
}

// replaceRecurrences changes each recurrence of a system once, so that the branches that shared one still do.
func replaceRecurrences(sys *ir.System, replace func(*ir.Branch) *ir.Recurrence) {
	done := map[*ir.Recurrence]*ir.Recurrence{nil: nil}
	for _, v := range sys.Variables {
		for _, branch := range v.Branches {
			if _, ok := done[branch.Recurrence]; !ok {
				done[branch.Recurrence] = replace(branch)
			}
			branch.Recurrence = done[branch.Recurrence]
		}
	}
}

// ungrouped returns a system that regroups no reals, or nil if it already does not.
func ungrouped(sys *ir.System) *ir.System {
	sys, changed := sys.Clone(), false
	replaceRecurrences(sys, func(branch *ir.Branch) *ir.Recurrence {
		r := *branch.Recurrence
		if r.Summary != nil && !r.Summary.Exact {
			r.Summary, r.Unordered, changed = nil, nil, true
		}
		return &r
	})
	if !changed {
		return nil
	}
	return sys
}
