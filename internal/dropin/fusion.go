package dropin

// Where Go fuses products into sums, a drop-in fuses the same ones, or else calls the original.

import (
	"slices"

	"github.com/scandetect/scandetect"
	"github.com/scandetect/scandetect/detect"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/loops/golang"
)

// matchFusion has the adapter decline in the builds whose fusing the generated code would not match. Code that
// regroups fuses nothing as Go does, which matters only where more than rounding could come of it.
func (in *instance) matchFusion(program *scandetect.Program) {
	switch {
	case in.Fusion == golang.NothingToFuse:
	case in.regroups && !feelsFusion(program):
	case in.regroups || in.Fusion == golang.FusionUnknown:
		in.decline("scan.Fuses")
	case in.Fusion == golang.FusionUnlessLoaded:
		in.decline("scan.FusesOtherwise || scan.FusesUnlessLoaded")
	default:
		in.decline("scan.FusesOtherwise")
	}
}

func regroups(program *scandetect.Program) bool {
	return slices.ContainsFunc(program.Detection.Findings, func(f detect.Finding) bool { return !f.Exact })
}

// feelsFusion reports whether a sum that Go may fuse reaches an operation that can magnify its rounding, or a recurrence
// that runs as written. Detection has seen to whatever is computed from a regrouped recurrence.
func feelsFusion(program *scandetect.Program) bool {
	regrouped, inOrder := map[string]bool{}, map[string]bool{}
	for _, f := range program.Detection.Findings {
		for _, name := range f.Variables {
			regrouped[name] = regrouped[name] || !f.Exact
			inOrder[name] = inOrder[name] || f.Exact && (f.Kind == detect.Sequential || f.Note != "")
		}
	}
	// The variables that hold a product, and those that hold something computed from a fused sum.
	products, fused := map[string]bool{}, map[string]bool{}
	for changed := true; changed; {
		changed = false
		for _, v := range program.Source.Variables {
			isProduct, isFused := map[*ir.Expr]bool{}, map[*ir.Expr]bool{}
			for _, e := range ir.Nodes(v.Values()...) {
				takes := func(set map[*ir.Expr]bool) bool {
					return slices.ContainsFunc(e.Args, func(arg *ir.Expr) bool { return set[arg] })
				}
				switch e.Op {
				case ir.OpRead:
					isProduct[e], isFused[e] = products[e.Name], fused[e.Name]
				case ir.OpAdd, ir.OpSub:
					isFused[e] = takes(isFused) || takes(isProduct)
				case ir.OpMul, ir.OpDiv:
					if e.Op == ir.OpDiv && isFused[e.Args[1]] && !regrouped[v.Source] {
						return true
					}
					isProduct[e], isFused[e] = e.Type.IsReal(), takes(isFused)
				case ir.OpNeg, ir.OpAbs, ir.OpMin, ir.OpMax, ir.OpSelect, ir.OpConvert:
					if isProduct[e], isFused[e] = takes(isProduct), takes(isFused); isFused[e] && !e.Type.IsReal() {
						return true
					}
				default:
					if takes(isFused) && !regrouped[v.Source] {
						return true
					}
				}
			}
			for _, value := range v.Values() {
				if isFused[value] && inOrder[v.Source] {
					return true
				}
				if !regrouped[v.Source] && (isProduct[value] && !products[v.Name] || isFused[value] && !fused[v.Name]) {
					products[v.Name], fused[v.Name] = products[v.Name] || isProduct[value], fused[v.Name] || isFused[value]
					changed = true
				}
			}
		}
	}
	return false
}
