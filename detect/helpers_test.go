package detect_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/scandetect/scandetect/detect"
	"github.com/scandetect/scandetect/lang"
	"github.com/scandetect/scandetect/lang/eval"
	"github.com/scandetect/scandetect/lang/ir"
)

// line declares what the one-dimensional tests share, in type T. A test adds the equation of y, and of any others.
const line = `system test;
param n : n >= 4;
input k : T;
input x, z : { i | 0 <= i < n } of T;
input c, d : { i | 0 <= i < n } of bool;
`

// system returns a whole source. In the text, D stands for the domain of the inputs and T for the type.
func system(t, text string) string {
	return strings.NewReplacer(" T;", " "+t+";", " D ", " { i | 0 <= i < n } ").Replace(line + text)
}

// recur returns the equation of a variable that starts at two points and then takes a step.
func recur(name, start, step string) string {
	return fmt.Sprintf("%s[i] = case { i | i < 2 } : %s; { i | i >= 2 } : %s; esac;\n", name, start, step)
}

// stepSystem returns the system of one output, y, that takes a step.
func stepSystem(t, step string) string {
	return system(t, "output y : D of T;\n"+recur("y", "x[i]", step))
}

func parse(t *testing.T, source string) *ir.System {
	t.Helper()
	sys, err := lang.Parse("test.sys", []byte(source))
	if err != nil {
		t.Fatalf("%v\nin\n%s", err, source)
	}
	return sys
}

func run(t *testing.T, sys *ir.System, options detect.Options) *detect.Result {
	t.Helper()
	result, err := detect.Run(sys, options)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// verdicts abbreviates the findings, leaving out what is usual: direction [1], one carried value, exactness.
func verdicts(result *detect.Result) string {
	var texts []string
	for _, f := range result.Findings {
		words := []string{strings.Join(f.Variables, ",") + ":", string(f.Kind), f.Operator}
		if f.Reason != nil {
			texts = append(texts, words[0]+" "+string(f.Reason.Code))
			continue
		}
		for _, detail := range []struct {
			unusual bool
			text    string
		}{
			{fmt.Sprint(f.Directions) != "[[1]]", fmt.Sprint(f.Directions)},
			{f.Carried != 1, fmt.Sprint("carried=", f.Carried)},
			{len(f.SequentialIndices) > 0, "within " + strings.Join(f.SequentialIndices, ",")},
			{!f.Exact, "inexact"},
			{f.Note != "", "in order"},
		} {
			if detail.unusual {
				words = append(words, detail.text)
			}
		}
		texts = append(texts, strings.Join(words, " "))
	}
	return strings.Join(texts, "; ")
}

// draw returns a value with many ties. An awkward one may be any extreme of its type.
func draw(random *rand.Rand, t ir.Type, awkward bool) ir.Value {
	switch {
	case t == ir.Bool:
		return ir.Value(random.IntN(2))
	case t.IsInteger() && awkward && random.IntN(4) == 0:
		return []ir.Value{t.Lowest(), t.Highest(), t.Wrap(random.Int64())}[random.IntN(3)]
	case t.IsInteger():
		return t.Wrap(random.Int64N(7) - 3)
	case awkward:
		negativeZero, inf := math.Copysign(0, -1), math.Inf(1)
		values := []float64{0, 0, 0, negativeZero, negativeZero, negativeZero, 1, -1, 2, inf, -inf, math.NaN()}
		return t.Round(values[random.IntN(len(values))])
	}
	return t.Round((0.25 + 0.75*random.Float64()) * float64(1-2*random.IntN(2)))
}

func drawInputs(t *testing.T, random *rand.Rand, sys *ir.System, params map[string]int64,
	awkward bool) map[string]eval.Array {
	t.Helper()
	inputs := map[string]eval.Array{}
	for _, v := range sys.WithRole(ir.Input) {
		shape, err := eval.Shape(v, params)
		if err != nil {
			t.Fatal(err)
		}
		inputs[v.Name] = eval.NewArray(v.Type, shape)
		for k := range inputs[v.Name].Len() {
			inputs[v.Name].Set(k, draw(random, v.Type, awkward))
		}
	}
	return inputs
}

// agree reports whether two values have the same bits, or if not exact, differ only by rounding.
func agree(t ir.Type, a, b ir.Value, exact bool) bool {
	if a == b || !t.IsReal() {
		return a == b
	}
	x, y := a.Real(), b.Real()
	tolerance := map[ir.Type]float64{ir.Real: 1e-9, ir.Real32: 1e-3}[t]
	return math.IsNaN(x) && math.IsNaN(y) || !exact && math.Abs(x-y) <= tolerance*max(1, math.Abs(x))
}

// checkValues evaluates the source, the detected system and its printed form on the same data.
func checkValues(t *testing.T, source *ir.System, result *detect.Result) {
	t.Helper()
	text, err := result.Source()
	if err != nil {
		t.Fatal(err)
	}
	printed, exact := parse(t, text), true
	for _, f := range result.Findings {
		exact = exact && f.Exact
		if f.Kind != detect.Sequential && !strings.Contains(text, "Scan(") {
			t.Errorf("no Scan in\n%s", text)
		}
	}
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 12 {
		params := map[string]int64{}
		for k, name := range source.Params {
			params[name] = int64(4 + round>>k)
		}
		inputs := drawInputs(t, random, source, params, exact && round%2 == 0)
		want, wantErr := eval.Run(source, params, inputs)
		for _, sys := range []*ir.System{result.System, printed} {
			got, err := eval.Run(sys, params, inputs)
			if (err == nil) != (wantErr == nil) {
				t.Fatalf("%v: error %v, want %v, in\n%s", params, err, wantErr, text)
			}
			for name, array := range want {
				for k := range array.Len() {
					if a, b := got[name].At(k), array.At(k); !agree(array.Type, a, b, exact || sys != printed && !regroups(sys)) {
						t.Fatalf("%v: %s at %d is %s, want %s, in\n%s", params, name, k,
							a.Format(array.Type), b.Format(array.Type), text)
					}
				}
			}
		}
	}
}

// regroups reports whether detection has turned a reduce into scans, which may group its terms in another way.
func regroups(sys *ir.System) bool {
	return slices.ContainsFunc(sys.Variables, func(v *ir.Variable) bool {
		return strings.HasSuffix(v.Name, ".prefix") || strings.HasSuffix(v.Name, ".suffix")
	})
}

// check holds a system to its verdicts, its values, and the laws of its summaries.
func check(t *testing.T, source string, options detect.Options, want string) *detect.Result {
	t.Helper()
	sys := parse(t, source)
	result := run(t, sys, options)
	if got := verdicts(result); got != want {
		t.Errorf("found %q, want %q", got, want)
	}
	checkValues(t, sys, result)
	for _, r := range recurrences(result.System) {
		checkLaws(t, r)
	}
	return result
}

func recurrences(sys *ir.System) []*ir.Recurrence {
	var all []*ir.Recurrence
	for _, v := range sys.Variables {
		for _, branch := range v.Branches {
			if r := branch.Recurrence; r != nil && r.State[0].Variable == v.Name {
				all = append(all, r)
			}
		}
	}
	return all
}
