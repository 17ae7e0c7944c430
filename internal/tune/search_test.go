package tune

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/scandetect/scandetect/internal/bench"
	"github.com/scandetect/scandetect/internal/codegen"
	"github.com/scandetect/scandetect/internal/compiler"
)

const grid = `system grid;
param n, m : n >= 1, m >= 1;
input x : { i, j | 0 <= i < n, 0 <= j < m } of real;
output y : { i | 0 <= i < n } of real;
y[i] = reduce(+, { j | 0 <= j < m }, x[i, j]);
`

// imagined is a machine on which the plain loop wins at first, partition in a cache, and threads past a million points.
// Gangs win on short rows, and the best unrolling is 3.
func imagined(c Choice, size Size) float64 {
	start, perPoint := 100.0, 0.5
	switch row, isNest := size.Params["m"]; {
	case c.Method == codegen.PlainLoop:
		start, perPoint = 5, 2
	case c.Method == codegen.Partition && size.Points < 1e5:
		start, perPoint = 900, 0.2
	case c.Method == codegen.InGangs && isNest:
		perPoint = 0.2 + 0.3*min(float64(row)/200, 2)
	}
	perPoint *= 1 + 0.3*math.Pow(math.Log2(float64(max(c.Unroll, 1))/3), 2)
	if c.MinShared == codegen.LeastShared && size.Points >= codegen.LeastShared {
		start, perPoint = start+2e5, perPoint*0.6
	}
	return start + perPoint*size.Points
}

func imaginedTimer() timer {
	random := rand.New(rand.NewPCG(1, 2))
	return func(choices []Choice, sizes []Size, _ bench.Pace, _ Progress) (table, error) {
		t := table{sizes, choices, make([][]float64, len(sizes))}
		for row, size := range sizes {
			for _, c := range choices {
				t.costs[row] = append(t.costs[row], imagined(c, size)*(1+0.02*random.Float64()))
			}
		}
		return t, nil
	}
}

func searched(t *testing.T, text string, given map[string]int64) (*subject, *Report) {
	s := must(newSubject(sourceOf(t, text, ""), compiler.Options{}))
	s.given = given
	return s, must(s.search(imaginedTimer(), func(string, float64) {}))
}

func TestChoiceIsNearTheBestAtOtherSizes(t *testing.T) {
	for _, text := range []string{sampleText("smooth.sys"), grid} {
		s, report := searched(t, text, nil)
		everything, near := append(s.ways(false), s.withThresholds(s.ways(false))...), 0
		sizes := newShaper(s.source.System, nil).spread(100, auditSeed)
		for _, size := range sizes {
			best := math.Inf(1)
			for _, c := range everything {
				best = min(best, imagined(c, size))
			}
			if imagined(must(s.choose(report.Rules, size)), size) <= 1.05*best {
				near++
			}
		}
		if near < len(sizes)*85/100 {
			t.Errorf("%s is within 5%% at %d of %d sizes, by %v", s.name(), near, len(sizes), report.Rules)
		}
	}
}

func TestUnsampledUnrollingIsPredicted(t *testing.T) {
	_, report := searched(t, "#scandetect:before unroll 1..8 sample 1, 2, 8\n"+sampleText("smooth.sys"), nil)
	if slices.ContainsFunc(report.Rules, func(r Rule) bool { return r.Unroll != 3 }) {
		t.Errorf("the rules are %v", report.Rules)
	}
}

func TestLayersSettleAChoice(t *testing.T) {
	for _, c := range []struct {
		layer string
		given map[string]int64
		want  []codegen.Method
	}{
		{"run", nil, []codegen.Method{"lanes", "plain"}},
		{"before", nil, []codegen.Method{"lanes"}},
		{"before", map[string]int64{"n": 20}, []codegen.Method{"plain"}},
		{"install", map[string]int64{"n": 20}, []codegen.Method{"lanes"}},
		{"run", map[string]int64{"n": 20}, []codegen.Method{"", "plain"}},
	} {
		_, report := searched(t, "#scandetect:"+c.layer+" select way plain, lanes\n"+sampleText("smooth.sys"), c.given)
		var got []codegen.Method
		for _, rule := range report.Rules {
			got = append(got, rule.Method)
		}
		if slices.Sort(got); !slices.Equal(slices.Compact(got), c.want) {
			t.Errorf("at the layer %s with %v, the rules are %v", c.layer, c.given, report.Rules)
		}
	}
}

func TestHeldOutErrorFindsTheDegree(t *testing.T) {
	for degree, f := range []func(x float64) float64{
		func(float64) float64 { return 2 },
		func(x float64) float64 { return 1 - 3*x },
		func(x float64) float64 { return 1 + x*(x-9) },
	} {
		var places, values [][]float64
		for x := range 20 {
			places, values = append(places, []float64{float64(x)}), append(values, []float64{f(float64(x))})
		}
		m := fit(places, values)
		if got := m.predict([]float64{7.5})[0]; m.degree != degree || math.Abs(got-f(7.5)) > 1e-3 {
			t.Errorf("degree %d: chose %d, and predicted %g for %g", degree, m.degree, got, f(7.5))
		}
	}
}

func TestFigureChangesOnlyForAClearGain(t *testing.T) {
	for gain, want := range map[float64]int{0.99: codegen.DefaultTuning.Strip, 0.9: 1 << 12} {
		figure := figures()[len(figures())-1]
		measured := table{sizes: []Size{{Points: 1 << 22}}, costs: [][]float64{{100, 120, 100 * gain, 101}}}
		for _, value := range figure.Values {
			measured.choices = append(measured.choices, Choice{Tuning: figure.tuning(value)})
		}
		if got := figure.settle([]table{measured}).Strip; got != want {
			t.Errorf("with a cost of %g, the strip is %d, not %d", gain, got, want)
		}
	}
}

func TestProbesCompile(t *testing.T) {
	for _, probe := range probes {
		if _, err := compiler.Compile(must(probeSource(probe.name)).System, compiler.Options{}); err != nil {
			t.Error(err)
		}
	}
}

func TestCostsNeedNoMeasurement(t *testing.T) {
	for directive, want := range map[string][]string{
		"run unroll 4":                 {"true: unroll=4"},
		"run select way lanes":         {"true: lanes"},
		"run select way lanes, raking": {"true: default"},

		"run select way plain cost 2*n, lanes cost max(n, 50)": {"2.0 * n <= max(n, 50.0): plain", "true: lanes"},

		"install select way plain cost strip, lanes cost 9, rows cost 10": {"true: lanes"},
		"before select way plain cost n, lanes cost 9":                    {"true: plain"},
	} {
		source := sourceOf(t, "#scandetect:"+directive+"\n"+sampleText("smooth.sys"), "")
		options, notes, err := Apply(source, compiler.Options{}, Committed)
		if got := spell(options.Variants); err != nil || !cmp.Equal(got, want) ||
			(len(notes) > 0) != strings.HasPrefix(directive, "before") {
			t.Errorf("%s: got %q, the notes %q and the error %v", directive, got, notes, err)
		}
	}
}
