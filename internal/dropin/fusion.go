package dropin

// Where Go fuses products into sums, a drop-in fuses the same ones, or else calls the original.

import (
	"slices"

	"github.com/scandetect/scandetect/internal/compiler"
	"github.com/scandetect/scandetect/internal/loops/golang"
	"github.com/scandetect/scandetect/lang/ir"
)

// matchFusion has the adapter decline in the builds whose fusing the generated code would not match.
func (in *instance) matchFusion(program *compiler.Program) {
	if in.regrouped != nil && !mayFuse(program.Source, in.regrouped, program.Detection.Attempts[0].Delicate) {
		in.Fusion = golang.NothingToFuse
	}
	const otherwise = "scan.FusesOtherwise || bridge.CallerFuses != scan.FusesSums"
	switch in.Fusion {
	case golang.FusionKnown:
		in.decline(otherwise)
	case golang.FusionUnlessLoaded:
		in.decline(otherwise + " || scan.FusesUnlessLoaded")
	case golang.FusionUnknown:
		in.decline("scan.Fuses")
	}
}

// noteFusing writes the trial of how the user's own package is compiled, if an adapter asks that.
func (f *goFile) noteFusing(dropIns []*dropIn) {
	asks := func(in instance) bool {
		return in.Fusion == golang.FusionKnown || in.Fusion == golang.FusionUnlessLoaded
	}
	if slices.ContainsFunc(dropIns, func(d *dropIn) bool { return slices.ContainsFunc(d.instances, asks) }) {
		f.line("\nvar _ = %s.NoteFusing(func(x, y, z float64) float64 { return x*y + z })", f.support("scan"))
	}
}

// regroupedIn returns the variables that lie on the regrouped recurrences of a system, or nil.
func regroupedIn(sys *ir.System, options compiler.Options) (compiler.Regrouped, error) {
	sys = unfuseAll(sys)
	detected, err := compiler.Detect(sys, options)
	if err != nil {
		return nil, err
	}
	return compiler.RegroupedIn(sys, detected), nil
}

// readers tells the expressions that read a variable which is regrouped throughout. A part of any other may decide
// something.
func readers(regrouped compiler.Regrouped) func(*ir.Expr) bool {
	known := map[*ir.Expr]bool{}
	var reads func(*ir.Expr) bool
	reads = func(e *ir.Expr) bool {
		if _, done := known[e]; !done {
			known[e] = e.Op == ir.OpRead && regrouped[e.Name] || slices.ContainsFunc(e.Args, reads)
		}
		return known[e]
	}
	return reads
}

// unfuse spells out the fused operations that are inexact anyway, so that detection sees through them. How they round
// is one more of the errors that it follows. The others keep the original's bits.
func unfuse(sys *ir.System, isInexact func(*ir.Expr) bool) *ir.System {
	sys = sys.Clone()
	spell := ir.Rewriter(func(e *ir.Expr) *ir.Expr {
		if e.Op.MayFuse() && isInexact(e) {
			return e.Spelt()
		}
		return e
	})
	for _, v := range sys.Variables {
		for _, branch := range v.Branches {
			branch.Value = spell(branch.Value)
		}
		if v.Reduce != nil {
			v.Reduce = new(*v.Reduce)
			v.Reduce.Data = ir.Map(v.Reduce.Data, spell)
		}
	}
	return sys
}

func unfuseAll(sys *ir.System) *ir.System { return unfuse(sys, func(*ir.Expr) bool { return true }) }

// mayFuse reports whether a system has a sum that Go may fuse, and that reads no regrouped variable. The first step
// of a recurrence is exempt as the later ones are, unless delicate checks take it to be exact.
func mayFuse(sys *ir.System, regrouped compiler.Regrouped, delicate bool) bool {
	variables, isInexact := sys.ByName(), readers(regrouped)
	isComputed := func(e *ir.Expr) bool { return e.Op == ir.OpRead && variables[e.Name].Role != ir.Input }
	mayBeProduct := func(e *ir.Expr) bool {
		return slices.Contains([]ir.Op{ir.OpMul, ir.OpDiv, ir.OpNeg, ir.OpSelect}, e.Op) || isComputed(e)
	}
	return slices.ContainsFunc(sys.Variables, func(v *ir.Variable) bool {
		var exempt map[*ir.Expr]bool
		if regrouped[v.Name] && !delicate {
			exempt = firstSteps(v, isInexact)
		}
		return slices.ContainsFunc(ir.Nodes(v.Values()...), func(e *ir.Expr) bool {
			isSum := (e.Op == ir.OpAdd || e.Op == ir.OpSub) && e.Type.IsReal() && slices.ContainsFunc(e.Args, mayBeProduct)
			return (isSum || e.Op.MayFuse()) && !isInexact(e) && !exempt[e]
		})
	})
}

// firstSteps returns the operations of a variable's branches that stand where another branch has an inexact one.
func firstSteps(v *ir.Variable, isInexact func(*ir.Expr) bool) map[*ir.Expr]bool {
	found := map[*ir.Expr]bool{}
	var match func(first, later *ir.Expr)
	match = func(first, later *ir.Expr) {
		if found[first] || isInexact(first) || !isInexact(later) {
			return
		}
		if first.Op.MayFuse() {
			found[first] = true
			first = first.Spelt()
		}
		if first.Op == later.Op && len(first.Args) == len(later.Args) {
			found[first] = true
			for k := range first.Args {
				match(first.Args[k], later.Args[k])
			}
		}
	}
	for _, first := range v.Values() {
		for _, later := range v.Values() {
			match(first, later)
		}
	}
	return found
}
