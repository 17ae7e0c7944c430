package schedule

import (
	"slices"

	"github.com/scandetect/scandetect/internal/depend"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// splitTotals frees the rows of each exact reduction whose carry passes from the end of one row to the start of the
// next, such as the best score in a table. Each row is reduced on its own, and a new variable combines the rows.
func splitTotals(sys *ir.System) {
	variables, number := slices.Clone(sys.Variables), map[string]int{}
	for k, v := range variables {
		number[v.Name] = k
	}
	needs, readers := make([][]int, len(variables)), map[string][]*ir.Variable{}
	for k, v := range variables {
		for _, read := range ir.Reads(v.Values()...) {
			if !slices.Contains(needs[k], number[read.Name]) {
				needs[k], readers[read.Name] = append(needs[k], number[read.Name]), append(readers[read.Name], v)
			}
		}
	}
	// The rows of a variable can be freed only if its data is computed without it.
	feedsBack := make([]bool, len(variables))
	for _, cycle := range depend.Components(len(variables), func(k int) []int { return needs[k] }) {
		for _, k := range cycle {
			feedsBack[k] = len(cycle) > 1
		}
	}
	for k, v := range variables {
		if _, taken := number[v.Name+rowsSuffix]; v.Role == ir.Local && v.Domain.Dims() > 1 && !feedsBack[k] && !taken {
			proves(func() bool { return splitTotal(sys, v, readers[v.Name]) })
		}
	}
}

const rowsSuffix = ".rows"

var exactOperators = map[string]ir.Op{
	"+": ir.OpAdd, "*": ir.OpMul, "min": ir.OpMin, "max": ir.OpMax, "and": ir.OpAnd, "or": ir.OpOr, "xor": ir.OpXor,
}

// combiner returns the operation by which a recurrence along the last index may be regrouped with the same bits.
func combiner(v *ir.Variable, r *ir.Recurrence) (op ir.Op, identity *ir.Expr, ok bool) {
	last := v.Domain.Dims() - 1
	for k, step := range r.Directions[len(r.Directions)-1] {
		if c, constant := step.AsConst(); !constant || k == last && c != 1 || k != last && c != 0 {
			return 0, nil, false
		}
	}
	op, ok = exactOperators[r.Operator]
	switch {
	case !ok || len(r.State) > 1:
		return 0, nil, false
	case v.Type.IsReal():
		// A conditional that spells a minimum treats NaN in its own way.
		ends := map[ir.Op]ir.Value{ir.OpMin: v.Type.Highest(), ir.OpMax: v.Type.Lowest()}
		end, selects := ends[op]
		direct := r.Step[0].Op == op && slices.Contains(r.Step[0].Args, ir.Hole(ir.State, 0, v.Type))
		return op, ir.Const(v.Type, end), selects && direct
	case r.Summary == nil || r.Summary.Guarded() || len(r.Summary.Identity) > 1 || r.Summary.Identity[0].Type != v.Type:
		return 0, nil, false
	}
	return op, r.Summary.Identity[0], v.Type == ir.Bool || op != ir.OpAnd && op != ir.OpOr
}

func splitTotal(sys *ir.System, v *ir.Variable, readers []*ir.Variable) bool {
	along := slices.IndexFunc(v.Branches, func(b *ir.Branch) bool { return b.Recurrence != nil })
	if along < 0 {
		return false
	}
	r, rows, domain := v.Branches[along].Recurrence, v.Domain.Dims()-1, sys.Allowed(v.Domain)
	op, identity, ok := combiner(v, r)
	if !ok || slices.ContainsFunc(ir.Reads(r.Step...), func(read *ir.Expr) bool { return read.Name == v.Name }) {
		return false
	}
	firsts, lasts := domain.LexMin(rows), domain.LexMax(rows)
	if !domain.Subtract(pointsOf(firsts, rows)).Equal(sys.Allowed(r.Domain)) {
		return false
	}
	total := &ir.Variable{
		Name: v.Name + rowsSuffix, Source: v.Source, Type: v.Type,
		Indices: v.Indices[:rows], Domain: v.Domain.Project(rows), Pos: v.Pos,
	}
	ofRows := func(read *ir.Expr) *ir.Expr { return ir.Lookup(total.Name, v.Type, read.Args[:rows]...) }

	// Nothing changes until every read of another row is known to be of its end.
	values, ends, chained := map[*ir.Branch]*ir.Expr{}, pointsOf(lasts, rows), false
	for _, reader := range readers {
		for _, b := range reader.Branches {
			replacements := map[*ir.Expr]*ir.Expr{}
			for _, read := range ir.Reads(b.Value) {
				if read.Name != v.Name || b == v.Branches[along] {
					continue
				}
				point, affine := read.Point()
				if !affine || b.Recurrence != nil || !sys.Allowed(b.Domain).SubsetOf(ends.Preimage(b.Domain.Dims(), point)) {
					return false
				}
				if replacements[read] = ofRows(read); reader == v {
					if replacements[read] = identity; b.Value != startingFrom(r, read) {
						return false
					}
				}
			}
			if len(replacements) > 0 {
				values[b], chained = ir.Replacer(replacements)(b.Value), chained || reader == v
			}
		}
	}
	if !chained {
		return false
	}
	for _, b := range slices.Delete(slices.Clone(v.Branches), along, along+1) {
		for _, first := range firsts {
			start := append(poly.Identity(rows), first.Point...)
			for _, last := range lasts {
				value := ir.Read(v.Name, v.Type, append(poly.Identity(rows), last.Point...)...)
				if k := slices.IndexFunc(ir.Reads(b.Value), func(read *ir.Expr) bool { return read.Name == v.Name }); k >= 0 {
					value = ir.Binary(op, ir.Mover(start)(ofRows(ir.Reads(b.Value)[k])), value)
				}
				if where := b.Domain.Preimage(rows, start).Intersect(first.Where).Intersect(last.Where); !where.IsEmpty() {
					total.Branches = append(total.Branches, &ir.Branch{Domain: where.Simplify(), Value: value, Pos: b.Pos})
				}
			}
		}
	}
	for b, value := range values {
		b.Value = value
	}
	sys.Variables = append(sys.Variables, total)
	return true
}

func startingFrom(r *ir.Recurrence, state *ir.Expr) *ir.Expr {
	return ir.Fill(r.Step, map[ir.SlotKind][]*ir.Expr{ir.State: {state}})[0]
}

// pointsOf returns the points that are chosen in each row.
func pointsOf(choices []poly.Choice, rows int) poly.Set {
	points := poly.Empty(rows + 1)
	for _, c := range choices {
		points = points.Union(c.Where.Extend(rows + 1).With(poly.Eq(poly.Dim(rows), c.Point[0])))
	}
	return points
}
