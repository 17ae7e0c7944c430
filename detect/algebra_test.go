package detect_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/scandetect/scandetect/detect"
	"github.com/scandetect/scandetect/lang/ir"
)

// TestSteps writes s for y[i-1], and leaves the subscript off the data.
func TestSteps(t *testing.T) {
	for _, test := range []struct{ types, step, want string }{
		{"int uint8", "s + X", "scan +"},
		{"real real32", "X + s - Z", "scan + inexact"},
		{"real", "X - (Z - s)", "scan + inexact"},
		{"real", "2 * s - s + X", "scan + inexact"},
		{"real", "if C then s + X else s", "scan + inexact"},
		{"real", "if C then X else if d[i] then s else s + X", "scan + inexact"},
		{"real", "(if C then 0 else s) + X", "scan + inexact"},
		{"int", "(if C then 0 else 1) * s + X", "scan +"},
		{"real", "(if C then 0 else 1) * s + X", "scan affine inexact"},
		{"int", "if X != 0 then s + Z / X else s", "scan +"},

		{"int int16", "X * s", "scan *"},
		{"int", "s << 2", "scan *"},
		{"real real32", "if C then s * X / Z else s", "scan * inexact"},

		{"int uint32", "X - s", "scan affine"},
		{"int", "(s << 5) + s + X", "scan affine"},
		{"real real32", "s + k * (X - s)", "scan affine inexact"},
		{"real", "if C then X else Z * s + X", "scan affine inexact"},
		{"real", "s + (X - s) / (i + 1)", "scan affine inexact"},
		{"uint", "s + y[i-2]", "scan affine carried=2"},
		{"real", "X + k * s - Z * y[i-2]", "scan affine carried=2 inexact"},
		{"int", "if C then y[i-2] else s + X", "scan affine carried=2"},
		{"int", "y[i-2] + X", "scan + [[2]]"},
		{"int", "s + y[0]", "scan +"},

		{"real int int8 uint", "max(s, X)", "scan max"},
		{"real real32 int", "min(X, s, Z)", "scan min"},
		{"real int", "if C then X else max(s, X)", "scan max"},
		{"real int", "max(if C then 0 else s, X)", "scan max"},
		{"real int", "if C and X > s then X else s", "scan max"},
		{"real int", "if X <= s or C then X else s", "scan min"},
		{"real int", "if C then (if s > X then s else X) else s", "scan max"},
		{"real int", "if X > s then X else if X < s then s else X", "scan max"},
		{"real", "if X > s or isnan(X) then X else s", "scan max"},
		{"real", "if isnan(s) or X <= s then X else s", "scan min"},
		{"real", "if X != X then s else max(s, X)", "scan max"},
		{"real", "if isnan(s) then X else max(s, X)", "scan max"},
		{"real", "if X >= s then max(s, X) else s", "scan max"},
		{"real", "if Z > (if X > s then X else s) then Z else if X > s then X else s", "scan max"},
		{"real", "if (if s > X then s else X) > Z then (if s > X then s else X) else Z", "scan max"},

		{"bool", "s and X", "scan and"},
		{"bool", "not (not s or X)", "scan and"},
		{"bool", "if C then true else s", "scan or"},
		{"bool", "if s then true else X", "scan or"},
		{"bool", "s != X", "scan xor"},
		{"bool", "if C then not s else s", "scan xor"},
		{"bool int", "if C then s ^ X else s", "scan xor"},
		{"bool int", "if C then X else s ^ X", "scan xor"},
		{"bool", "if C then s and X else Z", "scan and"},
		{"uint8", "if C then Z else s | X", "scan or"},
		{"int uint8", "X & s & Z", "scan and"},
		{"int uint8", "if C then s | X else s", "scan or"},

		{"real int bool", "if C then X else s", "scan search"},
		{"int real", "if C then s else 2 * i + 1", "scan search"},
		{"int", "if C then i % 3 else s", "scan search"},
		{"int", "if C then X else if d[i] then s else Z", "scan search"},
		{"int", "if X != 0 then Z / X else s", "scan search"},

		{"real", "X * s * (1 - s)", "nonlinear"},
		{"real", "sqrt(abs(s) + 1)", "nonlinear"},
		{"int", "(s + X) / 2", "truncation"},
		{"int", "if s > X then Z else s + 1", "condition"},
		{"int", "(s ^ X) * 31", "mixed-operators"},
		{"real", "real(real32(s)) + X", "conversion"},
		{"int", "x[s & 3]", "lookup"},
		{"real", "(s + X) - s", "cancellation"},
		{"real", "k * s + (1 - k) * s - s + X", "cancellation"},
		{"bool", "s and 6 / (i - 9) > 0", "guarded-fault"},
		{"int", "y[i / 2] + X", "no-direction"},
	} {
		for typ := range strings.FieldsSeq(test.types) {
			t.Run(typ+" "+test.step, func(t *testing.T) {
				check(t, stepSystem(typ, spellOut(test.step)), detect.Options{}, "y: "+test.want)
			})
		}
	}
}

var shorthand = regexp.MustCompile(`\b[sXZC]\b`)

func spellOut(step string) string {
	reads := map[string]string{"s": "y[i-1]", "X": "x[i]", "Z": "z[i]", "C": "c[i]"}
	return shorthand.ReplaceAllStringFunc(step, func(name string) string { return reads[name] })
}

// conditionalExtrema yields each way of spelling a minimum or maximum with one comparison.
func conditionalExtrema(yield func(step, operator string) bool) {
	for way := range 32 {
		op, left, right, yes, no := []string{">", ">=", "<", "<="}[way&3], "X", "s", "X", "s"
		least := way&2 != 0
		if way&4 != 0 {
			left, right, least = right, left, !least
		}
		test := left + " " + op + " " + right
		if way&8 != 0 {
			test, least = "not ("+test+")", !least
		}
		if way&16 != 0 {
			yes, no, least = no, yes, !least
		}
		operator := map[bool]string{true: "min", false: "max"}[least]
		if !yield(fmt.Sprintf("if %s then %s else %s", test, yes, no), operator) {
			return
		}
	}
}

func TestConditionalExtrema(t *testing.T) {
	for step, operator := range conditionalExtrema {
		for _, typ := range []string{"real", "int8"} {
			t.Run(typ+" "+step, func(t *testing.T) {
				result := check(t, stepSystem(typ, spellOut(step)), detect.Options{}, "y: scan "+operator)
				if recurrences(result.System)[0].Unordered == nil {
					t.Error("no unordered summary")
				}
			})
		}
	}
}

func TestStructuralEntriesAreNoParts(t *testing.T) {
	source := system("int", "output y, u : D of T;\n"+
		recur("y", "x[i]", "u[i-1] * z[i]")+recur("u", "x[i]", "y[i-1] + u[i-1]"))
	result := check(t, source, detect.Options{}, "y,u: scan affine carried=2")
	if parts := len(recurrences(result.System)[0].Summary.Lift); parts != 4 {
		t.Errorf("a linear map of order 2 has %d parts, want 4", parts)
	}
}

func TestAnySummaryPrints(t *testing.T) {
	sys := parse(t, stepSystem("int", "x[i] * y[i-1] - y[i-2]"))
	result := run(t, sys, detect.Options{})
	result.ForgetScanForms()
	checkValues(t, sys, result)
}

func TestGuards(t *testing.T) {
	nan, inf := math.NaN(), math.Inf(1)
	for _, test := range []struct {
		name, step string
		in         float64
		x          []float64
		safe       bool
	}{
		{"ordinary sum", "s + X", 1, []float64{2, -1, 3}, true},
		{"zeros", "s + X", 0, []float64{0, 0}, true},
		{"cancellation", "s + X", 1e20, []float64{-1e20, 1, 1}, false},
		{"near overflow", "s + X", -1e308, []float64{1e308, 1e308}, false},
		{"NaN in a sum", "s + X", 1, []float64{nan}, false},
		{"infinite carry", "s + X", inf, []float64{1}, false},
		{"restart at zero", "if X < 0 then 0 else s + X", 5, []float64{2, -1}, true},
		{"decay", "X * s + 1", 1, []float64{0.5, 0.5}, true},
		{"flushed coefficient", "X * s + 0", 0x1p900, []float64{0x1p-600, 0x1p-600}, false},
		{"growing product", "X * s", 1, []float64{1e10, 1e10}, true},
		{"underflowing product", "X * s", 0x1p900, []float64{0x1p-600, 0x1p-600}, false},
		{"overflowing product", "X * s", 0, []float64{0x1p600, 0x1p600}, false},
	} {
		t.Run(test.name, func(t *testing.T) {
			r := recurrences(run(t, parse(t, stepSystem("real", spellOut(test.step))), detect.Options{}).System)[0]
			b := &block{Recurrence: r, random: rand.New(rand.NewPCG(5, 6)), length: len(test.x),
				data: map[string]ir.Value{}}
			for k, x := range test.x {
				b.data[fmt.Sprint("x", tuple{ir.Value(40 + k)})] = ir.Real.Round(x)
			}
			if _, got := b.try(r.Summary, tuple{ir.Real.Round(test.in)}); (got != nil) != test.safe {
				t.Errorf("safe is %v, want %v", got != nil, test.safe)
			}
		})
	}
}
