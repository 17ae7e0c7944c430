package codegen

import (
	"slices"
	"strings"

	"github.com/scandetect/scandetect/internal/codegen/plan"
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

// writeVariant writes a function that runs one variant, and returns the report on it.
func (g *generator) writeVariant(v Variant, name string, prelude func(*entry)) report {
	options := g.options.planning(v.Tuning)
	if len(v.Attempts) == 0 {
		return g.writeOnly(plan.New(v.Schedule, options), options, name, prelude)
	}
	contested := v.Attempts[0].Checked && !options.AlwaysVectorise && options.Tuning.Method == ""
	lastOptions := options
	lastOptions.Plain = g.options.GivesUp && !contested // only its arguments are needed
	first, last := plan.New(v.Attempts[0].Schedule, options), plan.New(v.Schedule, lastOptions)
	var rivalry *plan.Rivalry
	if contested {
		rivalry = plan.Rival(first, last)
	}
	r := reportOn(first)
	switch {
	case rivalry != nil && g.options.GivesUp:
		rivalry, r.estimate.Plain = nil, last.Estimate.Plain // the caller's own loop makes no checks
	case rivalry != nil && len(rivalry.Always) == len(plan.BackEnds):
		r = g.writeOnly(last, options, name, prelude)
		r.ways = append(r.ways, quickerAsWritten)
		return r
	}

	var functions []string
	write := func(kind string, p *plan.Function) {
		functions = append(functions, g.global(name, kind))
		g.newFunction(functions[len(functions)-1], p, options).write(func(*entry) {})
	}
	all := g.common().Divert(func() {
		write("Regrouped", first)
		for _, attempt := range v.Attempts[1:] {
			write("Traced", plan.New(attempt.Schedule, options))
		}
		if !g.options.GivesUp {
			write("AsWritten", last)
		}
	})
	e := g.newFunction(name, last, options).newEntry()
	e.w.Func(e.doc(), e.signature(), func() {
		prelude(e)
		if lost := e.lost(rivalry); lost != "" {
			r.ways = slices.Concat(r.ways, []string{quickerAsWritten + ", if " + lost}, indented(last.Ways))
			e.w.If(lost, func() { e.w.Line("return ", gotext.Call(functions[len(v.Attempts)], e.arguments()...)) })
		}
		e.tryInTurn(v.Attempts, functions)
	})
	e.w.Append(all)
	return r
}

const quickerAsWritten = "as written, which is quicker than checking"

func (g *generator) writeOnly(p *plan.Function, options plan.Options, name string, prelude func(*entry)) report {
	g.newFunction(name, p, options).write(prelude)
	return reportOn(p)
}

// lost returns the test for the calls that are quicker as written, or "".
func (e *entry) lost(r *plan.Rivalry) string {
	if r == nil {
		return ""
	}
	active := func(backEnds []string) (tests []string) {
		for _, name := range backEnds {
			tests = append(tests, "scan.Active == scan."+name)
		}
		return tests
	}
	tests := active(r.Always)
	if len(r.InGangs) > 0 {
		lo, hi := e.params().Span(r.Rows)
		enough := span{lo, hi}.length() + " >= " + gotext.Int(r.Gang)
		if len(r.Always)+len(r.InGangs) < len(plan.BackEnds) {
			enough = both(strings.Join(active(r.InGangs), " || "), enough)
		}
		tests = append(tests, enough)
	}
	return strings.Join(tests, " || ")
}

// arguments returns the names with which the entry passes all that it was given to a function of its own signature.
func (e *entry) arguments() (names []string) {
	for _, param := range e.sys.Params {
		names = append(names, e.frame.params[param])
	}
	return append(names, e.frame.fieldsOf(slices.Concat(e.inputs, e.outputs))...)
}

// tryInTurn calls the function of each attempt until one can be trusted, and else the last function.
func (e *entry) tryInTurn(attempts []Attempt, functions []string) {
	call := func(k int) string {
		if k == len(functions) {
			return gotext.List(append(e.frame.fieldsOf(e.results), "scan.ErrGaveUp")...)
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
	results := e.frame.fieldsOf(e.results)
	returned := gotext.List(append(slices.Clip(results), "err")...)
	e.w.WithScratch(&copying, func() {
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
			scalar.Know(ir.Read(input.Name, input.Type), gotext.Atom(e.argument(input)))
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
				w.If(gotext.Call("scan.Overlap", e.argument(output), e.argument(input))+" && "+
					gotext.Call("scan.Identical", e.argument(output), e.argument(input)), func() {
					w.Line(e.argument(input), " = scan.Copy(&scratch, ", e.argument(input), ")")
				})
			}
		}
	}
}
