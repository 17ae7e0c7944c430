package detect

import (
	"fmt"
	"strings"

	"github.com/emicklei/dot"

	"github.com/scandetect/scandetect/internal/depend"
	"github.com/scandetect/scandetect/internal/expand"
	"github.com/scandetect/scandetect/lang/ir"
)

// DOT draws the dependence graph of a system, before or after detection. Each branch is a node, and each cycle a
// cluster. An edge runs from writer to reader, labelled with its distance, or with the read if that varies.
func DOT(sys *ir.System) string {
	sys = expand.Reduces(sys)
	graph := depend.NewGraph(sys)
	drawing := dot.NewGraph(dot.Directed)
	drawing.Attr("label", sys.Name)
	drawn := map[*depend.Node]dot.Node{}
	for k, component := range graph.Components() {
		cluster := drawing.Subgraph(fmt.Sprintf("component %06d", k), dot.ClusterOption{})
		cluster.Attr("label", "")
		if len(component.Dependences) == 0 {
			cluster.Attr("style", "dotted")
		}
		for _, node := range component.Nodes {
			branch := branchOf(node)
			label := node.String() + "\n" + branch.Domain.Format(node.Variable.Indices)
			drawn[node] = cluster.Node(node.String()).Box()
			if branch.Recurrence != nil {
				label += "\nScan " + branch.Recurrence.Operator
				drawn[node].Attr("style", "bold")
			}
			drawn[node].Label(label)
		}
	}
	for _, dep := range graph.Dependences {
		drawing.Edge(drawn[dep.Writer], drawn[dep.Reader], Label(dep))
	}
	return drawing.String()
}

// Label spells the distance of a dependence, or its read if that varies.
func Label(dep *depend.Dependence) string {
	if distance, uniform := distanceOf(dep.Read, dep.Reader.Domain); uniform {
		return formatVector(distance)
	}
	return dep.Read.Format(ir.Names{Indices: dep.Reader.Variable.Indices, Leaf: func(e *ir.Expr) (string, bool) {
		return "...", e.Op != ir.OpIndex && e != dep.Read
	}})
}

// formatVector spells a direction as Scan does.
func formatVector(direction ir.Direction) string {
	coordinates := make([]string, len(direction))
	for k, coordinate := range direction {
		coordinates[k] = coordinate.Format(nil)
	}
	return "[" + strings.Join(coordinates, " ") + "]"
}
