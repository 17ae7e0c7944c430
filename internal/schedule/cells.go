package schedule

import "github.com/scandetect/scandetect/lang/poly"

// access is a load or a store of a variable.
type access struct {
	statement *Statement
	domain    poly.Set    // the statement's counters, then one dimension for each computed subscript
	point     []poly.Expr // the variable's indices
}

func (d *dependence) access() access { return access{d.reader, d.where, d.point} }
func (s *Statement) access() access  { return access{s, s.Domain, s.Point} }

// reuse pairs the points of an access with those of a store to the same cell.
type reuse struct {
	access
	store *Statement
	where poly.Set    // the dimensions of the access, then the store's counters
	at    []poly.Expr // those counters
}

func (s *Storage) reuse(a access, store *Statement) reuse {
	own := a.domain.Dims()
	dims := own + store.Domain.Dims()
	at := poly.Identity(dims)[own:]
	where := a.domain.Extend(dims).Intersect(store.Domain.Preimage(dims, at))
	for k, index := range poly.SubstAll(store.Point, at) {
		switch apart := index.Sub(a.point[k]); s.Fold[k] {
		case 0:
			where = where.With(poly.Eq(apart, poly.Const(0)))
		case 1:
		default:
			where = where.With(poly.Eq(apart.Mod(s.Fold[k]), poly.Const(0)))
		}
	}
	return reuse{a, store, where, at}
}

// ofAnotherPoint returns the pairs in which the store is not of the very point accessed. No dependence orders those.
func (r reuse) ofAnotherPoint() poly.Set {
	return r.where.Intersect(differ(r.where.Dims(), r.point, poly.SubstAll(r.store.Point, r.at)))
}

// together says that both are in the same iteration of a common loop.
func (r reuse) together(depth int) poly.Constraint { return poly.Eq(poly.Dim(depth), r.at[depth]) }

// differ returns where some element of a is not that of b.
func differ(dims int, a, b []poly.Expr) poly.Set {
	same := poly.Where(dims)
	for k := range a {
		same = same.With(poly.Eq(a[k], b[k]))
	}
	return poly.Where(dims).Subtract(same)
}
