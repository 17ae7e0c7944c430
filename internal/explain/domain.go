package explain

// A picture of each domain: its points, the dependences among them, its scans and its tiles.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/scandetect/scandetect/detect"
	"github.com/scandetect/scandetect/internal/compiler"
	"github.com/scandetect/scandetect/internal/data"
	"github.com/scandetect/scandetect/internal/depend"
	"github.com/scandetect/scandetect/internal/schedule"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

const (
	maxPictures = 48
	maxSide     = 9 // points
	hues        = 5 // that page.css has for branches

	tileRows, tileColumns = 3, 3 // real tiles are far larger than a picture
)

type domains struct {
	Params   string
	Pictures []*picture
	LeftOut  int
}

// picture shows a variable over two of its indices at most.
type picture struct {
	Name, Domain string
	Notes        []string
	Branches     []branchKey
	plane
}

// branchKey explains the colour of some points.
type branchKey struct {
	Hue                   int
	Name, Where, Operator string
	Reads                 []string // its distances on a cycle
	Line, TimeBase        int
	InOrder               bool
}

// painter holds what the pictures of one system share.
type painter struct {
	*instance
	sys      *ir.System
	schedule *schedule.Schedule // nil if there is none
	nodes    map[*ir.Variable][]*depend.Node
	cycleOf  cycleMap
	tiled    map[*ir.Branch][]tiledStatement
}

type tiledStatement struct {
	*schedule.Statement
	loop *schedule.Loop
}

// drawDomains draws the arrays that a program computes, or a detected system if the program is nil.
func drawDomains(sys *ir.System, program *compiler.Program) domains {
	p := &painter{sys: sys, nodes: map[*ir.Variable][]*depend.Node{}, tiled: map[*ir.Branch][]tiledStatement{}}
	if program != nil {
		p.schedule, p.sys = program.Schedule, program.Schedule.System
		p.findTiles(p.schedule.Root)
	}
	flow := depend.NewGraph(p.sys)
	p.instance, p.cycleOf = newInstance(flow, smallParams(p.sys, flow)), cycles(flow)
	for _, node := range flow.Nodes {
		p.nodes[node.Variable] = append(p.nodes[node.Variable], node)
	}

	var cyclic, others []*ir.Variable
	detected := sys.ByName()
	for _, v := range p.sys.Variables {
		switch {
		case len(v.Indices) == 0 || p.nodes[v] == nil:
		case program != nil && program.AsWritten != nil && detected[v.Name] == nil: // it only checks the rounding
		case slices.ContainsFunc(p.nodes[v], func(node *depend.Node) bool { return p.cycleOf[node] != nil }):
			cyclic = append(cyclic, v)
		default:
			others = append(others, v)
		}
	}
	arrays := slices.Concat(cyclic, others)
	d := domains{Params: data.FormatParams(p.sys, p.params), LeftOut: max(len(arrays)-maxPictures, 0)}
	for _, v := range arrays[:len(arrays)-d.LeftOut] {
		d.Pictures = append(d.Pictures, p.draw(v))
	}
	return d
}

// findTiles notes the outermost tiled loop around each statement.
func (p *painter) findTiles(nodes []schedule.Node) {
	for _, node := range nodes {
		if loop, ok := node.(*schedule.Loop); ok && loop.Tiling == nil {
			p.findTiles(loop.Body)
		} else if ok {
			for s := range loop.Statements() {
				branch := s.Variable.Branches[s.Branch]
				p.tiled[branch] = append(p.tiled[branch], tiledStatement{s, loop})
			}
		}
	}
}

func (p *painter) draw(v *ir.Variable) *picture {
	pic := &picture{Name: v.Name, Domain: v.Domain.Format(v.Indices)}
	for k, node := range p.nodes[v] {
		pic.Branches = append(pic.Branches, p.key(node, k%hues))
	}
	// The last index runs across. Down runs the one that shows the most.
	view := p.newSlice(v, len(v.Indices)-2)
	pic.plane = p.paint(view)
	for down := len(v.Indices) - 3; down >= 0; down-- {
		other := p.newSlice(v, down)
		if plane := p.paint(other); plane.interest() > pic.interest() {
			view, pic.plane = other, plane
		}
	}
	pic.Notes = view.notes()
	switch {
	case pic.Points == nil:
		pic.Notes = append(pic.Notes, "it has no points here at these sizes")
	case p.exhausted():
		pic.Notes = append(pic.Notes, "too large to count its steps")
		for k := range pic.Points {
			pic.Points[k].Step = 0
		}
	}
	if pic.Tiles != nil {
		pic.Notes = append(pic.Notes, "tiles are not to scale")
	}
	return pic
}

func (p *painter) key(node *depend.Node, hue int) branchKey {
	key := branchKey{Hue: hue, Name: node.String(), Where: condition(p.sys, node), Line: lineOf(node)}
	if r := branchOf(node).Recurrence; r != nil {
		key.Operator = r.Operator
	}
	if p.schedule != nil {
		key.TimeBase = p.schedule.TimeBase(node.Variable.Name, node.Branch)
	}
	for _, dep := range p.reads[node] {
		if label := clip(detect.Label(dep)); p.cycleOf.holds(dep) && !slices.Contains(key.Reads, label) {
			key.Reads = append(key.Reads, label)
		}
	}
	key.InOrder = key.Reads != nil && key.Operator == ""
	return key
}

// slice is a window on a variable, in which all but one or two indices are fixed.
type slice struct {
	variable      *ir.Variable
	down, across  int     // positions among the indices; down is -1 if there is only one
	origin        []int64 // the point at the top left
	rows, columns int
	isCut         bool
}

func (p *painter) newSlice(v *ir.Variable, down int) slice {
	s := slice{variable: v, down: down, across: len(v.Indices) - 1, rows: 1}
	for k, bounds := range v.Domain.Box() {
		lo, hi := bounds.Eval(nil, p.params)
		side := int(min(max(hi-lo+1, 0), maxSide))
		switch k {
		case s.down:
			s.rows = side
		case s.across:
			s.columns = side
		default:
			lo, hi = lo+(hi-lo+1)/2, lo
		}
		s.origin, s.isCut = append(s.origin, lo), s.isCut || hi-lo >= maxSide
	}
	return s
}

func (s slice) point(at cell) []int64 {
	point := slices.Clone(s.origin)
	if point[s.across] += int64(at.column); s.down >= 0 {
		point[s.down] += int64(at.row)
	}
	return point
}

// cell returns where a point is drawn, if it is.
func (s slice) cell(point []int64) (at cell, shown bool) {
	if len(point) != len(s.origin) {
		return at, false
	}
	if at.column = int(point[s.across] - s.origin[s.across]); s.down >= 0 {
		at.row = int(point[s.down] - s.origin[s.down])
	}
	within := at.row >= 0 && at.row < s.rows && at.column >= 0 && at.column < s.columns
	return at, within && slices.Equal(s.point(at), point)
}

func (s slice) notes() (notes []string) {
	for k, name := range s.variable.Indices {
		if k != s.down && k != s.across {
			notes = append(notes, fmt.Sprintf("at %s = %d", name, s.origin[k]))
		}
	}
	if s.isCut {
		notes = append(notes, "only its first points")
	}
	return notes
}

func (p *painter) paint(view slice) plane {
	v, drawing := view.variable, newPlane(view)
	tiles := map[cell]tile{}
	var far []link // the long or possible arrows of the point that has the most; all of them would hide one another
	for row := range view.rows {
		for column := range view.columns {
			at := cell{row, column}
			point := view.point(at)
			k := slices.IndexFunc(p.nodes[v],
				func(node *depend.Node) bool { return node.Domain.Contains(point, p.params) })
			if k < 0 {
				continue
			}
			node := p.nodes[v][k]
			drawing.addPoint(at, k%hues, p.step(node, point), v.Name+strings.ReplaceAll(fmt.Sprint(point), " ", ", "))
			if t, ok := p.tileOf(node, point); ok {
				tiles[at] = t
			}
			var own []link
			for _, l := range p.links(view, node, at) {
				if l.kind == scanning || l.kind == fixed && l.isShort() {
					drawing.addArrow(l)
				} else {
					own = append(own, l)
				}
			}
			if len(own) >= len(far) {
				far = own
			}
		}
	}
	for _, l := range far {
		drawing.addArrow(l)
	}
	drawing.addTiles(tiles)
	return drawing
}

// links returns the arrows into a point, from its own variable and from the others on its cycle.
func (p *painter) links(view slice, node *depend.Node, at cell) (links []link) {
	point := view.point(at)
	add := func(source []int64, kind linkKind) {
		from, shown := view.cell(source)
		if shown && from != at && !slices.ContainsFunc(links, func(l link) bool { return l.from == from }) {
			links = append(links, link{from, at, kind})
		}
	}
	if r := branchOf(node).Recurrence; r != nil {
		var back []poly.Expr
		for k, distance := range r.Directions[len(r.Directions)-1] {
			back = append(back, poly.Dim(k).Sub(distance))
		}
		if source := p.eval(back, point); len(source) == len(point) && node.Variable.Domain.Contains(source, p.params) {
			add(source, scanning)
		}
	}
	for _, dep := range p.reads[node] {
		if dep.Writer.Variable == node.Variable || p.cycleOf.holds(dep) {
			kind := fixed
			if dep.Where.Dims() > len(point) {
				kind = possible
			}
			for _, source := range p.sources(dep, point) {
				add(source, kind)
			}
		}
	}
	return links
}

// tileOf cuts a tiled loop as the generated code does, but small.
func (p *painter) tileOf(node *depend.Node, point []int64) (tile, bool) {
	for _, s := range p.tiled[branchOf(node)] {
		counters := p.eval(s.Counters(), point)
		if len(counters) < s.loop.Depth+2 || !s.Domain.Contains(counters, p.params) {
			continue
		}
		row, column := s.loop.Sign()*counters[s.loop.Depth], counters[s.loop.Depth+1]
		switch inner := s.loop.Stages()[0].Inner.(type) {
		case *schedule.Loop:
			column *= inner.Sign()
		case *schedule.Line:
			column *= inner.Sign()
		}
		cut := func(position, side int64) int64 { return poly.Const(position).FloorDiv(side).Constant() }
		return tile{cut(row, tileRows), cut(column+int64(s.loop.Tiling.Skew)*row, tileColumns)}, true
	}
	return tile{}, false
}
