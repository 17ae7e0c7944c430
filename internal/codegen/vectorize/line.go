package vectorize

import (
	"github.com/scandetect/scandetect/internal/codegen/lir"
	"github.com/scandetect/scandetect/internal/codegen/vector"
	"github.com/scandetect/scandetect/lang/ir"
)

// line is a turn whose lanes all lie on one line, so that it regroups the stages.
type line struct {
	*turn
	eager bool
	strip int // if not 0, the loop will run in passes over that many turns

	// summaries gives those of the lanes' stretches, for each vector that ends some. scan builds a stage.
	summaries func(algebra) []parts
	scan      func(*Stage) *scanned
	scans     map[*Stage]*scanned

	trusted parts // what must hold in each turn
}

func (k *kernel) newLine(lanes shape) *line {
	l := &line{turn: k.newTurn(lanes), scans: map[*Stage]*scanned{}}
	l.supply, l.scan = l.fromStage, l.inRegisters
	l.enter = func(hint string, e *ir.Expr, at offset) *vector.Carried {
		return l.b.CarryOutside(hint, l.beforeBlock(e, at))
	}
	return l
}

// outerLine returns the turn of the kernel's own loop.
func (k *kernel) outerLine(lanes shape, eager bool) *line {
	l := k.newLine(lanes)
	l.eager, k.b.Step = eager, lanes.advance
	return l
}

// fromStage supplies the values that a stage has in its state.
func (l *line) fromStage(e *ir.Expr, at offset) (_ vector.Value, ok bool) {
	s, lag := l.body.stageOf[e.Name], l.body.Segment.Registers[e]
	v, own := l.lanes.index(at)
	switch {
	case s == nil || !own:
	case e == l.body.results[e.Name]:
		return l.scan(s).after[v][s.part(e.Name, 1)], true
	case lag > 0 && lag%s.Lines == 0 && s.holding(e.Name, lag) >= 0:
		return l.scan(s).before[v][s.holding(e.Name, lag)], true
	}
	return vector.Value{}, false
}

// beforeBlock returns what a carried vector starts as.
func (l *line) beforeBlock(e *ir.Expr, at offset) vector.Value {
	if e.Op != ir.OpRead {
		return l.firstRamp(e, at)
	}
	// Lanes further back than the carry reaches are never read.
	depth := l.body.Line.Carried(e.Name).Depth
	return l.k.byLane(at, l.lanes.lane, func(point offset) *ir.Expr { return l.incoming(e.Name, min(-point.step, depth)) })
}

// incoming returns a variable's value that many points before the block, as a scalar.
func (l *line) incoming(name string, lag int) *ir.Expr {
	return l.b.Input(carriedPort(name, lag), l.body.owner[name].Variable.Type)
}

func carriedPort(name string, lag int) lir.Port {
	return lir.Port{Kind: lir.Carried, Variable: name, Part: lag}
}

// finish builds a loop that holds all the points of a turn in registers.
func (l *line) finish() {
	l.compute()
	l.storeAll()
	l.checkSeams()
}

// compute builds all but the stores.
func (l *line) compute() {
	for _, s := range l.body.Stages {
		if s.Reduces {
			summary, peak := l.reduce(s)
			l.report(s, summary, peak)
		} else {
			l.scan(s)
		}
	}
	l.evaluate()
	l.handOnStates()
	l.handOnValues()
	l.complete()
}

// evaluate builds the statements that belong to no stage.
func (l *line) evaluate() {
	for _, statement := range l.body.Statements {
		if name := statement.Variable.Name; l.body.stageOf[name] == nil {
			for v := range l.lanes.vectors {
				l.variable(name, l.lanes.at(v))
			}
		}
	}
}

func (l *line) storeAll() {
	for _, statement := range l.body.Statements {
		if statement.Store {
			store(l.resultWrites(statement.Variable.Name, offset{}))
		}
	}
}

// eachCarried calls visit for each value that the line hands on and this segment computes.
func (l *line) eachCarried(visit func(name string, lag int, s *Stage)) {
	for _, carried := range l.body.Line.Carry {
		if name := carried.Variable.Name; l.body.owner[name] != nil {
			for lag := 1; lag <= carried.Depth; lag++ {
				visit(name, lag, l.body.stageOf[name])
			}
		}
	}
}

// handOnStates asks for the scans' states after the loop, or for the summaries from which those come.
func (l *line) handOnStates() {
	for _, s := range l.body.Stages {
		if !s.Reduces && s.Settles() {
			l.report(s, final(l.scans[s].total), l.scans[s].peak)
		}
	}
	l.eachCarried(func(name string, lag int, s *Stage) {
		if part := s.holding(name, lag); part >= 0 && !s.Settles() {
			l.b.Output(carriedPort(name, lag), l.scans[s].state[part].Final(), s.State[part].Lag*s.Lines-lag)
		}
	})
}

// handOnValues asks for the rest of the carry.
func (l *line) handOnValues() {
	l.eachCarried(func(name string, lag int, s *Stage) {
		if s.holding(name, lag) < 0 {
			home, lane := l.lanes.locate(offset{step: -lag})
			l.b.Output(carriedPort(name, lag), l.remember(l.body.results[name], home).Final(), lane)
		}
	})
}

// report asks for a block's summary and peak after the loop.
func (l *line) report(s *Stage, summary parts, peak *vector.Carried) {
	for line := range s.Lines {
		for k, part := range summary {
			l.b.Output(lir.Port{Kind: lir.Summary, Variable: s.Name(), Part: k, Line: line}, part, line)
		}
	}
	if peak == nil {
		return
	}
	defer l.b.About(s.Name() + "Peak")()
	highest := peak.Final()
	if s.PeakType() != 0 {
		l.b.Output(lir.Port{Kind: lir.Highest, Variable: s.Name()}, l.fold(parts{highest}, l.higher)[0], 0)
	}
	if s.finishing().Seams {
		// An infinite peak would excuse any seam.
		l.b.Require(l.b.Binary(ir.OpLt, highest, l.b.Splat(ir.Const(highest.Type, highest.Type.Highest()))))
	}
}

// seams returns whether all those of a turn hold, if it has any.
func (l *line) seams() (hold parts) {
	for _, seam := range l.trusted {
		if hold == nil {
			hold = parts{seam}
		} else {
			hold = l.both(hold, parts{seam})
		}
	}
	l.trusted = nil
	return hold
}

func (l *line) checkSeams() {
	if here := l.seams(); here != nil {
		all := l.b.Carry("trusted", l.b.Splat(ir.Truth(true)))
		all.Then(l.both(parts{all.Now}, here)[0])
		l.b.Require(all.Final())
	}
}

// summarise builds the loop that gives only the summaries of the scans at one level.
func (l *line) summarise(level int) {
	for _, s := range l.body.Scans(level) {
		if s.BlockSummary() == s.Unordered {
			summary, _ := l.reduce(s)
			l.report(s, summary, nil)
			continue
		}
		a := l.algebra(s, s.Summary)
		prefixes := a.prefixes()
		total, _ := a.accumulate(prefixes[len(prefixes)-1])
		l.report(s, final(total), nil)
	}
	l.complete()
}
