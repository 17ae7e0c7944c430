package codegen

import (
	"github.com/scandetect/scandetect/codegen/internal/lir"
	"github.com/scandetect/scandetect/codegen/internal/vector"
	"github.com/scandetect/scandetect/internal/gotext"
	"github.com/scandetect/scandetect/internal/schedule"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// gang builds the loop that runs a segment in several rows at once, each in a lane, with the step as written. So it
// has the bits of plain evaluation and needs no guard, whether or not the segment holds a scan.
//
// At step t, row r is at the column t - r*Skew. A value of an earlier row comes from a neighbouring lane. If the gang
// runs Along, each vector is one row instead, and takes as many steps at once as it has lanes.
type gang struct {
	*kernel
	*schedule.Gang
	gangPlan
	loop  *schedule.Loop
	b     *vector.Builder
	scope *gotext.Scope
	whole bool // it runs the rest of its rows too

	latest     map[laneExpr]vector.Value // before and between its loops, what is remembered
	bulk, rest *turn                     // its loops; the second takes the steps that do not fill a turn of the first
	*turn                                // the one being built
	held       map[lanes]registers       // outside the loops, if it is whole
	assembled  map[[2]*ir.Expr]vector.Value
	cursors

	inputs  map[*ir.Expr]string // the Go for each slot that stands for a part of a row's carry
	outputs []output
}

// gangPlan is the shape of a gang.
type gangPlan struct {
	target  lir.Target
	vectors int
	copies  int // iterations of the loop around the rows that are jammed in
}

// lanes names one vector of a gang at one step. Negative steps are in an earlier turn, and in negative vectors the
// first lane is a row before the gang.
type lanes struct{ copy, vector, step int }

type laneExpr struct {
	e *ir.Expr
	lanes
}

func (k *kernel) newGang(loop *schedule.Loop, p gangPlan) *gang {
	g := &gang{
		kernel: k, Gang: k.line.Gang, gangPlan: p, loop: loop, scope: k.detached(nil).scope,
		b: vector.NewBuilder(p.target, k.gangLaneBits(), k.line.Gang.Along && k.line.Backward), whole: k.runsWholeRows(),
		latest: map[laneExpr]vector.Value{}, inputs: map[*ir.Expr]string{}, assembled: map[[2]*ir.Expr]vector.Value{},
	}
	g.b.Repeats = true
	g.cursors = cursors{
		done:   g.scope.Name("step"),
		tables: map[*array][]*cursor{}, names: map[*array]string{}, strides: map[string]string{},
	}
	return g
}

func (k *kernel) gangLaneBits() int {
	const narrowest = 32 // more lanes would make a transposed tile too large
	if k.line.Gang.Along {
		return k.widestType(nil)
	}
	return max(k.widestType(nil), narrowest)
}

func (g *gang) rows() int { return g.vectors * g.b.Lanes / g.pace() }

// pace returns the steps that one vector covers.
func (g *gang) pace() int {
	if g.Along {
		return g.b.Lanes
	}
	return 1
}

// eachVector calls visit for every vector from one step up to another, which are multiples of the pace.
func (g *gang) eachVector(from, to int, visit func(lanes)) {
	for step := from; step < to; step += g.pace() {
		g.each(step, visit)
	}
}

// stepOf returns the step of one lane.
func (g *gang) stepOf(at lanes, lane int) int { return at.step + lane%g.pace() }

// interleaved reports whether neighbouring rows are in the same lane of neighbouring vectors. Only the first vector
// then needs a shuffle to see the rows before it.
func (g *gang) interleaved() bool { return g.Skew > 0 || len(g.Forwarded) > 0 }

func (g *gang) row(v, lane int) int {
	if g.Along {
		return v
	} else if g.interleaved() {
		return lane*g.vectors + v
	}
	return v*g.b.Lanes + lane
}

// point returns the counters of one lane, given those of the first row at the first step.
func (g *gang) point(at lanes, lane int) []poly.Expr {
	row := g.row(at.vector, lane)
	point := g.line.Back(g.Skew*row - g.stepOf(at, lane))
	point[g.loop.Depth] = point[g.loop.Depth].Plus(int64(row) * g.loop.Sign())
	if at.copy > 0 {
		point[g.loop.Depth-1] = point[g.loop.Depth-1].Plus(int64(at.copy))
	}
	return point
}

func (g *gang) moved(e *ir.Expr, at lanes, lane int) *ir.Expr { return ir.Mover(g.point(at, lane))(e) }

// each calls visit for every vector at a step.
func (g *gang) each(step int, visit func(lanes)) {
	for copy := range g.copies {
		for v := range g.vectors {
			visit(lanes{copy, v, step})
		}
	}
}

// build reports whether the target can run the gang.
func (g *gang) build() bool {
	steps, ok := g.stepsInTurn()
	if !ok {
		return false
	}
	if g.b.Unaligned = g.transposes(); g.whole {
		g.open()
	} else {
		g.takeOver()
	}
	if g.bulk = g.sweep(steps); steps > g.pace() {
		g.rest = g.sweep(1)
	}
	if g.whole {
		g.close()
	} else {
		g.handOn()
	}
	return true
}

// result returns the read that stands for the value of a statement at its own point.
func (g *gang) result(statement *schedule.Statement) *ir.Expr {
	return ir.Read(statement.Variable.Name, statement.Variable.Type, statement.Point...)
}
