package detect

// This file simplifies a reduce whose neighbouring points combine the same terms (Gautam and Rajopadhye). If all the
// ranges along a line start together, they are one scan; if they end together, one scan backwards.

import (
	"slices"
	"strconv"

	"github.com/scandetect/scandetect/detect/internal/expr"
	"github.com/scandetect/scandetect/internal/expand"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// writtenReduce is a Reduce with the variables that it defines.
type writtenReduce struct {
	*ir.Reduce
	parts  []*ir.Variable
	cyclic bool // its data may need its results
}

// reductions returns each Reduce of a system once.
func reductions(sys *ir.System) []writtenReduce {
	variables, cyclic := sys.ByName(), expr.SetOf(slices.Concat(variableCycles(sys)...))
	var all []writtenReduce
	for _, v := range sys.Variables {
		if v.Reduce == nil || v.Reduce.Parts[0] != v.Name {
			continue
		}
		r := writtenReduce{Reduce: v.Reduce}
		for _, name := range r.Parts {
			r.parts, r.cyclic = append(r.parts, variables[name]), r.cyclic || cyclic[variables[name]]
		}
		all = append(all, r)
	}
	return all
}

// piece gives each part of a tuple its value on a domain.
type piece struct {
	domain poly.Set
	values []*ir.Expr
}

// redefine replaces the equations of some variables.
func redefine(parts []*ir.Variable, pieces []piece) {
	for k, v := range parts {
		v.Reduce, v.Branches = nil, nil
		for _, p := range pieces {
			v.Branches = append(v.Branches, &ir.Branch{Domain: p.domain, Value: p.values[k], Pos: v.Pos})
		}
	}
}

// simplifier rewrites the reductions of a system.
type simplifier struct {
	options  Options
	sys      *ir.System
	deciding map[string]*decision
	notes    map[string]string // for each part of a reduce that shares terms and is left as written, why

	treatment      treatment
	regroupedParts []string       // of each reduce that was regrouped, and rounds differently
	demands        []*ir.Variable // the bools that make up the verdict
}

// simplify makes a system in which ranges share their work.
func simplify(source *ir.System, options Options, how treatment) *simplifier {
	s := &simplifier{options: options, sys: source.Clone(), notes: map[string]string{}, treatment: how}
	if options.Disabled[passSimplify] {
		return s
	}
	for _, r := range reductions(s.sys) {
		if len(r.Indices) == 1 && unfold(s.sys, r) == nil {
			s.simplify(r)
		}
	}
	return s
}

func (s *simplifier) simplify(r writtenReduce) {
	for axis := r.Range.Dims() - 2; axis >= 0; axis-- {
		for _, drift := range []int64{0, -1, 1} {
			w := s.newSweep(r, axis, drift)
			if w == nil {
				continue
			}
			pieces := w.anchored()
			if pieces == nil {
				pieces = w.sliding()
			}
			if pieces == nil {
				continue
			}
			empty := r.parts[0].Domain.Subtract(w.ranges.Project(w.terms.Dims()))
			redefine(r.parts, s.include(pieces, empty, r.Empty))
			return
		}
	}
}

// sweep is a reduce whose data is a function of a position, whatever the index on one axis. The terms then form lines
// in the space of the result, with the position in the place of that index, and each range is a stretch of a line.
type sweep struct {
	*simplifier
	writtenReduce
	axis       int
	descending bool       // the reduce visits the positions from the highest down
	ranges     poly.Set   // a point of the result, then a position in its range
	terms      poly.Set   // the positions in some range
	data       []*ir.Expr // over terms
	spans      []span
	scans      map[int64]int // how many have been made in each direction
}

// span gives the lowest and highest position of the range of each point of a domain.
type span struct {
	domain poly.Set
	lo, hi poly.Expr
}

// newSweep returns nil unless neighbours along an axis share terms, when the reduce's own index moves by drift.
func (s *simplifier) newSweep(r writtenReduce, axis int, drift int64) *sweep {
	dims := r.Range.Dims() - 1
	next := poly.Identity(dims + 1)
	next[axis], next[dims] = next[axis].Plus(1), next[dims].Plus(drift)
	allowed := s.sys.Allowed(r.Range)
	if !slices.Equal(ir.Map(r.Data, ir.Mover(next)), r.Data) ||
		allowed.Intersect(allowed.Preimage(dims+1, next)).IsEmpty() {
		return nil
	}
	w := &sweep{simplifier: s, writtenReduce: r, axis: axis, descending: drift > 0, scans: map[int64]int{}}
	sign := w.inOrder()
	own := poly.Dim(dims).Scale(sign).Add(poly.Dim(axis).Scale(drift))
	w.ranges = allowed.Preimage(dims+1, append(poly.Identity(dims), own))
	swapped := poly.Identity(dims + 1)
	swapped[axis], swapped[dims] = swapped[dims], swapped[axis]
	w.terms = w.tidy(w.ranges.Preimage(dims+1, swapped).Project(dims))
	w.data = ir.Map(r.Data, ir.Mover(append(w.at(poly.Const(0)), poly.Dim(axis).Scale(sign))))

	highest := w.ranges.LexMax(dims)
	for _, lo := range w.ranges.LexMin(dims) {
		for _, hi := range highest {
			p := span{lo.Where.Intersect(hi.Where), lo.Point[0], hi.Point[0]}
			between := p.domain.Extend(dims+1).With(poly.Le(p.lo, poly.Dim(dims)), poly.Le(poly.Dim(dims), p.hi))
			if !between.SubsetOf(w.ranges) {
				return nil
			}
			if !p.domain.IsEmpty() {
				w.spans = append(w.spans, p)
			}
		}
	}
	return w
}

// tidy drops what the parameters' own constraints say.
func (s *simplifier) tidy(set poly.Set) poly.Set {
	return set.Simplify().Gist(s.sys.Context.Extend(set.Dims()))
}

// include gives values to a domain, in a piece that has them already if there is one.
func (s *simplifier) include(pieces []piece, domain poly.Set, values []*ir.Expr) []piece {
	if s.sys.Allowed(domain).IsEmpty() {
		return pieces
	}
	k := slices.IndexFunc(pieces, func(p piece) bool { return slices.Equal(p.values, values) })
	if k < 0 {
		return append(pieces, piece{s.tidy(domain), values})
	}
	pieces[k].domain = s.tidy(s.sys.Allowed(pieces[k].domain).Union(domain))
	return pieces
}

// inOrder returns the sign of the direction in which the reduce visits the positions.
func (w *sweep) inOrder() int64 {
	if w.descending {
		return -1
	}
	return 1
}

// at returns the point at a position on the current line.
func (w *sweep) at(position poly.Expr) []poly.Expr {
	point := poly.Identity(w.terms.Dims())
	point[w.axis] = position
	return point
}

// holds returns the points whose line has a term at a position.
func (w *sweep) holds(position poly.Expr) poly.Set {
	return w.terms.Preimage(w.terms.Dims(), w.at(position))
}

// anchored returns the result as reads of one scan, if every range reaches the same end of its line.
func (w *sweep) anchored() []piece {
	inOrder := w.inOrder()
	for _, sign := range []int64{inOrder, -inOrder} {
		ends := func(p span) (first, last poly.Expr) {
			if sign < 0 {
				return p.hi, p.lo
			}
			return p.lo, p.hi
		}
		if slices.ContainsFunc(w.spans, func(p span) bool {
			first, _ := ends(p)
			return !p.domain.Intersect(w.holds(first.Plus(-sign))).IsEmpty()
		}) {
			continue
		}
		g := &semigroup{w.Operator, w.data}
		if sign != inOrder {
			if g = w.regrouped(); g == nil {
				return nil
			}
			g = g.reversed()
		}
		scan := w.accumulate(g, sign)
		if sign != inOrder {
			// Each term starts a range with the same end, so the first term of each speaks for all.
			w.check(func(size *ir.Expr) *ir.Expr { return size }, scan)
		}
		var pieces []piece
		for _, p := range w.spans {
			_, last := ends(p)
			pieces = w.include(pieces, p.domain, ir.ReadAll(scan, w.at(last)))
		}
		return pieces
	}
	return nil
}

// accumulate adds the variables of a scan over the terms, upwards or downwards by sign.
func (w *sweep) accumulate(g *semigroup, sign int64) []*ir.Variable {
	direction := make(ir.Direction, w.terms.Dims())
	direction[w.axis] = poly.Const(sign)
	name := "prefix"
	if sign < 0 {
		name = "suffix"
	}
	if w.scans[sign]++; w.scans[sign] > 1 {
		name += strconv.Itoa(w.scans[sign])
	}
	scan := w.variables(name, g.data)
	written := ir.Written{Operator: g.Operator, Directions: []ir.Direction{direction}, Data: g.data, IsReduce: true}
	expand.ScanPath(w.sys, w.terms, written.Directions).Accumulate(scan, written, g.data)
	w.sys.Variables = append(w.sys.Variables, scan...)
	return scan
}

// variables returns a variable over the terms for each of the values, as yet with no equation.
func (w *sweep) variables(name string, values []*ir.Expr) []*ir.Variable {
	made := make([]*ir.Variable, len(values))
	for k, value := range values {
		part := w.parts[k%len(w.parts)]
		made[k] = &ir.Variable{Name: part.Name + "." + name, Source: part.Source, Type: value.Type, Pos: part.Pos,
			Indices: part.Indices, Domain: w.terms}
		if k >= len(w.parts) {
			made[k].Name += "." + strconv.Itoa(k)
		}
	}
	return made
}
