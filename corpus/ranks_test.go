package corpus_test

import (
	"errors"
	"flag"
	"fmt"
	"math"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/scandetect/scandetect/internal/cache"
	"github.com/scandetect/scandetect/internal/compiler"
	"github.com/scandetect/scandetect/internal/distribute"
	"github.com/scandetect/scandetect/internal/launch"
	"github.com/scandetect/scandetect/internal/verify"
)

var onRanks = flag.String("ranks", "hard/(late_drift|crossing|rising|cancel)|algebra/tridiagonal|unequal_scans",
	"a regular expression for the files that run on real ranks")

// TestRanks compares some files with the evaluator on three ranks, all in one program and one job.
func TestRanks(t *testing.T) {
	if err := launch.Available(); err != nil {
		t.Skip(err)
	}
	t.Setenv(cache.Variable, t.TempDir())
	var calls []launch.Call
	var tests []func(launch.Result) error
	binary, err := launch.Cached(nil, func(module *launch.Module) error {
		for _, path := range corpusPaths(t) {
			if !regexp.MustCompile(*onRanks).MatchString(filepath.ToSlash(path)) {
				continue
			}
			t.Run(path, func(t *testing.T) {
				f := &file{path: path}
				if f.load(t); f.system == nil {
					return
				}
				program, err := compiler.Compile(f.system, compiler.Options{})
				check(t, err)
				plan, err := program.Distribute(false)
				if _, refused := errors.AsType[*distribute.Refusal](err); refused {
					t.Skip(err)
				}
				check(t, err)
				function, err := module.Add(program, plan)
				check(t, err)
				f.trials(t, math.Inf(1), func(tr trial) {
					calls = append(calls, launch.Call{Function: function, Arguments: tr.args})
					tests = append(tests, func(result launch.Result) error {
						reference := verify.Evaluate(tr.args, f.tolerance)
						reference.Pointwise = f.pointwise && tr.ordinary
						if err := reference.Check(result.Outputs, result.Fault, verify.RegroupedBy(program)); err != nil {
							return fmt.Errorf("%s with %s: %w", path, tr.name, err)
						}
						return nil
					})
				})
			})
		}
		return nil
	})
	if len(calls) == 0 && !t.Failed() {
		t.Skip("no file that was chosen runs on ranks")
	}
	check(t, err)
	results, err := launch.Ranks{Count: 3}.Run(binary, calls...)
	check(t, err)
	for k, test := range tests {
		if err := test(results[k]); err != nil {
			t.Error(err)
		}
	}
}
