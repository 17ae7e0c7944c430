package plan_test

import (
	"slices"
	"testing"

	"github.com/scandetect/scandetect/internal/codegen/plan"
	"github.com/scandetect/scandetect/internal/compiler"
	"github.com/scandetect/scandetect/lang"
)

func TestAnAttemptIsMadeWhereItsChecksCostLessThanItSaves(t *testing.T) {
	const line = `system test; param n : n >= 1; input a, b : { i | 0 <= i < n } of real;
		output y : { i | 0 <= i < n } of real; `
	for _, test := range []struct {
		name, backEnd, source string
		always, inGangs       bool // it loses there
	}{
		{"a light check", "AVX512", line + "y[i] = case { i | i = 0 } : b[i]; { i | i > 0 } : a[i] * y[i-1] + b[i]; esac;", false, false},
		{"complex products", "AVX512", line + `re, im : { i | 0 <= i < n } of real;
			re[i] = case { i | i = 0 } : a[i]; { i | i > 0 } : re[i-1] * a[i] - im[i-1] * b[i]; esac;
			im[i] = case { i | i = 0 } : b[i]; { i | i > 0 } : re[i-1] * b[i] + im[i-1] * a[i]; esac;
			y[i] = case { i | i = 0 } : re[i]; { i | i > 0 } : y[i-1] + a[i] * im[i]; esac;`, true, false},
		{"rows side by side", "AVX2", `system test; param n, m : m >= 1; input a, b : { r, i | 0 <= r < n, 0 <= i < m } of real32;
			output y : { r, i | 0 <= r < n, 0 <= i < m } of real32; s : { r, i | 0 <= r < n, 0 <= i < m } of real32;
			s[r, i] = case { r, i | i = 0 } : b[r, i]; { r, i | i > 0 } : a[r, i] * s[r, i-1] + b[r, i]; esac;
			y[r, i] = b[r, i] - s[r, i];`, false, true},
	} {
		sys, err := lang.Parse("test.sys", []byte(test.source))
		if err != nil {
			t.Fatal(err)
		}
		program, err := compiler.Compile(sys, compiler.Options{})
		if err != nil {
			t.Fatal(err)
		}
		options := plan.Options{Tuning: plan.DefaultTuning}
		r := plan.Rival(plan.New(program.Schedule, options), plan.New(program.AsWritten, options))
		if slices.Contains(r.Always, test.backEnd) != test.always || slices.Contains(r.InGangs, test.backEnd) != test.inGangs {
			t.Errorf("%s: it loses always on %v, and in gangs on %v", test.name, r.Always, r.InGangs)
		}
	}
}
