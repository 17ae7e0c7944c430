package detect_test

import (
	"strings"
	"testing"

	"github.com/scandetect/scandetect/detect"
)

// safeguards names the conditions of each attempt but the last, or says that nothing is regrouped.
func safeguards(result *detect.Result) string {
	if !strings.Contains(verdicts(result), "inexact") {
		return "as written"
	}
	var names []string
	for _, attempt := range result.Attempts {
		if attempt.Checked {
			names = append(names, "check")
		} else if attempt.Premise != nil {
			names = append(names, "premise")
		}
	}
	return strings.Join(names, ", ")
}

func TestWhatEachUseCosts(t *testing.T) {
	const sum, squares, average = "y[i-1] + x[i]", "y[i-1] + x[i] * x[i]", "y[i-1] + k * (abs(x[i]) - y[i-1])"
	for _, test := range []struct{ step, use, want string }{
		{sum, "y[i]", ""},
		{sum, "-y[i] / k", ""},
		{sum, "y[i] - z[i]", "check"},
		{sum, "if c[i] then y[i] else 0", "check"},
		{sum, "z[i] / y[i]", "check"},
		{sum, "log(y[i])", "check"},
		{squares, "if y[i] < 1 then 1 else min(y[i], 2)", ""},
		{squares, "if y[i] < 2 then 2 else min(y[i], 1)", "as written"},
		{squares, "if y[i] < 1 then 1 else if y[i] > k then k else y[i]", "premise"},
		{squares, "if y[i] > k then y[i] else max(k, 2)", "premise"},
		{squares, "if y[i] < z[i] then z[i] else min(y[i], k)", "check"},
		{squares, "y[i] * (if z[i] < 2 then 2 else min(z[i], k))", ""},
		{squares, "real(real32(y[i]))", "as written"},
		{squares, "z[i] / sqrt(y[i] + 1e-5)", ""},
		{squares, "pow(y[i], 1.5)", ""},
		{squares, "sqrt(y[i] - 1)", "check"},
		{squares, "exp(y[i])", "check"},
		{"y[i-1] + (if x[i] > 0 then x[i] else 0)", "1 / y[i]", ""},
		{"y[i-1] + (if x[i] < 0 then x[i] else 0)", "1 / y[i]", "check"},
		{"y[i-1] * x[i]", "z[i] / y[i]", ""},
		{average, "y[i]", "premise"},
		{average, "z[i] / y[i]", "premise"},
		{"0.9 * y[i-1] + x[i]", "y[i]", ""},
		{"0.9 * y[i-1] + x[i]", "z[i] / y[i]", "check, check"},
		{"(if c[i] then 0 else k) * y[i-1] + x[i]", "y[i]", "premise"},
		{"1.1 * y[i-1] + x[i]", "y[i]", "check"},
		{"z[i] * y[i-1] + x[i]", "y[i]", "check, check"},
		{"1.9 * y[i-1] - 0.95 * y[i-2] + x[i]", "y[i]", ""},
		{"1.9 * y[i-1] - 0.85 * y[i-2] + x[i]", "y[i]", "check"},
		{"1.9 * y[i-1] - k * y[i-2] + x[i]", "y[i]", "premise"},
		{"max(y[i-1] + x[i], 0)", "y[i]", ""},
		{sum, "case { i | i = 0 } : 0.3; { i | i > 0 } : y[i] * u[i-1] * (1 - u[i-1]); esac", "as written"},
	} {
		t.Run(test.step+" into "+test.use, func(t *testing.T) {
			source := system("real", "output u : D of T; y : D of T; u[i] = "+test.use+";"+recur("y", "1", test.step))
			if got := safeguards(run(t, parse(t, source), detect.Options{})); got != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}

func TestResumedCallsNeedNoCheck(t *testing.T) {
	for step, want := range map[string]string{"k * y[i-1] + x[i]": "premise", "z[i] * y[i-1] + x[i]": "as written"} {
		result := run(t, parse(t, stepSystem("real", step)), detect.Options{Calls: detect.Resumed})
		if got := safeguards(result); got != want {
			t.Errorf("%s: got %q, want %q", step, got, want)
		}
	}
}

func TestFiltersThatCouldStallRunAsWritten(t *testing.T) {
	for _, test := range []struct{ typ, step, want string }{
		{"real32", "y[i-1] + 0.002 * (x[i] - y[i-1])", ""},
		{"real32", "y[i-1] + 0.001 * (x[i] - y[i-1])", "as written"},
		{"real32", "-0.9999 * y[i-1] + x[i]", "as written"},
		{"real32", "if c[i] then y[i-1] else 0.99 * y[i-1] + x[i]", ""},
		{"real32", "if c[i] then y[i-1] else 0.9999 * y[i-1] + x[i]", "as written"},
		{"real32", "1.9 * y[i-1] - 0.91 * y[i-2] + x[i]", ""},
		{"real32", "1.98 * y[i-1] - 0.981 * y[i-2] + x[i]", "as written"},
		{"real32", "y[i-1] + x[i]", ""},
		{"real32", "y[i-1] * x[i]", "premise"},
		{"real", "y[i-1] * x[i]", ""},
		{"real", "y[i-1] + 1e-6 * (x[i] - y[i-1])", ""},
		{"real", "y[i-1] + 1e-7 * (x[i] - y[i-1])", "as written"},
		{"real", "1.98 * y[i-1] - 0.981 * y[i-2] + x[i]", ""},
		{"real", "2 * y[i-1] - y[i-2] + x[i]", "as written"},
	} {
		result := run(t, parse(t, stepSystem(test.typ, test.step)), detect.Options{})
		if got := safeguards(result); got != test.want {
			t.Errorf("%s in %s: got %q, want %q", test.step, test.typ, got, test.want)
		}
	}
}
