package codegen

import (
	"github.com/scandetect/scandetect/codegen/internal/vector"
	"github.com/scandetect/scandetect/lang/ir"
)

// seamTolerance is how far a stretch may end from its prediction, relative to the largest state so far.
var seamTolerance = map[ir.Type]float64{ir.Real: 0x1p-36, ir.Real32: 0x1p-14}

// guard gathers, over a block, what decides whether a stage can be trusted.
type guard struct {
	algebra
	carried *vector.Carried
	peak    vector.Value
}

func (a algebra) newGuard(s *stage) *guard {
	g := &guard{algebra: a}
	var first vector.Value
	switch {
	case a.Seams && !a.Exact:
		for _, value := range a.start(s, false) {
			if value.Type.IsReal() && first.Type == 0 {
				first = a.b.Splat(ir.Number(value.Type, 0))
			}
			if value.Type == first.Type {
				first = a.b.Peak(first, value)
			}
		}
	case len(a.Watch) > 0:
		first = a.b.Splat(ir.Number(a.Watch[0].Type, 0))
	}
	if first.Type != 0 {
		g.carried = a.b.Carry(a.name+"Peak", first)
		g.peak = g.carried.Now
	}
	return g
}

// watch takes in the magnitudes at one vector, given the lanes' summaries after it.
func (g *guard) watch(v int, summary parts) {
	if g.Seams {
		return
	}
	for _, value := range g.eval(g.Watch, v, slots{ir.Earlier: summary}) {
		g.peak = g.b.Peak(g.peak, value)
	}
}

// seam checks that a stretch ended where it was predicted to.
func (g *guard) seam(reached, predicted parts) {
	if !g.Seams {
		return
	}
	b := g.b
	approximate := func(value vector.Value) bool { return !g.Exact && value.Type == g.peak.Type }
	for _, value := range reached {
		if approximate(value) {
			g.peak = b.Peak(g.peak, value)
		}
	}
	for k, value := range reached {
		if !approximate(value) {
			g.trusted = append(g.trusted, b.Binary(ir.OpSame, value, predicted[k]))
			continue
		}
		allowed := b.Binary(ir.OpMul, g.peak, b.Splat(ir.Const(value.Type, value.Type.Round(seamTolerance[value.Type]))))
		apart := b.Unary(ir.OpAbs, b.Binary(ir.OpSub, value.Settled(), predicted[k].Settled()))
		g.trusted = append(g.trusted, b.Binary(ir.OpLe, apart, allowed))
	}
}

func (g *guard) close() *vector.Carried {
	if g.carried != nil {
		g.carried.Then(g.peak)
	}
	return g.carried
}
