package dropin

import (
	"fmt"
	"slices"

	"github.com/scandetect/scandetect/internal/compiler"
	"github.com/scandetect/scandetect/internal/load"
	"github.com/scandetect/scandetect/internal/tune"
	"github.com/scandetect/scandetect/lang/ir"
)

// tuningError is a fault in a directive or a parameter file. It is never a reason to fall back on the original.
type tuningError struct{ error }

// options returns how to compile an instance, with the variants that its directives and parameter file ask for.
func (p *project) options(d *dropIn, in instance) (compiler.Options, error) {
	options := compiler.Options{Strict: in.regrouped == nil, Disable: d.Disable}
	if d.Untuned || !tune.Concerns(p.file) {
		return options, nil
	}
	options.Strict = options.Strict && hasReals(in.Model.System) // or else any tuning keeps the bits
	function, err := p.file.One(in.Name)
	if err != nil {
		return options, err
	}
	source, err := p.file.Source(function)
	if err != nil {
		return options, err
	}
	options, notes, err := tune.Apply(source, options, tune.Committed)
	if err != nil {
		return options, err
	}
	for _, note := range notes {
		if !slices.Contains(p.notes, note) {
			p.notes = append(p.notes, note)
		}
	}
	// A drop-in is made from a more exact model than the tuner's, and so must the functions that stand for it be.
	exact := map[*ir.System]*ir.System{nil: nil}
	for k, v := range options.Variants {
		if _, done := exact[v.System]; !done {
			if exact[v.System], err = p.exactSystem(d, source, in, v.Equations[0]); err != nil {
				return options, err
			}
		}
		options.Variants[k].System = exact[v.System]
	}
	return options, nil
}

func (p *project) exactSystem(d *dropIn, source *load.Source, in instance, name string) (*ir.System, error) {
	other, err := source.Sibling(name)
	if err != nil {
		return nil, err
	}
	translation, refusal := other.Go.TranslateExactly()
	if refusal != nil {
		return nil, p.file.Explain(refusal)
	}
	if err := in.Model.CheckInterface(translation.Model); err != nil {
		return nil, source.ErrorAt(in.Model.Function.Pos, fmt.Sprintf("%s cannot stand for %s: %v", name, in.Name, err))
	}
	d.alternatives = append(d.alternatives, translation)
	return translation.Model.System, nil
}
