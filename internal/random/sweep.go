package random

import (
	"slices"

	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// The steps of tables, in which P, Q, R and S stand for earlier values. Most forget nothing, so that one wrong point
// shows at the end.
var (
	boolTableSteps    = []string{"(P != Q) != A", "if A then P else Q != R", "P and A or Q and not R"}
	integerTableSteps = []string{
		"P + Q - R + A", "(P ^ Q) * 19 + A", "P * 3 + Q * 5 + R * 7 + S + A", "min(P + 1, Q + 1, R + A)",
		"if C then P + 1 else max(Q, R)", "max(P + A, Q - 1, R - 2, 0)", "A + ((7 * P + Q + 5 * R + 3 * S) >> 4)",
		"(P >> 1) + (Q ^ A)", "P * Q + R + A", "if P > Q then R + A else S - 1", "P + Q / (A | 1)", "(P ^ A) * 19",
	}
	smoothTableSteps = []string{
		"0.25 * (P + Q + R + S) + A", "0.25 * (P + Q) + 0.5 * R", "abs(A) + min(P, Q, R)", "max(0.5 * P + 0.25 * Q, A)",
		"0.5 * abs(P) - 0.25 * Q + A", "A + 0.5 * P / (1 + abs(P))", "0.5 * P + 0.25 * sin(H) * Q + A",
	}
	realTableSteps = append([]string{
		"sqrt(abs(P * Q + A))", "A + P / (1 + abs(Q))", "P + Q - R + A", "if P > Q then R + A else 0.5 * S",
	}, smoothTableSteps...)
)

// sweep defines tables that read one another at small constant distances.
func (n *nest) sweep() []*variable {
	if n.chance(2) {
		n.chooseSigns()
	}
	members := []*variable{n.newTable()}
	for range pick(n.dice, 0, 0, 0, 1, 1, 2) {
		v := n.newTable()
		if v.typ.IsReal() || members[0].typ.IsReal() { // integers of any widths may mix
			v.typ, v.soft = members[0].typ, members[0].soft
		}
		members = append(members, v)
	}
	// The indices that may carry a dependence: the line's, the outermost, the innermost two, or all.
	dims := len(n.axes)
	all := n.Perm(dims)
	carriers := pick(n.dice, []int{dims - 1}, []int{0}, []int{dims - 2, dims - 1}, all, all)
	for k, v := range members {
		n.define(v, func(b *branch) string {
			steps := pick(n.dice, tableSteps(v), tableSteps(v), lineSteps(v))
			reads := n.IntN(len(carriers))
			return fill(pick(n.dice, steps...), func(letter rune) string {
				switch letter {
				case 'P', 'Q', 'R', 'S':
					other := n.IntN(len(members))
					if other < k && n.chance(2) {
						return n.readBack(b, members[other], v, make([]int64, dims))
					}
					reads++
					return n.readBack(b, members[other], v, n.distance(carriers[reads%len(carriers)]))
				case 'A', 'B':
					return n.datum(b, v)
				}
				return b.operands(v.typ, 1, b.expr)(letter)
			})
		}, func(b *branch) string { return n.datum(b, v) })
	}
	n.Shuffle(len(members), func(a, b int) { members[a], members[b] = members[b], members[a] })
	return members
}

func tableSteps(v *variable) []string {
	return stepsFor(v, boolTableSteps, integerTableSteps, smoothTableSteps, realTableSteps)
}

// distance returns a vector whose first entry that is not zero is positive, and is that of a given index.
func (n *nest) distance(carrier int) []int64 {
	distance := make([]int64, len(n.axes))
	distance[carrier] = pick[int64](n.dice, 1, 1, 1, 1, 1, 1, 2, 3)
	for k := carrier + 1; k < len(distance); k++ {
		distance[k] = pick[int64](n.dice, 0, 0, 0, 0, 0, 1, 1, -1, -1, n.Int64N(9)-4)
	}
	return distance
}

// readBack reads a table at a distance, which is counted in the directions of the sweep.
func (n *nest) readBack(b *branch, table, reader *variable, distance []int64) string {
	point := poly.Identity(len(distance))
	for k := range point {
		point[k] = point[k].Plus(-distance[k] * n.signs[k])
	}
	b.narrows++
	if !b.admits(table, point) {
		return b.constant(reader.typ)
	}
	text := element(table, b.subscripts(point))
	inEarlierLine := slices.ContainsFunc(distance[:len(distance)-1], func(d int64) bool { return d != 0 })
	if n.shifts && inEarlierLine && n.chance(3) {
		text = n.shiftedRead(b, table, point)
	}
	return b.convert(text, table.typ, reader.typ)
}

// accumulation spells a contraction as a recurrence, and keeps its last values.
func (n *nest) accumulation() []*variable {
	v, dims := n.newTable(), len(n.axes)
	along := pick(n.dice, dims-1, n.IntN(dims))
	distance := slices.Insert(make([]int64, dims-1), along, 1)
	operator := " + "
	if v.typ == ir.Bool {
		operator = " != "
	}
	term := n.product(n.newBranch(v, v.domain, 0), v)
	n.define(v,
		func(b *branch) string { return n.readBack(b, v, v, distance) + operator + term },
		func(b *branch) string { return pick(n.dice, term, b.constant(v.typ)) })
	n.add([]*variable{v})
	return n.section(v, map[int]poly.Expr{along: n.end(v, along)})
}

// end returns the value of an index at which the latest sweep ends.
func (n *nest) end(v *variable, index int) poly.Expr {
	if n.signs[index] < 0 {
		return v.axes[index].first
	}
	return v.axes[index].last
}
