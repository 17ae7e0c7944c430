// Package fingerprint identifies what a system computes. Saved streams and parameter files hold hashes of its text, so
// that must never change, nor must the expressions that a front end gives for a source.
package fingerprint

import (
	"fmt"
	"strings"

	"github.com/scandetect/scandetect/internal/expand"
	"github.com/scandetect/scandetect/lang/ir"
)

// Of spells all that a system computes. It leaves out the system's name, its comments and its layout.
func Of(s *ir.System) string {
	var text strings.Builder
	fmt.Fprintln(&text, s.Params, s.Context.Format(nil))
	spelt := ir.Rewriter(stored)
	for _, v := range expand.Reduces(s).Variables {
		fmt.Fprintln(&text, v.Name, v.Role, v.Type, v.Domain.Format(v.Indices))
		numbers := map[*ir.Expr]int{}
		for k, e := range ir.Nodes(ir.Map(v.Values(), spelt)...) {
			numbers[e] = k
			fmt.Fprintf(&text, "\n%q %v %d %q %q", e.Op, e.Type, e.Value, e.Affine.Key(), e.Name)
			for _, arg := range e.Args {
				fmt.Fprint(&text, " ", numbers[arg])
			}
		}
		for _, branch := range v.Branches {
			fmt.Fprintln(&text, branch.Domain.Format(v.Indices), numbers[spelt(branch.Value)])
		}
	}
	return text.String()
}

// stored returns e with its own operation in the form that a fingerprint has for it.
func stored(e *ir.Expr) *ir.Expr {
	switch {
	case e.Op.IsMark():
		return e.Spelt()
	case e.Op == ir.OpCheck:
		return checkAsShift(e)
	}
	return e
}

// checkAsShift returns a shift that faults just where a check does. The words of its error do not count.
func checkAsShift(e *ir.Expr) *ir.Expr {
	holds, passes, fails := e.Args[1], ir.Number(ir.Int, 0), ir.Number(ir.Int, -1)
	count := ir.Select(holds, passes, fails)
	if holds.Op == ir.OpNot {
		count = ir.Select(holds.Args[0], fails, passes)
	} else if holds == ir.Truth(false) {
		count = fails
	}
	return ir.Binary(ir.OpShl, e.Args[0], count)
}
