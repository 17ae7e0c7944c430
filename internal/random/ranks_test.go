package random_test

import (
	"errors"
	"flag"
	"testing"

	"github.com/scandetect/scandetect/internal/cache"
	"github.com/scandetect/scandetect/internal/compiler"
	"github.com/scandetect/scandetect/internal/distribute"
	"github.com/scandetect/scandetect/internal/driver"
	"github.com/scandetect/scandetect/internal/launch"
	"github.com/scandetect/scandetect/internal/launch/rank"
	"github.com/scandetect/scandetect/internal/sample"
	"github.com/scandetect/scandetect/internal/verify"
)

var distributed = flag.Uint64("distributed", 1, "how many systems to compare with the evaluator on MPI ranks")

// TestRanks compares systems with the evaluator on three ranks, with strips of several sizes.
func TestRanks(t *testing.T) {
	if err := launch.Available(); err != nil {
		t.Skip(err)
	}
	t.Setenv(cache.Variable, t.TempDir())
	var calls []launch.Call
	var callers []*subject
	binary, err := launch.Cached(nil, func(module *launch.Module) error {
		for seed := range *distributed {
			withSubject(t, *firstSeed+seed, func(t *testing.T, s *subject) {
				for _, call := range s.callsOnRanks(t, module) {
					calls, callers = append(calls, call), append(callers, s)
				}
			})
		}
		return nil
	})
	check(t, err)
	results, err := launch.Ranks{Count: 3}.Run(binary, calls...)
	check(t, err)
	for k, s := range callers {
		reference := verify.Evaluate(calls[k].Arguments, 0)
		if err := reference.Check(results[k].Outputs, results[k].Fault, s.variant.Regrouped); err != nil {
			s.run(t, func(t *testing.T) { t.Errorf("with %v and %+v: %v", calls[k].Params, calls[k].Settings, err) })
		}
	}
}

func (s *subject) callsOnRanks(t *testing.T, module *launch.Module) (calls []launch.Call) {
	program, err := compiler.Compile(s.system, s.options)
	check(t, err)
	plan, err := program.Distribute(s.IntN(4) == 0)
	if _, refused := errors.AsType[*distribute.Refusal](err); refused {
		t.Skip(err)
	}
	check(t, err)
	function, err := module.Add(program, plan)
	check(t, err)
	s.variant.Regrouped = verify.RegroupedBy(program)
	recipe, _, err := sample.Ordinary(s.system, nil)
	check(t, err)
	sizer := sample.NewSizer(s.system)
	for _, params := range []map[string]int64{sizer.Near(nil, 1), sizer.Near(nil, 7), sizer.Within(nil, 7001)} {
		inputs, err := recipe.Inputs(s.system, params, s.Uint64(), nil)
		check(t, err)
		calls = append(calls, launch.Call{Function: function, Settings: rank.Settings{Strip: s.IntN(6)},
			Arguments: &driver.Arguments{System: s.system, Params: params, Inputs: inputs}})
	}
	return calls
}
