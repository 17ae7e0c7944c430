package vectorize

import (
	"github.com/scandetect/scandetect/internal/codegen/lir"
	"github.com/scandetect/scandetect/internal/codegen/vector"
	"github.com/scandetect/scandetect/lang/ir"
)

// seamTolerance is how far a stretch may end from its prediction, as a share of the state.
var seamTolerance = map[ir.Type]float64{ir.Real: 0x1p-36, ir.Real32: 0x1p-14}

// guard gathers, over a block, what decides whether a stage can be trusted.
type guard struct {
	algebra
	highest *vector.Carried
	peak    vector.Value
}

func (a algebra) newGuard() *guard {
	g := &guard{algebra: a}
	var first vector.Value
	switch {
	case a.of.Seams && !a.of.Exact:
		for _, value := range a.incomingState() {
			if value.Type.IsReal() && first.Type == 0 {
				first = a.b.Splat(ir.Number(value.Type, 0))
			}
			if value.Type == first.Type {
				first = a.b.Peak(first, a.finitePart(value))
			}
		}
	case len(a.of.Watch) > 0:
		first = a.b.Splat(ir.Number(a.of.Watch[0].Type, 0))
	}
	if first.Type != 0 {
		g.highest = a.b.Carry(a.stage.Name()+"Peak", first)
		g.peak = g.highest.Now
	}
	return g
}

// finitePart returns zero in the place of an infinity or NaN, which as a peak would excuse any seam.
func (a algebra) finitePart(value vector.Value) vector.Value {
	x := ir.Hole(ir.Earlier, 0, value.Type)
	finite := ir.Binary(ir.OpLt, ir.Unary(ir.OpAbs, x), ir.Const(x.Type, x.Type.Highest()))
	return a.turn.eval([]*ir.Expr{ir.Select(finite, x, ir.Number(x.Type, 0))}, a.lanes.at(0), slots{ir.Earlier: parts{value}})[0]
}

// watch takes in the magnitudes at one vector, given the lanes' summaries after it.
func (g *guard) watch(v int, summary parts) {
	if g.of.Seams {
		return
	}
	for _, value := range g.eval(g.of.Watch, v, slots{ir.Earlier: summary}) {
		g.peak = g.b.Peak(g.peak, value)
	}
}

// seam checks that a stretch ended where it was predicted to.
func (g *guard) seam(reached, predicted parts) {
	if g.of.Seams {
		g.trusted = append(g.trusted, g.agreement(reached, predicted)...)
	}
}

// lastSeam checks, after the loop, that the block's summary gives the state that its last stretch ended on.
func (g *guard) lastSeam(reached, predicted parts) {
	if g.highest != nil {
		g.peak = g.highest.Final()
	}
	for _, agrees := range g.agreement(reached, predicted) {
		g.b.Output(lir.Port{Kind: lir.Trusted}, agrees, g.b.Lanes-1)
	}
}

// agreement returns a test for each part of a state.
func (g *guard) agreement(reached, predicted parts) (tests parts) {
	b := g.b
	defer b.About(g.stage.Name() + "Seam")()
	approximate := func(value vector.Value) bool { return !g.of.Exact && value.Type == g.peak.Type }
	var size vector.Value
	for _, value := range reached {
		if !approximate(value) {
			continue
		}
		if g.of.Infinities {
			value = g.finitePart(value)
		}
		switch g.peak = b.Peak(g.peak, value); {
		case !g.of.Relative:
			size = g.peak
		case size.Type == 0:
			size = b.Unary(ir.OpAbs, value)
		default:
			size = b.Peak(size, value)
		}
	}
	for k, value := range reached {
		if !approximate(value) {
			tests = append(tests, b.Binary(ir.OpSame, value, predicted[k]))
			continue
		}
		allowed := b.Binary(ir.OpMul, size, b.Splat(ir.Const(value.Type, value.Type.Round(seamTolerance[value.Type]))))
		apart := b.Unary(ir.OpAbs, b.Binary(ir.OpSub, value.Settled(), predicted[k].Settled()))
		agrees := b.Binary(ir.OpLe, apart, allowed)
		if g.of.Infinities {
			agrees = b.Binary(ir.OpOr, agrees, b.Binary(ir.OpEq, value, predicted[k]))
		}
		tests = append(tests, agrees)
	}
	return tests
}

// close ends a turn, and returns the peak of the block.
func (g *guard) close() *vector.Carried {
	if g.highest != nil {
		g.highest.Then(g.peak)
	}
	return g.highest
}
