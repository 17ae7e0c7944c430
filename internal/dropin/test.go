package dropin

// F_scan_test.go: for each drop-in, a test and a benchmark against the original.

import (
	"fmt"
	"go/types"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/scandetect/scandetect/internal/binding"
	"github.com/scandetect/scandetect/internal/codegen"
	"github.com/scandetect/scandetect/internal/harness"
	"github.com/scandetect/scandetect/internal/harness/probe"
	"github.com/scandetect/scandetect/internal/loops"
	"github.com/scandetect/scandetect/internal/loops/golang"
	"github.com/scandetect/scandetect/internal/sample"
	"github.com/scandetect/scandetect/lang/eval"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// testedPoints are too few for the generated code, enough for it in the cache, and enough for threads.
var testedPoints = []int{9, 10_007, 500_009}

func (p *project) testFile(dropIns []*dropIn, basis *basis) (_ []byte, err error) {
	defer poly.Catch(&err)
	f := p.newFile()
	testing, probe := f.imported("testing", "testing"), f.support("probe")
	for _, s := range basis.stamps {
		d := dropIns[slices.IndexFunc(dropIns, func(d *dropIn) bool { return d.Func == s.Func })]
		name := codegen.FunctionName(d.Func) + "Scan"
		var pairs []string
		for _, in := range d.instances {
			_, typeArgs, _ := strings.Cut(in.Name, "[")
			pairs = append(pairs, fresh("pairOf"+codegen.FunctionName(name+" "+typeArgs), p.taken))
		}
		f.line("\nfunc %s(t *%s.T) {", fresh("Test"+name, p.taken), testing)
		f.checkStamp(s, probe)
		f.line("%s.Test(t)\n}", strings.Join(pairs, ".Test(t)\n"))
		f.line("\nfunc %s(b *%s.B) {", fresh("Benchmark"+name, p.taken), testing)
		f.line("%s.Benchmark(b)\n}", strings.Join(pairs, ".Benchmark(b)\n"))
		for k, in := range d.instances {
			if err := f.writePair(pairs[k], d, in, probe); err != nil {
				return nil, err
			}
		}
	}
	return f.finish()
}

func (f *goFile) writePair(name string, d *dropIn, in instance, probe string) error {
	samples, err := chooseSamples(in.Model)
	if err != nil {
		return err
	}
	f.line("\nvar %s = %s.Pair{", name, probe)
	if _, typeArgs, generic := strings.Cut(in.Name, "["); generic {
		f.line("Name: %q,", strings.TrimSuffix(typeArgs, "]"))
	}
	places, globals := harness.Places(in.Function, in.Translation)
	value := func(function string) string {
		if globals == nil {
			return harness.Value(in.Function, function)
		}
		return fmt.Sprintf("%s.WithGlobals(%s, %s)", probe, harness.Value(in.Function, function), strings.Join(globals, ", "))
	}
	f.line("Original: %s, Fast: %s,", value(d.original), value(d.fast))
	if in.regrouped != nil {
		f.line("Regrouped: %d,", in.narrowestRegrouped())
		if doubts := in.spellDoubts(samples); doubts != "" {
			f.line("Doubts: map[int]map[string]float64{\n%s},", doubts)
		}
	}
	if len(samples) > 0 {
		f.line("Inputs: []%s.Input{", probe)
		for k, place := range in.Places {
			follow := ""
			if !in.isArgument(places[k].Root, place.Type) {
				follow = ", Follow: " + probe + ".Follow"
			}
			draw, _ := drawFor(place, samples[len(samples)-1].Values)
			f.line("{Root: %d, Path: %q, Draw: %s.%s%s},", places[k].Root, places[k].Path, probe, draw, follow)
		}
		var sizes []string
		for _, s := range samples {
			sizes = append(sizes, strings.NewReplacer("[", "{", "]", "}", " ", ", ").Replace(fmt.Sprint(sizeOf(in, s))))
		}
		f.line("},\nSizes: []%s.Size{%s},", probe, strings.Join(sizes, ", "))
	}
	f.line("}")
	return nil
}

// isArgument reports whether a place of some type is its root itself, and that a parameter.
func (in instance) isArgument(root int, t types.Type) bool {
	parameters := harness.Parameters(in.Signature)
	if root >= len(parameters) {
		return false
	}
	_, isPointer := parameters[root].Type().Underlying().(*types.Pointer)
	return !isPointer && types.Identical(parameters[root].Type(), t)
}

// drawFor returns what makes values like those of a sample, and its spelling.
func drawFor(place golang.Place, values binding.Values) (string, probe.Draw) {
	low, high := rangeOf(values, place.Variables)
	from, _ := strconv.ParseComplex(low, 128)
	to, _ := strconv.ParseComplex(high, 128)
	switch ends := "(" + low + ", " + high + ")"; {
	case len(place.Variables) == 2:
		return "Complexes" + ends, probe.Complexes(from, to)
	case place.Variables[0].Type == ir.Bool:
		return "Bools", probe.Bools
	case place.Variables[0].Type.IsReal():
		return "Reals" + ends, probe.Reals(real(from), real(to))
	case holdsStrings(place):
		return "Strings" + ends, probe.Strings(real(from), real(to))
	default:
		return "Integers" + ends, probe.Integers(real(from), real(to))
	}
}

func holdsStrings(place golang.Place) bool {
	element := place.Type
	for elementOf(element) != nil {
		element = elementOf(element)
	}
	basic, _ := element.Underlying().(*types.Basic)
	return basic != nil && basic.Kind() == types.String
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

func sizeOf(in instance, s binding.Sample) (size probe.Size) {
	for _, place := range in.Places {
		v := place.Variables[0]
		numbers := slices.Clone(s.Values[v.Name].Shape)
		if len(v.Bounds) == 0 && v.Type.IsInteger() {
			numbers = append(numbers, int(s.Values[v.Name].At(0).Int()))
		}
		size = append(size, numbers)
	}
	return size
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
