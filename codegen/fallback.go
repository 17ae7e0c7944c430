package codegen

import (
	"slices"

	"github.com/scandetect/scandetect/codegen/internal/gotext"
	"github.com/scandetect/scandetect/schedule"
)

// GenerateWithFallback writes a function that runs one schedule, and then another if the first cannot be trusted. They
// have the same inputs and outputs, except that checked ends with a scalar bool that says whether it can be.
func GenerateWithFallback(checked, fallback *schedule.Schedule, options Options) (*Package, error) {
	return GenerateVariants([]Variant{{Schedule: checked, Fallback: fallback}}, options)
}

func (g *generator) writeWithFallback(checked, fallback *schedule.Schedule) {
	first, second := g.global("Regrouped"), g.global("AsWritten")
	both := g.common.Divert(func() {
		g.writeSchedule(checked, first)
		ways, weighings := g.ways, g.weighings
		g.writeSchedule(fallback, second)
		g.ways, g.weighings = ways, weighings
	})
	e := g.newEntry(&g.common)
	e.w.Func(e.doc(), e.signature(), func() {
		e.prelude()
		e.tryInTurn(first, second)
	})
	e.w.Append(both)
}

// arguments returns the names with which the entry passes all that it was given to a function of its own signature.
func (e *entry) arguments() (names []string) {
	for _, param := range e.sys.Params {
		names = append(names, e.frame.params[param])
	}
	return append(names, fieldsOf(slices.Concat(e.inputs, e.outputs))...)
}

// tryInTurn calls one function, and another if the first reports that it cannot be trusted.
func (e *entry) tryInTurn(first, second string) {
	args, results := e.arguments(), fieldsOf(e.results)

	// The second function needs the inputs that the first would overwrite.
	var copying gotext.Writer
	if !e.hasManyArrays() {
		e.copyOverwritten(&copying, "", func(output, input *array) bool { return output.Type == input.Type })
	} else if len(e.inputArrays()) > 0 {
		e.copyReplaced(&copying, "", e.listOutputs(&copying))
	}
	returned := gotext.List(append(slices.Clip(results), "err")...)
	withScratch(e.w, &copying, func() {
		e.w.Line(gotext.List(append(results, "ok", "err")...), " := ", gotext.Call(first, args...))
		e.w.If("err == nil && !ok", func() {
			e.w.Line("scan.Replayed()")
			e.w.Line(returned, " = ", gotext.Call(second, args...))
		})
	})
	e.w.Line("return ", returned)
}

// copyOverwritten copies each input that one of the chosen outputs replaces, to a field of the holder.
func (e *entry) copyOverwritten(w *gotext.Writer, holder string, chosen func(output, input *array) bool) {
	for _, input := range e.inputs {
		for _, output := range e.outputs {
			if !input.IsScalar() && chosen(output, input) {
				w.If(gotext.Call("scan.Overlap", output.field, input.field)+" && "+
					gotext.Call("scan.Identical", output.field, input.field), func() {
					w.Line(holder, input.field, " = scan.Copy(&scratch, ", input.field, ")")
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
