package codegen

import (
	"errors"
	"slices"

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
	return generate(variants[0].Schedule.System.Name, options, func(g *generator) {
		if len(variants) == 1 {
			g.writeVariant(variants[0], options, g.Function)
		} else {
			g.writeDispatch(variants, options)
		}
	})
}

// writeVariant writes a function that runs one variant.
func (g *generator) writeVariant(v Variant, options Options, function string) {
	outer := g.Function
	g.Options = options.tuned(v.Tuning)
	g.Function = function
	// Variants may share a schedule, but none of its code.
	clear(g.carries)
	clear(g.drivers)
	clear(g.gangs)
	first := len(g.estimates)
	switch r := g.rivalryOf(v); {
	case r != nil && g.GivesUp:
		g.writeAttempts(v, nil)
		g.estimates[first].Plain = r.written.Plain // the caller's own loop makes no checks
	case len(v.Attempts) == 0, r != nil && r.alwaysLoses():
		g.writeSchedule(v.Schedule, function)
	default:
		g.writeAttempts(v, r)
	}
	g.Function = outer
}

// writeDispatch writes each variant once. The entry is the first, which is usually for the shortest calls, so that
// those pay for no second call. It starts by handing other sizes to the rest.
func (g *generator) writeDispatch(variants []Variant, options Options) {
	functions := []string{g.Function}
	firstLike := func(v Variant) int {
		return slices.IndexFunc(variants, func(u Variant) bool {
			return u.Schedule == v.Schedule && u.Tuning == v.Tuning
		})
	}
	for k, v := range variants[1:] {
		if first := firstLike(v); first <= k {
			functions = append(functions, functions[first])
		} else {
			functions = append(functions, g.global("Variant"+gotext.Int(k+2)))
		}
	}
	g.preludes = map[string]func(*entry){g.Function: func(e *entry) { e.handOver(variants, functions) }}
	var ways []string
	for k, v := range variants {
		sizes := "otherwise"
		if k < len(variants)-1 {
			sizes = "if " + v.When.Format(ir.Names{})
		}
		if ways = append(ways, sizes+", in "+functions[k]); firstLike(v) == k {
			g.ways = nil
			g.writeVariant(v, options, functions[k])
			for _, way := range g.ways {
				ways = append(ways, "  "+way)
			}
		}
	}
	g.ways = ways
}

// prelude writes what a function does before its own work, if anything.
func (e *entry) prelude() {
	if write := e.preludes[e.Function]; write != nil {
		write(e)
	}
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
			if e.w.Line(label); functions[k] != e.Function {
				e.w.Line("return ", gotext.Call(functions[k], e.arguments()...))
			}
		}
	})
}
