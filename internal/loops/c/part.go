package c

import (
	"regexp"
	"slices"

	"modernc.org/cc/v4"

	"github.com/scandetect/scandetect/internal/loops"
)

// parts returns the outermost loops of a block.
func (f *file) parts(d *declaration, block *cc.CompoundStatement, names *scope) (found []*loops.Candidate) {
	var starts []start
	for items := block.BlockItemList; items != nil; items = items.BlockItemList {
		var declared []*declaration
		item := items.BlockItem
		found = append(found, f.partsOf(d, item.Statement, names, starts...)...)
		names, declared = f.declare(names, item.Declaration)
		starts = startsAfter(starts, item, names, declared)
	}
	return found
}

func (f *file) partsOf(d *declaration, s *cc.Statement, names *scope, starts ...start) []*loops.Candidate {
	switch {
	case s == nil:
		return nil
	case s.CompoundStatement != nil:
		return f.parts(d, s.CompoundStatement, names)
	case s.LabeledStatement != nil:
		return f.partsOf(d, s.LabeledStatement.Statement, names)
	case s.SelectionStatement != nil:
		choice := s.SelectionStatement
		return append(f.partsOf(d, choice.Statement, names), f.partsOf(d, choice.Statement2, names)...)
	case s.IterationStatement == nil:
		return nil
	}
	loop := s.IterationStatement
	within, _ := f.declare(names, loop.Declaration)
	inner := f.partsOf(d, loop.Statement, within)
	if runsOnce(loop) {
		return inner
	}
	pos, own := f.position(loop.Token)
	if !own {
		pos, _ = f.position(d.declarator.NameTok())
	}
	part := f.candidate(d, loops.Function{Name: d.name, File: f.path, Pos: pos}, true, func(l *lowering) {
		l.names, l.counters = names, countersOf(s)
		for _, start := range starts {
			l.start(start)
		}
		l.statement(s)
	})
	part.Parts = inner
	return []*loops.Candidate{part}
}

// runsOnce recognises the do … while (0) that wraps a macro.
func runsOnce(loop *cc.IterationStatement) bool {
	return loop.Case == cc.IterationStatementDo && cc.NodeSource(loop.ExpressionList) == "0"
}

// countersOf returns the names that the for statements within s start by assigning.
func countersOf(s *cc.Statement) map[string]bool {
	counters, tokens := map[string]bool{}, cc.NodeTokens(s)
	for k := 3; k < len(tokens); k++ {
		if tokens[k-3].Ch == rune(cc.FOR) && tokens[k].Ch == '=' {
			counters[tokens[k-1].SrcStr()] = true
		}
	}
	return counters
}

// start is a variable that is set to a whole number just before a loop, and may be a second counter.
type start struct {
	variable *declaration
	number   cc.ExpressionNode
}

var wholeNumber = regexp.MustCompile(`^-? ?\d+$`)

// startsAfter returns the starts that hold after one more item of a block.
func startsAfter(starts []start, item *cc.BlockItem, names *scope, declared []*declaration) []start {
	add := func(d *declaration, value cc.ExpressionNode) bool {
		isStart := d != nil && value != nil && wholeNumber.MatchString(cc.NodeSource(value))
		if isStart {
			starts = append(slices.Clip(starts), start{d, value})
		}
		return isStart
	}
	for _, d := range declared {
		if d.value != nil && !d.specifiers.words["static"] && !add(d, d.value.AssignmentExpression) {
			starts = nil
		}
	}
	if item.Statement == nil {
		return starts
	}
	if s := item.Statement.ExpressionStatement; s != nil {
		e, ok := s.ExpressionList.(*cc.AssignmentExpression)
		if ok && e.Case == cc.AssignmentExpressionAssign &&
			add(names.lookup(cc.NodeSource(e.UnaryExpression)), e.AssignmentExpression) {
			return starts
		}
	}
	return nil
}

func (l *lowering) start(s start) {
	if o := l.sharedObject(s.variable); o.constant == nil && o.typ.kind == numberKind && o.typ.number.IsInteger() {
		l.store(o, l.value(s.number), false)
	}
}
