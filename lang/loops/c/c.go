// Package c reads the loops of a C file. It needs no C compiler and no system headers.
//
// The types are those of a 64-bit Unix, with a signed char, and signed overflow wraps. docs/loops.md has the rest.
package c

import (
	"github.com/scandetect/scandetect/lang/internal/syntax"
	"github.com/scandetect/scandetect/lang/loops"
	"github.com/scandetect/scandetect/lang/loops/internal/build"
	"modernc.org/cc/v4"
)

// Read returns the functions of a file that hold loops, or an error if it cannot be parsed. Headers other than the
// standard ones are read from the file's folder and from those that CPATH lists.
func Read(path string, data []byte) ([]*loops.Candidate, error) {
	source, err := syntax.NewSource(path, data)
	if err != nil {
		return nil, err
	}
	f, err := parse(path, source)
	if err != nil {
		return nil, err
	}
	var found []*loops.Candidate
	for _, d := range f.functions {
		pos, own := f.position(d.declarator.NameTok())
		whole := f.candidate(d, loops.Function{Name: d.name, File: path, Pos: pos}, false, func(l *lowering) { l.function(d) })
		if whole.Parts = f.parts(d, d.body, d.inner); own && len(whole.Parts) > 0 {
			found = append(found, whole)
		}
	}
	return found, nil
}

// candidate lowers twice. The first time only learns how each pointer is used, which decides how it is modelled.
func (f *file) candidate(d *declaration, heading loops.Function, isPart bool, lower func(*lowering)) *loops.Candidate {
	return build.Candidate(heading, isPart, f.notes, func(final *build.Builder) {
		uses := pointerUses{moved: map[*declaration]bool{}, indexed: map[string]bool{}}
		run := func(b *build.Builder) {
			l := &lowering{Builder: b, file: f, uses: uses, frame: &frame{function: d, objects: map[*declaration]*object{}},
				shared: map[*declaration]*object{}, isFinal: b == final}
			lower(l)
			l.checkOverlap()
		}
		if _, refusal := build.Lower(heading, isPart, run); refusal != nil {
			panic(refusal)
		}
		run(final)
	})
}

// parts returns the outermost loops of a block.
func (f *file) parts(d *declaration, block *cc.CompoundStatement, names *scope) (found []*loops.Candidate) {
	for items := block.BlockItemList; items != nil; items = items.BlockItemList {
		if item := items.BlockItem; item.Statement != nil {
			found = append(found, f.partsOf(d, item.Statement, names)...)
		} else {
			names, _ = f.declare(names, item.Declaration)
		}
	}
	return found
}

func (f *file) partsOf(d *declaration, s *cc.Statement, names *scope) []*loops.Candidate {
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
