package schedule

import (
	"github.com/scandetect/scandetect/internal/depend"
	"github.com/scandetect/scandetect/lang/ir"
)

// timeBase is the step at which a branch can run as one array operation.
type timeBase struct {
	branch  branchID
	step    int
	inOrder bool // it lies on a cycle that is no scan, so that its own points take turns within the step
}

type branchID struct {
	variable string
	branch   int
}

func idOf(node *depend.Node) branchID { return branchID{node.Variable.Name, node.Branch} }

// timeBases gives each branch the earliest step after those it reads. Inputs are ready at step 0 and a scan takes one
// step. A copy of a scan's result takes none, since the scan can deliver it.
func timeBases(graph *depend.Graph) []timeBase {
	reads := map[*depend.Node][]*depend.Node{}
	for _, d := range graph.Dependences {
		reads[d.Reader] = append(reads[d.Reader], d.Writer)
	}
	steps, cyclic := map[*depend.Node]int{}, map[*depend.Node]bool{}
	for _, component := range graph.Components() {
		ready := 0
		for _, node := range component.Nodes {
			for _, writer := range reads[node] {
				ready = max(ready, steps[writer])
			}
		}
		if ready == 0 || !delivers(component) {
			ready++
		}
		for _, node := range component.Nodes {
			steps[node], cyclic[node] = ready, len(component.Dependences) > 0
		}
	}
	bases := make([]timeBase, len(graph.Nodes))
	for k, node := range graph.Nodes {
		isScan := node.Variable.Branches[node.Branch].Recurrence != nil
		bases[k] = timeBase{idOf(node), steps[node], cyclic[node] && !isScan}
	}
	return bases
}

// TimeBase returns the step at which a branch of a variable can run as one array operation, or 0 if it has no points.
func (s *Schedule) TimeBase(variable string, branch int) int {
	for _, base := range s.bases {
		if base.branch == (branchID{variable, branch}) {
			return base.step
		}
	}
	return 0
}

// delivers reports whether a component only copies one slice of a wider variable.
func delivers(component *depend.Graph) bool {
	node := component.Nodes[0]
	value := node.Value()
	return len(component.Dependences) == 0 && value.Op == ir.OpRead && len(value.Args) > node.Domain.Dims()
}
