package main

// Which loop gives each figure.

import (
	"strings"

	"github.com/scandetect/scandetect/internal/codegen/lir"
	"github.com/scandetect/scandetect/internal/codegen/vector"
	"github.com/scandetect/scandetect/lang/ir"
)

// clock names the chain of integer operations, which take one cycle each.
const clock = "clock"

const (
	unit      = "by definition: the unit of its port's rate"
	unawaited = "by definition: nothing waits for it"
	unchained = "fitted: no chain runs through a vector's address"
	driver    = "fitted: the time is in the driver around the kernels"
)

// unmeasured says why no loop gives the other figures.
var unmeasured = map[string]string{
	"vector.simple.ops": unit, "vector.near.ops": unit, "vector.load.ops": unit, "vector.store.ops": unit,
	"vector.store.latency": unawaited, "scalar.branch.latency": unawaited, "scalar.peak.latency": unawaited,
	"vector.load.latency": unchained, "vector.straddlingLoad.latency": unchained, "vector.loadSplat.latency": unchained,
	"Machine.Gang": driver, "Machine.Row": driver, "Machine.Edge": driver,

	"Machine.Crowding":  "fitted: it depends on where the arrays lie",
	"scalar.branch.ops": "fitted: it depends on the data",
	"core.lookAhead":    "fitted: to whole kernels",
	"core.clumsy":       "fitted: to whole kernels",
	"core.leavingAVX":   "measured only on x86",
	"core.leavingNEON":  "measured only on NEON",
}

// remarks says where a loop does more or less than its figure stands for.
var remarks = map[string]string{
	"Machine.Call": "with no check of a block", "core.leavingAVX": "with the lanes' work", "core.leavingNEON": "with the lanes' work",
	"scalar.conditionalMove.ops": "with its comparison", "scalar.conditionalMove.latency": "with its comparison",
}

// rateOf returns the rate in whose operations a figure is counted, if it is a number of operations.
func rateOf(figure string) string {
	switch figure {
	case "vector.far.ops", "vector.rounding.ops", "vector.loadSplat.ops":
		return "core.shuffleRate"
	case "vector.straddlingLoad.ops":
		return "core.loadRate"
	}
	if strings.HasSuffix(figure, ".ops") || strings.HasPrefix(figure, "core.leaving") {
		return "core.computeRate"
	}
	return ""
}

func leaving(target lir.Target) string {
	if target == lir.NEON {
		return "core.leavingNEON"
	}
	return "core.leavingAVX"
}

// loopsFor returns the loops by the names of their figures.
func loopsFor(target lir.Target) map[string]loop {
	adding := binary(ir.OpAdd)
	loops := map[string]loop{
		// Go would fold two sums in a row into one instruction.
		clock: chains(lir.Portable, ir.Int, 1, binary(ir.OpAdd, ir.OpXor)),

		"core.computeRate": chains(target, ir.Int, many, adding),
		"core.shuffleRate": chains(target, ir.Int, many, near),
		"core.loadRate":    chains(target, ir.Int, many, loading(0)),
		"core.storeRate":   chains(target, ir.Int, many, func(s site) vector.Value { s.b.Store(s.y, s.at(s.out)); return s.x }),
		"core.issueRate":   chains(target, ir.Int, many, mixed).counting(mixedOps),
		"core.innerCall":   innerLoops(target, lir.Fitting),
		"core.sweep":       innerLoops(target, lir.Counted),
		leaving(target): chains(target, ir.Int, many, func(s site) vector.Value {
			return s.b.Lanewise(ir.Unary(ir.OpNeg, hole(ir.Int)), []vector.Value{s.x}, nil)
		}),

		"Machine.Call":    streaming(target, target.Lanes(64)).once(),
		"Machine.Cached":  streaming(target, 1<<14),
		"Machine.PerByte": streaming(target, arrayLength),

		"vector.simple.latency":     chains(target, ir.Int, 1, adding),
		"vector.near.latency":       chains(target, ir.Int, 1, near),
		"vector.straddlingLoad.ops": chains(target, ir.Int, many, loading(1)),
		"vector.loadSplat.ops": chains(target, ir.Int, many, func(s site) vector.Value {
			return s.b.Binary(ir.OpAdd, s.x, s.b.LoadSplat(ir.Int, s.at(s.in)))
		}),
		"scalar.peak.ops": chains(lir.Portable, ir.Real, many, func(s site) vector.Value { return s.b.Peak(s.x, s.y) }),
	}
	demand := func(name string, on lir.Target, t ir.Type, step step) {
		loops[name+".ops"], loops[name+".latency"] = chains(on, t, many, step), chains(on, t, 1, step)
	}
	extremes := binary(ir.OpMin, ir.OpMax)
	demand("vector.selection", target, ir.Real, func(s site) vector.Value { s.y = s.y.Guessed(true); return extremes(s) })
	demand("vector.realSum", target, ir.Real, adding)
	demand("vector.product", target, ir.Real, binary(ir.OpMul))
	demand("vector.quotient", target, ir.Real, binary(ir.OpDiv))
	demand("vector.far", target, ir.Int, func(s site) vector.Value {
		return s.b.Shuffle(s.x, s.x, func(lane int) int { return lane ^ s.b.Lanes/2 })
	})
	demand("vector.rounding", target, ir.Real, func(s site) vector.Value { return s.convert(ir.Real, s.convert(ir.Real32, s.x)) })

	demand("scalar.function", lir.Portable, ir.Real, func(s site) vector.Value { return s.b.Unary(ir.OpCos, s.x) })
	demand("scalar.quotientByConstant", lir.Portable, ir.Int, func(s site) vector.Value {
		seven := ir.Number(ir.Int, 7)
		return s.b.Apply(ir.Binary(ir.OpDiv, hole(ir.Int), seven), s.x, s.b.Splat(seven))
	})
	demand("scalar.product", lir.Portable, ir.Int, binary(ir.OpMul))
	demand("scalar.productAndSum", lir.Portable, ir.Real, func(s site) vector.Value {
		return s.b.Binary(ir.OpAdd, s.b.Binary(ir.OpMul, s.x, s.y), s.y)
	})
	demand("scalar.onesCount", lir.Portable, ir.Uint, func(s site) vector.Value { return s.b.Unary(ir.OpOnesCount, s.x) })
	demand("scalar.conditionalMove", lir.Portable, ir.Int, conditionalMove)
	demand("scalar.realExtreme", lir.Portable, ir.Real, extremes)
	demand("scalar.integerExtreme", lir.Portable, ir.Int, extremes)
	demand("scalar.conversion", lir.Portable, ir.Int, func(s site) vector.Value {
		return s.convert([]ir.Type{ir.Real, ir.Int}[s.depth%2], s.x)
	})
	return loops
}

// binary takes the operations in turn.
func binary(ops ...ir.Op) step {
	return func(s site) vector.Value { return s.b.Binary(ops[s.depth%len(ops)], s.x, s.y) }
}

// loading adds vectors that start some elements after an aligned place.
func loading(skew int) step {
	return func(s site) vector.Value { return s.b.Binary(ir.OpAdd, s.x, s.b.Load(ir.Int, s.at(s.in).Plus(skew))) }
}

// near interleaves with lanes that differ, as the builder would see through a shuffle of equal ones.
func near(s site) vector.Value {
	ramp := s.b.Ramp(ir.Int, func(lane int) int64 { return int64(lane) })
	return s.b.Shuffle(s.x, ramp, func(lane int) int { return lane&^1 + lane%2*s.b.Lanes })
}

// mixedOps counts a step of mixed as package cost does, with two for a load or a store.
const mixedOps = 5

// mixed spreads its work over the ports, so that none of them is the limit.
func mixed(s site) vector.Value {
	if s.place%2 == 0 {
		s.b.Store(s.x, s.at(s.out))
	}
	return s.b.Binary(ir.OpSub, loading(0)(s), s.y)
}

// conditionalMove includes the comparison, without which Go would see that only the last move matters.
func conditionalMove(s site) vector.Value {
	choice := ir.Select(hole(ir.Bool), hole(ir.Int), ir.Hole(ir.Later, 1, ir.Int))
	return s.b.Apply(choice, s.b.Binary(ir.OpLt, s.x, s.y), s.seed(ir.Int, 2+many), s.x)
}
