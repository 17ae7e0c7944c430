package tune

// The check of the user's claim that some equations are equivalent.

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/scandetect/scandetect/internal/compiler"
	"github.com/scandetect/scandetect/internal/data"
	"github.com/scandetect/scandetect/internal/directive"
	"github.com/scandetect/scandetect/internal/driver"
	"github.com/scandetect/scandetect/internal/fingerprint"
	"github.com/scandetect/scandetect/internal/load"
	"github.com/scandetect/scandetect/internal/sample"
	"github.com/scandetect/scandetect/internal/verify"
	"github.com/scandetect/scandetect/lang/eval"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// Check returns the faults of a source's directives, among them equations that differ on sample data.
func Check(source *load.Source) (err error) {
	defer poly.Catch(&err)
	s, err := newSubject(source, compiler.Options{})
	if err != nil {
		return err
	}
	for _, d := range s.directives {
		for k := 0; d.Subject == directive.Equations && k < len(d.Alternatives); k++ {
			if _, err := s.equations(d.Alternatives[k].Name); err != nil {
				return err
			}
		}
	}
	return nil
}

// equations returns the system for a Choice's Equations, once it has been seen to agree with the one that is written.
// It is nil for that one.
func (s *subject) equations(names string) (*ir.System, error) {
	if sys, checked := s.systems[names]; checked || names == "" {
		return sys, nil
	}
	sys, err := s.source.With(s.directives, strings.Fields(names))
	if err != nil {
		return nil, err
	}
	if fingerprint.Of(sys) == fingerprint.Of(s.source.System) {
		sys = nil
	} else if err := agree(s.source.System, sys); err != nil {
		choice := Choice{Equations: names}
		d := s.directives[slices.IndexFunc(s.directives,
			func(d directive.Directive) bool { return choice.value(d) != "" })]
		return nil, s.source.ErrorAt(d.Pos, fmt.Sprintf("these are not equivalent: with %s, %v", names, err))
	}
	s.systems[names] = sys
	return sys, nil
}

// agree evaluates two systems on the same data, at sizes that the evaluator takes in a moment.
func agree(written, other *ir.System) error {
	recipe, _, err := sample.Ordinary(written, nil)
	if err != nil {
		return err
	}
	reals := map[string]bool{}
	for _, v := range written.WithRole(ir.Output) {
		reals[v.Name] = v.Type.IsReal()
	}
	// The other equations may have many more points, as a quadratic form of a scan does.
	sizer, otherSizer := sample.NewSizer(written), sample.NewSizer(other)
	const mostPoints = 1 << 17
	for seed, size := range []int64{0, 1, 2, 3, 4, 7, 18, 67, 300, 4099} {
		for uneven := range 1 + min(len(written.Params), 4) {
			fixed := map[string]int64{}
			if uneven > 0 {
				fixed[written.Params[uneven-1]] = size/2 + 1
			}
			params := sizer.Near(fixed, size)
			points := max(sizer.Points(params), otherSizer.Points(params))
			if points > mostPoints && seed > 0 {
				continue
			}
			inputs, err := recipe.Inputs(written, params, uint64(seed), nil)
			if err != nil {
				return err
			}
			args := &driver.Arguments{System: written, Params: params, Inputs: inputs}
			if err := agreeOn(args, other, reals, points); err != nil {
				return fmt.Errorf("%s and made-up data, %w", data.FormatParams(written, params), err)
			}
		}
	}
	return nil
}

func agreeOn(args *driver.Arguments, other *ir.System, reals map[string]bool, points float64) error {
	want, wantFault := eval.Run(args.System, args.Params, args.Inputs)
	got, fault := eval.Run(other, args.Params, args.Inputs)
	if (fault == nil) != (wantFault == nil) {
		return fmt.Errorf("only one of the two fails: %w", cmp.Or(fault, wantFault))
	} else if fault != nil {
		return nil
	}
	return verify.CompareOutputs(args, got, want, reals, points)
}
