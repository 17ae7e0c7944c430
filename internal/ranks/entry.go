package ranks

// The two functions that users call.

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/scandetect/scandetect/internal/codegen"
	"github.com/scandetect/scandetect/internal/gotext"
	"github.com/scandetect/scandetect/lang/ir"
)

func (g *generator) writeEntries(p *codegen.Package) {
	sys, plan := g.plan.System, PlanName(p.Function)
	scope := gotext.NewScope("ranks", "mpi", "err", plan)
	sizes := []string{"ranks *mpi.Comm"}
	var params, arguments, results, returned, memory, boxes, parts []string
	for _, param := range sys.Params {
		params = append(params, scope.Name(param))
		sizes = append(sizes, params[len(params)-1]+" int")
	}
	given := "[]int{" + gotext.List(params...) + "}"
	for k, a := range g.plan.Arrays {
		if a.Role == ir.Local {
			break
		}
		name, element := scope.Name(a.Name), a.Type.GoName()
		if a.Domain.Dims() > 0 {
			arguments, memory = append(arguments, name+" []"+element), append(memory, "mpi.Bytes("+name+")")
			boxes = append(boxes, name+" mpi.Box")
			parts = append(parts, gotext.Call(plan+".Part", "ranks", given, gotext.Int(k)))
			continue
		}
		if memory = append(memory, "mpi.Cell(&"+name+")"); a.Role == ir.Input {
			arguments = append(arguments, name+" "+element)
		} else {
			results, returned = append(results, name+" "+element), append(returned, name)
		}
	}
	doc := fmt.Sprintf("%s computes the system %q of %q on all the ranks, each of which must call it with the same "+
		"parameters and scalars. Each gets the same results and the same error.\n\n\t%s\n",
		p.Function, sys.Name, filepath.Base(sys.File), strings.Join(p.Ways, "\n\t"))
	if boxes != nil {
		doc += "\nEach slice is row-major over the box that " + g.Function + "Parts gives. " +
			"No output may overlap another slice.\n"
		defer g.w.Func(g.Function+"Parts returns the cells of each array that this rank holds for "+p.Function+
			". That of an input includes all that its block reads, so it may overlap those of other ranks.",
			gotext.Call(g.Function+"Parts", sizes...)+" "+gotext.Call("", boxes...),
			func() { g.w.Line("return ", gotext.List(parts...)) })
	}
	head := gotext.Call(p.Function, slices.Concat(sizes, arguments)...)
	g.w.Func(doc, head+" "+gotext.Call("", append(results, "err error")...), func() {
		g.w.Line("err = ", gotext.Call(plan+".Run", append([]string{"ranks", given}, memory...)...))
		g.w.Line("return ", gotext.List(append(returned, "err")...))
	})
}
