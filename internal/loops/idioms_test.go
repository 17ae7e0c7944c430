package loops_test

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/scandetect/scandetect/internal/loops"
	"github.com/scandetect/scandetect/internal/loops/golang"
	"github.com/scandetect/scandetect/internal/loops/internal/sample"
	"github.com/scandetect/scandetect/internal/loops/testdata/idioms"
	"github.com/scandetect/scandetect/lang/eval"
	"github.com/scandetect/scandetect/lang/ir"
)

var update = flag.Bool("update", false, "rewrite the expected equations")

func read(t *testing.T, path string) ([]loops.Outcome, string) {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	outcomes, err := golang.Read(path, text)
	if err != nil {
		t.Fatal(err)
	}
	return outcomes, string(text)
}

func TestRefusals(t *testing.T) {
	outcomes, text := read(t, "testdata/refused.go")
	docs, err := os.ReadFile("../../docs/loops.md")
	if err != nil {
		t.Fatal(err)
	}
	lines := strings.Split(text, "\n")
	for _, o := range outcomes {
		switch r := o.Refusal; {
		case r == nil:
			t.Errorf("%s is modelled", o.Name)
		case !strings.HasSuffix(lines[r.Pos.Line-1], "// "+r.Code):
			t.Errorf("%s is refused as %s: %v", o.Name, r.Code, r)
		case !strings.Contains(string(docs), "`"+r.Code+"`"):
			t.Errorf("docs/loops.md does not explain %s", r.Code)
		}
	}
}

// TestIdioms runs each idiom beside its model, and keeps watch on the form of its equations.
func TestIdioms(t *testing.T) {
	compiled := map[string]reflect.Value{}
	for _, f := range []any{
		idioms.Index, idioms.Equal, idioms.SumUntil, idioms.StridedDot, idioms.Differences, idioms.Knapsack,
		idioms.EditDistance, idioms.WindowMax, idioms.WindowMean, idioms.Reverse, idioms.BitwiseCRC,
		idioms.FirstFlag, idioms.Transpose, idioms.LeadingDimension, idioms.Unrolled, idioms.Lagged,
		idioms.Interleaved, idioms.Welford, idioms.DelayLine, idioms.Sorted, idioms.ArgMax, idioms.Previous,
		idioms.ArgMaxFromNone, idioms.DoWhile, idioms.WarmUp, idioms.RowStarts, idioms.RunningCursor,
		idioms.LookupFromStart, idioms.GuardedDivision, idioms.UnusedDivision, idioms.NarrowCounter, idioms.Checked,
		idioms.MovingSum, idioms.SuffixMax, idioms.Viterbi,
	} {
		name := runtime.FuncForPC(reflect.ValueOf(f).Pointer()).Name()
		compiled[name[strings.LastIndex(name, ".")+1:]] = reflect.ValueOf(f)
	}
	var listing strings.Builder
	outcomes, _ := read(t, "testdata/idioms/idioms.go")
	for _, o := range outcomes {
		if o.Refusal != nil {
			t.Error(o.Refusal)
			continue
		}
		writeEquations(&listing, o.Model.System)
		t.Run(o.Name, func(t *testing.T) {
			if err := compiles(o.Model); err != nil {
				t.Error(err)
			}
			runBeside(t, o.Model, compiled[o.Name])
		})
	}
	const golden = "testdata/idioms/equations.txt"
	if *update {
		if err := os.WriteFile(golden, []byte(listing.String()), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(golden)
	if diff := cmp.Diff(string(want), listing.String()); err != nil || diff != "" {
		t.Errorf("%v; the equations differ (-want +got):\n%s", err, diff)
	}
}

func writeEquations(w *strings.Builder, sys *ir.System) {
	fmt.Fprintln(w, "==", sys.Name, sys.Context.Format(nil))
	for _, v := range sys.Variables {
		if r := v.Reduce; r != nil {
			indices := slices.Concat(v.Indices, r.Indices)
			term := r.Data[0].Format(ir.Names{Indices: indices})
			fmt.Fprintln(w, v.Name, "reduce", r.Operator.Name, r.Range.Format(indices), term)
		}
		for k, b := range v.Branches {
			if k == 0 {
				fmt.Fprintln(w, v.Name, v.Domain.Format(v.Indices))
			}
			where := b.Domain.Gist(sys.Allowed(v.Domain)).Format(v.Indices)
			fmt.Fprintln(w, "   ", where, ":", b.Value.Format(ir.Names{Indices: v.Indices}))
		}
	}
}

func runBeside(t *testing.T, model *loops.Model, f reflect.Value) {
	random, compared := rand.New(rand.NewPCG(1, 1)), 0
	for range 300 {
		length, args, given := random.IntN(13), []reflect.Value{}, sample.Data{}
		for k := range f.Type().NumIn() {
			args = append(args, draw(random, f.Type().In(k), length))
			given[model.Bindings[k].Variable.Name] = toArray(args[k], model.Bindings[k].Variable.Type)
		}
		got, err := sample.Evaluate(model, given)
		if errors.Is(err, sample.ErrNotAssumed) {
			continue
		}
		results, panicked := call(f, args)
		if _, faults := errors.AsType[*eval.Fault](err); faults != panicked || err != nil && !faults {
			t.Fatalf("for %v the model's error is %v, and the source's panic is %v", args, err, panicked)
		} else if faults {
			continue
		}
		want := sample.Data{}
		for k, value := range append(args, results...) {
			if v := model.Bindings[k].Variable; v.Kind != loops.Value {
				want[v.Name] = toArray(value, v.Type)
			}
		}
		if err := sample.Compare(got, want); err != nil {
			t.Fatalf("for %v: %v", given, err)
		}
		compared++
	}
	if compared < 20 {
		t.Errorf("the model covers only %d of the calls", compared)
	}
}

func call(f reflect.Value, args []reflect.Value) (results []reflect.Value, panicked bool) {
	defer func() { panicked = recover() != nil }()
	return f.Call(args), false
}

// draw returns small numbers. Most slices of one call have the same length.
func draw(random *rand.Rand, t reflect.Type, length int) reflect.Value {
	switch t.Kind() {
	case reflect.String:
		return draw(random, reflect.TypeFor[[]byte](), length).Convert(t)
	case reflect.Slice:
		if random.IntN(4) == 0 {
			length = random.IntN(13)
		}
		slice := reflect.MakeSlice(t, length, length)
		for k := range length {
			slice.Index(k).Set(draw(random, t.Elem(), 0))
		}
		return slice
	}
	return reflect.ValueOf(random.IntN(8) - 2 + random.IntN(2)).Convert(t)
}

func toArray(v reflect.Value, t ir.Type) eval.Array {
	array, cell := eval.NewArray(t, nil), func(int) reflect.Value { return v }
	if v.Kind() == reflect.Slice || v.Kind() == reflect.String {
		array, cell = eval.NewArray(t, []int{v.Len()}), v.Index
	}
	for k := range array.Len() {
		switch x := cell(k); {
		case t == ir.Bool:
			array.Set(k, ir.BoolValue(x.Bool()))
		case t.IsReal():
			array.Set(k, t.Round(x.Float()))
		default:
			array.Set(k, t.Wrap(x.Convert(reflect.TypeFor[int64]()).Int()))
		}
	}
	return array
}
