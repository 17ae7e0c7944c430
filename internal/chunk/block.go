package chunk

// Writing the system of one block.

import (
	"slices"
	"strconv"

	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

var lo, hi = poly.Param(Lo), poly.Param(Hi)

// builder collects the variables of a block.
type builder struct {
	*plan
	*Cut
	added   []*ir.Variable
	reduces map[string]*ir.Reduce // by first part
	windows map[place]int
}

// place is a read in one branch.
type place struct {
	reader  *node
	ordinal int
	read    *ir.Expr
}

func (p *plan) cut(source *ir.System) *Cut {
	b := &builder{plan: p, reduces: map[string]*ir.Reduce{}, windows: map[place]int{}}
	b.Cut = &Cut{
		Source: source, Length: p.length, Backward: p.sign < 0, Steps: p.steps, Streams: map[string]Stream{},
		NeedsLength: p.needsLength,
		Block: &ir.System{
			Name: source.Name, File: source.File, Params: slices.Concat(source.Params, []string{Lo, Hi}),
			Context: source.Context.With(poly.Ge(lo, poly.Const(0)), poly.Le(lo, hi), poly.Le(hi, p.steps)),
		},
	}
	for _, u := range p.uses {
		b.windows[place{u.owner, u.ordinal, u.read}] = u.window
	}
	for _, n := range p.nodes {
		if n.timing == streamed {
			b.addStream(n)
		} else {
			b.addWhole(n)
		}
	}
	b.Block.Variables = append(b.Block.Variables, b.added...)
	return b.Cut
}

// like returns a variable with no equation, of the type and the origin of another.
func like(n *node, name string, role ir.Role, domain poly.Set) *ir.Variable {
	return &ir.Variable{
		Name: name, Source: n.Source, Role: role, Type: n.Type, Indices: n.Indices, Domain: domain, Pos: n.Pos,
	}
}

// define adds a branch, unless it has no points.
func (b *builder) define(v *ir.Variable, points poly.Set, value *ir.Expr, pos ir.Pos) {
	if !b.Block.Allowed(points).IsEmpty() {
		v.Branches = append(v.Branches, &ir.Branch{Domain: points.Simplify(), Value: value, Pos: pos})
	}
}

// copyOrZero defines a variable as a value at some of its points, and as zero at the rest.
func (b *builder) copyOrZero(v *ir.Variable, points poly.Set, value *ir.Expr) {
	b.define(v, v.Domain.Intersect(points), value, v.Pos)
	b.define(v, v.Domain.Subtract(points), ir.Const(v.Type, 0), v.Pos)
}

// compute gives a variable the equations of a node, at the points of a set of no more dimensions.
func (b *builder) compute(v *ir.Variable, n *node, points poly.Set) {
	for k, branch := range n.Branches {
		within := branch.Domain.Intersect(points.Extend(n.Domain.Dims()))
		if !b.Block.Allowed(within).IsEmpty() {
			b.define(v, within, b.redirect(n, k)(branch.Value), branch.Pos)
		}
	}
	if n.Reduce == nil {
		return
	}
	if b.reduces[n.Reduce.Parts[0]] == nil {
		r := *n.Reduce
		r.Range, r.Data = r.Range.Intersect(points.Extend(r.Range.Dims())), ir.Map(r.Data, b.redirect(n, 0))
		r.Parts, r.Empty = nil, slices.Clone(r.Empty)
		for _, part := range n.Reduce.Parts {
			r.Parts = append(r.Parts, b.computed(b.named[part]))
			if n.timing != streamed && n.timing != fixed && n.Reduce.Empty == nil {
				r.Empty = append(r.Empty, ir.Const(b.named[part].Type, 0))
			}
		}
		b.reduces[n.Reduce.Parts[0]] = &r
	}
	v.Reduce = b.reduces[n.Reduce.Parts[0]]
}

// redirect returns a function that makes the reads of one branch read the block's variables.
func (b *builder) redirect(n *node, ordinal int) func(*ir.Expr) *ir.Expr {
	done := map[*ir.Expr]*ir.Expr{}
	var rewrite func(*ir.Expr) *ir.Expr
	rewrite = func(e *ir.Expr) *ir.Expr {
		if done[e] != nil {
			return done[e]
		}
		args := ir.Map(e.Args, rewrite)
		if e.Op != ir.OpRead {
			done[e] = e.WithArgs(args...)
		} else if window := b.windows[place{n, ordinal, e}]; window > 0 {
			done[e] = ir.Lookup(windowName(b.named[e.Name], window), e.Type, args...).At(e.Site)
		} else {
			done[e] = ir.Lookup(b.recent(b.named[e.Name]), e.Type, args...).At(e.Site)
		}
		return done[e]
	}
	return rewrite
}

// addWhole adds a variable that is not streamed. It is zero until what it needs is there.
func (b *builder) addWhole(n *node) {
	ready := poly.Where(0, poly.Ge(hi, b.steps))
	switch n.timing {
	case fixed:
		ready = poly.Where(0)
	case early:
		ready = poly.Where(0, poly.Gt(hi, n.delay)).Union(ready).Disjoint()
	}
	v := like(n, n.Name, n.Role, n.Domain)
	if b.compute(v, n, ready); n.Role != ir.Input && n.Reduce == nil {
		b.define(v, n.Domain.Subtract(ready.Extend(n.Domain.Dims())), ir.Const(n.Type, 0), n.Pos)
	}
	b.Block.Variables = append(b.Block.Variables, v)
}

func (n *node) isCarried() bool { return !n.depth.Equal(poly.Const(0)) }

// box returns the cells of a stream's array.
func (n *node) box() poly.Set {
	return rowBox(n.Domain).With(poly.Ge(poly.Dim(0), n.first), poly.Le(poly.Dim(0), n.last))
}

// recent names the variable that has a stream's points in the block, and those before it that are carried.
func (b *builder) recent(n *node) string {
	if n.timing != streamed || !n.isCarried() && (n.Role == ir.Local || b.sys.Allowed(n.box()).SubsetOf(n.Domain)) ||
		n.Role == ir.Local && n.Reduce == nil {
		return n.Name
	}
	return n.Name + ".recent"
}

// computed names the variable that has a node's equations.
func (b *builder) computed(n *node) string {
	if n.Reduce != nil && n.isCarried() {
		return n.Name + ".new"
	}
	return b.recent(n)
}

func windowName(n *node, window int) string { return n.Name + ".kept" + strconv.Itoa(window) }

// during returns the points of a stream whose steps are from one up to another.
func (b *builder) during(n *node, from, to poly.Expr) poly.Set {
	step := b.step(n, poly.Dim(0))
	return poly.Where(n.Domain.Dims(), poly.Ge(step, from), poly.Lt(step, to))
}

func (n *node) here(name string) *ir.Expr {
	return ir.Read(name, n.Type, poly.Identity(n.Domain.Dims())...)
}

func (b *builder) addStream(n *node) {
	now := b.during(n, lo, hi)
	recent := like(n, b.recent(n), ir.Local, n.Domain.Intersect(b.during(n, lo.Sub(n.depth), hi)))
	if n.isCarried() {
		before := b.carry(n, recent, n.depth, lo.Sub(n.depth), hi.Sub(n.depth))
		b.define(recent, n.Domain.Intersect(b.during(n, lo.Sub(n.depth), lo)), before, n.Pos)
	}
	switch name := b.computed(n); {
	case n.Role == ir.Input:
		b.define(recent, n.Domain.Intersect(now), n.here(n.Name), n.Pos)
	case name != recent.Name:
		computed := like(n, name, ir.Local, n.Domain.Intersect(now))
		b.compute(computed, n, now)
		b.define(recent, computed.Domain, n.here(name), n.Pos)
		b.added = append(b.added, computed)
	default:
		b.compute(recent, n, now)
	}
	for k, w := range n.windows {
		b.addWindow(n, windowName(n, k+1), w)
	}
	if n.Role == ir.Local {
		b.Block.Variables = append(b.Block.Variables, recent)
		return
	}
	b.Streams[n.Name] = Stream{Rows: n.rows(), Lag: b.lag(n)}
	outer := like(n, n.Name, n.Role, n.box().Intersect(now))
	if b.Block.Variables = append(b.Block.Variables, outer); recent.Name != n.Name {
		if b.added = append(b.added, recent); n.Role == ir.Output {
			b.copyOrZero(outer, n.Domain, n.here(recent.Name))
		}
	} else if n.Role == ir.Output {
		outer.Branches, outer.Reduce = recent.Branches, recent.Reduce
	}
}

func (b *builder) addWindow(n *node, name string, w window) {
	rows := n.Domain.Intersect(b.during(n, w.first, w.last.Plus(1)))
	kept := like(n, name, ir.Local, rows.Intersect(b.during(n, w.first, hi)))
	before := b.carry(n, kept, w.last.Sub(w.first).Plus(1), w.first, w.first)
	b.Carries[len(b.Carries)-1].Fixed = true
	b.define(kept, rows.Intersect(b.during(n, w.first, lo)), before, n.Pos)
	b.define(kept, rows.Intersect(b.during(n, lo, hi)), n.here(b.recent(n)), n.Pos)
	b.added = append(b.added, kept)
}

// carry passes on some rows of a variable, which start at one step on the way in and at another on the way out. It
// returns the value that came in for a point.
func (b *builder) carry(n *node, v *ir.Variable, rows, in, out poly.Expr) *ir.Expr {
	dims := n.Domain.Dims()
	at := func(first poly.Expr) []poly.Expr { return append([]poly.Expr{first}, poly.Identity(dims)[1:]...) }
	cells := rowBox(n.Domain).With(poly.Ge(poly.Dim(0), poly.Const(0)), poly.Lt(poly.Dim(0), rows))
	before, after := like(n, v.Name+".before", ir.Input, cells), like(n, v.Name+".after", ir.Output, cells)
	leaving := at(b.row(n, out.Add(poly.Dim(0))))
	held, fresh := v.Domain.Preimage(dims, leaving), b.during(n, lo, hi).Preimage(dims, leaving)
	// Reading an input or an output where it lies spares storing a second copy.
	origin := b.recent(n)
	if n.Role != ir.Local {
		origin = n.Name
	}
	b.define(after, cells.Intersect(held).Intersect(fresh), ir.Read(origin, n.Type, leaving...), n.Pos)
	b.define(after, cells.Intersect(held).Subtract(fresh),
		ir.Read(before.Name, n.Type, at(out.Add(poly.Dim(0)).Sub(in))...), n.Pos)
	b.define(after, cells.Subtract(held), ir.Const(n.Type, 0), n.Pos)
	b.added = append(b.added, before, after)
	b.Carries = append(b.Carries, Carry{Before: before, After: after, Of: n.Name})
	return ir.Read(before.Name, n.Type, at(b.step(n, poly.Dim(0)).Sub(in))...)
}
