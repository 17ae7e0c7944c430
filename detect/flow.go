package detect

import (
	"github.com/scandetect/scandetect/internal/depend"
	"github.com/scandetect/scandetect/lang/ir"
)

// flow is a dependence graph with the indexes that detection needs.
type flow struct {
	components  []*depend.Graph // producers first
	reads, uses map[*depend.Node][]*depend.Dependence
	nodes       map[*ir.Branch]*depend.Node
	cyclic      map[*depend.Node]bool

	// stage counts the cycles on the longest path to a node, its own included. So no node depends on a cycle of a later
	// stage, nor a cycle on another of the same stage.
	stage map[*depend.Node]int
}

func newFlow(graph *depend.Graph) *flow {
	f := &flow{components: graph.Components(), nodes: map[*ir.Branch]*depend.Node{},
		reads: map[*depend.Node][]*depend.Dependence{}, uses: map[*depend.Node][]*depend.Dependence{},
		cyclic: map[*depend.Node]bool{}, stage: map[*depend.Node]int{}}
	for _, dep := range graph.Dependences {
		f.reads[dep.Reader] = append(f.reads[dep.Reader], dep)
		f.uses[dep.Writer] = append(f.uses[dep.Writer], dep)
	}
	for _, component := range f.components {
		stage, cyclic := 0, len(component.Dependences) > 0
		for _, node := range component.Nodes {
			for _, dep := range f.reads[node] {
				stage = max(stage, f.stage[dep.Writer])
			}
		}
		if cyclic {
			stage++
		}
		for _, node := range component.Nodes {
			f.nodes[branchOf(node)], f.cyclic[node], f.stage[node] = node, cyclic, stage
		}
	}
	return f
}

func branchOf(node *depend.Node) *ir.Branch { return node.Variable.Branches[node.Branch] }

// variablesOf returns the variables of some nodes, once each.
func variablesOf(nodes []*depend.Node) []*ir.Variable {
	var variables []*ir.Variable
	seen := map[*ir.Variable]bool{}
	for _, node := range nodes {
		if !seen[node.Variable] {
			seen[node.Variable] = true
			variables = append(variables, node.Variable)
		}
	}
	return variables
}
