package main

import (
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/scandetect/scandetect/internal/cache"
)

func TestAnExperimentWritesItsTableAndPlot(t *testing.T) {
	t.Setenv(cache.Variable, t.TempDir())
	folder := t.TempDir()
	if err := (command{Names: []string{"polynomial"}, Output: folder, Quick: true}).Run(); err != nil {
		t.Fatal(err)
	}
	for file, want := range map[string]string{
		"experiments.md":             "| published: vector, 4 processors | – | 2 | 8.1 | 10.2 |",
		"experiments/polynomial.svg": "fused, all threads",
	} {
		if text, err := os.ReadFile(filepath.Join(folder, file)); !strings.Contains(string(text), want) {
			t.Errorf("%s lacks %q (%v)", file, want, err)
		}
	}
}

func TestTheManualHoldsEveryExperiment(t *testing.T) {
	page, err := os.ReadFile("../../docs/experiments.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range allNames() {
		if !strings.Contains(string(page), "(experiments/"+name+".svg)") {
			t.Errorf("run: go run ./cmd/experiments %s -o docs", name)
		}
	}
}

func TestSpliceKeepsTheRestOfThePage(t *testing.T) {
	page := "intro\n" + splice(splice("", "a", "old\n"), "b", "other\n") + "comment\n"
	if got, want := splice(page, "a", "new\n"), strings.Replace(page, "old", "new", 1); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestFitsFindTheBestOfAKnownCost(t *testing.T) {
	const best = 4 // which is not sampled
	var sampled [][]float64
	for _, size := range sampledSizes {
		var times []float64
		for _, n := range unrollings {
			times = append(times, float64(size)*(100+math.Pow(n-best, 2)))
		}
		sampled = append(sampled, times)
	}
	for _, costs := range [][]float64{fiberCosts(sampled, otherSizes[1]), tunerCosts(sampled, otherSizes[1])} {
		if got := unrollings[floats.MinIdx(costs)]; got != best {
			t.Errorf("the costs %v choose %g, want %d", costs, got, best)
		}
	}
	if got := excess(sampled[0], floats.MinIdx(estimate(sampled[0], 0))); math.Abs(got-9) > 1e-9 {
		t.Errorf("a constant chooses the first value, which takes 9%% longer, but got %g%%", got)
	}
}
