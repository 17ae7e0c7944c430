package codegen_test

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/scandetect/scandetect/internal/cache"
	"github.com/scandetect/scandetect/internal/compiler"
	"github.com/scandetect/scandetect/internal/driver"
	"github.com/scandetect/scandetect/lang/eval"
	"github.com/scandetect/scandetect/lang/ir"
)

// A sum that restarts at every point shows each of its terms as the vector code computed it.
const restartingSum = `system terms;
param n : n >= 1;
input x : { i | 0 <= i < n } of %[1]v;
input start : { i | 0 <= i < n } of bool;
output y : { i | 0 <= i < n } of %[1]v;
y[i] = case
  { i | i = 0 } : 0;
  { i | i > 0 } : if start[i] then %[2]s else y[i-1] + %[2]s;
esac;`

const (
	termsLength = 400
	termsMargin = 70 // at each end, where the plain loop may run
)

type termsFunction struct {
	function
	typ ir.Type
}

// at returns the terms for some arguments, which must not make the block replay.
func (f termsFunction) at(t *testing.T, process *driver.Process, draw func(k int) float64) (xs, ys []float64) {
	t.Helper()
	x, start := eval.NewArray(f.typ, []int{termsLength}), eval.NewArray(ir.Bool, []int{termsLength})
	for k := range termsLength {
		x.Set(k, f.typ.Round(draw(k)))
		start.Set(k, 1)
	}
	result, err := process.Call(&driver.Arguments{
		System: f.system, Params: map[string]int64{"n": termsLength}, Inputs: map[string]eval.Array{"x": x, "start": start},
	}, driver.Call{Function: f.number})
	check(t, err)
	if result.Replayed > 0 {
		t.Fatalf("arguments such as %g were replayed", x.At(1).Real())
	}
	for k := termsMargin; k < termsLength-termsMargin; k++ {
		xs, ys = append(xs, x.At(k).Real()), append(ys, result.Outputs["y"].At(k).Real())
	}
	return xs, ys
}

func TestExpAndLogAreWithinOneUlp(t *testing.T) {
	var module driver.Module
	functions := map[string]termsFunction{}
	const special = "1 / (1 + exp(x[i])) + exp(-abs(log(abs(x[i]))))"
	for _, typ := range []ir.Type{ir.Real, ir.Real32} {
		for _, term := range []string{"exp(x[i])", "log(x[i])", special} {
			program := compile(t, "terms.sys", fmt.Appendf(nil, restartingSum, typ, term), compiler.Options{})
			number, generated, err := module.Add(program)
			check(t, err)
			if !generated.Vectorised["y"] {
				t.Fatalf("%s on %v keeps the plain loop", term, typ)
			}
			functions[fmt.Sprint(typ, term)] = termsFunction{function{program.Source, number}, typ}
		}
	}
	t.Setenv(cache.Variable, t.TempDir())
	binary, err := module.Build(driver.SIMD)
	check(t, err)
	for _, setting := range []string{"GODEBUG=", "GODEBUG=cpu.avx512f=off"} {
		process, err := driver.Start(binary, setting)
		check(t, err)
		defer process.Close()
		if process.BackEnd == "portable" {
			t.Skip("this machine has no vector back end")
		}
		// The exponents run from the least subnormal to where a sum's guard would step in.
		for typ, exponents := range map[ir.Type][2]int{ir.Real: {-1074, 990}, ir.Real32: {-149, 90}} {
			random := rand.New(rand.NewPCG(1, 2))
			for e := exponents[0]; e < exponents[1]; e += 1 + max(e, -e)/12 {
				xs, ys := functions[fmt.Sprint(typ, "exp(x[i])")].at(t, process, func(int) float64 {
					return (float64(e) + random.Float64()) * math.Ln2
				})
				for k, x := range xs {
					missed, _ := new(big.Float).Sub(preciseExp(x), big.NewFloat(ys[k])).Float64()
					checkUlp(t, typ, "exp", x, ys[k], missed)
				}
				xs, ys = functions[fmt.Sprint(typ, "log(x[i])")].at(t, process, func(int) float64 {
					return math.Ldexp(1.001+0.998*random.Float64(), e)
				})
				for k, x := range xs {
					// An error in the logarithm is that relative error in its exponential.
					ratio := preciseExp(ys[k])
					missed, _ := ratio.Sub(ratio.Quo(ratio, big.NewFloat(x)), big.NewFloat(1)).Float64()
					checkUlp(t, typ, "log", x, ys[k], missed)
				}
			}
			want := map[float64]float64{math.Inf(1): 0, math.Inf(-1): 1, 0: 0.5}
			edges := []float64{math.Inf(1), 0, math.Inf(-1)}
			xs, ys := functions[fmt.Sprint(typ, special)].at(t, process, func(k int) float64 { return edges[k%len(edges)] })
			for k, x := range xs {
				if ys[k] != want[x] {
					t.Fatalf("%s on %v is %g at %g, want %g", special, typ, ys[k], x, want[x])
				}
			}
		}
	}
}

func checkUlp(t *testing.T, typ ir.Type, name string, x, y, missed float64) {
	t.Helper()
	size := math.Abs(y)
	ulp := math.Nextafter(size, math.Inf(1)) - size
	if typ == ir.Real32 {
		ulp = float64(math.Nextafter32(float32(size), math.MaxFloat32)) - size
	}
	if !(math.Abs(missed) <= ulp) {
		t.Fatalf("%s(%v) on %v is %v, which is %.2f ulp off", name, x, typ, y, math.Abs(missed)/ulp)
	}
}

// preciseExp sums the series for a small fraction of x, and squares the result back up.
func preciseExp(x float64) *big.Float {
	const halvings, terms = 20, 12
	number := func(x float64) *big.Float { return big.NewFloat(x).SetPrec(128) }
	small, sum := number(math.Ldexp(x, -halvings)), number(1)
	for k := terms; k > 0; k-- {
		sum.Add(sum.Quo(sum.Mul(sum, small), number(float64(k))), number(1))
	}
	for range halvings {
		sum.Mul(sum, sum)
	}
	return sum
}
