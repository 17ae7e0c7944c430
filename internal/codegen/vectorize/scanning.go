package vectorize

// Scans across the lanes of a turn.

import (
	"slices"

	"github.com/scandetect/scandetect/internal/codegen/vector"
)

// scanned is a stage within one turn.
type scanned struct {
	before, after []parts // its state around each vector
	starts, ends  []parts // as predicted, around each stretch

	state []*vector.Carried // between turns; the last lane of each line counts
	total []*vector.Carried // the summary of the block so far, where that is kept
	peak  *vector.Carried

	byChain [][]*vector.Carried // in a tile, the state of each of its chains
}

func (l *line) shuffle(x, y parts, pick func(lane int) int) parts {
	results := make(parts, len(x))
	for k := range results {
		results[k] = l.b.Shuffle(x[k], y[k], pick)
	}
	return results
}

// acrossLanes turns the summary in each lane into that of all the lanes of its line up to it. It goes by halves
// (Sklansky), so that equal partial sums stay equal.
func (a algebra) acrossLanes(summary parts) parts {
	lines := a.stage.Lines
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
func (l *line) spreadLast(values parts, lines int) parts {
	return l.shuffle(values, values, func(lane int) int { return l.b.Lanes - lines + lane%lines })
}

// linedUp takes values that repeat with the interleaved lines of the first vector, and lines them up with another.
func (l *line) linedUp(values parts, v, lines int) parts {
	turn := (v + lines) * l.b.Lanes % lines
	if turn == 0 {
		return values
	}
	return l.shuffle(values, values, func(lane int) int { return (lane + turn) % lines })
}

// shiftIn moves each line on by one lane, and fills its first from the end of previous.
func (l *line) shiftIn(previous, values parts, lines int) parts {
	return l.shuffle(previous, values, func(lane int) int { return l.b.Lanes - lines + lane })
}

// carryAll carries the parts, whose lanes are all equal if uniform is set.
func (l *line) carryAll(hint string, first parts, uniform bool) (carried []*vector.Carried, now parts) {
	for _, value := range first {
		carry := l.b.Carry
		if uniform {
			carry = l.b.CarryUniform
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

func nows(carried ...*vector.Carried) (values parts) {
	for _, c := range carried {
		if c != nil {
			values = append(values, c.Now)
		}
	}
	return values
}

// prefixes returns, for each vector that ends a stretch, the summaries from the start of the turn to its lanes.
func (a algebra) prefixes() []parts {
	prefixes := a.acrossVectors(a.summaries(a))
	a.due(a.stage.pass(acrossLanes), prefixes...)
	return prefixes
}

// acrossVectors is acrossLanes for several vectors that follow one another.
func (a algebra) acrossVectors(summaries []parts) []parts {
	prefixes := make([]parts, len(summaries))
	for v, summary := range summaries {
		if prefixes[v] = a.acrossLanes(summary); v > 0 {
			prefixes[v] = a.rescale(a.combine(a.spreadLast(prefixes[v-1], a.stage.Lines), prefixes[v]))
		}
	}
	return prefixes
}

// accumulate carries the summary of the block, given the last prefix of a turn. It also returns the summary of the
// turns before this one.
func (a algebra) accumulate(last parts) (carried []*vector.Carried, total parts) {
	lines := a.stage.Lines
	carried, total = a.carryAll(a.stage.Name()+"Total", a.identity(), lines == 1)
	next := a.spreadLast(a.combine(total, last), lines)
	if a.eager {
		next = a.combine(total, a.spreadLast(last, lines))
	}
	if a.strip == 0 || a.of.Rescale {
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
func (l *line) predict(s *Stage) *scanned {
	if known := l.scans[s]; known != nil {
		return known
	}
	result := &scanned{}
	l.scans[s] = result
	a := l.algebra(s, s.Summary)
	prefixes := a.prefixes()
	var previous parts
	ends := make([]parts, len(prefixes))
	if s.Settles() {
		var total parts
		result.total, total = a.accumulate(prefixes[len(prefixes)-1])
		for v, prefix := range prefixes {
			// Where no seam is checked, the values must have the very bits that the block's summary will give.
			if a.of.Seams && (v < len(prefixes)-1 || l.strip > 0) {
				ends[v] = a.apply(prefix, a.apply(total, a.incomingState()))
			} else {
				ends[v] = a.apply(a.combine(total, prefix), a.incomingState())
			}
		}
		result.state, previous = l.carryAll(a.stage.Name()+"Before", a.incomingState(), false)
		then(result.state, ends[len(ends)-1])
	} else {
		var state parts
		result.state, state = l.carryAll(a.stage.Name()+"Before", a.incomingState(), s.Lines == 1)
		for v, prefix := range prefixes {
			ends[v] = a.apply(prefix, l.linedUp(state, v, s.Lines))
		}
		if last := len(ends) - 1; l.eager {
			then(result.state, a.apply(l.spreadLast(prefixes[last], s.Lines), l.linedUp(state, last+1, s.Lines)))
		} else {
			then(result.state, l.spreadLast(ends[last], s.Lines))
		}
		previous = l.linedUp(state, -1, s.Lines)
	}

	for _, end := range ends {
		result.starts, previous = append(result.starts, l.shiftIn(previous, end, s.Lines)), end
	}
	result.ends = ends
	l.due(s.pass(alongTurns), append(result.starts, nows(result.total...))...)
	return result
}

// inRegisters builds a stage all of whose values are wanted, for all the points of a turn at once.
func (l *line) inRegisters(s *Stage) *scanned {
	result := l.predict(s)
	if result.after != nil {
		return result
	}
	a := l.algebra(s, s.Summary)
	guard := a.newGuard()
	// A step that reads no data is the same everywhere, so one seam in each turn speaks for the rest.
	sampled := !a.of.Exact && !slices.ContainsFunc(s.Summary.Lift, l.body.Varies)
	for stretch, state := range result.starts {
		checked := a.of.Seams && (!sampled || stretch == len(result.starts)-1)
		for left := l.lanes.vectors / len(result.starts); left > 0; left-- {
			v := len(result.after)
			result.before = append(result.before, state)
			if left == 1 && !checked {
				state = result.ends[stretch]
			} else {
				state = a.step(v, state)
			}
			result.after = append(result.after, state)
			guard.watch(v, nil)
		}
		if checked {
			guard.seam(state, result.ends[stretch])
		}
	}
	result.peak = guard.close()
	if l.strip > 0 && a.of.Seams && s.Settles() {
		guard.lastSeam(final(result.state), a.apply(final(result.total), a.incomingState()))
	}
	l.due(s.pass(passesInLevel), append(result.after, nows(result.peak))...)
	return result
}
