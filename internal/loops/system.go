package loops

// This file makes the Model of the equations.

import (
	"cmp"
	"slices"

	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// model returns the Model of the equations.
func (t *translator) model(equations []*equation) *Model {
	t.pos = t.function.Pos
	if !slices.ContainsFunc(equations, func(q *equation) bool { return q.result != nil }) {
		t.refuse(codeNoEffect, "the loops change no argument and no result")
	}
	equations = t.withAllParts(equations)
	slices.SortStableFunc(equations, func(a, b *equation) int { return cmp.Compare(t.rank(a), t.rank(b)) })
	m := &Model{Function: t.function, System: &ir.System{Name: t.function.Name, File: t.function.File}}
	m.passes, m.arrays, m.made = t.found.passes, t.boxes(), t.found.made
	m.Searches = slices.ContainsFunc(t.found.passes, func(p pass) bool { return p.searches })
	variables := t.name(equations)
	rename := ir.Rewriter(func(e *ir.Expr) *ir.Expr {
		if !isRead(e) {
			return e
		}
		return ir.Lookup(variables[t.equation(e.Name)].Name, e.Type, e.Args...)
	})
	for _, q := range equations {
		q.fill(variables[q], rename)
		m.System.Variables = append(m.System.Variables, variables[q])
	}
	t.bindArguments(m, equations, variables)
	t.listParameters(m)
	return m
}

// fill gives a variable the definition of q, with its reads renamed.
func (q *equation) fill(v *ir.Variable, rename func(*ir.Expr) *ir.Expr) {
	blame := ir.Rewriter(func(e *ir.Expr) *ir.Expr { return withNumbers(e).At(v.Source) })
	finish := func(e *ir.Expr) *ir.Expr { return number(blame(rename(e))) }
	switch {
	case q.reduce != nil:
		v.Reduce = q.reduce
		v.Reduce.Parts, v.Reduce.Data = []string{v.Name}, ir.Map(q.reduce.Data, finish)
	case q.argument != nil:
	case len(q.branches) == 0:
		v.Branches = []*ir.Branch{{Domain: v.Domain, Value: zero(v.Type), Pos: v.Pos}}
	case len(q.branches) == 1:
		v.Branches = []*ir.Branch{{Domain: v.Domain, Value: finish(q.branches[0].Value), Pos: q.branches[0].Pos}}
	default:
		for _, b := range q.branches {
			domain := b.Domain.Intersect(v.Domain).Simplify()
			v.Branches = append(v.Branches, &ir.Branch{Domain: domain, Value: finish(b.Value), Pos: b.Pos})
		}
		sortBranches(v)
	}
}

// withNumbers makes constants of the operands of e that are constant indices. Subscripts stay indices.
func withNumbers(e *ir.Expr) *ir.Expr {
	if isRead(e) {
		return e
	}
	return e.WithArgs(ir.Map(e.Args, number)...)
}

func number(e *ir.Expr) *ir.Expr {
	if value, ok := e.Constant(); ok && e.Op == ir.OpIndex {
		return ir.Const(ir.Int, value)
	}
	return e
}

// sortBranches puts the branches that start a recurrence before those that continue it.
func sortBranches(v *ir.Variable) {
	recurs := func(b *ir.Branch) int {
		return len(slices.DeleteFunc(ir.Reads(b.Value), func(read *ir.Expr) bool { return read.Name != v.Name }))
	}
	slices.SortStableFunc(v.Branches, func(a, b *ir.Branch) int { return cmp.Compare(recurs(a), recurs(b)) })
}

// rank orders the inputs, then the outputs, as the source declares them, and then the rest.
func (t *translator) rank(q *equation) int {
	switch {
	case q.argument != nil:
		return slices.Index(t.function.Variables, q.argument)
	case q.result != nil:
		return len(t.function.Variables) + slices.Index(t.function.Variables, q.result)
	}
	return 2 * len(t.function.Variables)
}

func (t *translator) bindArguments(m *Model, equations []*equation, variables map[*equation]*ir.Variable) {
	for _, v := range t.function.Variables {
		if v.Kind == Local {
			continue
		}
		b := Binding{Variable: v, Flat: t.arrays[v.key] != nil && t.arrays[v.key].strides != nil}
		for _, q := range equations {
			if q.argument == v {
				b.Input = variables[q]
			} else if q.result == v {
				b.Output = variables[q]
			}
		}
		b.OnlyKept = b.Input != nil && b.Output != nil && isOnlyKept(m.System, b.Input, b.Output)
		b.Sparse = b.Input != nil && b.Output != nil && t.isSparse(t.arrays[v.key])
		m.Bindings = append(m.Bindings, b)
	}
}

// isOnlyKept reports whether all that a system does with an input is to leave elements of an output as they were.
func isOnlyKept(sys *ir.System, input, output *ir.Variable) bool {
	kept := ir.Read(input.Name, input.Type, poly.Identity(input.Domain.Dims())...)
	var uses func(e *ir.Expr, isStored bool) bool
	uses = func(e *ir.Expr, isStored bool) bool {
		if isStored && e.Op == ir.OpSelect {
			return uses(e.Args[0], false) || uses(e.Args[1], true) || uses(e.Args[2], true)
		}
		return !(isStored && e == kept) && holds(e, func(e *ir.Expr) bool { return isRead(e) && e.Name == input.Name })
	}
	return all(sys.Variables, func(v *ir.Variable) bool {
		return !slices.ContainsFunc(v.Values(), func(e *ir.Expr) bool { return uses(e, v == output) })
	})
}

// listParameters gives the system the parameters that it uses, and the model those that anything mentions.
func (t *translator) listParameters(m *Model) {
	used, mentioned, consulted := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, v := range m.System.Variables {
		setMentions(v.Domain, used)
		for _, b := range v.Branches {
			setMentions(b.Domain, used)
		}
		if v.Reduce != nil {
			setMentions(v.Reduce.Range, used)
		}
		for _, value := range v.Values() {
			mentions(value, used)
		}
	}
	m.Preconditions = t.found.preconditions
	for _, p := range t.found.preconditions {
		mentions(p.Condition, mentioned)
	}
	for value := range t.consulted {
		mentions(value, consulted)
	}
	m.Assumed, m.System.Context = t.found.context, t.found.context
	for _, p := range slices.Backward(t.found.parameters) {
		if !used[p.Name] {
			m.System.Context = forget(m.System.Context, p.Name)
		}
		isLimited := !p.isLength() || t.limit < maxParameter // no length can reach maxParameter
		if p.Argument != nil && !used[p.Name] && !mentioned[p.Name] && !(isLimited && consulted[p.Name]) {
			free := forget(m.Assumed, p.Name)
			if free.With(poly.Ge(poly.Param(p.Name), poly.Expr{})).SubsetOf(m.Assumed) {
				m.Assumed = free
				continue
			}
		}
		if p.Formula != nil {
			mentions(p.Formula, mentioned)
		}
		if isLimited {
			m.Assumed = m.Assumed.Intersect(upTo([]Parameter{p}, t.limit))
		}
		m.Parameters = slices.Insert(m.Parameters, 0, p)
		if used[p.Name] {
			m.System.Params = slices.Insert(m.System.Params, 0, p.Name)
		}
	}
}
