// Package depend holds the graph of dependences between the branches of a system, and finds an order for it.
package depend

import (
	"fmt"

	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// Node is a vertex of the dependence graph: one branch of a variable.
type Node struct {
	Variable *ir.Variable
	Branch   int
	Domain   poly.Set // the part of the branch that exists for allowed parameters
}

// Value returns the branch's expression.
func (n *Node) Value() *ir.Expr { return n.Variable.Branches[n.Branch].Value }

// String names the branch as the thesis does: y.0 is the first branch of y.
func (n *Node) String() string { return fmt.Sprintf("%s.%d", n.Variable.Name, n.Branch) }

// Dependence says that points of Reader need points of Writer.
type Dependence struct {
	Reader, Writer *Node
	Read           *ir.Expr

	// Where holds the reading points. It has one more dimension for each computed subscript, which counts as reading
	// every point along its index.
	Where poly.Set
	Point []poly.Expr // the point read, over the dimensions of Where
}

// Distance returns how much later than its writer the reading point runs, given a time function for each.
func (d *Dependence) Distance(reader, writer poly.Expr) poly.Expr {
	return reader.Sub(writer.Subst(d.Point))
}

// Graph is a dependence graph between branches.
type Graph struct {
	Nodes       []*Node
	Dependences []*Dependence
}

// NewGraph returns the dependences of a system that has no Reduce. Inputs and empty branches have no node.
func NewGraph(sys *ir.System) *Graph {
	g := &Graph{}
	writers := map[string][]*Node{}
	for _, v := range sys.Variables {
		for k, branch := range v.Branches {
			if domain := sys.Allowed(branch.Domain); !domain.IsEmpty() {
				node := &Node{Variable: v, Branch: k, Domain: domain}
				g.Nodes = append(g.Nodes, node)
				writers[v.Name] = append(writers[v.Name], node)
			}
		}
	}
	for _, reader := range g.Nodes {
		for _, read := range ir.Reads(reader.Value()) {
			point, dims := Reach(read, reader.Domain.Dims())
			for _, writer := range writers[read.Name] {
				written := writer.Variable.Branches[writer.Branch].Domain.Preimage(dims, point)
				if where := reader.Domain.Extend(dims).Intersect(written); !where.IsEmpty() {
					g.Dependences = append(g.Dependences, &Dependence{reader, writer, read, where, point})
				}
			}
		}
	}
	return g
}

// Reach returns the points that a read may touch from a space of the given dimensions. Each computed subscript is a
// further, free dimension; the second result counts them all.
func Reach(read *ir.Expr, dims int) ([]poly.Expr, int) {
	point := make([]poly.Expr, len(read.Args))
	for k, subscript := range read.Args {
		if subscript.Op == ir.OpIndex {
			point[k] = subscript.Affine
		} else {
			point[k] = poly.Dim(dims)
			dims++
		}
	}
	return point, dims
}

// Components returns the strongly connected components, producers first, each with the dependences inside it. A
// component is a cycle if it has any.
func (g *Graph) Components() []*Graph {
	number := make(map[*Node]int, len(g.Nodes))
	for k, node := range g.Nodes {
		number[node] = k
	}
	needs := make([][]int, len(g.Nodes))
	for _, d := range g.Dependences {
		needs[number[d.Reader]] = append(needs[number[d.Reader]], number[d.Writer])
	}
	var components []*Graph
	home := make(map[*Node]*Graph, len(g.Nodes))
	for _, members := range Components(len(g.Nodes), func(k int) []int { return needs[k] }) {
		component := &Graph{}
		for _, k := range members {
			component.Nodes = append(component.Nodes, g.Nodes[k])
			home[g.Nodes[k]] = component
		}
		components = append(components, component)
	}
	for _, d := range g.Dependences {
		if component := home[d.Reader]; component == home[d.Writer] {
			component.Dependences = append(component.Dependences, d)
		}
	}
	return components
}
