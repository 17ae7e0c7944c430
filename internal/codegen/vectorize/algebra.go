package vectorize

import (
	"math/bits"
	"slices"

	"github.com/scandetect/scandetect/internal/codegen/vector"
	"github.com/scandetect/scandetect/lang/ir"
)

// algebra builds the operations of one of a stage's summaries.
type algebra struct {
	*line
	stage *Stage
	of    *ir.Summary
}

func (l *line) algebra(s *Stage, summary *ir.Summary) algebra { return algebra{l, s, summary} }

// eval builds part of a summary. What seams will check is only a prediction, and may be careless of NaN and ties.
func (a algebra) eval(exprs []*ir.Expr, v int, given slots) parts {
	defer a.b.About(a.stage.Name() + "Sum")()
	loosen := func(value vector.Value) vector.Value {
		if !a.of.Exact {
			value = value.Loose()
		}
		return value.Guessed(a.of.Seams)
	}
	for kind, values := range given {
		given[kind] = each(values, loosen)
	}
	return each(a.turn.eval(exprs, a.lanes.at(v), given), func(value vector.Value) vector.Value { return value.Guessed(false) })
}

// step runs the step as written.
func (a algebra) step(v int, state parts) parts {
	defer a.b.About(a.stage.Name() + "Step")()
	if !a.of.Exact {
		state = each(state, vector.Value.Loose)
	}
	return a.turn.eval(a.stage.Step, a.lanes.at(v), slots{ir.State: state})
}

func each(values parts, f func(vector.Value) vector.Value) parts {
	results := make(parts, len(values))
	for k, value := range values {
		results[k] = f(value)
	}
	return results
}

func (a algebra) identity() parts  { return a.eval(a.of.Identity, 0, nil) }
func (a algebra) lift(v int) parts { return a.eval(a.of.Lift, v, nil) }

func (a algebra) combine(earlier, later parts) parts {
	return a.eval(a.of.Combine, 0, slots{ir.Earlier: earlier, ir.Later: later})
}

func (a algebra) apply(summary, state parts) parts {
	return a.eval(a.of.Apply, 0, slots{ir.Earlier: summary, ir.State: state})
}

func (a algebra) advance(summary parts, v int) parts {
	if a.of.Advance == nil {
		return a.combine(summary, a.lift(v))
	}
	return a.eval(a.of.Advance, v, slots{ir.Earlier: summary})
}

func (a algebra) normalise(summary parts) parts {
	if a.of.Normalise == nil {
		return summary
	}
	return a.eval(a.of.Normalise, 0, slots{ir.Earlier: summary})
}

// rescale normalises within a turn, for the algebras whose summaries grow that fast.
func (a algebra) rescale(summary parts) parts {
	if a.of.Rescale {
		return a.normalise(summary)
	}
	// A part that is the same at every turn is free to normalise, and as a subnormal it would slow them all.
	rescaled := slices.Clone(summary)
	if slices.ContainsFunc(summary, vector.Value.IsFixed) {
		for k, part := range a.normalise(summary) {
			if part.IsFixed() {
				rescaled[k] = part
			}
		}
	}
	return rescaled
}

// power returns the summary of a run of points that are all like the first. Any part of it that does not depend on
// the point is that part of every stretch's summary, and is computed once, by squaring.
func (a algebra) power(points int) parts {
	one := a.lift(0)
	result := one
	for bit := bits.Len(uint(points)) - 2; bit >= 0; bit-- {
		if result = a.rescale(a.combine(result, result)); points>>bit&1 != 0 {
			result = a.combine(result, one)
		}
	}
	return result
}

// incomingState returns the state before the block: each lane holds that of the line that it is on in the first vector.
func (a algebra) incomingState() parts {
	s, state := a.stage, make(parts, len(a.stage.State))
	for k, carried := range s.State {
		state[k] = a.k.byLane(offset{}, offset{step: 1}, func(point offset) *ir.Expr {
			return a.incoming(carried.Variable, carried.Lag*s.Lines-point.step%s.Lines)
		})
	}
	return state
}
