package chunk

// The variables of one block: streams with their delays and windows, and those that stay whole.

import (
	"slices"
	"strconv"

	"github.com/scandetect/scandetect/internal/block"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

var (
	knife  = block.NewKnife(Lo, Hi, false) // steps run forwards, even where rows do not
	lo, hi = knife.Lo, knife.Hi
)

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
		NeedsLength: p.needsLength, Block: knife.Open(source, poly.Le(lo, hi), poly.Le(hi, p.steps)),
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

// copyOrZero defines a variable as a value at some of its points, and as zero at the rest.
func (b *builder) copyOrZero(v *ir.Variable, points poly.Set, value *ir.Expr) {
	block.Define(b.Block, v, v.Domain.Intersect(points), value, v.Pos)
	block.Define(b.Block, v, v.Domain.Subtract(points), ir.Const(v.Type, 0), v.Pos)
}

// compute gives a variable the equations of a node, at the points of a set of no more dimensions.
func (b *builder) compute(v *ir.Variable, n *node, points poly.Set) {
	for k, branch := range n.Branches {
		within := branch.Domain.Intersect(points.Extend(n.Domain.Dims()))
		if !b.Block.Allowed(within).IsEmpty() {
			block.Define(b.Block, v, within, b.redirect(n, k)(branch.Value), branch.Pos)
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
	v := block.Like(n.Variable, n.Name, n.Role, n.Domain)
	if b.compute(v, n, ready); n.Role != ir.Input && n.Reduce == nil {
		block.Define(b.Block, v, n.Domain.Subtract(ready.Extend(n.Domain.Dims())), ir.Const(n.Type, 0), n.Pos)
	}
	b.Block.Variables = append(b.Block.Variables, v)
}

func (n *node) isCarried() bool { return !n.depth.Equal(poly.Const(0)) }

// box returns the cells of a stream's array.
func (n *node) box() poly.Set {
	return block.RowBox(n.Domain).With(poly.Ge(poly.Dim(0), n.first), poly.Le(poly.Dim(0), n.last))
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

func (n *node) here(name string) *ir.Expr {
	return ir.Read(name, n.Type, poly.Identity(n.Domain.Dims())...)
}

func (b *builder) addStream(n *node) {
	slice := knife.Slice(n.Variable, b.step(n, poly.Dim(0)))
	slice.Reach = block.Offsets(n.depth.Neg(), poly.Const(0))
	now, recent := slice.Own(), block.Like(n.Variable, b.recent(n), ir.Local, slice.Held())
	if n.isCarried() {
		latest := block.Rows{Count: n.depth, In: lo.Sub(n.depth), Out: hi.Sub(n.depth)}
		b.addCarry(n, slice.CarryRows(b.Block, recent, slice.Entering(), latest, b.origin(n)), false)
	}
	switch name := b.computed(n); {
	case n.Role == ir.Input:
		block.Define(b.Block, recent, n.Domain.Intersect(now), n.here(n.Name), n.Pos)
	case name != recent.Name:
		computed := block.Like(n.Variable, name, ir.Local, n.Domain.Intersect(now))
		b.compute(computed, n, now)
		block.Define(b.Block, recent, computed.Domain, n.here(name), n.Pos)
		b.added = append(b.added, computed)
	default:
		b.compute(recent, n, now)
	}
	for k, w := range n.windows {
		b.addWindow(n, slice, windowName(n, k+1), w)
	}
	if n.Role == ir.Local {
		b.Block.Variables = append(b.Block.Variables, recent)
		return
	}
	b.Streams[n.Name] = Stream{Rows: n.rows(), Lag: b.lag(n)}
	outer := block.Like(n.Variable, n.Name, n.Role, n.box().Intersect(now))
	if b.Block.Variables = append(b.Block.Variables, outer); recent.Name != n.Name {
		if b.added = append(b.added, recent); n.Role == ir.Output {
			b.copyOrZero(outer, n.Domain, n.here(recent.Name))
		}
	} else if n.Role == ir.Output {
		outer.Branches, outer.Reduce = recent.Branches, recent.Reduce
	}
}

func (b *builder) addWindow(n *node, slice block.Slice, name string, w window) {
	rows := n.Domain.Intersect(slice.During(w.first, w.last.Plus(1)))
	kept := block.Like(n.Variable, name, ir.Local, rows.Intersect(slice.During(w.first, hi)))
	same := block.Rows{Count: w.last.Sub(w.first).Plus(1), In: w.first, Out: w.first}
	b.addCarry(n, slice.CarryRows(b.Block, kept, rows.Intersect(slice.During(w.first, lo)), same, b.origin(n)), true)
	block.Define(b.Block, kept, rows.Intersect(slice.Own()), n.here(b.recent(n)), n.Pos)
	b.added = append(b.added, kept)
}

// origin names the variable from which a block's own points leave. Reading an input or an output where it lies spares
// storing a second copy.
func (b *builder) origin(n *node) string {
	if n.Role != ir.Local {
		return n.Name
	}
	return b.recent(n)
}

func (b *builder) addCarry(n *node, c block.Carry, isFixed bool) {
	b.added = append(b.added, c.Before, c.After)
	b.Carries = append(b.Carries, Carry{Carry: c, Of: n.Name, Fixed: isFixed})
}
