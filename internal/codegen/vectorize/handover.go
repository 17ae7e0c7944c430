package vectorize

// Values that pass between a gang and the rows that run on their own before and after it.

import (
	"github.com/scandetect/scandetect/internal/codegen/lir"
	"github.com/scandetect/scandetect/lang/ir"
)

// takeOver starts from what the rows have computed on their own.
func (g *gang) takeOver() {
	g.remembered(func(read *ir.Expr, at offset) {
		g.latest[located{read, at}] = g.k.byLane(at, g.lanes.lane, func(point offset) *ir.Expr { return g.before(read, point) })
	})
}

// before returns a read at a step before the first. Only what some lane will ask for is sure to exist.
func (g *gang) before(read *ir.Expr, point offset) *ir.Expr {
	lag, computed := -point.step, read == g.body.results[read.Name]
	inMemory := !computed && point.row+1 < g.rows()
	for other, distance := range g.of.Forwarded {
		inMemory = inMemory || computed && other.Name == read.Name && distance.Lag >= lag && point.row+distance.Rows < g.rows()
	}
	switch {
	case inMemory:
		return g.k.moved(read, point)
	case computed && lag <= g.depth(read.Name):
		return g.k.b.Input(g.carriedAt(read.Name, point), read.Type)
	}
	return ir.Const(read.Type, 0)
}

func (g *gang) carriedAt(name string, point offset) lir.Port {
	return lir.Port{Kind: lir.Carried, Variable: name, Part: -point.step, Line: point.copy*g.rows() + point.row}
}

// handOn asks for each row's carry after the loop, and for the last points of the rows that were not stored.
func (g *gang) handOn() {
	g.remembered(func(read *ir.Expr, at offset) {
		if read != g.body.results[read.Name] {
			return
		}
		value, kept := g.latest[located{read, at}], g.of.Kept[read.Name]
		for lane := range g.k.b.Lanes {
			point := at.plus(g.lanes.lane, lane)
			if -point.step <= g.depth(read.Name) {
				g.k.b.Output(g.carriedAt(read.Name, point), value, lane)
			}
			if -point.step <= kept.Lag && point.row < g.rows()-kept.Rows {
				g.k.b.Output(lir.Port{Kind: lir.Stored, Cell: g.k.cell(read, point)}, value, lane)
			}
		}
	})
}
