package dropin

// The builds that each generated file is for.

import (
	"bytes"
	"fmt"
	"go/build/constraint"
	"go/version"
	"slices"

	"github.com/scandetect/scandetect/codegen"
	"github.com/scandetect/scandetect/internal/buildtag"
)

// language is the version of Go that generated code is written in.
const language = "go1.26"

// addFiles puts the drop-ins and their tests beside the source. Their code holds only where some conditions do, and
// needs a recent Go, so the source's other builds get drop-ins that call the originals.
func (p *project) addFiles(dropIns []*dropIn, conditions []constraint.Expr, wrappers, tests []byte) error {
	var recent constraint.Expr // which also raises a file's version of the language
	if p.isOlderThan(language) {
		recent = buildtag.Tag(language)
	}
	for _, files := range [][]codegen.File{p.output.Own, p.output.Runtime} {
		for k := range files {
			files[k].Text = p.constrained(files[k].Text, recent)
		}
	}
	var chosen constraint.Expr
	for _, condition := range conditions {
		if condition != nil && buildtag.Possible(p.condition, buildtag.Tag(language), chosen, buildtag.Not(condition)) {
			chosen = buildtag.And(chosen, condition)
		}
	}
	if chosen != nil {
		p.notes = append(p.notes, fmt.Sprintf("build tags choose something that the drop-ins of %s use, "+
			"so they call the originals in builds without %v", p.output.Source, chosen))
	}
	add := func(suffix string, text []byte, condition constraint.Expr) {
		text = p.constrained(text, buildtag.And(p.condition, condition))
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

func (p *project) isOlderThan(release string) bool {
	return version.Compare(version.Lang(p.target.GoVersion), release) < 0
}

// constrained adds a condition to any that a generated text has.
func (p *project) constrained(text []byte, condition constraint.Expr) []byte {
	if condition == nil {
		return text
	}
	header, rest, _ := bytes.Cut(text, []byte("\n\n"))
	line, after, _ := bytes.Cut(rest, []byte("\n\n"))
	if own, err := constraint.Parse(string(line)); err == nil {
		condition, rest = buildtag.And(condition, own), after
	}
	return fmt.Appendf(nil, "%s\n\n%s\n\n%s", header, buildtag.Lines(condition, p.isOlderThan("go1.17")), rest)
}
