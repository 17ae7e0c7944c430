package codegen

import (
	"slices"

	"github.com/scandetect/scandetect/internal/gotext"
	"github.com/scandetect/scandetect/internal/schedule"
	"github.com/scandetect/scandetect/lang/ir"
)

// Attempt is a schedule whose results may be used only on some conditions.
type Attempt struct {
	Schedule *schedule.Schedule
	Premise  *ir.Expr // a bool over the scalar inputs, without which it is not tried; or nil
	Checked  bool     // it has one more output, the last: a bool that says whether the others can be trusted
}

// writeAttempts writes a function that makes each attempt in turn until one can be trusted, and else runs a schedule.
func (g *generator) writeAttempts(v Variant, r *rivalry) {
	var functions, writtenWays []string
	attempts, last := v.Attempts, v.Schedule
	all := g.common.Divert(func() {
		functions = append(functions, g.global("Regrouped"))
		g.writeSchedule(attempts[0].Schedule, functions[0])
		ways, weighings := g.ways, g.weighings
		for _, attempt := range attempts[1:] {
			functions = append(functions, g.global("Traced"))
			g.writeSchedule(attempt.Schedule, functions[len(functions)-1])
		}
		if g.GivesUp {
			g.schedule, g.frame = last, newFrame(last, "", g.globals.Inner())
		} else {
			functions, g.ways = append(functions, g.global("AsWritten")), nil
			g.writeSchedule(last, functions[len(attempts)])
			writtenWays = g.ways
		}
		g.ways, g.weighings = ways, weighings
	})
	e := g.newEntry(&g.common)
	e.w.Func(e.doc(), e.signature(), func() {
		e.prelude()
		if lost := r.lost(e.params()); lost != "" {
			g.ways = append(g.ways, "as written, which is quicker than checking, if "+lost)
			for _, way := range writtenWays {
				g.ways = append(g.ways, "  "+way)
			}
			e.w.If(lost, func() { e.w.Line("return ", gotext.Call(functions[len(attempts)], e.arguments()...)) })
		}
		e.tryInTurn(attempts, functions)
	})
	e.w.Append(all)
}

// arguments returns the names with which the entry passes all that it was given to a function of its own signature.
func (e *entry) arguments() (names []string) {
	for _, param := range e.sys.Params {
		names = append(names, e.frame.params[param])
	}
	return append(names, fieldsOf(slices.Concat(e.inputs, e.outputs))...)
}

// tryInTurn calls the function of each attempt until one can be trusted, and else the last function.
func (e *entry) tryInTurn(attempts []Attempt, functions []string) {
	call := func(k int) string {
		if k == len(functions) {
			return gotext.List(append(fieldsOf(e.results), "scan.ErrUntrusted")...)
		}
		return gotext.Call(functions[k], e.arguments()...)
	}
	first := 0
	for ; first < len(attempts) && !attempts[first].Checked; first++ {
		e.w.If(e.premise(attempts[first]), func() { e.w.Line("return ", call(first)) })
	}
	if first == len(attempts) {
		e.w.Line("return ", call(first))
		return
	}

	// A later function needs the inputs that an earlier one would overwrite.
	var copying gotext.Writer
	if !e.hasManyArrays() {
		e.copyOverwritten(&copying)
	} else if len(e.inputArrays()) > 0 {
		e.copyReplaced(&copying, "", e.listOutputs(&copying))
	}
	results := fieldsOf(e.results)
	returned := gotext.List(append(slices.Clip(results), "err")...)
	withScratch(e.w, &copying, func() {
		e.w.Line("ok := false")
		for k := first; k < len(attempts); k++ {
			pending := ""
			if k > first {
				pending = "err == nil && !ok"
			}
			e.w.If(pending, func() {
				e.w.If(e.premise(attempts[k]), func() {
					e.w.Line(gotext.List(append(slices.Clip(results), "ok", "err")...), " = ", call(k))
				})
			})
		}
		e.w.If("err == nil && !ok", func() {
			e.w.Line("scan.Replayed()")
			e.w.Line(returned, " = ", call(len(attempts)))
		})
	})
	e.w.Line("return ", returned)
}

func (e *entry) params() gotext.Indices {
	return gotext.Indices{Param: func(name string) string { return e.frame.params[name] }}
}

// premise spells that of an attempt over the entry's arguments, or returns "" if it has none.
func (e *entry) premise(attempt Attempt) string {
	if attempt.Premise == nil {
		return ""
	}
	if e.premises == nil {
		e.premises = e.frame.members.Inner()
	}
	scalar := &gotext.Scalar{Writer: e.w, Scope: e.premises}
	for _, input := range e.inputs {
		if input.IsScalar() {
			scalar.Know(ir.Read(input.Name, input.Type), gotext.Atom(input.field))
		}
	}
	for _, part := range ir.Nodes(attempt.Premise) {
		if part.Op == ir.OpIndex {
			scalar.Know(part, gotext.Atom(gotext.Call("int64", e.params().Affine(part.Affine).Text)))
		}
	}
	return scalar.Values(attempt.Premise)[0]
}

// copyOverwritten copies each input that an output replaces.
func (e *entry) copyOverwritten(w *gotext.Writer) {
	for _, input := range e.inputs {
		for _, output := range e.outputs {
			if !input.IsScalar() && output.Type == input.Type {
				w.If(gotext.Call("scan.Overlap", output.field, input.field)+" && "+
					gotext.Call("scan.Identical", output.field, input.field), func() {
					w.Line(input.field, " = scan.Copy(&scratch, ", input.field, ")")
				})
			}
		}
	}
}

func fieldsOf(arrays []*array) (names []string) {
	for _, a := range arrays {
		names = append(names, a.field)
	}
	return names
}
