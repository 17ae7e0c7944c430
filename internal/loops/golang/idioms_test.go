package golang_test

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/scandetect/scandetect/detect"
	"github.com/scandetect/scandetect/internal/loops"
	"github.com/scandetect/scandetect/internal/loops/golang"
	"github.com/scandetect/scandetect/internal/loops/golang/testdata/idioms"
	"github.com/scandetect/scandetect/internal/loops/internal/sample"
	"github.com/scandetect/scandetect/lang/eval"
)

var loadIdioms = sync.OnceValues(func() (*golang.Package, error) {
	path := filepath.Join("testdata", "idioms", "all.go")
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	pkg, _, err := golang.Load(path, text)
	return pkg, err
})

func idiom(t *testing.T, name string) (*golang.Function, *golang.Translation) {
	t.Helper()
	pkg, err := loadIdioms()
	if err != nil {
		t.Fatal(err)
	}
	declared, _, _ := strings.Cut(name, "[")
	for _, file := range pkg.Files {
		for _, f := range pkg.Named(file, declared) {
			if f.Name == name {
				translation, refusal := f.Translate()
				if refusal != nil {
					t.Fatal(refusal)
				}
				return f, translation
			}
		}
	}
	t.Fatalf("there is no %s", name)
	return nil, nil
}

// TestIdiomsAgreeWithGo also calls each function with arguments for which it panics, which no model may cover.
func TestIdiomsAgreeWithGo(t *testing.T) {
	const calls = 60
	for name, original := range idioms.All {
		t.Run(name, func(t *testing.T) {
			f, translation := idiom(t, name)
			covered := 0
			for seed := range uint64(calls) {
				if err := compareCall(f, translation, reflect.ValueOf(original), newFiller(seed)); err == nil {
					covered++
				} else if !errors.Is(err, sample.ErrNotAssumed) {
					t.Fatalf("seed %d: %v", seed, err)
				}
			}
			if covered < calls/4 {
				t.Errorf("the model covers only %d of %d calls", covered, calls)
			}
		})
	}
}

func compareCall(f *golang.Function, translation *golang.Translation, original reflect.Value, random *filler) error {
	var args []reflect.Value
	parameters, declared := map[string]reflect.Value{}, slices.Collect(f.Signature.Params().Variables())
	if receiver := f.Signature.Recv(); receiver != nil {
		declared = slices.Insert(declared, 0, receiver)
	}
	for k, parameter := range declared {
		args = append(args, reflect.New(original.Type().In(k)).Elem())
		random.fill(args[k], 0)
		parameters[parameter.Name()] = args[k]
	}
	given, want := sample.Data{}, sample.Data{}
	for _, place := range translation.Places {
		record(given, place.Variables, find(parameters, place.Expr))
	}
	got, err := sample.Evaluate(translation.Model, given)
	results, failure := try(original, args)
	if last := len(results) - 1; last >= 0 && results[last].Type() == reflect.TypeFor[error]() {
		failure, _ = results[last].Interface().(error)
	}
	if _, faults := errors.AsType[*eval.Fault](err); faults && failure != nil {
		return nil
	} else if err != nil {
		return err
	} else if failure != nil {
		return fmt.Errorf("the model covers a call that fails: %w", failure)
	}

	for _, place := range translation.Places {
		if place.Variables[0].Kind == loops.Reference {
			record(want, place.Variables, find(parameters, place.Expr))
		}
	}
	for k, result := range translation.Results {
		switch {
		case result.Variables != nil:
			record(want, result.Variables, results[k])
		case result.Expr == "nil":
			if !results[k].IsNil() {
				return fmt.Errorf("result %d is %v, not nil", k, results[k])
			}
		default:
			handed := find(parameters, result.Expr)
			if result.Low != nil {
				handed = handed.Slice(int(got[result.Low.Name].At(0).Int()), int(got[result.High.Name].At(0).Int()))
			}
			if fmt.Sprint(handed) != fmt.Sprint(results[k]) {
				return fmt.Errorf("result %d is %v, not %v", k, handed, results[k])
			}
		}
	}
	return sample.Compare(got, want)
}

func try(function reflect.Value, args []reflect.Value) (results []reflect.Value, failure error) {
	defer func() {
		if thrown := recover(); thrown != nil {
			failure = fmt.Errorf("panic: %v", thrown)
		}
	}()
	return function.Call(args), nil
}

func TestExactResultsKeepTheirCapacity(t *testing.T) {
	for name, want := range map[string]string{
		"Appended": "result 3, cap 0", "AppendedToFirst": "result 3, cap 3", "Exclusive": "result 4, cap 4, [0:3]",
	} {
		f, _ := idiom(t, name)
		translation, refusal := f.TranslateExactly()
		if refusal != nil {
			t.Fatal(refusal)
		}
		x := translation.Places[0].Variables[0]
		data, err := sample.Evaluate(translation.Model, sample.Data{x.Name: eval.NewArray(x.Type, []int{3})})
		if err != nil {
			t.Fatal(err)
		}
		r := translation.Results[0]
		got := fmt.Sprintf("result %d, cap %d", data[r.Variables[0].Name].Len(), data[r.Capacity.Name].At(0))
		if r.Low != nil {
			got += fmt.Sprintf(", [%d:%d]", data[r.Low.Name].At(0), data[r.High.Name].At(0))
		}
		if got != want {
			t.Errorf("%s gives %s, not %s", name, got, want)
		}
	}
}

func TestExactConversionsFaultOutOfRange(t *testing.T) {
	f, _ := idiom(t, "Quantise")
	translation, refusal := f.TranslateExactly()
	if refusal != nil {
		t.Fatal(refusal)
	}
	for x, fits := range map[float64]bool{-128.5: true, 127.5: true, -129: false, 128: false, math.NaN(): false} {
		data := sample.Data{}
		record(data, translation.Places[0].Variables, reflect.ValueOf([]float64{x}))
		if got, err := sample.Evaluate(translation.Model, data); (err == nil) != fits {
			t.Errorf("converting %v gives the error %v", x, err)
		} else if fits && got["sum"].At(0).Int() != int64(idioms.Quantise([]float64{x})) {
			t.Errorf("converting %v gives %v", x, got["sum"].At(0).Int())
		}
	}
}

func TestIdiomsAreScans(t *testing.T) {
	for name, want := range map[string]string{
		"Appended":   "sums +",
		"Battery":    "charge clamp",
		"CountDown":  "result affine",
		"DoWhile":    "sum +",
		"Drawdown":   "peak max, worst min",
		"Filter.Run": "Z affine, Seen +",
		"FlatRows":   "a +",
		"Horner":     "sum affine",
		"Machine":    "state finite",
		"Runes":      "hash affine, last search, count +",
		"Warp":       "d min-plus, d min-plus, d min-plus",
		"Parse":      "n affine",
		"Rsi":        "gain affine, loss affine",
	} {
		_, translation := idiom(t, name)
		result, err := detect.Run(translation.Model.System, detect.Options{})
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, finding := range result.Findings {
			got = append(got, finding.Variables[0]+" "+finding.Operator)
		}
		if got := strings.Join(got, ", "); got != want {
			t.Errorf("%s has %q, not %q", name, got, want)
		}
	}
}
