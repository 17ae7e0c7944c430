package detect

// This file chooses the state of a cycle: the fewest variables that cut every path from a value of an earlier point to
// a value that a later point reads (Kawabata, Taniguchi and Tsuda).

import (
	"slices"

	"github.com/scandetect/scandetect/lang/ir"
)

// maxState bounds the scalars that a recurrence may carry, and so the passes of the search for a cut.
const maxState = 64

// network is a flow network. Edge k^1 is the reverse of edge k.
type network struct {
	leaving  [][]int
	head     []int
	capacity []int
}

func (n *network) connect(from, to, capacity int) {
	n.leaving[from], n.leaving[to] = append(n.leaving[from], len(n.head)), append(n.leaving[to], len(n.head)+1)
	n.head, n.capacity = append(n.head, to, from), append(n.capacity, capacity, 0)
}

// augment pushes one unit along some path, marking the vertices that it reaches.
func (n *network) augment(from, sink int, reached []bool) bool {
	if reached[from] = true; from == sink {
		return true
	}
	for _, edge := range n.leaving[from] {
		if n.capacity[edge] > 0 && !reached[n.head[edge]] && n.augment(n.head[edge], sink, reached) {
			n.capacity[edge]--
			n.capacity[edge^1]++
			return true
		}
	}
	return false
}

// minimumCut returns the variables to carry, or all of them if more than maxState are needed. The flow runs against
// the dependences, so that of all minimum cuts it finds the one nearest to the variables that are read at a lag.
func (l *line) minimumCut() []*ir.Variable {
	variables := variablesOf(l.Nodes)
	entry := map[*ir.Variable]int{} // a variable is an edge of capacity 1, from its entry to the next vertex
	source, sink := 2*len(variables), 2*len(variables)+1
	n := &network{leaving: make([][]int, sink+1)}
	for k, v := range variables {
		entry[v] = 2 * k
		n.connect(2*k, 2*k+1, 1)
	}
	const unlimited = maxState + 2
	delay, _ := l.shifts()
	for _, dep := range l.Dependences {
		reader, writer := dep.Reader.Variable, dep.Writer.Variable
		if l.lags[dep]+delay[reader]-delay[writer] == 0 {
			n.connect(entry[reader]+1, entry[writer], unlimited)
		} else {
			n.connect(source, entry[writer], unlimited)
			n.connect(entry[reader]+1, sink, unlimited)
		}
	}
	for range maxState + 1 {
		if reached := make([]bool, sink+1); !n.augment(source, sink, reached) {
			return slices.DeleteFunc(variables, func(v *ir.Variable) bool {
				return !reached[entry[v]] || reached[entry[v]+1]
			})
		}
	}
	return variables
}
