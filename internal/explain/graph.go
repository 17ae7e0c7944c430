package explain

// The dependence graph, laid out in layers.

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/d2lang/dagro"
	"github.com/rivo/uniseg"

	"github.com/scandetect/scandetect/detect"
	"github.com/scandetect/scandetect/internal/depend"
	"github.com/scandetect/scandetect/internal/expand"
	"github.com/scandetect/scandetect/internal/schedule"
	"github.com/scandetect/scandetect/lang/ir"
)

const (
	maxGraphSize = 400 // nodes and edges, past which a picture says nothing and takes long
	maxLabel     = 30  // columns

	// Of the text in page.css, in pixels.
	columnWidth, lineHeight = 7.3, 16
)

type graph struct {
	Title         string
	Fault         string // why it is not drawn
	Width, Height float64
	Nodes         []graphNode
	Edges         []graphEdge
}

// box is some lines of text. Its corner is known once the graph is laid out.
type box struct {
	X, Y  float64
	Lines []string
}

type graphNode struct {
	box
	Class string // plain, cycle or scan
	Line  int
	Full  string // what the box may have cut short
}

type graphEdge struct {
	box
	From, To int
	Class    string // as for a node
	Path     string
}

// drawGraph gives each branch a node, or, once a system is detected, each recurrence.
func drawGraph(title string, sys *ir.System, detected bool) graph {
	g := graph{Title: title}
	sys = expand.Reduces(sys)
	needed, flow := sys.Needed(), depend.NewGraph(sys)
	drawn, cycleOf := map[*depend.Node]int{}, cycles(flow)
	for _, component := range flow.Components() {
		for _, node := range component.Nodes {
			if _, merged := drawn[node]; merged || detected && !needed[node.Variable.Name] {
				continue
			}
			members := slices.DeleteFunc(slices.Clone(component.Nodes), func(other *depend.Node) bool {
				r := branchOf(node).Recurrence
				return other != node && (r == nil || branchOf(other).Recurrence != r)
			})
			for _, member := range members {
				drawn[member] = len(g.Nodes)
			}
			g.Nodes = append(g.Nodes, newNode(sys, members, cycleOf[node] != nil))
		}
	}
	for _, dep := range flow.Dependences {
		if reader, ok := drawn[dep.Reader]; ok {
			class := "plain"
			if cycleOf.holds(dep) {
				class = "cycle"
				if drawn[dep.Writer] == reader && branchOf(dep.Reader).Recurrence != nil {
					class = "scan"
				}
			}
			g.join(drawn[dep.Writer], reader, class, detect.Label(dep))
		}
	}
	if err := g.layOut(); err != nil {
		return graph{Title: title, Fault: err.Error()}
	}
	return g
}

// cycleMap gives the cycle of each node that lies on one.
type cycleMap map[*depend.Node]*depend.Graph

func cycles(flow *depend.Graph) cycleMap {
	cycleOf := cycleMap{}
	for _, component := range flow.Components() {
		for _, dep := range component.Dependences {
			cycleOf[dep.Reader] = component
		}
	}
	return cycleOf
}

func (c cycleMap) holds(dep *depend.Dependence) bool {
	return c[dep.Reader] != nil && c[dep.Reader] == c[dep.Writer]
}

func newNode(sys *ir.System, members []*depend.Node, cyclic bool) graphNode {
	first := members[0]
	var names []string
	for _, member := range members {
		names = append(names, member.String())
	}
	node, lines := graphNode{Class: "plain", Line: lineOf(first)}, []string{strings.Join(names, ", ")}
	if where := condition(sys, first); where != "" {
		lines = append(lines, where)
	}
	if r := branchOf(first).Recurrence; r != nil {
		node.Class, lines = "scan", append(lines, "Scan "+r.Operator)
	} else if cyclic {
		node.Class = "cycle"
	}
	if inputs := inputsOf(sys, members); inputs != nil {
		lines = append(lines, "← "+strings.Join(inputs, ", "))
	}
	node.Full = strings.Join(lines, "\n")
	for _, line := range lines {
		node.Lines = append(node.Lines, clip(line))
	}
	return node
}

// inputsOf names the inputs that some branches read. Edges for them would hide the cycles.
func inputsOf(sys *ir.System, nodes []*depend.Node) (names []string) {
	read := map[string]bool{}
	for _, node := range nodes {
		for _, e := range ir.Reads(node.Value()) {
			read[e.Name] = true
		}
	}
	for _, input := range sys.WithRole(ir.Input) {
		if read[input.Name] {
			names = append(names, input.Name)
		}
	}
	return names
}

// condition spells what sets a branch apart from the rest of its variable, or nothing.
func condition(sys *ir.System, node *depend.Node) string {
	v := node.Variable
	where := branchOf(node).Domain.Simplify().Gist(sys.Allowed(v.Domain))
	return schedule.Condition(where, v.Indices, "")
}

func clip(text string) string {
	if letters := []rune(text); len(letters) > maxLabel {
		return string(letters[:maxLabel-1]) + "…"
	}
	return text
}

// join adds an edge, or a label to the one that is there. A read of the same point needs none.
func (g *graph) join(from, to int, class, label string) {
	const mostLabels = 5
	k := slices.IndexFunc(g.Edges, func(e graphEdge) bool { return e.From == from && e.To == to })
	if k < 0 {
		k, g.Edges = len(g.Edges), append(g.Edges, graphEdge{From: from, To: to, Class: class})
	}
	switch e := &g.Edges[k]; {
	case strings.Trim(label, "[0 ]") == "" || slices.Contains(e.Lines, clip(label)):
	case len(e.Lines) < mostLabels:
		e.Lines = append(e.Lines, clip(label))
	default:
		e.Lines[mostLabels-1] = "…"
	}
}

func (g *graph) layOut() error {
	if len(g.Nodes)+len(g.Edges) > maxGraphSize {
		return fmt.Errorf("with %d nodes and %d edges it is too large to draw; `scandetect graph` prints it as DOT",
			len(g.Nodes), len(g.Edges))
	}
	in := dagro.DefaultLayoutInput()
	in.RankSep, in.NodeSep, in.EdgeSep, in.MarginX, in.MarginY = 40, 22, 14, 8, 8
	for k, node := range g.Nodes {
		in.Nodes = append(in.Nodes,
			dagro.LayoutNode{ID: strconv.Itoa(k), Parent: -1, Width: node.Width(), Height: node.Height()})
	}
	for _, e := range g.Edges {
		edge := dagro.NewLayoutEdge(e.From, e.To)
		if edge.LabelPos = "c"; e.Lines != nil {
			edge.Width, edge.Height = e.Width(), e.Height()
		}
		if e.From == e.To {
			edge.Width += 2 * loopWidth // the layout keeps this room beside the node
		}
		in.Edges = append(in.Edges, edge)
	}
	var out dagro.LayoutOutput
	if err := dagro.LayoutTyped(&in, &out); err != nil {
		return err
	}
	g.Width, g.Height = math.Ceil(out.Width), math.Ceil(out.Height)
	for k, at := range out.Nodes {
		g.Nodes[k].centre(at.X, at.Y)
	}
	for k, route := range out.Edges {
		e := &g.Edges[k]
		if e.From == e.To {
			e.loopAround(g.Nodes[e.From].box)
			g.Width = max(g.Width, e.X+e.Width())
		} else {
			e.Path = curve(route.Points)
			e.centre(route.X, route.Y)
		}
	}
	return nil
}

const loopWidth = 26

// loopAround routes an edge from a node to itself, on its right.
func (e *graphEdge) loopAround(node box) {
	x, y := node.X+node.Width(), node.Y+node.Height()/2
	e.Path = fmt.Sprintf("M%.0f %.0fc%d -16 %[3]d 32 0 16", x, y-8, loopWidth*4/3)
	e.centre(x+loopWidth+2+e.Width()/2, y)
}

// curve rounds the corners of a route.
func curve(points []dagro.Point) string {
	path := fmt.Sprintf("M%.0f %.0f", points[0].X, points[0].Y)
	for k := 1; k < len(points)-1; k++ {
		corner, end := points[k], points[k+1]
		if k < len(points)-2 {
			end = dagro.Point{X: (corner.X + end.X) / 2, Y: (corner.Y + end.Y) / 2}
		}
		path += fmt.Sprintf("Q%.0f %.0f %.0f %.0f", corner.X, corner.Y, end.X, end.Y)
	}
	if len(points) == 2 {
		path += fmt.Sprintf("L%.0f %.0f", points[1].X, points[1].Y)
	}
	return path
}

func (b box) Width() float64 {
	columns := 0
	for _, line := range b.Lines {
		columns = max(columns, uniseg.StringWidth(line))
	}
	return math.Ceil(columnWidth*float64(columns)) + 16
}

func (b box) Height() float64 { return float64(lineHeight*len(b.Lines)) + 10 }

func (b *box) centre(x, y float64) { b.X, b.Y = math.Round(x-b.Width()/2), math.Round(y-b.Height()/2) }
