package vectorize

import (
	"fmt"
	"slices"

	"github.com/scandetect/scandetect/internal/codegen/lir"
	"github.com/scandetect/scandetect/internal/codegen/vector"
	"github.com/scandetect/scandetect/internal/schedule"
	"github.com/scandetect/scandetect/lang/ir"
)

// GangPlan is the size of a gang.
type GangPlan struct {
	Target  lir.Target
	Vectors int
	Copies  int // iterations of the loop around the rows that are jammed in
}

// Gang is a kernel that runs a segment in several rows at once, with the step as written. So it has the bits of plain
// evaluation and needs no guard, whether or not the segment holds a scan. At step t, row r is at the column t - r*Skew.
//
// Its first inner loop takes the bulk of the steps. If there is a second, that takes the rest.
type Gang struct {
	Code    *lir.Kernel
	Plan    GangPlan
	Rows    int
	Pace    int  // the steps that one vector covers
	Reach   int  // the most steps that it looks back
	Cursors int  // the pointers that it sets up
	Whole   bool // it runs the points around the segment too
	Repeats bool // its last turn overlaps the one before, so it leaves no points
}

// Name describes it for a reader.
func (g *Gang) Name() string {
	name := fmt.Sprintf("gang, %d x %d", g.Plan.Vectors, g.Code.Lanes)
	if g.Plan.Copies > 1 {
		name += fmt.Sprintf(", jammed %d times", g.Plan.Copies)
	}
	return name
}

// gangWay says where the rows of a gang lie in its vectors.
type gangWay interface {
	kernel(b *Body, target lir.Target) *kernel

	// layOut returns the shape of the main loop, and the rows from each vector to the next.
	layOut(g *gang) (lanes shape, rowPitch int)

	// supply gives the values that come from other rows than the vector's own.
	supply(t *turn, e *ir.Expr, at offset) (vector.Value, bool)

	// relayed returns the reads from memory that pass from row to row.
	relayed(g *gang) []*ir.Expr

	repeats(g *gang) bool
}

type gang struct {
	k        *kernel
	body     *Body
	of       *schedule.Gang
	plan     GangPlan
	way      gangWay
	lanes    shape
	rowPitch int

	latest map[located]vector.Value // before and between its loops, what is carried
}

// Gang builds one for the rows of a loop, or returns nil if the plan cannot run them.
func (b *Body) Gang(rows schedule.Counter, p GangPlan) *Gang {
	if !b.canGang() {
		return nil
	}
	g := &gang{body: b, of: b.Line.Gang, plan: p, way: across{}, latest: map[located]vector.Value{}}
	if g.of.Along {
		g.way = along{}
	}
	g.k = g.way.kernel(b, p.Target)
	g.k.rows, g.k.skew, g.k.b.Repeats = rows, g.of.Skew, true
	if g.lanes, g.rowPitch = g.way.layOut(g); g.rows() > g.of.Most {
		return nil
	}
	built := &Gang{
		Plan: p, Rows: g.rows(), Pace: g.lanes.pitch, Reach: g.lanes.pitch,
		Whole: g.runsWholeRows(), Repeats: g.way.repeats(g),
	}
	g.remembered(func(_ *ir.Expr, at offset) { built.Reach = max(built.Reach, -at.step) })
	if built.Whole {
		r := g.open()
		g.loops(built)
		r.close()
	} else {
		g.takeOver()
		g.loops(built)
		g.handOn()
	}
	for _, cursors := range g.k.cursors {
		built.Cursors += len(cursors)
	}
	built.Code = g.k.b.Built()
	return built
}

// canGang reports whether every index, and so every address, moves evenly at each step.
func (b *Body) canGang() bool {
	touched := b.Values()
	for _, statement := range b.Statements {
		if statement.Store {
			touched = append(touched, resultOf(statement))
		}
	}
	return len(b.owner) == len(b.Statements) && !slices.ContainsFunc(ir.Nodes(touched...), func(e *ir.Expr) bool {
		_, forwarded := b.Line.Gang.Forwarded[e]
		if e.Op == ir.OpRead && b.Memory.Array(e.Name) != nil {
			if _, even := b.Memory.Read(e).Slope(b.Line.Depth, 1); !even {
				return true
			}
		}
		return (b.inRegister(e) || forwarded) && b.owner[e.Name] == nil || e.Op == ir.OpIndex && !e.Affine.Linear(b.Line.Depth)
	})
}

func (g *gang) rows() int { return g.plan.Vectors * g.k.b.Lanes / g.lanes.pitch }

// each calls visit for every vector at a step.
func (g *gang) each(step int, visit func(offset)) {
	for copy := range g.plan.Copies {
		for v := range g.plan.Vectors {
			visit(offset{copy, v * g.rowPitch, step})
		}
	}
}

// loads returns the reads that come from memory at each step, in every row.
func (g *gang) loads() []*ir.Expr {
	return slices.DeleteFunc(g.body.MemoryReads(g.body.Values()...), func(read *ir.Expr) bool {
		_, forwarded := g.of.Forwarded[read]
		return forwarded
	})
}

// remembered calls visit for each vector that passes from turn to turn.
func (g *gang) remembered(visit func(read *ir.Expr, at offset)) {
	back := func(read *ir.Expr, steps int) {
		for v := -(steps + g.lanes.pitch - 1) / g.lanes.pitch; v < 0; v++ {
			g.each(v*g.lanes.pitch, func(at offset) { visit(read, at) })
		}
	}
	for _, statement := range g.body.Statements {
		name := statement.Variable.Name
		steps := max(g.depth(name), g.of.Kept[name].Lag)
		for read, distance := range g.of.Forwarded {
			if read.Name == name {
				steps = max(steps, distance.Lag)
			}
		}
		back(g.body.results[name], steps)
	}
	for _, read := range g.way.relayed(g) {
		back(read, g.of.Skew)
	}
}

// depth returns how many values of a variable the line carries.
func (g *gang) depth(name string) int {
	if carried := g.body.Line.Carried(name); carried != nil {
		return carried.Depth
	}
	return 0
}

// single returns the shape of a turn of one vector for each row.
func (g *gang) single() shape {
	return shape{lane: g.lanes.lane, vectors: 1, pitch: g.lanes.pitch, advance: g.lanes.pitch}
}

// loops builds the inner loops. Pointers follow the first unless it transposes, and so has too many for registers.
func (g *gang) loops(built *Gang) {
	transposes := g.k.b.Unaligned
	bulk := lir.Loop{Span: lir.Fitting, Light: built.Whole && !transposes, Indexed: transposes}
	if built.Repeats {
		bulk.Span = lir.Overlapping
	}
	if g.loop(bulk, g.lanes); g.lanes.vectors > 1 {
		g.loop(lir.Loop{Span: lir.Leftover, Light: bulk.Light, Indexed: true}, g.single())
	}
}

func (g *gang) loop(loop lir.Loop, lanes shape) {
	t := g.k.newTurn(lanes)
	loop.Step = lanes.advance
	t.enter = func(hint string, e *ir.Expr, at offset) *vector.Carried {
		if value, ok := g.latest[located{e, at}]; ok {
			return t.b.Carry(hint, value)
		}
		return t.b.Carry(hint, t.firstRamp(e, at))
	}
	t.supply = func(e *ir.Expr, at offset) (vector.Value, bool) {
		if distance, forwarded := g.of.Forwarded[e]; forwarded {
			return t.variable(e.Name, offset{at.copy, at.row - distance.Rows, at.step - distance.Lag}), true
		}
		return g.way.supply(t, e, at)
	}
	t.b.Repeat(&loop, func() {
		g.remembered(func(read *ir.Expr, at offset) { t.remember(read, at) })
		for v := range lanes.vectors {
			g.each(lanes.at(v).step, func(at offset) {
				for _, statement := range g.body.Statements {
					t.variable(statement.Variable.Name, at)
				}
			})
		}
		t.complete()
		store(g.writes(t))
	})
	for _, key := range t.order {
		g.latest[key] = t.carried[key].Final()
	}
}

// writes returns the stores of a turn. Of some variables, only the last rows go to memory there.
func (g *gang) writes(t *turn) (all []write) {
	for _, statement := range g.body.Statements {
		if name := statement.Variable.Name; statement.Store {
			kept, partly := g.of.Kept[name]
			g.each(0, func(at offset) {
				all = append(all, slices.DeleteFunc(t.resultWrites(name, at), func(w write) bool {
					return partly && w.last < g.rows()-kept.Rows
				})...)
			})
		}
	}
	return all
}
