package codegen

import (
	"slices"

	"github.com/scandetect/scandetect/internal/gotext"
)

// site is a place in a method of the frame, within some loops.
type site struct {
	*function
	w        *gotext.Writer
	scope    *gotext.Scope
	self     string   // the Go for the frame
	counters []string // in Go
	names    []string // as the schedule has them, for comments

	inTile    bool            // the innermost of those loops is cut into tiles
	short     bool            // the lines are too short for vectors
	later     *[]func()       // writes the methods that this one calls, once it is complete
	onCounter func(depth int) // hears of each counter that is spelt
}

// siteIn returns a site in a method of its own, within loops that have the given names.
func (f *function) siteIn(names ...string) site {
	s := site{function: f, w: f.g.common(), scope: f.g.globals.Inner(), self: "f"}
	for _, name := range names {
		s = s.enter(name)
	}
	return s
}

// method writes a method of the frame, and then those that it calls.
func (s site) method(doc, name, signature string, body func(site)) {
	var later []func()
	inner := s.detached(s.g.common())
	inner.later = &later
	inner.w.Func(doc, s.frame.method(name)+signature, func() { body(inner) })
	for _, write := range later {
		write()
	}
}

// detached returns a site in another function that has the same counters.
func (s site) detached(w *gotext.Writer) site {
	s.w, s.scope = w, s.g.globals.Inner()
	for _, counter := range s.counters {
		s.scope.Name(counter)
	}
	return s
}

func (s site) afterwards(write func()) { *s.later = append(*s.later, write) }

func (s site) enter(counter string) site {
	s.scope = s.scope.Inner()
	// A counter is also a field of jobs, whose methods and embedded fields have capitals.
	s.counters = append(slices.Clip(s.counters), s.scope.Name(gotext.Uncapitalise(gotext.Identifier(counter))))
	s.names = append(slices.Clip(s.names), counter)
	return s
}

// counter returns the innermost one, and outer the others.
func (s site) counter() string { return s.counters[len(s.counters)-1] }
func (s site) outer() []string { return slices.Clip(s.counters[:len(s.counters)-1]) }

// at returns the site as it is when the innermost counter has some value.
func (s site) at(value string) site {
	s.counters = append(s.outer(), value)
	return s
}

// watched returns a site that notes whether it ever spells its innermost counter, since Go refuses a variable that is
// not used.
func (s site) watched() (_ site, used *bool) {
	innermost, used := len(s.counters)-1, new(false)
	s.onCounter = func(depth int) { *used = *used || depth == innermost }
	return s, used
}

// call returns a call of a method of the frame that takes the counters first.
func (s site) call(method string, args ...string) string {
	return gotext.Call(s.self+"."+method, slices.Concat(s.counters, args)...)
}

// ints declares arguments of type int.
func ints(names ...string) string {
	if len(names) == 0 {
		return ""
	}
	return gotext.List(names...) + " int"
}
