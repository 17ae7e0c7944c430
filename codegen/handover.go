package codegen

import (
	"fmt"

	"github.com/scandetect/scandetect/lang/ir"
)

// This file passes values between a gang and the rows that run on their own before and after it.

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
