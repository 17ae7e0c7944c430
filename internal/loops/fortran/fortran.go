// Package fortran reads the loops of a Fortran file: whole procedures, or a bare fragment as papers print it.
//
// Kinds are those of gfortran, and integer overflow wraps. docs/loops.md has the rest.
package fortran

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/scandetect/scandetect/internal/loops"
	"github.com/scandetect/scandetect/internal/loops/fortran/internal/parse"
	"github.com/scandetect/scandetect/internal/loops/internal/build"
	"github.com/scandetect/scandetect/internal/syntax"
	"github.com/scandetect/scandetect/lang/ir"
)

var freeFormExtensions = []string{".f90", ".f95", ".f03", ".f08"}

// Read returns the units of a file that hold loops or array operations, or an error if it cannot be cut into units.
// A file is in free form if its extension says so, or if its lines do not keep to the columns of fixed form.
func Read(path string, data []byte) ([]*loops.Candidate, error) {
	source, err := syntax.NewSource(path, data)
	if err != nil {
		return nil, err
	}
	units, fault := parse.File(source.Text(), !slices.Contains(freeFormExtensions, strings.ToLower(filepath.Ext(path))))
	if fault != nil {
		return nil, build.Unreadable(source, fault.Pos, fault.Message)
	}
	f := &file{path: path, units: map[string]*parse.Unit{}}
	for _, u := range units {
		if u.Kind == parse.Fragment && u.Fault != nil {
			return nil, build.Unreadable(source, u.Fault.Pos, u.Fault.Message)
		}
		f.units[u.Name] = u
	}
	return f.candidates(units), nil
}

// file holds the outermost units, by name.
type file struct {
	path  string
	units map[string]*parse.Unit
}

func (f *file) candidates(units []*parse.Unit) (found []*loops.Candidate) {
	for _, u := range units {
		if len(u.Loops) > 0 || u.Kind != parse.Module && holdsArrayOperation(u, u.Body) {
			whole := f.candidate(u, u.Pos, false, func(l *lowering) { l.whole(u) })
			if u.Fault == nil {
				whole.Parts = f.parts(u, u.Body)
			}
			found = append(found, whole)
		}
		found = append(found, f.candidates(u.Contains)...)
	}
	return found
}

func (f *file) candidate(u *parse.Unit, pos ir.Pos, isPart bool, lower func(*lowering)) *loops.Candidate {
	heading := loops.Function{Name: u.Name, File: f.path, Pos: pos}
	if u.Kind == parse.Fragment {
		heading.Name, _, _ = strings.Cut(filepath.Base(f.path), ".")
	}
	var notes []string
	for _, skipped := range u.Skipped {
		notes = append(notes, fmt.Sprintf("line %d holds only \"...\", and is skipped", skipped.Line))
	}
	return build.Candidate(heading, isPart, notes, func(b *build.Builder) {
		l := &lowering{Builder: b, file: f, shared: map[*parse.Symbol]*entity{}, counters: map[string]bool{},
			undeclared: map[impliedName]*parse.Symbol{}}
		l.frame = l.newFrame(u, nil)
		l.root = l.frame
		lower(l)
	})
}

// parts returns the outermost loops among some statements.
func (f *file) parts(u *parse.Unit, list []*parse.Stmt) (found []*loops.Candidate) {
	first := 0 // of the statements just before this one that set variables to whole numbers
	for k, s := range list {
		if s.Label != "" || k > 0 && !isStart(list[k-1]) {
			first = k
		}
		for _, arm := range s.Arms {
			found = append(found, f.parts(u, arm.Body)...)
		}
		if s.Kind == parse.Do || s.Kind == parse.While {
			starts := list[first:k]
			part := f.candidate(u, s.Pos, true, func(l *lowering) {
				l.findCounters(s)
				l.block(starts)
				l.statement(s)
			})
			part.Parts = f.parts(u, s.Body)
			found = append(found, part)
		}
	}
	return found
}

// isStart recognises the likes of J = -1, which may start a second counter.
func isStart(s *parse.Stmt) bool {
	if s.Kind != parse.Assign || s.Args[0].Kind != parse.Name {
		return false
	}
	value := s.Args[1]
	return value.Kind == parse.Integer || value.Kind == parse.Unary && value.Args[0].Kind == parse.Integer
}

// holdsArrayOperation reports whether a section or a whole array is assigned or reduced, which is a loop too.
func holdsArrayOperation(u *parse.Unit, list []*parse.Stmt) bool {
	var implies func(e *parse.Expr) bool
	implies = func(e *parse.Expr) bool {
		if e == nil {
			return false
		}
		symbol := u.Symbols[e.Text]
		return e.Kind == parse.Range || e.Kind == parse.Name && symbol != nil && symbol.Bounds != nil ||
			(e.Kind != parse.Apply || symbol != nil || reductions[e.Text] != nil) &&
				slices.ContainsFunc(e.Args, implies)
	}
	return slices.ContainsFunc(list, func(s *parse.Stmt) bool {
		return s.Kind == parse.Assign && slices.ContainsFunc(s.Args, implies) ||
			slices.ContainsFunc(s.Arms, func(arm parse.Arm) bool { return holdsArrayOperation(u, arm.Body) })
	})
}
