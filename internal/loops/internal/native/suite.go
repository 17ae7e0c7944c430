package native

import (
	"flag"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/scandetect/scandetect/internal/loops"
	"github.com/scandetect/scandetect/internal/loops/internal/sample"
	"github.com/scandetect/scandetect/lang/eval"
	"github.com/scandetect/scandetect/lang/ir"
)

// Reader is a front end.
type Reader func(path string, data []byte) ([]*loops.Candidate, error)

var (
	programs  = flag.Uint64("programs", 12, "how many random programs to compare")
	firstSeed = flag.Uint64("seed", 0, "the seed of the first random program")
)

func candidates(t *testing.T, read Reader, file, source string) []*loops.Candidate {
	t.Helper()
	found, err := read(file, []byte(source))
	if err != nil || len(found) == 0 {
		t.Fatalf("%s gives %d functions, and the error %v", file, len(found), err)
	}
	return found
}

// Random compares random programs, which spell prints as functions. Only in C are the sizes passed by value.
func Random(t *testing.T, read Reader, file string, spell func(*sample.Program) string) {
	var source strings.Builder
	var calls []Call
	refused := uint64(0)
	for seed := *firstSeed; seed < *firstSeed+*programs; seed++ {
		p := sample.New(seed)
		text := spell(p)
		outcome := candidates(t, read, file, text)[0].Translate()
		if outcome.Refusal != nil {
			t.Logf("seed %d: %v", seed, outcome.Refusal)
			refused++
			continue
		}
		source.WriteString(text)
		call := Call{Model: outcome.Model}
		for _, v := range p.Variables {
			if v.IsArgument() {
				call.Order = append(call.Order, v.Name)
			}
			if v.Kind == loops.Value && filepath.Ext(file) == ".c" {
				call.ByValue = append(call.ByValue, v.Name)
			}
		}
		for k, sizes := range [][2]int64{{0, 0}, {1, 2}, {4, 1}, {6, 7}} {
			call.Arguments = p.Arguments(sizes[0], sizes[1], uint64(k))
			calls = append(calls, call)
		}
	}
	covered := Compare(t, file, source.String(), calls)
	t.Logf("%d of %d runs compared; %d of %d programs refused", covered, len(calls), refused, *programs)
	if refused*5 > *programs || covered*5 < len(calls)*4 {
		t.Error("too few programs are modelled")
	}
}

// size is the extent of each dimension in Examples.
const size = 24

// Examples compares each function of a file whose name starts with "test". Its argument n is at most 8, so that
// subscripts may stray a little, and it must use all its arguments.
func Examples(t *testing.T, read Reader, path string) {
	source, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var calls []Call
	random := rand.New(rand.NewPCG(1, 2))
	for _, c := range candidates(t, read, path, string(source)) {
		if !strings.HasPrefix(c.Name, "test") {
			continue
		}
		outcome := c.Translate()
		if outcome.Refusal != nil {
			t.Error(outcome.Refusal)
			continue
		}
		for _, n := range []int64{3, 5, 8, 8, 8, 8} {
			calls = append(calls, exampleCall(outcome.Model, n, random))
		}
	}
	if covered := Compare(t, filepath.Base(path), string(source), calls); covered < len(calls) {
		t.Errorf("the models cover only %d of %d calls", covered, len(calls))
	}
}

func exampleCall(model *loops.Model, n int64, random *rand.Rand) Call {
	call := Call{Model: model, Arguments: sample.Data{}}
	for _, v := range model.Function.Variables {
		if !v.IsArgument() || v.Pos.Line != model.Function.Pos.Line {
			continue
		}
		array := eval.NewArray(v.Type, []int{size, size}[:len(v.Bounds)])
		for k := range array.Len() {
			array.Set(k, draw(v, random))
		}
		if v.Name == "n" {
			array.Set(0, ir.Value(n))
		}
		if call.Order, call.Arguments[v.Name] = append(call.Order, v.Name), array; v.Kind == loops.Value {
			call.ByValue = append(call.ByValue, v.Name)
		}
	}
	return call
}

// draw gives small numbers, with many ties. Variables named "wild…" have any bits, or are zeros, infinite or NaN.
func draw(v *loops.Variable, random *rand.Rand) ir.Value {
	isWild := strings.HasPrefix(v.Name, "wild") && random.IntN(2) == 0
	switch {
	case v.Type == ir.Bool:
		return ir.Value(random.IntN(2))
	case v.Type.IsReal() && isWild:
		awkward := []float64{math.NaN(), math.NaN(), math.Inf(1), math.Inf(-1), 0.1, -0.49999999999999994}
		return v.Type.Round(awkward[random.IntN(len(awkward))])
	case v.Type.IsReal():
		return v.Type.Round(float64(random.IntN(41)-20) / 4)
	case isWild:
		return v.Type.Wrap(int64(random.Uint64()))
	}
	return v.Type.Wrap(int64(random.IntN(19) - 9))
}

var expectation = regexp.MustCompile(`refused (\S+): (.*)`)

// Refusals checks that each function of a file is refused on a line whose comment reads "refused CODE: WORDS".
func Refusals(t *testing.T, read Reader, path string) {
	source, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	lines, unmet := strings.Split(string(source), "\n"), len(expectation.FindAll(source, -1))
	for _, c := range candidates(t, read, path, string(source)) {
		refusal := c.Translate().Refusal
		if refusal == nil {
			t.Errorf("%s is not refused", c.Name)
			continue
		}
		want := expectation.FindStringSubmatch(lines[refusal.Pos.Line-1])
		if unmet--; want == nil || want[1] != refusal.Code || !strings.Contains(refusal.Message, want[2]) {
			t.Errorf("unexpected: %v [%s]", refusal, refusal.Code)
		}
	}
	if unmet != 0 {
		t.Errorf("%d expected refusals are left over", unmet)
	}
}

// Describe returns a line for each function: its inputs and outputs, or the code of its refusal and then its parts.
func Describe(found []*loops.Candidate) (lines []string) {
	for _, c := range found {
		outcome := c.Translate()
		if outcome.Refusal != nil {
			lines = append(append(lines, c.Name+": "+outcome.Refusal.Code), Describe(c.Parts)...)
			continue
		}
		inputs, outputs := "in", "out"
		for _, b := range outcome.Model.Bindings {
			if b.Input != nil {
				inputs += " " + b.Variable.Name
			}
			if b.Output != nil {
				outputs += " " + b.Variable.Name
			}
		}
		lines = append(lines, c.Name+": "+inputs+"; "+outputs)
	}
	return lines
}

// CheckPlaces translates each function and each of its parts, and fails if a refusal has no place.
func CheckPlaces(t *testing.T, found []*loops.Candidate) {
	for _, c := range found {
		if r := c.Translate().Refusal; r != nil && (r.Pos.Line < 1 || r.Pos.Column < 1) {
			t.Errorf("%v has no place", r)
		}
		CheckPlaces(t, c.Parts)
	}
}
