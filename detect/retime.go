package detect

// This file chooses the state of a cycle. A cut through one iteration is the usual answer, but the narrowest cut of
// the unrolled loop may cross several. That is the retiming with the fewest registers (Leiserson and Saxe).

import (
	"slices"

	"github.com/scandetect/scandetect/detect/internal/expr"
	"github.com/scandetect/scandetect/internal/depend"
	"github.com/scandetect/scandetect/lang/ir"
)

// chooseState returns the variables to carry. If fewer values would do with some shifted, it records their delays.
func (d *detector) chooseState(l *line) []*ir.Variable {
	variables := variablesOf(l.Nodes)
	if d.Disabled[passSubstitute] {
		return variables
	}
	delay, _ := l.shifts()
	state, _ := l.registers(delay)
	if !d.Disabled[passCut] {
		if state = l.minimumCut(); len(state) > maxState {
			return state
		}
		if k := slices.IndexFunc(state, l.isDelayLine); k >= 0 {
			return state[k : k+1]
		}
		if carried, _ := l.carriedBy(state); carried > 1 {
			for range maxRetimings {
				if !l.retime(delay) {
					break
				}
			}
		}
	}
	retimed, fewest := l.registers(delay)
	if carried, causal := l.carriedBy(state); causal && carried <= fewest {
		return state
	}
	if !slices.ContainsFunc(retimed, func(v *ir.Variable) bool { return delay[v] != delay[retimed[0]] }) {
		return retimed
	}
	for _, v := range variables {
		if steps := delay[v] - delay[retimed[0]]; steps != 0 {
			d.delays[v.Name] = scaled(l.unit, steps)
		}
	}
	return state
}

// maxRetimings bounds the steps of the search, each of which delays some variables by one.
const maxRetimings = 16

// lastUses returns, for each variable, the latest iteration that reads the value of iteration 0 under some delays.
func (l *line) lastUses(delay map[*ir.Variable]int64) map[*ir.Variable]int64 {
	last := map[*ir.Variable]int64{}
	for _, dep := range l.Dependences {
		v, use := dep.Writer.Variable, l.lags[dep]+delay[dep.Reader.Variable]
		if known, ok := last[v]; !ok || use > known {
			last[v] = use
		}
	}
	return last
}

// registers returns the variables that outlive their iteration under some delays, and how many values that makes.
func (l *line) registers(delay map[*ir.Variable]int64) (state []*ir.Variable, count int64) {
	last := l.lastUses(delay)
	for _, v := range variablesOf(l.Nodes) {
		if last[v] > delay[v] {
			state, count = append(state, v), count+last[v]-delay[v]
		}
	}
	return state, count
}

// retime delays by one the variables that save the most registers, and reports whether any do. A register is saved for
// each definition that moves and spent for each last use that must follow, so the best set is a closure of greatest
// weight. The count is convex in the delays, so where no set saves any it is the least of all.
func (l *line) retime(delay map[*ir.Variable]int64) bool {
	variables := variablesOf(l.Nodes)
	definition := map[*ir.Variable]int{} // the last use is the next vertex
	source, sink := 2*len(variables), 2*len(variables)+1
	n := &network{leaving: make([][]int, sink+1)}
	for k, v := range variables {
		definition[v] = 2 * k
		n.connect(source, 2*k, 1)
		n.connect(2*k+1, sink, 1)
	}
	last := l.lastUses(delay)
	for _, dep := range l.Dependences {
		reader, writer := dep.Reader.Variable, dep.Writer.Variable
		use := l.lags[dep] + delay[reader]
		if use == last[writer] {
			n.connect(definition[reader], definition[writer]+1, sink)
		}
		if use == delay[writer] {
			n.connect(definition[writer], definition[reader], sink)
		}
	}
	reached := make([]bool, sink+1)
	for n.augment(source, sink, reached) {
		clear(reached)
	}
	moved := slices.DeleteFunc(variables, func(v *ir.Variable) bool { return !reached[definition[v]] })
	for _, v := range moved {
		delay[v]++
	}
	return len(moved) > 0
}

// isDelayLine reports whether every cycle passes through v and has the same lag, so that v alone is one value carried
// along interleaved lines.
func (l *line) isDelayLine(v *ir.Variable) bool {
	read, complete := l.readLags([]*ir.Variable{v})
	return complete && read[0].least == read[0].most
}

// carriedBy counts the values that a state carries once the other variables are substituted, and reports whether none
// of it then reads a later point.
func (l *line) carriedBy(state []*ir.Variable) (carried int64, causal bool) {
	read, causal := l.readLags(state)
	for _, all := range read {
		carried, causal = carried+max(all.most, 1), causal && all.least >= 0
	}
	return carried, causal
}

// lagRange is how far back a state reads a variable, directly or through others.
type lagRange struct{ least, most int64 }

// readLags returns the lags at which a state reads each of its variables, and whether every cycle passes through it.
func (l *line) readLags(state []*ir.Variable) (read []lagRange, complete bool) {
	uses, inState := map[*ir.Variable][]*depend.Dependence{}, expr.SetOf(state)
	for _, dep := range l.Dependences {
		uses[dep.Writer.Variable] = append(uses[dep.Writer.Variable], dep)
	}
	known, open, complete := map[*ir.Variable]lagRange{}, map[*ir.Variable]bool{}, true
	var reach func(*ir.Variable) lagRange
	reach = func(v *ir.Variable) lagRange {
		if all, ok := known[v]; ok || open[v] {
			complete = complete && !open[v]
			return all
		}
		open[v] = true
		defer delete(open, v)
		for k, dep := range uses[v] {
			var onward lagRange
			if !inState[dep.Reader.Variable] {
				onward = reach(dep.Reader.Variable)
			}
			all := lagRange{onward.least + l.lags[dep], onward.most + l.lags[dep]}
			if k > 0 {
				all = lagRange{min(all.least, known[v].least), max(all.most, known[v].most)}
			}
			known[v] = all
		}
		return known[v]
	}
	for _, v := range state {
		read = append(read, reach(v))
	}
	return read, complete
}
