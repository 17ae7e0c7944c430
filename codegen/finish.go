package codegen

import (
	"github.com/scandetect/scandetect/codegen/internal/lir"
	"github.com/scandetect/scandetect/lang/ir"
)

// finish builds the loop that computes a block.
func (g *group) finish() {
	if g.stretch > 0 {
		g.finishStretches()
	} else {
		for _, s := range g.list {
			switch {
			case g.asWritten:
			case s.reduces:
				summary, peak := g.reduce(s)
				g.report(s, summary, peak)
			default:
				g.scan(s)
			}
		}
		g.evaluate()
	}
	for _, s := range g.list {
		if !g.asWritten && !s.reduces && s.settles() {
			g.report(s, final(g.scans[s].total), g.scans[s].peak)
		}
	}
	g.handOn()
	g.complete()
	if g.stretch == 0 {
		g.store()
	}
	g.checkSeams()
	g.distribute(passesInLevel*g.levels + 1)
}

// evaluate builds the statements that belong to no stage.
func (g *group) evaluate() {
	for _, statement := range g.body {
		if s := g.stageOf[statement.Variable.Name]; s == nil || g.asWritten {
			for v := range g.vectors {
				g.value(statement.Variable.Name, v)
			}
		}
	}
}

func (g *group) checkSeams() {
	if len(g.trusted) == 0 {
		return
	}
	all := g.b.Carry("trusted", g.b.Splat(ir.Truth(true)))
	here := parts{g.trusted[0]}
	for _, seam := range g.trusted[1:] {
		here = g.both(here, parts{seam})
	}
	all.Then(g.both(parts{all.Now}, here)[0])
	g.checks = append(g.checks, g.b.Extract(g.fold(parts{all.Final()}, g.both)[0], 0))
}

// handOn asks for the carry after the loop, apart from the states that come from the block's summaries.
func (g *group) handOn() {
	for _, carried := range g.line.Carry {
		name := carried.Variable.Name
		if g.owner[name] == nil {
			continue
		}
		for back, field := range g.carry.fields[name] {
			lag, part := back+1, -1
			s := g.stageOf[name]
			if s != nil && !g.asWritten {
				part = s.part(name, (lag+s.Lines-1)/s.Lines)
			}
			var result lir.Result
			switch v, lane := g.locate(-lag); {
			case part < 0 && g.stretch > 0:
				result = g.b.Extract(g.memories[variableAt{name, -1}].Final(), g.b.Lanes-1)
			case part < 0:
				result = g.b.Extract(g.remember(name, v).Final(), lane)
			case s.settles():
				continue
			default:
				result = g.b.Extract(g.scans[s].state[part].Final(), s.State[part].Lag*s.Lines-lag)
			}
			g.outputs = append(g.outputs, output{"out." + field, result})
		}
	}
}

// summarise builds the loop that gives only the summaries of the scans at one level.
func (g *group) summarise(level int) {
	g.summarises = true
	for _, s := range g.list {
		switch {
		case s.reduces || s.level != level:
		case s.blockSummary() == s.Unordered:
			summary, _ := g.reduce(s)
			g.report(s, summary, nil)
		case g.leaps:
			g.report(s, final(g.predict(s).total), nil)
		default:
			a := g.algebra(s, s.Summary)
			prefixes := a.prefixes(s)
			total, _ := a.accumulate(prefixes[len(prefixes)-1], s.Lines)
			g.report(s, final(total), nil)
		}
	}
	g.complete()
	g.distribute(passesInLevel * (level + 1))
}
