package algebra

// This file holds what all linear algebras share: affine maps as matrices over a semiring.

import (
	"slices"

	"github.com/scandetect/scandetect/detect/internal/expr"
	"github.com/scandetect/scandetect/lang/ir"
)

// maxOrder bounds the state of a linear algebra, whose Combine takes a time that grows as its cube.
const maxOrder = 8

// semiring is the arithmetic of a linear algebra. In its methods a nil entry is zero by structure: the term is absent.
type semiring struct {
	zero, one *ir.Expr
	neutral   *ir.Expr // the constant term that changes nothing, which is -0 among reals
	add, mul  func(a, b *ir.Expr) *ir.Expr
}

// row is an affine function of the state.
type row struct {
	entries []*ir.Expr // a coefficient for each part of the state, then the constant term
	restart *ir.Expr   // data that is true where conditions keep the state from reaching the result
}

func (r row) coefficients() []*ir.Expr { return r.entries[:len(r.entries)-1] }

func (r row) constant() *ir.Expr { return r.entries[len(r.entries)-1] }

// mapped applies f to each entry that is present.
func (r row) mapped(f func(*ir.Expr) *ir.Expr) row {
	return row{restart: r.restart, entries: ir.Map(r.entries, func(e *ir.Expr) *ir.Expr {
		if e == nil {
			return nil
		}
		return f(e)
	})}
}

func (s semiring) plus(a, b *ir.Expr) *ir.Expr { return expr.Joined(s.add, a, b) }

func (s semiring) times(a, b *ir.Expr) *ir.Expr {
	switch {
	case a == nil || b == nil:
		return nil
	case a == s.one:
		return b
	case b == s.one:
		return a
	}
	return s.mul(a, b)
}

// present returns entry k of a row, with a constant in the place of an absent one.
func (s semiring) present(entries []*ir.Expr, k int) *ir.Expr {
	switch {
	case entries[k] != nil:
		return entries[k]
	case k == len(entries)-1:
		return s.neutral
	}
	return s.zero
}

func (s semiring) sum(a, b row) row {
	sum := row{entries: make([]*ir.Expr, len(a.entries)), restart: expr.And(a.restart, b.restart)}
	for k := range sum.entries {
		sum.entries[k] = s.plus(a.entries[k], b.entries[k])
	}
	return sum
}

func (s semiring) scale(r row, factor *ir.Expr) row {
	return r.mapped(func(e *ir.Expr) *ir.Expr { return s.times(factor, e) })
}

// evaluate returns the step as a matrix, given the operations that are linear over the semiring.
func (s semiring) evaluate(step *Step, operate func(*ir.Expr, func(*ir.Expr) row) (row, *Obstacle)) ([]row, *Obstacle) {
	order := len(step.Next)
	single := func(k int, e *ir.Expr) row {
		r := row{entries: make([]*ir.Expr, order+1), restart: ir.Truth(k == order)}
		r.entries[k] = e
		return r
	}
	rows, obstacle := Family[row]{
		Data:  func(e *ir.Expr) row { return single(order, e) },
		State: func(part int) row { return single(part, s.one) },
		Choose: func(test *ir.Expr, yes, no row) row {
			chosen := row{entries: make([]*ir.Expr, order+1), restart: expr.Choose(test, yes.restart, no.restart)}
			for k := range chosen.entries {
				if yes.entries[k] != nil || no.entries[k] != nil {
					chosen.entries[k] = expr.Choose(test, s.present(yes.entries, k), s.present(no.entries, k))
				}
			}
			return chosen
		},
		Operate: operate,
	}.Evaluate(step)
	if obstacle == nil && order > maxOrder {
		obstacle = &Obstacle{Term: step.Next[0], Code: LargeState}
	}
	return rows, obstacle
}

// evaluateOps is evaluate for a step that spells the semiring's sum and product as two operations.
func (s semiring) evaluateOps(step *Step, add, mul ir.Op) ([]row, *Obstacle) {
	return s.evaluate(step, func(e *ir.Expr, of func(*ir.Expr) row) (row, *Obstacle) {
		switch state, data, ok := step.operands(e); {
		case e.Op == add:
			return s.sum(of(e.Args[0]), of(e.Args[1])), nil
		case e.Op == mul && ok:
			return s.scale(of(state), data), nil
		}
		return row{}, &Obstacle{Term: e}
	})
}

// summarise returns the unguarded summary of such a step, or nil. The step is a respelling, so a term of it would
// mean nothing to the user, and the only obstacle reported is a state that is too large.
func (s semiring) summarise(step *Step, add, mul ir.Op) (*ir.Summary, *Obstacle) {
	rows, obstacle := s.evaluateOps(step, add, mul)
	if obstacle != nil && obstacle.Code == LargeState {
		return nil, &Obstacle{Term: step.Recurrence.Step[0], Code: LargeState}
	} else if obstacle != nil {
		return nil, nil
	}
	m := matrixOf(rows)
	if parts := s.shapeOf(m); len(parts.parts) > 0 {
		return parts.summary(step, m), nil
	}
	return nil, nil
}

// matrix is an affine map: the entries of a row for each part of the state.
type matrix [][]*ir.Expr

func matrixOf(rows []row) matrix {
	m := make(matrix, len(rows))
	for i, r := range rows {
		m[i] = r.entries
	}
	return m
}

func newMatrix(order int, entry func(i, j int) *ir.Expr) matrix {
	m := make(matrix, order)
	for i := range m {
		m[i] = make([]*ir.Expr, order+1)
		for j := range m[i] {
			m[i][j] = entry(i, j)
		}
	}
	return m
}

func (s semiring) identity(order int) matrix {
	return newMatrix(order, func(i, j int) *ir.Expr {
		if i == j {
			return s.one
		}
		return nil
	})
}

// constantMap returns the map that ignores its argument and gives the values.
func constantMap(values []*ir.Expr) matrix {
	return newMatrix(len(values), func(i, j int) *ir.Expr {
		if j == len(values) {
			return values[i]
		}
		return nil
	})
}

// compose returns the map that applies earlier, then later.
func (s semiring) compose(earlier, later matrix) matrix {
	order := len(later)
	return newMatrix(order, func(i, j int) *ir.Expr {
		var entry *ir.Expr
		if j == order {
			entry = later[i][order]
		}
		for k := range order {
			entry = s.plus(s.times(later[i][k], earlier[k][j]), entry)
		}
		return entry
	})
}

// apply returns the image of the values.
func (s semiring) apply(m matrix, values []*ir.Expr) []*ir.Expr {
	image := make([]*ir.Expr, len(m))
	for i, entries := range s.compose(constantMap(values), m) {
		image[i] = s.present(entries, len(m))
	}
	return image
}

// shape says which entries of a matrix are parts of its summary. The others are as in the identity, and stay so.
type shape struct {
	semiring
	order int
	parts [][2]int // row and column, in ascending order
}

// shapeOf returns the least shape that holds m and is closed under composition.
func (s semiring) shapeOf(m matrix) shape {
	result, identity := shape{semiring: s, order: len(m)}, s.identity(len(m))
	for known := -1; known < len(result.parts); m = s.compose(result.holes(ir.Earlier), result.holes(ir.Later)) {
		known, result.parts = len(result.parts), nil
		for i := range m {
			for j := range m[i] {
				if m[i][j] != identity[i][j] {
					result.parts = append(result.parts, [2]int{i, j})
				}
			}
		}
	}
	return result
}

// holes returns the matrix whose parts are slots.
func (s shape) holes(kind ir.SlotKind) matrix {
	m := s.identity(s.order)
	for k, at := range s.parts {
		m[at[0]][at[1]] = ir.Hole(kind, k, s.one.Type)
	}
	return m
}

// flatten returns the parts of a matrix of this shape.
func (s shape) flatten(m matrix) []*ir.Expr {
	parts := make([]*ir.Expr, len(s.parts))
	for k, at := range s.parts {
		parts[k] = s.present(m[at[0]], at[1])
	}
	return parts
}

// summary returns the summary of the step m, with no guard.
func (s shape) summary(step *Step, m matrix) *ir.Summary {
	earlier := s.holes(ir.Earlier)
	summary := &ir.Summary{
		Lift:     s.flatten(m),
		Identity: s.flatten(s.identity(s.order)),
		Combine:  s.flatten(s.compose(earlier, s.holes(ir.Later))),
		Apply:    s.apply(earlier, step.State),
	}
	advance := s.flatten(s.compose(earlier, m))
	if !slices.Equal(advance, expr.Fill(summary.Combine, ir.Later, summary.Lift)) {
		summary.Advance = advance
	}
	return summary
}

// scanForm prints the step as a product of matrices that starts from a constant map, whose constant terms are then
// the state.
func (s semiring) scanForm(name string, step *Step, rows []row) *ScanForm {
	m := matrixOf(rows)
	padded := newMatrix(len(m), func(i, j int) *ir.Expr {
		if j == len(m) {
			return s.present(m[i], j)
		}
		return m[i][j]
	})
	parts := s.shapeOf(padded)
	earlier, later := parts.holes(ir.Earlier), parts.holes(ir.Later)
	form := &ScanForm{Name: name, Combine: parts.flatten(s.compose(earlier, later)), Data: parts.flatten(m),
		Init: parts.flatten(constantMap(step.State))}
	restart := ir.Truth(true)
	for i, r := range rows {
		form.Result = append(form.Result, earlier[i][len(m)])
		restart = expr.And(restart, r.restart)
	}
	if restart != ir.Truth(false) && s.one.Type.IsReal() {
		// A Scan has no seams to notice a NaN that a product with zero lets through.
		before, after := ir.Hole(ir.Earlier, len(form.Data), ir.Bool), ir.Hole(ir.Later, len(form.Data), ir.Bool)
		for k, part := range parts.flatten(later) {
			form.Combine[k] = expr.Choose(after, part, form.Combine[k])
		}
		form.Combine = append(form.Combine, expr.Or(before, after))
		form.Data, form.Init = append(form.Data, restart), append(form.Init, ir.Truth(true))
	}
	return form
}
