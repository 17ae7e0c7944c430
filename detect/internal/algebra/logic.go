package algebra

import (
	"slices"

	"github.com/scandetect/scandetect/detect/internal/expr"
	"github.com/scandetect/scandetect/lang/ir"
)

// maxAtoms bounds the independent conditions whose every combination is tried.
const maxAtoms = 8

// bitMap is a function of one bool, or of each bit of an integer by itself. It is known by its two values.
type bitMap struct{ whenClear, whenSet *ir.Expr }

// fitLogic finds and, or and xor, on bools and on the bits of integers.
func fitLogic(step *Step) (*Fit, *Obstacle) {
	f, obstacle := evaluateBits(step)
	if f == nil {
		return nil, obstacle
	}
	if m, x := f.asMonoid(); x != nil {
		return m.fitCommuting(ir.Truth(false), x), nil
	}
	if next := step.Next[0]; next.Op == ir.OpSelect && !step.DependsOnState(next.Args[0]) {
		restart, fresh, rest := next.Args[0], next.Args[1], next.Args[2]
		if step.DependsOnState(fresh) {
			restart, fresh, rest = expr.Not(restart), rest, fresh
		}
		if f, _ := evaluateBits(step.respelt(expr.List(rest))); f != nil && rest != step.State[0] &&
			!step.DependsOnState(fresh) {
			if m, x := f.asMonoid(); x != nil {
				return m.fit(restart, expr.Choose(restart, fresh, x)), nil
			}
		}
	}
	return nil, nil
}

// asMonoid returns the operation that the map is and its other operand, which is nil if it is none.
func (f bitMap) asMonoid() (m monoid, x *ir.Expr) {
	switch t := f.whenClear.Type; {
	case alwaysIs(f.whenClear, expr.Zero(t)):
		m, x = bitMonoid(ir.OpAnd, ir.OpBitAnd, expr.Ones(t)), f.whenSet
	case alwaysIs(f.whenSet, expr.Ones(t)):
		m, x = bitMonoid(ir.OpOr, ir.OpBitOr, expr.Zero(t)), f.whenClear
	case alwaysIs(ir.Binary(ir.OpXor, f.whenClear, f.whenSet), expr.Ones(t)):
		m, x = primitive(ir.OpXor, expr.Zero(t)), f.whenClear
		m.operator = "xor"
	}
	return m, x
}

func bitMonoid(onBools, onIntegers ir.Op, identity *ir.Expr) monoid {
	if identity.Type == ir.Bool {
		return primitive(onBools, identity)
	}
	m := primitive(onIntegers, identity)
	m.operator, m.name, m.builtin = onBools.String(), "bit"+onBools.String(), false
	return m
}

// evaluateBits returns the step as a bitMap, or nil.
func evaluateBits(step *Step) (*bitMap, *Obstacle) {
	next, state, t := step.Next[0], step.State[0], step.Next[0].Type
	if len(step.Next) > 1 || t.IsReal() {
		return nil, nil
	}
	operates := t == ir.Bool
	for _, e := range ir.Nodes(next) {
		switch {
		case !step.DependsOnState(e), e == state, t == ir.Bool && !e.Faults():
		case e.Op == ir.OpBitAnd, e.Op == ir.OpBitOr, e.Op == ir.OpXor:
			operates = true
		case e.Op != ir.OpSelect:
			return nil, &Obstacle{Term: e}
		}
	}
	if !operates {
		return nil, nil
	}
	return &bitMap{step.assume(next, state, expr.Zero(t)), step.assume(next, state, expr.Ones(t))}, nil
}

// alwaysIs reports whether a formula of logical or bitwise operations has one value whatever its atoms are. Each bit
// is computed alike, so it is enough to try atoms whose bits are all clear or all set.
func alwaysIs(formula, constant *ir.Expr) bool {
	var atoms []*ir.Expr
	expr.Walk(expr.List(formula), func(e *ir.Expr) []*ir.Expr {
		if isConnective(e) || e == expr.Zero(e.Type) || e == expr.Ones(e.Type) {
			return e.Args
		}
		atoms = append(atoms, e)
		return nil
	})
	if len(atoms) > maxAtoms {
		return false
	}
	for assignment := range 1 << len(atoms) {
		values := map[*ir.Expr]*ir.Expr{}
		for k, atom := range atoms {
			values[atom] = expr.Zero(atom.Type)
			if assignment>>k&1 != 0 {
				values[atom] = expr.Ones(atom.Type)
			}
		}
		var valueOf func(*ir.Expr) *ir.Expr
		valueOf = func(e *ir.Expr) *ir.Expr {
			if values[e] == nil {
				values[e] = expr.Fold(e.WithArgs(ir.Map(e.Args, valueOf)...))
			}
			return values[e]
		}
		if valueOf(formula) != constant {
			return false
		}
	}
	return true
}

func isConnective(e *ir.Expr) bool {
	if e.Op == ir.OpEq || e.Op == ir.OpNe {
		return e.Args[0].Type == ir.Bool
	}
	return slices.Contains([]ir.Op{ir.OpNot, ir.OpAnd, ir.OpOr, ir.OpXor, ir.OpBitAnd, ir.OpBitOr, ir.OpSelect}, e.Op)
}
