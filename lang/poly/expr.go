// Package poly is exact arithmetic on sets of integer points with symbolic parameters.
//
// A [Set] is a union of pieces, each a conjunction of constraints on quasi-affine expressions: sums of indices,
// parameters and quotients by constants. No variable is hidden, so every set can be complemented, tested at a point and
// printed in the language's own syntax. Indices are positional and parameters are named. All values are immutable, and
// the slices that methods return must not be changed.
//
// No answer is approximate. An operation that would overflow 64 bits or outrun its budget, about a second of work,
// panics with a [*LimitError], which [Catch] turns into an error.
package poly

import (
	"cmp"
	"encoding/binary"
	"slices"
	"strings"
)

// Expr is a quasi-affine expression in canonical form. Its zero value is 0.
type Expr struct {
	terms    []Term // in the order of compareAtoms, none with a zero coefficient
	constant int64
}

// TermKind says what a Term multiplies.
type TermKind uint8

// The kinds of term, in the order that an expression holds them.
const (
	DimTerm   TermKind = iota // the index Dim
	ParamTerm                 // the parameter Param
	FloorTerm                 // Numerator / Divisor, rounded down
)

// Term is Coeff times an atom: an index, a parameter or a quotient.
type Term struct {
	Coeff     int64
	Kind      TermKind
	Dim       int
	Param     string
	Numerator Expr
	Divisor   int64
}

// Const returns the constant c.
func Const(c int64) Expr { return Expr{constant: c} }

// Dim returns index k, counted from 0.
func Dim(k int) Expr { return Term{Kind: DimTerm, Dim: k}.Atom() }

// Param returns the parameter of that name.
func Param(name string) Expr { return Term{Kind: ParamTerm, Param: name}.Atom() }

// Identity returns Dim(0) … Dim(dims-1).
func Identity(dims int) []Expr {
	point := make([]Expr, dims)
	for k := range point {
		point[k] = Dim(k)
	}
	return point
}

// Atom returns t without its coefficient.
func (t Term) Atom() Expr {
	t.Coeff = 1
	return Expr{terms: []Term{t}}
}

func compareAtoms(a, b *Term) int {
	switch {
	case a.Kind != b.Kind:
		return int(a.Kind) - int(b.Kind)
	case a.Kind == DimTerm:
		return a.Dim - b.Dim
	case a.Kind == ParamTerm:
		return strings.Compare(a.Param, b.Param)
	case a.Divisor != b.Divisor:
		return cmp.Compare(a.Divisor, b.Divisor)
	}
	return compareExprs(a.Numerator, b.Numerator)
}

func compareExprs(a, b Expr) int {
	if len(a.terms) != len(b.terms) {
		return len(a.terms) - len(b.terms)
	}
	for k := range a.terms {
		s, t := &a.terms[k], &b.terms[k]
		if order := cmp.Or(compareAtoms(s, t), cmp.Compare(s.Coeff, t.Coeff)); order != 0 {
			return order
		}
	}
	return cmp.Compare(a.constant, b.constant)
}

// Add returns e + other.
func (e Expr) Add(other Expr) Expr { return e.addScaled(1, other) }

// Sub returns e - other.
func (e Expr) Sub(other Expr) Expr { return e.addScaled(-1, other) }

// Neg returns -e.
func (e Expr) Neg() Expr { return e.Scale(-1) }

// Scale returns c * e.
func (e Expr) Scale(c int64) Expr { return Expr{}.addScaled(c, e) }

// Plus returns e + c.
func (e Expr) Plus(c int64) Expr { return Expr{e.terms, add(e.constant, c)} }

// addScaled returns e + c*other.
func (e Expr) addScaled(c int64, other Expr) Expr {
	constant := add(e.constant, mul(c, other.constant))
	switch {
	case c == 0 || len(other.terms) == 0:
		return Expr{e.terms, constant}
	case c == 1 && len(e.terms) == 0:
		return Expr{other.terms, constant}
	}
	terms, rest := make([]Term, 0, len(e.terms)+len(other.terms)), e.terms
	for _, t := range other.terms {
		t.Coeff = mul(c, t.Coeff)
		for len(rest) > 0 && compareAtoms(&rest[0], &t) < 0 {
			terms, rest = append(terms, rest[0]), rest[1:]
		}
		if len(rest) > 0 && compareAtoms(&rest[0], &t) == 0 {
			t.Coeff, rest = add(t.Coeff, rest[0].Coeff), rest[1:]
		}
		if t.Coeff != 0 {
			terms = append(terms, t)
		}
	}
	return Expr{append(terms, rest...), constant}
}

// content returns the greatest common divisor of the coefficients, which is 0 for a constant.
func (e Expr) content() int64 {
	var g int64
	for k := 0; k < len(e.terms) && g != 1; k++ {
		g = gcd(e.terms[k].Coeff, g)
	}
	return g
}

// divide returns e/c rounded down, where c > 0 divides every coefficient.
func (e Expr) divide(c int64) Expr {
	if c == 1 {
		return e
	}
	terms := slices.Clone(e.terms)
	for k := range terms {
		terms[k].Coeff /= c
	}
	constant, _ := floorDiv(e.constant, c)
	return Expr{terms, constant}
}

// Constant returns the constant term.
func (e Expr) Constant() int64 { return e.constant }

// AsConst returns the value of e, if it is a constant.
func (e Expr) AsConst() (int64, bool) {
	if len(e.terms) > 0 {
		return 0, false
	}
	return e.constant, true
}

// Terms returns all but the constant: indices in order, then parameters by name, then quotients.
func (e Expr) Terms() []Term { return slices.Clip(e.terms) }

// Coeff returns the coefficient of Dim(k) outside any quotient.
func (e Expr) Coeff(k int) int64 {
	for i := range e.terms {
		if t := &e.terms[i]; t.Kind == DimTerm && t.Dim == k {
			return t.Coeff
		}
	}
	return 0
}

// without returns e less its term in Dim(k).
func (e Expr) without(k int) Expr { return e.addScaled(-e.Coeff(k), Dim(k)) }

// Uses reports whether Dim(k) occurs in e, within a quotient or not.
func (e Expr) Uses(k int) bool { return e.Coeff(k) != 0 || !e.Linear(k) }

// Linear reports whether Dim(k) is in no quotient.
func (e Expr) Linear(k int) bool {
	return !slices.ContainsFunc(e.quotients(), func(t Term) bool { return t.Numerator.Uses(k) })
}

// Depth returns one more than the highest index that e uses, or 0 if it uses none.
func (e Expr) Depth() int {
	depth := 0
	for i := range e.terms {
		switch t := &e.terms[i]; t.Kind {
		case DimTerm:
			depth = t.Dim + 1
		case FloorTerm:
			depth = max(depth, t.Numerator.Depth())
		}
	}
	return depth
}

// SubstAll is Subst for each of several expressions.
func SubstAll(exprs, point []Expr) []Expr {
	results := make([]Expr, len(exprs))
	for k, e := range exprs {
		results[k] = e.Subst(point)
	}
	return results
}

// Subst returns e with point[k] in place of each Dim(k).
func (e Expr) Subst(point []Expr) Expr {
	return e.rewrite(func(t *Term) (Expr, bool) {
		if t.Kind != DimTerm {
			return Expr{}, false
		}
		return point[t.Dim], true
	})
}

// substDim returns e with value in place of Dim(k).
func (e Expr) substDim(k int, value Expr) Expr {
	if !e.Uses(k) {
		return e
	}
	return e.rewrite(func(t *Term) (Expr, bool) { return value, t.Kind == DimTerm && t.Dim == k })
}

// rewrite returns e with each atom that replace accepts replaced. It looks inside the quotients that replace declines.
func (e Expr) rewrite(replace func(*Term) (Expr, bool)) Expr {
	result := Const(e.constant)
	for i := range e.terms {
		t := &e.terms[i]
		if value, ok := replace(t); ok {
			result = result.addScaled(t.Coeff, value)
		} else if t.Kind == FloorTerm {
			result = result.addScaled(t.Coeff, t.Numerator.rewrite(replace).FloorDiv(t.Divisor))
		} else {
			result = result.Add(Expr{terms: e.terms[i : i+1]})
		}
	}
	return result
}

// Equal reports whether e and other have the same canonical form. For affine expressions that is equality of values.
func (e Expr) Equal(other Expr) bool { return compareExprs(e, other) == 0 }

// Key returns bytes that are the same exactly for Equal expressions, for use as a map key.
func (e Expr) Key() string { return string(e.appendKey(make([]byte, 0, 32))) }

func (e Expr) appendKey(key []byte) []byte {
	key = binary.AppendVarint(key, e.constant)
	for i := range e.terms {
		t := &e.terms[i]
		key = append(binary.AppendVarint(key, t.Coeff), byte(t.Kind))
		switch t.Kind {
		case DimTerm:
			key = binary.AppendVarint(key, int64(t.Dim))
		case ParamTerm:
			key = append(binary.AppendVarint(key, int64(len(t.Param))), t.Param...)
		case FloorTerm:
			key = t.Numerator.appendKey(binary.AppendVarint(key, t.Divisor))
		}
	}
	return append(key, 0) // no coefficient is zero, so this ends the terms
}

// Eval returns the value of e at a point. A parameter that is not given is 0.
func (e Expr) Eval(point []int64, params map[string]int64) int64 {
	sum := e.constant
	for i := range e.terms {
		var value int64
		t := &e.terms[i]
		switch t.Kind {
		case DimTerm:
			value = point[t.Dim]
		case ParamTerm:
			value = params[t.Param]
		case FloorTerm:
			value, _ = floorDiv(t.Numerator.Eval(point, params), t.Divisor)
		}
		sum = add(sum, mul(t.Coeff, value))
	}
	return sum
}
