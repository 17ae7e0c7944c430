package compiler

// A program on the ranks of an MPI job.

import (
	"errors"
	"fmt"
	"slices"

	"github.com/scandetect/scandetect/detect"
	"github.com/scandetect/scandetect/internal/codegen"
	"github.com/scandetect/scandetect/internal/distribute"
	"github.com/scandetect/scandetect/internal/ranks"
)

// Distribute shares the program among ranks. With redistribute, arrays move between sweeps where they would otherwise
// form a pipeline. If the system cannot be shared, the error says where and why, and wraps a *distribute.Refusal.
func (p *Program) Distribute(redistribute bool) (*distribute.Plan, error) {
	options := Options{Strict: p.options.Strict, Disable: p.options.Disable}
	plan, err := p.distribute(options, redistribute)
	if err != nil || len(plan.Waiting()) == 0 {
		return plan, err
	}
	// An extremum that is joined to its position has no summary that holds from block to block. Apart, both have.
	options.Disable = append(slices.Clip(options.Disable), "position")
	if other, err := p.distribute(options, redistribute); err == nil && len(other.Waiting()) < len(plan.Waiting()) {
		return other, nil
	}
	return plan, nil
}

func (p *Program) distribute(options Options, redistribute bool) (*distribute.Plan, error) {
	s, err := options.settings()
	if err != nil {
		return nil, err
	}
	s.detect.Calls = detect.OnRanks
	detected, err := detect.Run(p.Source, s.detect)
	if err != nil {
		return nil, err
	}
	sys, checked := detected.Attempts[0].System, detected.Attempts[0].Checked
	plan, err := distribute.New(sys, distribute.Options{Redistribute: redistribute, Margin: ranks.Margin,
		Checked: checked})
	if refusal, ok := errors.AsType[*distribute.Refusal](err); ok {
		return nil, fmt.Errorf("%s:%d:%d: %s cannot run on several ranks: %w",
			sys.File, refusal.Pos.Line, refusal.Pos.Column, sys.Name, err)
	}
	return plan, err
}

// GenerateMPI writes a plan of the program as Go.
func (p *Program) GenerateMPI(plan *distribute.Plan, options codegen.Options) (*codegen.Package, error) {
	return ranks.Generate(plan, p.Schedule.Options, options)
}
