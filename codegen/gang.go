package codegen

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/scandetect/scandetect/codegen/internal/gotext"
	"github.com/scandetect/scandetect/codegen/internal/vector"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
	"github.com/scandetect/scandetect/schedule"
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

// turn is one turn of a gang's loop.
type turn struct {
	repeat *vector.Repeat
	steps  int
	values map[laneExpr]vector.Value
	tiles  map[*ir.Expr][]vector.Value // transposed, by the read at the first row and step

	// Pointers follow the loop if they are few enough for registers. Otherwise each access adds the step to its cursor.
	moves  bool
	moving []mover
}

// gangPlan is the shape of a gang.
type gangPlan struct {
	target  vector.Target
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

// eachVector calls visit for every vector that covers the steps from one up to another, which are multiples of the pace.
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
	if g.whole {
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

// remembered calls visit for each vector that passes from turn to turn.
func (g *gang) remembered(visit func(read *ir.Expr, at lanes)) {
	back := func(read *ir.Expr, steps int) {
		g.eachVector(-(steps+g.pace()-1)/g.pace()*g.pace(), 0, func(at lanes) { visit(read, at) })
	}
	for _, statement := range g.body {
		name := statement.Variable.Name
		steps := max(len(g.carry.fields[name]), g.Kept[name].Lag)
		for read, distance := range g.Forwarded {
			if read.Name == name {
				steps = max(steps, distance.Lag)
			}
		}
		back(g.result(statement), steps)
	}
	for _, read := range g.loads() {
		if g.layoutOf(read, false) == relayed {
			back(read, g.Skew)
		}
	}
}

// sweep builds a loop that takes that many steps in a turn.
func (g *gang) sweep(steps int) *turn {
	t := &turn{steps: steps, values: map[laneExpr]vector.Value{}, tiles: map[*ir.Expr][]vector.Value{}}
	t.moves = g.bulk == nil && !g.transposes()
	carried := map[laneExpr]*vector.Carried{}
	var order []laneExpr
	carry := func(e *ir.Expr, at lanes, first vector.Value) {
		key := laneExpr{e, at}
		carried[key], order = g.b.Carry(cmp.Or(e.Name, "index")+"Before", first), append(order, key)
		t.values[key] = carried[key].Now
	}
	g.turn = t
	t.repeat = g.b.Loop(func(w, body *gotext.Writer) { g.writeLoop(t, w, body) }, func() {
		g.remembered(func(read *ir.Expr, at lanes) { carry(read, at, g.latest[laneExpr{read, at}]) })
		for _, e := range ir.Nodes(schedule.Values(g.body)...) {
			if g.varies(e) && g.isRamp(e) && e.Type.Bits() <= g.gangLaneBits() {
				g.each(-g.pace(), func(at lanes) {
					if _, counting := g.latest[laneExpr{e, at}]; !counting {
						g.latest[laneExpr{e, at}] = g.assemble(e, at)
					}
					carry(e, at, g.latest[laneExpr{e, at}])
				})
			}
		}
		g.eachVector(0, steps, func(at lanes) {
			for _, statement := range g.body {
				g.value(g.result(statement), at)
			}
		})
		for _, key := range order {
			carried[key].Then(g.value(key.e, lanes{key.copy, key.vector, key.step + steps}))
		}
		g.storeTurn()
	})
	for _, key := range order {
		g.latest[key] = carried[key].Final()
	}
	g.turn = nil
	return t
}

// result returns the read that stands for the value of a statement at its own point.
func (g *gang) result(statement *schedule.Statement) *ir.Expr {
	return ir.Read(statement.Variable.Name, statement.Variable.Type, statement.Point...)
}

// value returns an expression in the lanes of a vector.
func (g *gang) value(e *ir.Expr, at lanes) vector.Value {
	known, ok := g.values[laneExpr{e, at}]
	if !ok {
		if known = g.compute(e, at); e.Op == ir.OpRead {
			known = known.Named(e.Name)
		}
		g.values[laneExpr{e, at}] = known
	}
	return known
}

func (g *gang) compute(e *ir.Expr, at lanes) vector.Value {
	lag, inRegister := g.segment.Registers[e]
	distance, forwarded := g.Forwarded[e]
	owner := g.owner[e.Name]
	switch {
	case at.vector < 0 && g.Along:
		return g.fetch(e, at)
	case at.step%g.pace() != 0:
		behind := -at.step % g.pace()
		before, after := lanes{at.copy, at.vector, at.step + behind - g.pace()}, lanes{at.copy, at.vector, at.step + behind}
		return g.b.Shuffle(g.value(e, before), g.value(e, after), func(lane int) int { return g.pace() - behind + lane })
	case at.vector < 0:
		return g.below(e, at, lanes{at.copy, at.vector + g.vectors, at.step})
	case owner != nil && e == g.result(owner):
		return g.value(owner.Value, at)
	case inRegister:
		return g.value(g.result(owner), lanes{at.copy, at.vector, at.step - lag})
	case forwarded:
		return g.value(g.result(owner), lanes{at.copy, at.vector - distance.Rows, at.step - distance.Lag})
	case !g.varies(e):
		return g.assemble(e, lanes{at.copy, at.vector, 0})
	case g.isRamp(e):
		slope := ir.Nodes(e)[0].Affine.Coeff(g.line.Depth) * g.line.Sign()
		return g.b.Binary(ir.OpAdd, g.value(e, lanes{at.copy, at.vector, at.step - g.pace()}), g.b.Splat(ir.Number(e.Type, slope*int64(g.pace()))))
	case e.Op == ir.OpRead:
		return g.load(e, at)
	}
	args := make([]vector.Value, len(e.Args))
	for k, arg := range e.Args {
		args[k] = g.value(arg, at)
	}
	return g.b.Apply(e, args...)
}

// below returns a read whose first lane comes from memory, and whose others are those of another vector, one lane on.
func (g *gang) below(read *ir.Expr, at, others lanes) vector.Value {
	first := g.loadOne(read, at, 0)
	if g.b.Lanes == 1 {
		return first
	}
	return g.b.ShiftIn(first, g.value(read, others))
}

// assemble computes an expression before the loop, in scalar code for each lane.
func (g *gang) assemble(e *ir.Expr, at lanes) vector.Value {
	scalars := make([]*ir.Expr, g.b.Lanes)
	for lane := range scalars {
		scalars[lane] = g.moved(e, at, lane)
	}
	// The ends determine the rest.
	key := [2]*ir.Expr{scalars[0], scalars[len(scalars)-1]}
	if _, known := g.assembled[key]; !known {
		g.assembled[key] = g.b.Assemble(scalars)
	}
	return g.assembled[key]
}

// takeOver starts from what the rows have computed on their own.
func (g *gang) takeOver() {
	g.remembered(func(read *ir.Expr, at lanes) {
		first := make([]*ir.Expr, g.b.Lanes)
		for lane := range first {
			first[lane] = g.before(read, at, lane)
		}
		g.latest[laneExpr{read, at}] = g.b.Assemble(first)
	})
}

// before returns one lane of a read at a step before the first. Only what some lane will ask for is sure to exist.
func (g *gang) before(read *ir.Expr, at lanes, lane int) *ir.Expr {
	row, lag, owner := g.row(at.vector, lane), -g.stepOf(at, lane), g.owner[read.Name]
	computed := owner != nil && read == g.result(owner)
	inMemory := !computed && row+1 < g.rows()
	for other, distance := range g.Forwarded {
		inMemory = inMemory || computed && other.Name == read.Name && distance.Lag >= lag && row+distance.Rows < g.rows()
	}
	switch fields := g.carry.fields[read.Name]; {
	case inMemory:
		return g.moved(read, at, lane)
	case computed && lag <= len(fields):
		slot := ir.Hole(ir.State, len(g.inputs), read.Type)
		g.inputs[slot] = g.carryField(at, lane, fields[lag-1])
		return slot
	}
	return ir.Const(read.Type, 0)
}

func (g *gang) carryField(at lanes, lane int, field string) string {
	return fmt.Sprintf("carries[%d].%s", at.copy*g.rows()+g.row(at.vector, lane), field)
}

// handOn asks for each row's carry after the loop, and for the last points of the rows that were not stored.
func (g *gang) handOn() {
	g.remembered(func(read *ir.Expr, at lanes) {
		if owner := g.owner[read.Name]; owner == nil || read != g.result(owner) {
			return
		}
		fields, kept := g.carry.fields[read.Name], g.Kept[read.Name]
		for lane := range g.b.Lanes {
			hand := func(target string) {
				g.outputs = append(g.outputs, output{target, g.b.Extract(g.latest[laneExpr{read, at}], lane)})
			}
			lag := -g.stepOf(at, lane)
			if lag <= len(fields) {
				hand(g.carryField(at, lane, fields[lag-1]))
			}
			if lag <= kept.Lag && g.row(at.vector, lane) < g.rows()-kept.Rows {
				hand(g.address(g.moved(read, at, lane)).cell(g.indices()))
			}
		}
	})
}

// repeats reports whether computing a point twice does no harm, unless an output is in the place of an input. The last
// turn can then overlap the one before.
func (g *gang) repeats() bool {
	return g.Along && len(g.Forwarded) == 0 && g.Skew == 0 && len(g.Kept) == 0 && !slices.ContainsFunc(ir.Nodes(schedule.Values(g.body)...), func(e *ir.Expr) bool {
		_, inRegister := g.segment.Registers[e]
		return g.varies(e) && g.isRamp(e) && g.counts(e) || e.Op == ir.OpRead && !inRegister && g.mayOverwrite(e)
	})
}

// counts reports whether an index is used as a number.
func (g *gang) counts(index *ir.Expr) bool {
	values := schedule.Values(g.body)
	return slices.Contains(values, index) || slices.ContainsFunc(ir.Nodes(values...), func(e *ir.Expr) bool {
		return e.Op != ir.OpRead && slices.Contains(e.Args, index)
	})
}

// mayOverwrite reports whether the gang stores into cells that a read of the same variable could reach.
func (g *gang) mayOverwrite(read *ir.Expr) bool {
	owner := g.owner[read.Name]
	if owner == nil || !owner.Store {
		return false
	}
	point, _ := read.Point()
	for k, fold := range g.frame.arrays[read.Name].Fold {
		// An index of an outer loop can keep the two apart.
		apart, constant := point[k].Sub(owner.Point[k]).AsConst()
		if constant && point[k].Depth() <= g.loop.Depth && apart != 0 && (fold == 0 || apart%fold != 0) {
			return false
		}
	}
	return true
}

// reach returns the most steps that the gang looks back.
func (g *gang) reach() (steps int) {
	steps = g.pace()
	g.remembered(func(_ *ir.Expr, at lanes) { steps = max(steps, -at.step) })
	return steps
}

// writeLoop writes one of the loops around its body.
func (g *gang) writeLoop(t *turn, w, body *gotext.Writer) {
	if !t.moves {
		first, left := "0", fmt.Sprintf("%s <= steps-%d", g.done, t.steps)
		if t == g.rest {
			first, left = fmt.Sprintf("steps &^ %d", g.bulk.steps-1), g.done+" < steps"
		}
		w.Block(fmt.Sprintf("for %[1]s := %[2]s; %[3]s; %[1]s += %[4]d", g.done, first, left, t.steps), func() { w.Append(body) })
		return
	}
	// The pointers move only if there is another turn, so that they never leave their arrays.
	ahead, last := gotext.Int(t.steps), fmt.Sprintf("%s < %d", g.done, t.steps)
	advance := func(stride string) string { return scaled(t.steps, stride) }
	if g.repeats() {
		ahead, last = g.scope.Name("ahead"), g.done+" == 0"
		advance = func(stride string) string { return product(ahead, stride) }
	}
	var pointers, starts, nexts []string
	for _, m := range t.moving {
		if gotext.Mentions(body.String(), m.name) {
			pointers, starts = append(pointers, m.name), append(starts, m.start)
			nexts = append(nexts, gotext.Call("scan.At", m.name, advance(m.stride)))
		}
	}
	w.If(fmt.Sprintf("%s := steps - %d; %[1]s >= 0", g.done, t.steps), func() {
		w.Assign(pointers, ":=", starts)
		w.Block("for", func() {
			w.Append(body)
			if w.If(last, func() { w.Line("break") }); g.repeats() {
				w.Line(fmt.Sprintf("%s := min(%s, %d)", ahead, g.done, t.steps))
			}
			w.Assign(append(pointers, g.done), "=", append(nexts, g.done+" - "+ahead))
		})
	})
}

// print writes the body of a function that runs the columns from lo up to hi of the first row, and as many of the rest.
func (g *gang) print(w *gotext.Writer) {
	var prelude, pointers, results gotext.Writer
	scalar := g.frame.scalar(&prelude, g.scope, g.counters)
	for slot, field := range g.inputs {
		scalar.Know(slot, gotext.Atom(field))
	}
	text := g.b.Print(vector.Context{Scalar: scalar, Table: g.constant})
	for _, output := range g.outputs {
		results.Line(output.field, " = ", text.Result(output.result))
	}
	g.declareCursors(&pointers, text.During.String())
	loop := func() {
		w.Append(&text.Before)
		w.Append(&text.During)
		w.Append(&text.After)
	}
	usesCounter := func(parts ...*gotext.Writer) bool {
		return slices.ContainsFunc(parts, func(part *gotext.Writer) bool { return gotext.Mentions(part.String(), g.counter()) })
	}
	if usesCounter(&prelude, &pointers, &text.Before, &results) {
		w.Line(g.counter(), " := ", g.firstPoint())
	}
	w.Append(&prelude)
	w.Append(&pointers)
	if gotext.Mentions(text.During.String(), "steps") {
		w.Line("steps := hi - lo")
	}
	if g.target == vector.Portable {
		loop()
	} else {
		w.Line("scan.Apart(func() {")
		loop()
		w.Line("})")
	}
	if usesCounter(&results) {
		w.Line(g.counter(), " += ", map[bool]string{false: "hi - lo", true: "lo - hi"}[g.line.Backward])
	}
	w.Append(&results)
}
