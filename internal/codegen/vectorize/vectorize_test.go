package vectorize_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/scandetect/scandetect/internal/codegen/lir"
	"github.com/scandetect/scandetect/internal/codegen/memory"
	"github.com/scandetect/scandetect/internal/codegen/vectorize"
	"github.com/scandetect/scandetect/internal/compiler"
	"github.com/scandetect/scandetect/internal/schedule"
	"github.com/scandetect/scandetect/lang"
)

// bodyOf returns the last segment of the first line of some equations over x, y and bytes.
func bodyOf(t *testing.T, equations string) *vectorize.Body {
	t.Helper()
	sys, err := lang.Parse("test.sys", []byte(`system test; param n : n >= 1;
		input x : { i | 0 <= i < 4*n } of int32; input bytes : { i | 0 <= i < n } of uint8;`+equations))
	if err != nil {
		t.Fatal(err)
	}
	program, err := compiler.Compile(sys, compiler.Options{})
	if err != nil {
		t.Fatal(err)
	}
	s := program.Schedule
	line := s.Root[slices.IndexFunc(s.Root, func(n schedule.Node) bool { _, ok := n.(*schedule.Line); return ok })].(*schedule.Line)
	body := vectorize.NewBody(memory.New(s), line, line.Segments[len(line.Segments)-1])
	if !body.Analyse() {
		t.Fatal("it cannot be vectorised")
	}
	return body
}

func output(t, value string) string {
	return fmt.Sprintf("output y : { i | 0 <= i < n } of %s; y[i] = %s;", t, value)
}

func recurrence(t, step string) string {
	return output(t, "case { i | i = 0 } : 1; { i | i > 0 } : "+step+"; esac")
}

// loops builds the smallest plan of each way that suits, by the way's name.
func loops(t *testing.T, body *vectorize.Body, target lir.Target) map[string]*vectorize.Loop {
	t.Helper()
	built := map[string]*vectorize.Loop{}
	for _, way := range vectorize.Ways {
		if sizes := way.Sizes(body, target); len(sizes) > 0 {
			loop := body.Finish(vectorize.Plan{Way: way, Target: target, Vectors: sizes[0]})
			if err := loop.Code.Check(); err != nil {
				t.Fatalf("%s on %s: %v\n%s", loop.Name, target.Name, err, loop.Code.Dump([]string{"i"}))
			}
			built[loop.Name] = loop
		}
	}
	return built
}

func count(loop *vectorize.Loop, op lir.Op) int {
	return len(slices.DeleteFunc(loop.Code.Live(), func(n *lir.Node) bool { return n.Op != op || n.Phase == lir.Before }))
}

func TestEachWaySuitsItsOwnKind(t *testing.T) {
	for equations, want := range map[string][]string{
		output("int32", "x[i] + 1"):              {"independent points"},
		output("int", "int(x[i] * x[i] + 1)"):    {"independent points", "mixed widths"},
		recurrence("int32", "y[i-1] * x[i] + 1"): {"log-step scan", "partition", "raking"},
		recurrence("real", "y[i-1] * 0.999"):     {"leaps", "log-step scan", "raking"},
	} {
		for _, target := range []lir.Target{lir.NEON, lir.AVX2, lir.AVX512} {
			built := loops(t, bodyOf(t, equations), target)
			if len(built) != len(want) || slices.ContainsFunc(want, func(name string) bool { return built[name] == nil }) {
				t.Errorf("%s on %s: got %v, want %v", equations, target.Name, built, want)
			}
		}
	}
}

func TestAStrideIsLoadedAsWholeVectors(t *testing.T) {
	for subscript, want := range map[string]int{"i": 1, "2*i + 1": 2, "3*i": 3, "4*n - 1 - 4*i": 4} {
		loop := loops(t, bodyOf(t, output("int32", "x["+subscript+"]")), lir.AVX512)["independent points"]
		if loads, others := count(loop, lir.Load), count(loop, lir.Lanewise)+count(loop, lir.LoadSplat); loads != want || others > 0 {
			t.Errorf("x[%s] takes %d loads, not %d, and %d single ones", subscript, loads, want, others)
		}
	}
}

func TestNarrowValuesKeepNarrowLanes(t *testing.T) {
	built := loops(t, bodyOf(t, output("int", "int(max(bytes[i], 7))")), lir.AVX512)
	perPoint := func(loop *vectorize.Loop) float64 { return float64(count(loop, lir.Max)) / float64(loop.Points) }
	if mixed, wide := perPoint(built["mixed widths"]), perPoint(built["independent points"]); mixed != 1.0/64 || wide != 1.0/8 {
		t.Errorf("a point takes %g maxima in mixed widths, and %g in wide lanes", mixed, wide)
	}
}

func TestALongLoopIsLeftAtASeamThatFails(t *testing.T) {
	for name, loop := range loops(t, bodyOf(t, recurrence("real", "0.5 * y[i-1] + real(x[i])")), lir.AVX2) {
		if exits := count(loop, lir.Exit); exits == 1 != loop.Plan.Way.Traits().Long {
			t.Errorf("%s has %d exits", name, exits)
		}
	}
}
