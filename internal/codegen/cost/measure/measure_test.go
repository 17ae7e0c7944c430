package main

import (
	"maps"
	"runtime"
	"slices"
	"testing"

	"github.com/scandetect/scandetect/internal/codegen/cost"
	"github.com/scandetect/scandetect/internal/codegen/lir"
	"github.com/scandetect/scandetect/internal/codegen/runtime/scan"
)

func TestEveryFigureHasALoopOrAReason(t *testing.T) {
	for _, target := range vectorTargets {
		loops, reasons := loopsFor(target), maps.Clone(unmeasured)
		if _, err := source(loops); err != nil {
			t.Errorf("%s: %v", target.Name, err)
		}
		delete(reasons, leaving(target))
		got := slices.AppendSeq(slices.Collect(maps.Keys(loops)), maps.Keys(reasons))
		want := []string{clock}
		for _, f := range cost.Figures() {
			want = append(want, f.Name)
		}
		slices.Sort(got)
		if slices.Sort(want); !slices.Equal(got, want) {
			t.Errorf("%s has loops and reasons for\n%v, and the table has\n%v", target.Name, got, want)
		}
	}
}

func TestNoStepOfAChainIsShared(t *testing.T) {
	for _, target := range vectorTargets {
		for name, l := range loopsFor(target) {
			work := slices.DeleteFunc(l.kernel.Live(), func(n *lir.Node) bool {
				return n.Phase != lir.During || n.Op == lir.Cast || n.Op == lir.Carry
			})
			if l.points == turns && len(work) < steps {
				t.Errorf("%s on %s has %d operations for %d steps", name, target.Name, len(work), steps)
			}
		}
	}
}

func TestTimesBecomeTheUnitsOfTheTable(t *testing.T) {
	got := derive(map[string]float64{
		clock: 0.25, "core.computeRate": 0.0625, "core.shuffleRate": 0.125,
		"vector.product.ops": 0.125, "vector.product.latency": 1, "vector.far.ops": 0.125,
	})
	want := map[string]float64{
		"core.computeRate": 4, "core.shuffleRate": 2, "vector.product.ops": 2, "vector.product.latency": 4, "vector.far.ops": 1,
	}
	if !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestTheLoopsBuildAndRun(t *testing.T) {
	target, runs := vectorTargets[scan.Active]
	if !runs {
		if target = lir.AVX2; runtime.GOARCH != target.Arch() {
			t.Skip("no vector back end is in use")
		}
	}
	folder, loops := t.TempDir(), loopsFor(target)
	if err := build(folder, loops); err != nil {
		t.Fatal(err)
	}
	if !runs {
		t.Skip("they build, but running them takes a vector back end")
	}
	times, err := run(folder, 1)
	if err != nil {
		t.Fatal(err)
	}
	if got, want := slices.Sorted(maps.Keys(times)), slices.Sorted(maps.Keys(loops)); !slices.Equal(got, want) {
		t.Errorf("got times for %v, want %v", got, want)
	}
}
