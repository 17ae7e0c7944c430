package dropin

// F_scan_test.go: for each drop-in, a test and a benchmark against the original.

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/scandetect/scandetect/codegen"
	"github.com/scandetect/scandetect/internal/binding"
	"github.com/scandetect/scandetect/internal/harness"
	"github.com/scandetect/scandetect/internal/loops"
	"github.com/scandetect/scandetect/internal/sample"
	"github.com/scandetect/scandetect/lang/eval"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// testedPoints are too few for the generated code, enough for it in the cache, and enough for threads.
var testedPoints = []int{9, 10_007, 500_009}

func (p *project) testFile(dropIns []*dropIn) (_ []byte, err error) {
	defer poly.Catch(&err)
	f := p.newFile()
	testing, probe := f.imported("testing", "testing"), f.support("probe")
	for _, d := range dropIns {
		if len(d.instances) == 0 {
			continue
		}
		name := codegen.FunctionName(d.Func) + "Scan"
		pairs := fresh("pairsOf"+name, p.taken)
		for _, kind := range [][2]string{{"Test", "T"}, {"Benchmark", "B"}} {
			f.line("\nfunc %s(%s *%s.%s) {", fresh(kind[0]+name, p.taken), strings.ToLower(kind[1]), testing, kind[1])
			if kind[0] == "Test" {
				f.checkStamp(d)
			}
			f.line("%s.%s(%s, %s())\n}", probe, kind[0], strings.ToLower(kind[1]), pairs)
		}
		f.line("\nfunc %s() []%s.Pair {\nreturn []%[2]s.Pair{", pairs, probe)
		for _, in := range d.instances {
			if err := f.writePair(d, in, probe); err != nil {
				return nil, err
			}
		}
		f.line("}\n}")
	}
	return f.finish()
}

func (f *goFile) writePair(d *dropIn, in instance, probe string) error {
	samples, err := chooseSamples(in.Model)
	if err != nil {
		return err
	}
	f.line("{")
	if _, typeArgs, generic := strings.Cut(in.Name, "["); generic {
		f.line("Name: %q,", strings.TrimSuffix(typeArgs, "]"))
	}
	f.line("Original: %s,\nFast: %s,", harness.Value(in.Function, d.original), harness.Value(in.Function, d.fast))
	if in.regrouped != nil {
		f.line("Regroups: &%s.Rounding{Bits: %d, Sums: %t},", probe, in.narrowestRegrouped(), in.sums)
	}
	places, globals := harness.Places(in.Function, in.Translation)
	if globals != nil {
		f.line("Globals: []interface{}{%s},", strings.Join(globals, ", "))
	}
	if len(samples) > 0 {
		f.line("Inputs: []%s.Input{", probe)
		for k, place := range in.Places {
			low, high := rangeOf(samples[len(samples)-1].Values, place.Variables)
			f.line("{Place: %s.Place{Root: %d, Path: %q}, Low: %s, High: %s},",
				probe, places[k].Root, places[k].Path, low, high)
		}
		f.line("},\nSizes: []%s.Size{", probe)
		for _, s := range samples {
			f.line("{%s},", strings.Join(sizesOf(in, s), ", "))
		}
		f.line("},")
	}
	f.line("},")
	return nil
}

func (in instance) narrowestRegrouped() int {
	bits := 64
	for _, v := range in.Model.System.Variables {
		if in.regrouped.Touches(v) {
			bits = min(bits, v.Type.Bits())
		}
	}
	return bits
}

// chooseSamples returns, for each amount of work, a call with ordinary data that comes near it.
func chooseSamples(model *loops.Model) (chosen []binding.Sample, err error) {
	recipe, _, err := sample.Ordinary(model.System, nil)
	if err != nil {
		return nil, err
	}
	// Tables are square, and only then are loops that are deeper than their arrays given equal sizes.
	dims := 1
	for _, v := range model.System.Variables {
		if v.Role != ir.Local {
			dims = max(dims, len(v.Indices))
		}
	}
	for _, points := range testedPoints {
		var best binding.Sample
		for _, root := range []int{dims, dims + 1, dims + 2, 1} {
			size := int64(math.Pow(float64(points), 1/float64(root)))
			tried := 0
			aim := binding.Aim{Size: size, MostPoints: 2 * float64(points), Recipe: recipe}
			for s := range binding.Samples(model, aim) {
				if s.Points > 1.5*best.Points {
					best = s
				}
				if tried++; tried == 3 || best.Points > float64(points)/2 {
					break
				}
			}
			if best.Points > float64(points)/2 {
				break
			}
		}
		if best.Call != nil && (chosen == nil || best.Points > chosen[len(chosen)-1].Points) {
			chosen = append(chosen, best)
		}
	}
	return chosen, nil
}

func sizesOf(in instance, s binding.Sample) (sizes []string) {
	for _, place := range in.Places {
		v := place.Variables[0]
		var numbers []string
		for _, extent := range s.Values[v.Name].Shape {
			numbers = append(numbers, strconv.Itoa(extent))
		}
		if len(v.Bounds) == 0 && v.Type.IsInteger() {
			numbers = append(numbers, strconv.FormatInt(s.Values[v.Name].At(0).Int(), 10))
		}
		sizes = append(sizes, "{"+strings.Join(numbers, ", ")+"}")
	}
	return sizes
}

// rangeOf returns the least and the greatest of a place's values, as constants.
func rangeOf(values binding.Values, parts []*loops.Variable) (low, high string) {
	for k, part := range parts {
		numbers := numbersOf(values[part.Name])
		layout := []string{"%.3g", "%+.3gi"}[k]
		low, high = low+fmt.Sprintf(layout, slices.Min(numbers)), high+fmt.Sprintf(layout, slices.Max(numbers))
	}
	return low, high
}

func numbersOf(array eval.Array) []float64 {
	numbers := make([]float64, max(array.Len(), 1))
	for k := range array.Len() {
		if numbers[k] = float64(array.At(k).Int()); array.Type.IsReal() {
			numbers[k] = array.At(k).Real()
		}
	}
	return numbers
}
