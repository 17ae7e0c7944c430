package codegen

import (
	"slices"

	"github.com/scandetect/scandetect/codegen/internal/vector"
	"github.com/scandetect/scandetect/internal/schedule"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// This file lets a gang run the points around its segment too, so that short rows never leave the lanes.

// runsWholeRows reports whether the kernel's gangs take the rim of their rows.
func (k *kernel) runsWholeRows() bool {
	rim := k.line.Gang.Rim
	if rim == nil {
		return false
	}
	statements := slices.Clone(rim.After)
	for _, point := range slices.Concat(rim.Opening, rim.Closing) {
		statements = append(statements, point.Body...)
	}
	tooWide := func(e *ir.Expr) bool { return e.Type.Bits() > k.gangLaneBits() }
	values := schedule.Values(statements)
	return !slices.ContainsFunc(values, tooWide) && !slices.ContainsFunc(ir.Nodes(values...), func(e *ir.Expr) bool {
		return e.Op != ir.OpRead && !isIndex(e) && slices.ContainsFunc(e.Args, tooWide)
	})
}

func isIndex(e *ir.Expr) bool {
	return e.Op == ir.OpIndex || e.Op == ir.OpConvert && e.Args[0].Op == ir.OpIndex
}

// registers holds the latest values of each carried variable in one vector of rows, the newest first.
type registers map[string][]vector.Value

// open runs the points before the segment.
func (g *gang) open() {
	g.held = map[lanes]registers{}
	g.each(0, func(at lanes) {
		g.held[at] = registers{}
		for _, carried := range g.line.Carry {
			none := g.b.Splat(ir.Const(carried.Variable.Type, 0))
			g.held[at][carried.Variable.Name] = slices.Repeat([]vector.Value{none}, carried.Depth)
		}
	})
	g.points(g.Rim.Opening)
	g.remembered(func(read *ir.Expr, at lanes) {
		g.latest[laneExpr{read, at}] = g.held[lanes{at.copy, at.vector, 0}][read.Name][-at.step-1]
	})
}

// close runs the points after the segment, and the statements after the line.
func (g *gang) close() {
	g.remembered(func(read *ir.Expr, at lanes) {
		g.held[lanes{at.copy, at.vector, 0}][read.Name][-at.step-1] = g.latest[laneExpr{read, at}]
	})
	g.points(g.Rim.Closing)
	var writes []write
	g.each(0, func(at lanes) {
		held, known := g.held[at], map[*ir.Expr]vector.Value{}
		for _, statement := range g.Rim.Last {
			writes = append(writes, g.writes(g.result(statement), at, held[statement.Variable.Name][:1])...)
		}
		for _, statement := range g.Rim.After {
			for _, read := range ir.Reads(statement.Value) {
				if g.Rim.Direct[read] {
					known[read] = held[read.Name][0]
				}
			}
			name := statement.Variable.Name
			held[name] = []vector.Value{g.once(statement.Value, at, known, func(e *ir.Expr) *ir.Expr { return e })}
			if statement.Store && !g.Rim.Transient[name] {
				writes = append(writes, g.writes(g.result(statement), at, held[name])...)
			}
		}
	})
	g.store(writes)
}

func (g *gang) points(points []schedule.Point) {
	for _, point := range points {
		fix := ir.Mover(append(poly.Identity(g.line.Depth), point.Counter))
		var writes []write
		g.each(0, func(at lanes) {
			held, known, now := g.held[at], map[*ir.Expr]vector.Value{}, map[string]vector.Value{}
			for _, statement := range usedStatements(g.line, point.Segment) {
				for _, read := range ir.Reads(statement.Value) {
					if lag, inRegister := point.Registers[read]; lag > 0 {
						known[read] = held[read.Name][lag-1]
					} else if inRegister {
						known[read] = now[read.Name]
					}
				}
				value := g.once(statement.Value, at, known, fix)
				if now[statement.Variable.Name] = value; statement.Store {
					writes = append(writes, g.writes(fix(g.result(statement)), at, []vector.Value{value})...)
				}
			}
			for name, values := range held {
				copy(values[1:], values)
				if value, computed := now[name]; computed {
					values[0] = value
				}
			}
		})
		g.store(writes)
	}
}

// once builds an expression outside the loops. Fix puts a leaf at the point that is meant.
func (g *gang) once(e *ir.Expr, at lanes, known map[*ir.Expr]vector.Value, fix func(*ir.Expr) *ir.Expr) vector.Value {
	if value, ok := known[e]; ok {
		return value
	}
	switch _, constant := e.Constant(); {
	case constant || isIndex(e):
		known[e] = g.assemble(fix(e), at)
	case e.Op == ir.OpRead:
		known[e] = g.fetch(fix(e), at)
	default:
		args := make([]vector.Value, len(e.Args))
		for k, arg := range e.Args {
			args[k] = g.once(arg, at, known, fix)
		}
		known[e] = g.b.Apply(e, args...)
	}
	return known[e]
}
