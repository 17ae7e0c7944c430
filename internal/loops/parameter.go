package loops

// This file makes parameters, and finds and replaces them in expressions and sets.

import (
	"slices"

	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// addParameter names a new parameter, and returns its value.
func (t *translator) addParameter(p Parameter) *ir.Expr {
	p.Name = unique(p.Name, func(name string) bool {
		isOwn := p.Argument != nil && p.Argument.Name == name
		isPublic := func(v *Variable) bool { return v.Kind != Local && v.Name == name }
		return slices.ContainsFunc(t.found.parameters, func(q Parameter) bool { return q.Name == name }) ||
			!isOwn && slices.ContainsFunc(t.function.Variables, isPublic)
	})
	t.found.parameters = append(t.found.parameters, p)
	t.found.context = t.found.context.With(poly.Ge(poly.Param(p.Name), poly.Expr{}))
	return ir.Index(poly.Param(p.Name))
}

// derive returns a parameter that stands for an integer which is fixed by the arguments, or nil if e is not.
func (t *translator) derive(e *ir.Expr) *ir.Expr {
	formula := t.invariant(ir.Convert(ir.Int, e))
	if formula == nil || e.Op == ir.OpConst {
		return nil
	}
	if k := slices.IndexFunc(t.found.parameters, func(p Parameter) bool { return p.Formula == formula }); k >= 0 {
		return ir.Index(poly.Param(t.found.parameters[k].Name))
	}
	defined := yes
	for _, node := range ir.Nodes(formula) {
		if node.Faults() {
			defined = and(defined, safety(node))
		}
	}
	return t.addParameter(Parameter{Name: "size", Formula: formula, Defined: defined})
}

// safety returns the condition under which a division, a shift or a check does not fault.
func safety(e *ir.Expr) *ir.Expr {
	if e.Op == ir.OpCheck {
		return e.Args[1]
	}
	if e.Op == ir.OpShl || e.Op == ir.OpShr {
		return ir.Binary(ir.OpGe, e.Args[1], zero(e.Args[1].Type))
	}
	return ir.Binary(ir.OpNe, e.Args[1], zero(e.Type))
}

// invariant returns e in terms of the parameters and the scalar arguments, or nil if it depends on more.
func (t *translator) invariant(e *ir.Expr) *ir.Expr {
	ok := true
	var spell func(*ir.Expr) *ir.Expr
	spell = ir.Rewriter(func(e *ir.Expr) *ir.Expr {
		if !isRead(e) || !ok {
			return e
		}
		switch q := t.equation(e.Name); {
		case len(e.Args) > 0 || q.faults:
		case q.argument != nil:
			return ir.Read(q.argument.Name, e.Type)
		case q.value != nil:
			return spell(q.value)
		}
		ok = false
		return e
	})
	if e = spell(e); !ok || usesIndices(e, 0) || !isSmall(e, maxClosedForm) {
		return nil
	}
	return e
}

// mapParameters returns a with each parameter replaced by what f gives for it.
func mapParameters(a poly.Expr, f func(name string) poly.Expr) poly.Expr {
	result := poly.Const(a.Constant())
	for _, term := range a.Terms() {
		value := poly.Dim(term.Dim)
		if term.Kind == poly.ParamTerm {
			value = f(term.Param)
		} else if term.Kind == poly.FloorTerm {
			value = mapParameters(term.Numerator, f).FloorDiv(term.Divisor)
		}
		result = result.Add(value.Scale(term.Coeff))
	}
	return result
}

// replacing returns a function that puts a value in the place of one parameter.
func replacing(name string, value poly.Expr) func(poly.Expr) poly.Expr {
	return func(a poly.Expr) poly.Expr {
		return mapParameters(a, func(other string) poly.Expr {
			if other == name {
				return value
			}
			return poly.Param(other)
		})
	}
}

// forget returns the values of the other parameters for which one parameter has some value in a set of no dimensions.
func forget(set poly.Set, name string) poly.Set {
	replace, lifted := replacing(name, poly.Dim(0)), poly.Empty(1)
	for _, piece := range set.Pieces() {
		constraints := slices.Clone(piece)
		for k := range constraints {
			constraints[k].Expr = replace(constraints[k].Expr)
		}
		lifted = lifted.Union(poly.Where(1, constraints...))
	}
	return lifted.Project(0).Simplify()
}

// mentions adds the parameters of an expression to names.
func mentions(e *ir.Expr, names map[string]bool) {
	for _, node := range ir.Nodes(e) {
		if node.Op == ir.OpIndex {
			affineMentions(node.Affine, names)
		}
	}
}

func mentionsAny(e *ir.Expr, parameters []Parameter) bool {
	names := map[string]bool{}
	mentions(e, names)
	return slices.ContainsFunc(parameters, func(p Parameter) bool { return names[p.Name] })
}

func setMentions(set poly.Set, names map[string]bool) {
	for _, c := range slices.Concat(set.Pieces()...) {
		affineMentions(c.Expr, names)
	}
}

func affineMentions(a poly.Expr, names map[string]bool) {
	for _, term := range a.Terms() {
		if term.Kind == poly.ParamTerm {
			names[term.Param] = true
		} else if term.Kind == poly.FloorTerm {
			affineMentions(term.Numerator, names)
		}
	}
}
