package algebra

// This file explores the values that a state can reach.

import (
	"cmp"
	"slices"

	"github.com/scandetect/scandetect/detect/internal/expr"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// maxStates bounds a finite state, so that the number of one fits in four bits.
const maxStates = 16

// states is a set of tuples of constants.
type states [][]*ir.Expr

func (s states) index(state []*ir.Expr) int {
	return slices.IndexFunc(s, func(other []*ir.Expr) bool { return slices.Equal(state, other) })
}

type explorer struct {
	step   *Step
	ranges *ranges
	cases  int
}

// reachable returns the states of a step in ascending order, or nil if there are too many. A start that is not known
// is left out.
func reachable(step *Step) states {
	x := &explorer{step: step, ranges: newRanges(step)}
	found := x.tableRows()
	if found != nil {
		return found
	}
	risky := func(e *ir.Expr) bool { return e.Faults() && step.DependsOnState(e) }
	if slices.ContainsFunc(ir.Nodes(step.Next...), risky) {
		return nil // it might fault in a state that never occurs
	}
	found = x.starts()
	for k := 0; k < len(found); k++ {
		if !x.collect(&found, step.from(found[k])) {
			return nil
		}
	}
	slices.SortFunc(found, func(a, b []*ir.Expr) int {
		return slices.CompareFunc(a, b, func(x, y *ir.Expr) int { return cmp.Compare(x.Value.Int(), y.Value.Int()) })
	})
	return found
}

// from returns the step from a constant state.
func (s *Step) from(state []*ir.Expr) []*ir.Expr {
	return ir.Map(expr.Fill(s.Next, ir.State, state), ir.Rewriter(expr.Fold))
}

// given returns the values where a node is a constant.
func given(values []*ir.Expr, node, constant *ir.Expr) []*ir.Expr {
	return ir.Map(ir.Map(values, ir.Replacer(map[*ir.Expr]*ir.Expr{node: constant})), ir.Rewriter(expr.Fold))
}

// tableRows returns the states of a step that only looks up the next in a small table, with a row for each.
func (x *explorer) tableRows() states {
	lookup, slot := x.step.Next[0], x.step.State[0]
	if len(x.step.Next) > 1 || lookup.Op != ir.OpRead || !isTable(x.ranges.variables[lookup.Name]) {
		return nil
	}
	dim := slices.IndexFunc(lookup.Args, x.step.DependsOnState)
	if dim < 0 || lookup.Args[dim] != slot || slices.ContainsFunc(lookup.Args[dim+1:], x.step.DependsOnState) {
		return nil
	}
	domain := x.step.System.Allowed(x.ranges.variables[lookup.Name].Domain)
	low, high, hasLow, hasHigh := domain.Range(poly.Dim(dim))
	if !hasLow || !hasHigh || low < 0 || high >= low+maxStates || !wholeType(slot.Type).holds(high) {
		return nil
	}
	var rows states
	for row := low; row <= high; row++ {
		// Each row must have the same columns, or a lookup could fault in a state that never occurs.
		point := poly.Identity(domain.Dims())
		if point[dim] = poly.Const(row); !domain.SubsetOf(domain.Preimage(len(point), point)) {
			return nil
		}
		rows = append(rows, expr.List(ir.Number(slot.Type, row)))
	}
	return rows
}

// isTable reports whether a variable is an input, or is made of constants.
func isTable(v *ir.Variable) bool { return v.Role == ir.Input || len(ir.Reads(v.Values()...)) == 0 }

// starts returns each combination of the values that the parts of the state start from. For a variable whose start is
// not known, it takes those that a step can give.
func (x *explorer) starts() states {
	r, all := x.step.Recurrence, states{nil}
	for k, carried := range r.State {
		var values states
		known := true
		for _, branch := range x.ranges.variables[carried.Variable].Branches {
			if !x.step.System.Allowed(branch.Domain).SubsetOf(r.Domain) {
				known = known && x.collect(&values, expr.List(ir.Rewriter(expr.Fold)(branch.Value)))
			}
		}
		if !known || values == nil {
			if values = nil; !x.collect(&values, expr.List(x.step.Next[k+1-carried.Lag])) {
				return nil
			}
		}
		var longer states
		for _, state := range all {
			for _, value := range values {
				longer = append(longer, slices.Concat(state, value))
			}
		}
		if all = longer; len(all) > maxStates {
			return nil
		}
	}
	return all
}

// collect adds each tuple that the values can be, and reports whether there are few enough.
func (x *explorer) collect(found *states, values []*ir.Expr) bool {
	k := slices.IndexFunc(values, isVariable)
	if k < 0 {
		if found.index(values) < 0 {
			*found = append(*found, values)
		}
		return len(*found) <= maxStates
	}
	if x.cases++; x.cases > maxCases {
		return false
	}
	node, choices := x.split(values[k], map[*ir.Expr]bool{})
	for _, constant := range choices {
		if !x.collect(found, given(values, node, constant)) {
			return false
		}
	}
	return node != nil
}

func isVariable(e *ir.Expr) bool { return e.Op != ir.OpConst }

// split returns a node within e that has few values, and those values, or nil. It prefers the innermost, whose values
// the other parts of a state may share.
func (x *explorer) split(e *ir.Expr, open map[*ir.Expr]bool) (*ir.Expr, []*ir.Expr) {
	if open[e] {
		return nil, nil
	}
	if k := slices.IndexFunc(e.Args, isVariable); k >= 0 && e.Op != ir.OpRead {
		if node, choices := x.split(e.Args[k], open); node != nil && (e.Type != ir.Bool || isConnective(e)) {
			return node, choices
		}
	}
	var choices []*ir.Expr
	if !e.Type.IsReal() {
		if bounds := x.ranges.of(e); bounds.inside(between(-1<<32, 1<<32)) {
			low, high := bounds.low.Int64(), bounds.high.Int64()
			for value := low; value <= high && high-low < maxStates; value++ {
				choices = append(choices, ir.Number(e.Type, value))
			}
		}
	}
	if open[e] = choices == nil; open[e] {
		return nil, nil
	}
	return e, choices
}
