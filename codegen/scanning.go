package codegen

import (
	"slices"

	"github.com/scandetect/scandetect/codegen/internal/vector"
	"github.com/scandetect/scandetect/lang/ir"
)

// parts is a state or a summary, with a vector for each of its scalars.
type parts []vector.Value

// scanned is a stage within one group.
type scanned struct {
	before, after []parts // its state around each vector
	starts, ends  []parts // as predicted, around each stretch

	state []*vector.Carried // between groups; the last lane of each line counts
	total []*vector.Carried // the summary of the block so far, where that is kept
	peak  *vector.Carried

	leaper *leaper
}

// algebra builds the operations of a summary.
type algebra struct {
	*group
	*ir.Summary
	name string
}

func (g *group) algebra(s *stage, summary *ir.Summary) algebra {
	return algebra{g, summary, s.State[0].Variable}
}

// eval builds part of a summary. What seams will check is only a prediction, and may be careless of NaN and ties.
func (a algebra) eval(exprs []*ir.Expr, v int, given slots) parts {
	loosen := func(value vector.Value) vector.Value {
		if !a.Exact {
			value = value.Loose()
		}
		return value.Guessed(a.Seams)
	}
	for kind, values := range given {
		given[kind] = each(values, loosen)
	}
	return each(a.group.eval(exprs, v, given), func(value vector.Value) vector.Value { return value.Guessed(false) })
}

// step runs the step as written.
func (a algebra) step(s *stage, v int, state parts) parts {
	if !a.Exact {
		state = each(state, vector.Value.Loose)
	}
	return a.group.eval(s.Step, v, slots{ir.State: state})
}

func each(values parts, f func(vector.Value) vector.Value) parts {
	results := make(parts, len(values))
	for k, value := range values {
		results[k] = f(value)
	}
	return results
}

func (a algebra) identity() parts  { return a.eval(a.Identity, 0, nil) }
func (a algebra) lift(v int) parts { return a.eval(a.Lift, v, nil) }

func (a algebra) combine(earlier, later parts) parts {
	return a.eval(a.Combine, 0, slots{ir.Earlier: earlier, ir.Later: later})
}

func (a algebra) apply(summary, state parts) parts {
	return a.eval(a.Apply, 0, slots{ir.Earlier: summary, ir.State: state})
}

func (a algebra) advance(summary parts, v int) parts {
	if a.Advance == nil {
		return a.combine(summary, a.lift(v))
	}
	return a.eval(a.Advance, v, slots{ir.Earlier: summary})
}

func (a algebra) normalise(summary parts) parts {
	if a.Normalise == nil {
		return summary
	}
	return a.eval(a.Normalise, 0, slots{ir.Earlier: summary})
}

// rescale normalises within a group, for the algebras whose summaries grow that fast.
func (a algebra) rescale(summary parts) parts {
	if a.Rescale {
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

func (g *group) shuffle(x, y parts, pick func(lane int) int) parts {
	results := make(parts, len(x))
	for k := range results {
		results[k] = g.b.Shuffle(x[k], y[k], pick)
	}
	return results
}

// acrossLanes turns the summary in each lane into that of all the lanes of its line up to it. It goes by halves
// (Sklansky), so that equal partial sums stay equal.
func (a algebra) acrossLanes(summary parts, lines int) parts {
	for half := 1; half*lines < a.b.Lanes; half *= 2 {
		lower := a.shuffle(a.identity(), summary, func(lane int) int {
			if step := lane / lines; step&half != 0 {
				return a.b.Lanes + (step&^(2*half-1)+half-1)*lines + lane%lines
			}
			return lane
		})
		summary = a.rescale(a.combine(lower, summary))
	}
	return summary
}

// spreadLast gives each lane the last lane of the line that it is on in the next vector.
func (g *group) spreadLast(values parts, lines int) parts {
	return g.shuffle(values, values, func(lane int) int { return g.b.Lanes - lines + lane%lines })
}

// linedUp takes values that repeat with the interleaved lines of the first vector, and lines them up with another.
func (g *group) linedUp(values parts, v, lines int) parts {
	turn := (v + lines) * g.b.Lanes % lines
	if turn == 0 {
		return values
	}
	return g.shuffle(values, values, func(lane int) int { return (lane + turn) % lines })
}

// shiftIn moves each line on by one lane, and fills its first from the end of previous.
func (g *group) shiftIn(previous, values parts, lines int) parts {
	return g.shuffle(previous, values, func(lane int) int { return g.b.Lanes - lines + lane })
}

// carryAll carries the parts, whose lanes are all equal if uniform is set.
func (g *group) carryAll(hint string, first parts, uniform bool) (carried []*vector.Carried, now parts) {
	for _, value := range first {
		carry := g.b.Carry
		if uniform {
			carry = g.b.CarryUniform
		}
		carried = append(carried, carry(hint, value))
		now = append(now, carried[len(carried)-1].Now)
	}
	return carried, now
}

func then(carried []*vector.Carried, next parts) {
	for k, c := range carried {
		c.Then(next[k])
	}
}

// start returns a stage's state before the block: each lane holds that of the line that it is on in the first vector.
func (g *group) start(s *stage) parts {
	state := make(parts, len(s.State))
	for k, carried := range s.State {
		lanes := make([]*ir.Expr, g.b.Lanes)
		for lane := range lanes {
			lanes[lane] = g.incoming(carried.Variable, carried.Lag*s.Lines-lane%s.Lines)
		}
		state[k] = g.b.Assemble(lanes)
	}
	return state
}

// prefixes returns, for each vector that ends a stretch, the summaries from the start of the group to its lanes.
func (a algebra) prefixes(s *stage) []parts {
	var summaries []parts
	switch {
	case a.stretch > 0:
		summaries = a.stretchSummaries(s)
	case a.raked:
		summary := a.lift(0)
		for v := 1; v < a.vectors; v++ {
			summary = a.advance(summary, v)
		}
		summaries = []parts{a.rescale(summary)}
		a.due(s.pass(alongLanes), summaries...)
	default:
		for v := range a.vectors {
			summaries = append(summaries, a.lift(v))
		}
	}
	prefixes := a.acrossVectors(summaries, s.Lines)
	a.due(s.pass(acrossLanes), prefixes...)
	return prefixes
}

// acrossVectors is acrossLanes for several vectors that follow one another.
func (a algebra) acrossVectors(summaries []parts, lines int) []parts {
	prefixes := make([]parts, len(summaries))
	for v, summary := range summaries {
		if prefixes[v] = a.acrossLanes(summary, lines); v > 0 {
			prefixes[v] = a.rescale(a.combine(a.spreadLast(prefixes[v-1], lines), prefixes[v]))
		}
	}
	return prefixes
}

// accumulate carries the summary of the block, given the last prefix of a group. It also returns the summary of the
// groups before this one.
func (a algebra) accumulate(last parts, lines int) (carried []*vector.Carried, total parts) {
	carried, total = a.carryAll(a.name+"Total", a.identity(), lines == 1)
	next := a.spreadLast(a.combine(total, last), lines)
	if a.eager {
		next = a.combine(total, a.spreadLast(last, lines))
	}
	if a.turns == 0 || a.Rescale {
		next = a.normalise(next)
	} else {
		// Once in each strip is enough, and keeps it out of the chain.
		for k, value := range a.normalise(final(carried)) {
			carried[k].Resume(value)
		}
	}
	then(carried, next)
	return carried, total
}

// predict gives a stage's state at the end of each stretch, and from it the state at the start of the next.
func (g *group) predict(s *stage) *scanned {
	if known := g.scans[s]; known != nil {
		return known
	}
	result := &scanned{}
	g.scans[s] = result
	if g.leaps {
		g.predictLeaps(s, result)
		return result
	}
	a := g.algebra(s, s.Summary)
	prefixes := a.prefixes(s)
	var previous parts
	ends := make([]parts, len(prefixes))
	if s.settles() {
		var total parts
		result.total, total = a.accumulate(prefixes[len(prefixes)-1], s.Lines)
		for v, prefix := range prefixes {
			// Where no seam is checked, the values must have the very bits that the block's summary will give.
			if a.Seams && (v < len(prefixes)-1 || g.turns > 0) {
				ends[v] = a.apply(prefix, a.apply(total, g.start(s)))
			} else {
				ends[v] = a.apply(a.combine(total, prefix), g.start(s))
			}
		}
		result.state, previous = g.carryAll(a.name+"Before", g.start(s), false)
		then(result.state, ends[len(ends)-1])
	} else {
		var state parts
		result.state, state = g.carryAll(a.name+"Before", g.start(s), s.Lines == 1)
		for v, prefix := range prefixes {
			ends[v] = a.apply(prefix, g.linedUp(state, v, s.Lines))
		}
		if last := len(ends) - 1; g.eager {
			then(result.state, a.apply(g.spreadLast(prefixes[last], s.Lines), g.linedUp(state, last+1, s.Lines)))
		} else {
			then(result.state, g.spreadLast(ends[last], s.Lines))
		}
		previous = g.linedUp(state, -1, s.Lines)
	}

	for _, end := range ends {
		result.starts, previous = append(result.starts, g.shiftIn(previous, end, s.Lines)), end
	}
	result.ends = ends
	g.due(s.pass(alongTurns), append(result.starts, nows(result.total...))...)
	return result
}

// scan builds a stage all of whose values are wanted.
func (g *group) scan(s *stage) *scanned {
	if g.whole != nil {
		return g.replay(s)
	}
	result := g.predict(s)
	if result.after != nil {
		return result
	}
	a := g.algebra(s, s.Summary)
	guard := a.newGuard(s)
	// A step that reads no data is the same everywhere, so one seam in each group speaks for the rest.
	sampled := !a.Exact && !slices.ContainsFunc(s.Summary.Lift, g.varies)
	for stretch, state := range result.starts {
		checked := a.Seams && (!sampled || stretch == len(result.starts)-1)
		for left := g.vectors / len(result.starts); left > 0; left-- {
			v := len(result.after)
			result.before = append(result.before, state)
			if left == 1 && !checked {
				state = result.ends[stretch]
			} else {
				state = a.step(s, v, state)
			}
			result.after = append(result.after, state)
			guard.watch(v, nil)
		}
		if checked {
			guard.seam(state, result.ends[stretch])
		}
	}
	result.peak = guard.close()
	if g.turns > 0 && a.Seams && s.settles() {
		guard.lastSeam(final(result.state), a.apply(final(result.total), g.start(s)))
	}
	g.due(s.pass(passesInLevel), append(result.after, nows(result.peak))...)
	return result
}
