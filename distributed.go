package scandetect

// A program on the ranks of an MPI job.

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/scandetect/scandetect/codegen"
	"github.com/scandetect/scandetect/codegen/ranks"
	"github.com/scandetect/scandetect/distribute"
)

// Distribute shares the program among ranks. With redistribute, arrays move between sweeps where they would otherwise
// form a pipeline. If the system cannot be shared, the error says where and why, and wraps a *distribute.Refusal.
func (p *Program) Distribute(redistribute bool) (*distribute.Plan, error) {
	plan, err := p.distribute(redistribute)
	if err != nil || len(plan.Waiting()) == 0 {
		return plan, err
	}
	// An extremum that is joined to its position has no summary that holds from block to block. Apart, both have.
	options := Options{Strict: p.options.Strict, Disable: append(slices.Clip(p.options.Disable), "position")}
	if apart, err := Compile(p.Source, options); err == nil {
		if other, err := apart.distribute(redistribute); err == nil && len(other.Waiting()) < len(plan.Waiting()) {
			return other, nil
		}
	}
	return plan, nil
}

func (p *Program) distribute(redistribute bool) (*distribute.Plan, error) {
	// A verdict on the whole run has no place in a block.
	sys := cmp.Or(p.AsWritten, p.Schedule).System
	plan, err := distribute.New(sys, distribute.Options{Redistribute: redistribute, Margin: ranks.Margin})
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
