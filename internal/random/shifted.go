package random

import (
	"fmt"
	"strings"

	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// Reads whose last subscript is an index shifted by data, as in the knapsack. In these, J is the index, S the shift,
// A the shifted index, F and L the ends of the range, and E what stands in for a point outside it. The rest of the
// element is spelt by « and ».
var shiftedReads = []string{
	"if F <= int(A) <= L then «A» else E",
	"if int(A) < F or not (int(A) <= L) then E else «A»",
	"if J >= (int(S) & 31) + F then «J - (int(S) & 31)» else E",
	"if L - J > (int(S) & 63) and C then «J + (int(S) & 63) + 1» else E",
	"«min(max(int(A), F), L)»",
	"«max(J - (int(S) & 15), F)»",
	"if 2 * J > int(S) then «min(max(int(S), F), L)» else E",
	"if int(A) >= F then «A» else E", // may be a run-time error
}

// shiftedRead reads a box at a point, but for its last subscript.
func (n *nest) shiftedRead(b *branch, v *variable, point []poly.Expr) string {
	last := len(point) - 1
	subscripts, along := b.subscripts(point), v.axes[last]
	outer := *b
	outer.axes = b.axes[:len(b.axes)-1]
	t := pick(n.dice, ir.Int, ir.Int, ir.Int32, ir.Int16, ir.Int8, ir.Uint, ir.Uint32, ir.Uint8)
	index, shift := "int("+subscripts[last]+")", n.freshInput(&outer, t)
	shifted := fmt.Sprintf(pick(n.dice, "(%s - %s)", "(%s + %s)", "(%[2]s - %[1]s)"), b.convert(index, ir.Int, t), shift)
	operands := map[rune]string{
		'J': index, 'S': shift, 'A': shifted, 'E': element(v, subscripts), 'C': b.expr(ir.Bool, 0),
		'F': "int(" + along.first.Format(nil) + ")", 'L': "int(" + along.last.Format(nil) + ")",
	}
	subscripts[last] = "@"
	opening, closing, _ := strings.Cut(element(v, subscripts), "@")
	text := fill(pick(n.dice, shiftedReads...), func(letter rune) string { return operands[letter] })
	return strings.NewReplacer("«", opening, "»", closing).Replace(text)
}
