package compiler

// Several variants of a system in one program.

import (
	"fmt"
	"slices"

	"github.com/scandetect/scandetect/internal/codegen"
	"github.com/scandetect/scandetect/internal/fingerprint"
	"github.com/scandetect/scandetect/internal/schedule"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// Variant is a way to run a system at some of its sizes.
type Variant struct {
	When   *ir.Expr // as in [codegen.Variant]
	Tuning codegen.Tuning

	// System, if not nil, holds other equations for the same inputs and outputs, which the caller vouches for. Strict
	// code does not use them, as they may round differently. Equations are the names that load.Source.With took.
	System    *ir.System
	Equations []string
}

// GoString spells all that a variant's code depends on, and no address.
func (v Variant) GoString() string {
	text := fmt.Sprintf("%#v", v.Tuning)
	if v.When != nil {
		text += v.When.Format(ir.Names{})
	}
	if v.System != nil {
		text += fingerprint.Of(v.System)
	}
	return text
}

func (p *Program) addVariants(options Options) (err error) {
	defer poly.Catch(&err)
	variants := options.Variants
	if options.Variants = nil; len(variants) == 0 {
		variants = []Variant{{}}
	}
	for _, v := range variants {
		own := p
		if v.System != nil && !options.Strict {
			if own, err = p.rival(v.System, options); err != nil {
				return err
			}
		}
		p.variants = append(p.variants,
			codegen.Variant{When: v.When, Attempts: own.whole.Attempts, Schedule: own.whole.Schedule, Tuning: v.Tuning})
	}
	return nil
}

// rival returns the program for other equations.
func (p *Program) rival(sys *ir.System, options Options) (*Program, error) {
	if k := slices.IndexFunc(p.rivals, func(rival *Program) bool { return rival.Source == sys }); k >= 0 {
		return p.rivals[k], nil
	}
	if err := p.Source.CheckInterface(sys); err != nil {
		return nil, fmt.Errorf("%s: a variant cannot stand for %s: %w", p.Source.File, p.Source.Name, err)
	}
	rival, err := Compile(sys, options)
	p.rivals = append(p.rivals, rival)
	return rival, err
}

// WithVariants returns the program with other variants in place of those of the options that it was compiled with. It
// detects and schedules only equations that are new to it.
func (p *Program) WithVariants(options Options) (*Program, error) {
	other := *p
	other.variants, other.rivals = nil, slices.Clip(p.rivals)
	return &other, other.addVariants(options)
}

// HasOtherEquations reports whether some variant has equations of its own.
func (p *Program) HasOtherEquations() bool { return len(p.rivals) > 0 }

// Schedules returns all the schedules that a call may run. One may be listed more than once.
func (p *Program) Schedules() (all []*schedule.Schedule) {
	for _, v := range p.variants {
		for _, attempt := range v.Attempts {
			all = append(all, attempt.Schedule)
		}
		all = append(all, v.Schedule)
	}
	return all
}
