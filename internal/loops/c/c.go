// Package c reads the loops of a C file. It needs no C compiler and no system headers.
//
// The types are those of a 64-bit Unix, with a signed char, and signed overflow wraps. docs/loops.md has the rest.
package c

import (
	"github.com/scandetect/scandetect/internal/loops"
	"github.com/scandetect/scandetect/internal/loops/internal/build"
	"github.com/scandetect/scandetect/internal/syntax"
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
		heading := loops.Function{Name: d.name, File: path, Pos: pos}
		whole := f.candidate(d, heading, false, func(l *lowering) { l.function(d) })
		if whole.Parts = f.parts(d, d.body, d.inner); own && len(whole.Parts) > 0 {
			found = append(found, whole)
		}
	}
	return found, nil
}

// candidate lowers in trial passes until it has learnt how each pointer is used, which decides how it is modelled.
func (f *file) candidate(d *declaration, heading loops.Function, isPart bool, lower func(*lowering)) *loops.Candidate {
	return build.Candidate(heading, isPart, f.notes, func(final *build.Builder) {
		uses := pointerUses{moved: map[*declaration]bool{}, indexed: map[string]bool{}}
		run := func(b *build.Builder) {
			l := &lowering{Builder: b, file: f, uses: uses,
				frame:  &frame{function: d, objects: map[*declaration]*object{}},
				shared: map[*declaration]*object{}, isFinal: b == final}
			lower(l)
			l.checkOverlap()
		}
		for known := -1; known < len(uses.moved)+len(uses.indexed); {
			known = len(uses.moved) + len(uses.indexed)
			build.Lower(heading, isPart, run) // a refusal that is real comes again in the last pass
		}
		run(final)
	})
}
