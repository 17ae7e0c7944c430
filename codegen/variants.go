package codegen

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/scandetect/scandetect/codegen/internal/gotext"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/schedule"
)

// Variant is a whole way of computing a system, for some of its sizes.
type Variant struct {
	// When is a bool that reads each parameter as a real scalar. As it sees only sizes, a call gives the same bits on
	// every run. That of the last variant is not used.
	When *ir.Expr

	Schedule *schedule.Schedule
	Fallback *schedule.Schedule // if not nil, the two are as for GenerateWithFallback
	Tuning   Tuning             // where a field is zero, that of the Options serves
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
		variants = []Variant{{Schedule: cmp.Or(first.Fallback, first.Schedule)}}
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
	if v.Fallback != nil {
		g.writeWithFallback(v.Schedule, v.Fallback)
	} else {
		g.writeSchedule(v.Schedule, function)
	}
	g.Function = outer
}

func (g *generator) writeDispatch(variants []Variant, options Options) {
	functions := make([]string, len(variants))
	var ways []string
	bodies := g.common.Divert(func() {
		for k, v := range variants {
			same := slices.IndexFunc(variants, func(u Variant) bool {
				return u.Schedule == v.Schedule && u.Tuning == v.Tuning
			})
			sizes := "otherwise"
			if k < len(variants)-1 {
				sizes = "if " + v.When.Format(ir.Names{})
			}
			if same < k {
				functions[k], ways = functions[same], append(ways, fmt.Sprintf("%s, as for %s", sizes, functions[same]))
				continue
			}
			functions[k], g.ways = g.global("Variant"+gotext.Int(k+1)), nil
			g.writeVariant(v, options, functions[k])
			ways = append(ways, fmt.Sprintf("%s, %s:", sizes, functions[k]))
			for _, way := range g.ways {
				ways = append(ways, "  "+way)
			}
		}
	})
	g.ways = ways
	e := g.newEntry(&g.common)
	e.w.Func(e.doc(), e.signature(), func() {
		sizes := &gotext.Scalar{Writer: e.w, Scope: e.frame.members.Inner()}
		for _, param := range e.sys.Params {
			sizes.Know(ir.Read(param, ir.Real), gotext.Atom(gotext.Call("float64", e.frame.params[param])))
		}
		for k, v := range variants {
			condition := ""
			if k < len(variants)-1 {
				condition = sizes.Values(v.When)[0]
			}
			e.w.If(condition, func() { e.w.Line("return ", gotext.Call(functions[k], e.arguments()...)) })
		}
	})
	e.w.Append(bodies)
}
