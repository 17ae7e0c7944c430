package dropin

// The builds that each generated file is for.

import (
	"fmt"
	"go/build/constraint"
	"slices"

	"github.com/scandetect/scandetect/internal/buildtag"
	"github.com/scandetect/scandetect/internal/codegen"
	"github.com/scandetect/scandetect/internal/gen"
)

// addFiles puts the drop-ins and their tests beside the source. Their code holds only where some conditions do, and
// needs a recent Go, so the source's other builds get drop-ins that call the originals.
func (p *project) addFiles(dropIns []*dropIn, conditions []constraint.Expr, wrappers, tests []byte) error {
	recent := p.target.Recent()
	for _, files := range [][]codegen.File{p.output.Own, p.output.Runtime} {
		for k := range files {
			files[k].Text = p.target.Constrain(files[k].Text, recent)
		}
	}
	var chosen constraint.Expr
	for _, condition := range conditions {
		if condition != nil && buildtag.Possible(p.condition, buildtag.Tag(gen.Language), chosen, buildtag.Not(condition)) {
			chosen = buildtag.And(chosen, condition)
		}
	}
	if chosen != nil {
		p.notes = append(p.notes, fmt.Sprintf("build tags choose something that the drop-ins of %s use, "+
			"so they call the originals in builds without %v", p.output.Source, chosen))
	}
	add := func(suffix string, text []byte, condition constraint.Expr) {
		text = p.target.Constrain(text, buildtag.And(p.condition, condition))
		p.output.Own = append(p.output.Own, codegen.File{Path: p.stem() + suffix, Text: text})
	}
	fast := buildtag.And(chosen, recent)
	add("_test.go", tests, fast)
	if !slices.ContainsFunc(dropIns, func(d *dropIn) bool { return len(d.instances) > 0 }) {
		fast = nil
	}
	if add(".go", wrappers, fast); fast == nil || !buildtag.Possible(p.condition, buildtag.Not(fast)) {
		return nil
	}
	plain, err := p.plainFile(dropIns)
	if err == nil {
		add("_plain.go", plain, buildtag.Not(fast))
	}
	return err
}
