package schedule

// Reuse analysis, as in Kim, Chi and Yoon: which loops bring a reference back to an element (temporal reuse) or to a
// cache line (spatial reuse), and which other reference has been there before it (group reuse). Each finding is a pair
// of iterations that exists in the integer sets.

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

const (
	cacheLineBits = 512
	groupTrials   = 12 // only so many of the nearest references are tried, so that a long stencil stays quick
)

// locality is the reuse of one reference to an array.
type locality struct {
	Reference string      `json:"reference"`
	Equation  string      `json:"equation"`
	Written   bool        `json:"written,omitempty"`
	Computed  bool        `json:"computed,omitempty"` // a subscript comes from data, so nothing is known
	Temporal  []string    `json:"temporal,omitempty"` // the loops that carry it
	Spatial   []string    `json:"spatial,omitempty"`  // the further loops that carry this
	Group     *groupReuse `json:"group,omitempty"`
}

// groupReuse names the reference that was last at the same element, or failing that in the same cache line.
type groupReuse struct {
	Kind      string `json:"kind"` // temporal or spatial
	Reference string `json:"reference"`
	Equation  string `json:"equation"`
	CarriedBy string `json:"carried_by,omitempty"` // empty within one iteration
}

func (l locality) String() string {
	var kinds []string
	if len(l.Temporal) > 0 {
		kinds = append(kinds, "temporal along "+strings.Join(l.Temporal, ", "))
	}
	if len(l.Spatial) > 0 {
		kinds = append(kinds, "spatial along "+strings.Join(l.Spatial, ", "))
	}
	if g := l.Group; g != nil {
		text := "group " + g.Kind + " after " + g.Reference
		if g.Equation != l.Equation {
			text += " in " + g.Equation
		}
		if g.CarriedBy != "" {
			text += " along " + g.CarriedBy
		}
		kinds = append(kinds, text)
	}
	switch {
	case l.Computed:
		kinds = []string{"unknown, since a subscript is computed"}
	case len(kinds) == 0:
		kinds = []string{"no reuse"}
	}
	verb := " reads "
	if l.Written {
		verb = " writes "
	}
	return l.Equation + verb + l.Reference + ": " + strings.Join(kinds, "; ")
}

// reference is an element of an array, as the branches of one equation in one loop name it.
type reference struct {
	*ir.Expr
	in      *Statement // the first of those branches
	written bool
	rank    int // its place within an iteration
	column  int // the index along which cells are neighbours
	domain  poly.Set
}

func (r *reference) text() string { return r.Format(ir.Names{Indices: r.in.counterNames()}) }

// references returns those of a nest's statements, in order.
func (s *Schedule) references(nest []*Statement) (references []*reference) {
	type key struct {
		element  *ir.Expr
		equation *ir.Variable
		loop     *Counter
	}
	known := map[key]*reference{}
	for _, statement := range nest {
		v, depth := statement.Variable, len(statement.loops)
		target := ir.Read(v.Name, v.Type, statement.Point...)
		domain := statement.Domain.Intersect(s.System.Context.Extend(depth))
		for _, element := range append(ir.Reads(statement.Value), target) {
			k := key{element, v, statement.loops[depth-1]}
			if r := known[k]; r != nil {
				r.domain = r.domain.Union(domain)
			} else if len(element.Args) > 0 {
				known[k] = &reference{element, statement, element == target, len(references), s.column(element), domain}
				references = append(references, known[k])
			}
		}
	}
	return references
}

// column returns the last index of an element that has more than one cell.
func (s *Schedule) column(element *ir.Expr) int {
	column := len(element.Args) - 1
	if storage := s.Storage[element.Name]; storage != nil && !storage.IsScalar() {
		for storage.Fold[column] == 1 {
			column--
		}
	}
	return column
}

// localities returns the reuse of each reference in a nest.
func (s *Schedule) localities(nest []*Statement) []locality {
	references, localities := s.references(nest), []locality{}
	for _, r := range references {
		l := locality{Reference: r.text(), Equation: r.in.Variable.Name, Written: r.written, Computed: r.Faults()}
		if !l.Computed {
			for depth, loop := range r.in.loops {
				if r.follows(r, depth, false) {
					l.Temporal = append(l.Temporal, loop.Name)
				} else if r.follows(r, depth, true) {
					l.Spatial = append(l.Spatial, loop.Name)
				}
			}
			l.Group = r.groupReuse(r.nearest(references))
		}
		localities = append(localities, l)
	}
	return localities
}

// nearest returns the other references to the array. Those whose subscripts are small constants from r's come first.
func (r *reference) nearest(references []*reference) (group []*reference) {
	apart := map[*reference]int64{}
	for _, other := range references {
		if other == r || other.Name != r.Name || other.Faults() {
			continue
		}
		for k, subscript := range r.Args {
			offset, uniform := subscript.Affine.Sub(other.Args[k].Affine).AsConst()
			if !uniform {
				offset = math.MaxInt32
			}
			apart[other] += max(offset, -offset)
		}
		group = append(group, other)
	}
	slices.SortStableFunc(group, func(a, b *reference) int { return cmp.Compare(apart[a], apart[b]) })
	return group[:min(len(group), groupTrials)]
}

// groupReuse prefers temporal reuse, and then that which the deepest loop carries.
func (r *reference) groupReuse(group []*reference) *groupReuse {
	for _, kind := range []string{"temporal", "spatial"} {
		for depth := len(r.in.loops); depth >= 0; depth-- {
			for _, other := range group {
				common := commonLoops(r.in, other.in)
				if depth > common || depth == common && other.rank > r.rank || !r.follows(other, depth, kind == "spatial") {
					continue
				}
				found := &groupReuse{Kind: kind, Reference: other.text(), Equation: other.in.Variable.Name}
				if depth < common {
					found.CarriedBy = r.in.loops[depth].Name
				}
				return found
			}
		}
	}
	return nil
}

// follows reports whether r comes to an element, or near it, after another reference. The two share the iterations of
// the loops outside a depth, and if they share the loop at that depth, the other is in an earlier iteration of it.
func (r *reference) follows(other *reference, depth int, near bool) bool {
	return proves(func() bool {
		own := len(r.in.loops)
		dims := own + len(other.in.loops)
		earlier := poly.Identity(dims)[own:]
		pairs := r.domain.Extend(dims).Intersect(other.domain.Preimage(dims, earlier))
		for outer := range depth {
			pairs = pairs.With(poly.Eq(poly.Dim(outer), earlier[outer]))
		}
		if depth < commonLoops(r.in, other.in) {
			pairs = pairs.With(poly.Gt(poly.Dim(depth).Sub(earlier[depth]).Scale(r.in.loops[depth].Sign()), poly.Const(0)))
		}
		for k, subscript := range r.Args {
			var reach int64
			if near && k == r.column {
				reach = int64(cacheLineBits/r.Type.Bits()) - 1
			}
			gap := subscript.Affine.Sub(other.Args[k].Affine.Subst(earlier))
			pairs = pairs.With(poly.Le(gap, poly.Const(reach)), poly.Ge(gap, poly.Const(-reach)))
		}
		return !pairs.IsEmpty()
	})
}
