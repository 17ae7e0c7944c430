package loops

// This file holds what the walk knows at a place in the function, and joins what it knows along several ways there.
//
// Both sides of a condition on data are computed, and a choice follows where they meet. Only stores to arrays and
// operations that can fault are guarded.

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// scalar is a scalar variable, or one length of an array.
type scalar struct {
	key, name string
	typ       ir.Type
	pos       ir.Pos // of its latest assignment
	label     string // of a conditional assignment, for the choice that follows it
}

func (s *scalar) isLength() bool { return strings.HasSuffix(s.key, "#") }

// state describes a place. Control is there in just those iterations of the domain at which the path holds.
type state struct {
	domain poly.Set
	path   []*ir.Expr          // conditions on data
	values map[string]*ir.Expr // of the scalars; each can be evaluated throughout the domain
}

// equation is a variable of the system to be.
type equation struct {
	key      string // the name in its reads
	name     string // of the source's variable or statement
	typ      ir.Type
	indices  []string
	domain   poly.Set
	pos      ir.Pos
	value    *ir.Expr     // with tests, until it is split into branches
	branches []*ir.Branch // or what dataflow has found
	reduce   *ir.Reduce   // in place of branches

	argument *Variable // set for an input
	result   *Variable // set for an output
	labelled bool      // named by the source, so never inlined
	lasting  bool      // an element, or a scalar as it passes to the next iteration
	looksUp  int       // how many of its last indices are read at computed subscripts
	checked  bool      // an input whose length matters, even if nothing reads it
	faults   bool      // must be computed even if nothing reads it
}

// newEquation adds an equation over the enclosing loops, whose value is yet to be given.
func (t *translator) newEquation(name string, typ ir.Type, domain poly.Set) *equation {
	q := &equation{key: strconv.Itoa(len(t.found.equations)), name: name, typ: typ, domain: domain, pos: t.pos}
	for _, l := range t.nest {
		q.indices = append(q.indices, l.name)
	}
	t.found.equations = append(t.found.equations, q)
	return q
}

func (t *translator) equation(key string) *equation {
	k, _ := strconv.Atoi(key) // newEquation wrote it
	return t.found.equations[k]
}

// define adds an equation for a value here.
func (t *translator) define(name string, value *ir.Expr) *equation {
	q := t.newEquation(name, value.Type, t.now.domain)
	q.value = value
	return q
}

// label gives q the name of a statement, if that has one.
func (q *equation) label(name string) *equation {
	if name != "" {
		q.name, q.labelled = name, true
	}
	return q
}

// here returns the value of q in the present iteration.
func (q *equation) here() *ir.Expr { return ir.Read(q.key, q.typ, poly.Identity(q.domain.Dims())...) }

// bind gives a scalar a value. What may yet serve in a bound, a subscript or a test is kept as it is.
func (t *translator) bind(s *scalar, value *ir.Expr) {
	isSymbolic := !s.typ.IsReal() && (!holds(value, isRead) || s.typ == ir.Bool && holds(value, isTest))
	if isSymbolic && !isSmall(value, maxClosedForm/4) && closed(value) != nil {
		value = t.prune(t.now.domain, value)
	}
	if value.Op != ir.OpConst && !isRead(value) && !(isSymbolic && isSmall(value, maxClosedForm)) {
		q := t.define(s.name, value)
		q.pos, value = s.pos, q.here()
	}
	t.now.values[s.key] = value
}

// where returns the state that follows when a condition holds, or nil if it cannot.
func (t *translator) where(condition *ir.Expr) *state {
	s := &state{t.now.domain, t.now.path, maps.Clone(t.now.values)}
	if condition == no || holds(condition, isTest) {
		if s.domain = t.possible(s.domain, condition); t.isEmpty(s.domain) {
			return nil
		}
		s.domain = t.plain(s.domain)
	}
	if !isStatic(condition) {
		s.path = append(slices.Clip(s.path), condition)
	}
	return s
}

// merge makes the present state from some that exclude one another, and that all follow from base. If they are
// complete, control that was at base is in one of them.
func (t *translator) merge(base *state, states []*state, complete bool) {
	states = slices.DeleteFunc(states, func(s *state) bool { return s == nil })
	if len(states) == 0 {
		t.now = nil
		return
	}
	ownPath := func(s *state) *ir.Expr { return and(s.path[len(base.path):]...) }
	last := states[len(states)-1]
	merged := &state{last.domain, base.path, maps.Clone(last.values)}
	for _, s := range slices.Backward(states[:len(states)-1]) {
		rest := merged.domain
		if merged.domain = s.domain.Union(rest); t.covers(merged.domain, base.domain) {
			merged.domain = base.domain
		} else {
			merged.domain = t.plain(merged.domain)
		}
		// Neither side may be evaluated outside its own domain, even where control is in neither.
		taken := and(t.member(s.domain, merged.domain), or(not(t.member(rest, s.domain)), ownPath(s)))
		for key, value := range s.values {
			merged.values[key] = choose(taken, value, merged.values[key])
		}
	}
	if !complete && slices.ContainsFunc(states, func(s *state) bool { return ownPath(s) != yes }) {
		reached := no
		for _, s := range states {
			reached = or(reached, and(t.member(s.domain, merged.domain), ownPath(s)))
		}
		merged.path = append(slices.Clip(base.path), reached)
	}
	t.now = merged
	for _, s := range t.scalars {
		if value := merged.values[s.key]; value != last.values[s.key] {
			if s.label != "" && value.Op == ir.OpSelect && !isStatic(value.Args[0]) {
				q := t.define(s.name, value).label(s.label)
				q.pos, value, s.label = s.pos, q.here(), ""
			}
			t.bind(s, value)
		}
	}
}
