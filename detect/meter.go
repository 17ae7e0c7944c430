package detect

// This file writes what an audit measures and tests as further equations of the system.

import (
	"slices"

	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// meter gathers the checks of one system, in a system of their own.
type meter struct {
	*simplifier
	audited   *ir.System
	variables map[string]*ir.Variable // of that
	premise   *ir.Expr                // over the scalar inputs
	premises  map[*ir.Expr]bool       // its parts
	sampled   map[string]bool         // the accumulators that need not take every point
	measures  map[measure]*ir.Expr

	limit      float64  // how many roundings an error may grow to; 0 if nothing is regrouped
	drift      *ir.Expr // how many roundings the cycles so far may have piled up, which is one unit of error
	stall      *ir.Expr // the most that a filter so far can pile up with one sign, or nil
	infinities bool     // an infinite state is ordinary
}

type measure struct {
	op     ir.Op
	points string
	value  *ir.Expr
}

func newMeter(sys *ir.System, options Options) *meter {
	checks := &ir.System{Name: sys.Name, File: sys.File, Params: sys.Params, Context: sys.Context}
	for _, v := range sys.Variables {
		checks.Variables = append(checks.Variables, &ir.Variable{Name: v.Name, Source: v.Source, Role: ir.Input,
			Type: v.Type, Indices: v.Indices, Domain: v.Domain, Pos: v.Pos})
	}
	return &meter{simplifier: &simplifier{options: options, sys: checks}, audited: sys, variables: sys.ByName(),
		premise: ir.Truth(true), premises: map[*ir.Expr]bool{}, sampled: map[string]bool{},
		measures: map[measure]*ir.Expr{}, drift: ir.Number(ir.Real, 1)}
}

// allowFor notes a scan that is regrouped.
func (m *meter) allowFor(s *scan) {
	for _, part := range s.recurrence.Step {
		if limit := limitsOf(part.Type).Magnification; part.Type.IsReal() && (m.limit == 0 || limit < m.limit) {
			m.limit = limit
		}
	}
	m.infinities = m.infinities || s.fit.Selects || s.fit.Contracts
}

// narrowRounding returns one rounding of a real32, in those of the coarsest type that is regrouped.
func (m *meter) narrowRounding() float64 {
	if m.limit == limitsOf(ir.Real32).Magnification {
		return 1
	}
	return 0x1p29
}

// inline spells a fixed value over the scalar inputs and constants, as far as it can.
func (m *meter) inline(value *ir.Expr) *ir.Expr {
	var inline func(*ir.Expr) *ir.Expr
	inline = ir.Rewriter(func(e *ir.Expr) *ir.Expr {
		if v := m.variables[e.Name]; v != nil && len(e.Args) == 0 && len(v.Branches) == 1 &&
			isFixed(v.Branches[0].Value) {
			return inline(v.Branches[0].Value)
		}
		return fold(e)
	})
	return inline(value)
}

// require makes the results depend on a test of scalars. One of the inputs alone is a premise, and is made beforehand.
func (m *meter) require(checked *ir.Variable, test *ir.Expr) {
	inlined := m.inline(test)
	isComputed := func(read *ir.Expr) bool {
		v := m.variables[read.Name]
		return v == nil || v.Role != ir.Input
	}
	switch {
	case inlined == ir.Truth(true):
	case m.options.Calls == OnRanks, slices.ContainsFunc(ir.Reads(inlined), isComputed):
		m.demand(checked, piece{poly.Where(0), exprs(test)})
	case !m.premises[inlined]:
		m.premise, m.premises[inlined] = and(m.premise, inlined), true
	}
}

// named returns a scalar as a variable of its own, so that those made of it stay small. It takes nil too.
func (m *meter) named(checked *ir.Variable, value *ir.Expr) *ir.Expr {
	if value == nil || len(value.Args) == 0 {
		return value
	}
	key := measure{value: value}
	if m.measures[key] == nil {
		v := m.newCheck(checked, value.Type, poly.Where(0))
		redefine([]*ir.Variable{v}, []piece{{v.Domain, exprs(value)}})
		m.measures[key] = current(v)
	}
	return m.measures[key]
}

// expect makes the results depend on a test at some points of a variable.
func (m *meter) expect(v *ir.Variable, points poly.Set, test *ir.Expr) {
	m.demand(v, piece{v.Domain, exprs(m.padded(v, points, test, ir.Truth(true)))})
}

// padded returns a value at some points of a variable, and a neutral one at the rest. All that is gathered over the
// variable then starts at the same point, and cuts its loop no further.
func (m *meter) padded(v *ir.Variable, points poly.Set, value, neutral *ir.Expr) *ir.Expr {
	pieces := m.include([]piece{{points, exprs(value)}}, v.Domain.Subtract(points), exprs(neutral))
	if len(pieces) == 1 {
		return value
	}
	all := m.newCheck(v, value.Type, v.Domain)
	redefine([]*ir.Variable{all}, pieces)
	return current(all)
}

// peak returns the largest magnitude of a value over some points of a variable, or NaN if it is ever that.
func (m *meter) peak(v *ir.Variable, points poly.Set, value *ir.Expr) *ir.Expr {
	return m.measure(ir.OpMax, v, points, value)
}

// size returns the largest magnitude in a variable.
func (m *meter) size(v *ir.Variable) *ir.Expr { return m.peak(v, v.Domain, m.sized(v)) }

func (m *meter) sized(v *ir.Variable) *ir.Expr {
	if m.infinities {
		return choose(finite(magnitude(current(v))), current(v), zero(v.Type))
	}
	return current(v)
}

// sampledSize returns at most the size of a variable, more cheaply.
func (m *meter) sampledSize(v *ir.Variable) *ir.Expr {
	if known := m.measures[measure{ir.OpMax, v.Domain.Format(v.Indices), m.sized(v)}]; known != nil {
		return known
	}
	first := len(m.sys.Variables)
	all := m.gather(ir.OpMax, v, piece{v.Domain, exprs(magnitude(m.sized(v)))})
	m.sampled[m.sys.Variables[first].Name+".acc"] = true
	return converted(ir.Real, current(all))
}

// measure returns the largest or the sum of the magnitudes of a value over some points of a variable.
func (m *meter) measure(op ir.Op, v *ir.Variable, points poly.Set, value *ir.Expr) *ir.Expr {
	if isFixed(value) && op == ir.OpMax {
		return converted(ir.Real, magnitude(value))
	}
	for value.Op == ir.OpAbs || value.Op == ir.OpNeg {
		value = value.Args[0]
	}
	// A fixed factor is applied once, afterwards.
	if k := slices.IndexFunc(value.Args, isFixed); k >= 0 && value.Op == ir.OpMul && !isFixed(value) {
		return times(m.peak(v, points, value.Args[k]), m.measure(op, v, points, value.Args[1-k]))
	}
	if op == ir.OpAdd && value.Op == ir.OpAdd && value.Args[0].Op == ir.OpAbs && value.Args[1].Op == ir.OpAbs {
		// Other sums may share these.
		return plus(m.measure(op, v, points, value.Args[0]), m.measure(op, v, points, value.Args[1]))
	}
	key := measure{op, points.Format(v.Indices), value}
	if m.measures[key] == nil {
		size := magnitude(m.padded(v, points, value, zero(value.Type)))
		m.measures[key] = converted(ir.Real, current(m.gather(op, v, piece{v.Domain, exprs(size)})))
	}
	return m.measures[key]
}

// attempt returns the audited system with its checks.
func (a *audit) attempt() Attempt {
	attempt := Attempt{System: a.meter.audited}
	if a.meter.premise != ir.Truth(true) {
		attempt.Premise = a.meter.premise
	}
	earlier := a.meter.variables[verdictName]
	if attempt.Checked = earlier != nil || len(a.meter.demands) > 0; len(a.meter.demands) == 0 {
		return attempt
	}
	attempt.System = a.meter.audited.Clone()
	for c, exposure := range a.exposures {
		attempt.Delicate = attempt.Delicate || exposure == weighed && a.disturbed[c]
	}
	if earlier != nil {
		// That of the regrouped ranges becomes one more demand.
		renamed := attempt.System.ByName()[verdictName]
		input := a.meter.sys.ByName()[verdictName]
		renamed.Name, renamed.Role, input.Name = verdictName+".ranges", ir.Local, verdictName+".ranges"
		a.meter.demands = append(a.meter.demands, input)
	}
	a.meter.sys.Variables = append(a.meter.sys.Variables, a.shadows()...)
	a.meter.addVerdict()
	attempt.System.Variables = append(attempt.System.Variables, a.meter.detectChecks()...)
	return attempt
}

// detectChecks returns the variables that the verdict needs, with their scans detected. Their own rounding matters
// little, as only their sizes are used.
func (m *meter) detectChecks() []*ir.Variable {
	variables, needed := m.sys.ByName(), map[string]bool{}
	var need func(name string)
	need = func(name string) {
		if !needed[name] {
			needed[name] = true
			for _, read := range ir.Reads(variables[name].Values()...) {
				need(read.Name)
			}
		}
	}
	need(verdictName)
	m.sys.Variables = slices.DeleteFunc(m.sys.Variables, func(v *ir.Variable) bool { return !needed[v.Name] })
	d := restructure(m.sys, m.options)
	d.rewrite()
	for _, s := range d.scans {
		if v := d.variables[s.recurrence.State[0].Variable]; v.Written != nil && s.recurrence.Unordered != nil {
			s.recurrence.Unordered = lightened(s.recurrence.Unordered, v.Written.Operator.Name)
			s.recurrence.Unordered.Sampled = m.sampled[v.Name]
		}
	}
	return slices.DeleteFunc(unfoldAll(d.sys, m.sys).Variables, func(v *ir.Variable) bool { return v.Role == ir.Input })
}

// lightened returns the summary of a measure at its cheapest. Magnitudes cannot cancel, so their sum needs no guard,
// and the largest need not be exact.
func lightened(summary *ir.Summary, operator string) *ir.Summary {
	light := *summary
	light.Light, light.Watch, light.Safe = true, nil, nil
	if value := summary.Lift[0]; operator == ir.OpMax.String() {
		if value.Op == ir.OpAbs {
			value = value.Args[0]
		}
		earlier, later := ir.Hole(ir.Earlier, 0, value.Type), ir.Hole(ir.Later, 0, value.Type)
		light.Identity = exprs(zero(value.Type))
		light.Advance = exprs(ir.Binary(ir.OpPeak, earlier, value))
		light.Combine = exprs(ir.Binary(ir.OpPeak, earlier, later))
	}
	return &light
}
