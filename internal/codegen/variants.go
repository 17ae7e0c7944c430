package codegen

import (
	"errors"
	"slices"

	"github.com/scandetect/scandetect/internal/codegen/plan"
	"github.com/scandetect/scandetect/internal/gotext"
	"github.com/scandetect/scandetect/internal/schedule"
	"github.com/scandetect/scandetect/lang/ir"
)

// Variant is a whole way of computing a system, for some of its sizes.
type Variant struct {
	// When is a bool that reads each parameter as a real scalar. As it sees only sizes, a call gives the same bits on
	// every run. That of the last variant is not used.
	When *ir.Expr

	Attempts []Attempt // come first; they have the inputs and outputs of the Schedule
	Schedule *schedule.Schedule
	Tuning   Tuning // where a field is zero, that of the Options serves
}

// GenerateVariants writes a function that runs the first variant whose condition holds, or else the last. They all
// have the same parameters, inputs and outputs.
func GenerateVariants(variants []Variant, options Options) (*Package, error) {
	if len(variants) == 0 {
		return nil, errors.New("there is no variant to generate")
	}
	for _, v := range variants {
		if err := v.Tuning.Over(options.Tuning).Validate(); err != nil {
			return nil, err
		}
	}
	if first := variants[0]; options.Plain {
		variants = []Variant{{Schedule: first.Schedule}}
	}
	return generate(variants[0].Schedule.System.Name, options, func(g *generator) report {
		if len(variants) == 1 {
			return g.writeVariant(variants[0], g.made.Function, func(*entry) {})
		}
		return g.writeDispatch(variants)
	})
}

// report is what a package says of the function for one variant, or for several.
type report struct {
	ways      []string
	weighings []*Weighing
	estimate  Estimate
}

func reportOn(p *plan.Function) report { return report{p.Ways, p.Weighings, p.Estimate} }

func indented(lines []string) (all []string) {
	for _, line := range lines {
		all = append(all, "  "+line)
	}
	return all
}

// writeDispatch writes each variant once. The entry is the first, which is usually for the shortest calls, so that
// those pay for no second call. It starts by handing other sizes to the rest.
func (g *generator) writeDispatch(variants []Variant) (all report) {
	functions := []string{g.made.Function}
	firstLike := func(v Variant) int {
		return slices.IndexFunc(variants, func(u Variant) bool {
			return u.Schedule == v.Schedule && u.Tuning == v.Tuning
		})
	}
	for k, v := range variants[1:] {
		if first := firstLike(v); first <= k {
			functions = append(functions, functions[first])
		} else {
			functions = append(functions, g.global(functions[0], "Variant"+gotext.Int(k+2)))
		}
	}
	for k, v := range variants {
		sizes := "otherwise"
		if k < len(variants)-1 {
			sizes = "if " + v.When.Format(ir.Names{})
		}
		if all.ways = append(all.ways, sizes+", in "+functions[k]); firstLike(v) < k {
			continue
		}
		r := g.writeVariant(v, functions[k], func(e *entry) {
			if k == 0 {
				e.handOver(variants, functions)
			}
		})
		if all.ways, all.weighings = append(all.ways, indented(r.ways)...), append(all.weighings, r.weighings...); k == 0 {
			all.estimate = r.estimate
		}
	}
	return all
}

// handOver returns the results of another function, unless the sizes are for this one.
func (e *entry) handOver(variants []Variant, functions []string) {
	sizes := &gotext.Scalar{Writer: e.w, Scope: e.frame.members.Inner()}
	for _, param := range e.sys.Params {
		sizes.Know(ir.Read(param, ir.Real), gotext.Atom(gotext.Call("float64", e.frame.params[param])))
	}
	var labels []string
	for _, v := range variants[:len(variants)-1] {
		labels = append(labels, "case "+sizes.Values(v.When)[0]+":")
	}
	e.w.Block("switch", func() {
		for k, label := range append(labels, "default:") {
			if e.w.Line(label); functions[k] != e.name {
				e.w.Line("return ", gotext.Call(functions[k], e.arguments()...))
			}
		}
	})
}
