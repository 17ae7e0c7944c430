package chunk_test

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"github.com/scandetect/scandetect/internal/chunk"
	"github.com/scandetect/scandetect/internal/data"
	"github.com/scandetect/scandetect/internal/load"
	"github.com/scandetect/scandetect/internal/random"
	"github.com/scandetect/scandetect/internal/sample"
	"github.com/scandetect/scandetect/internal/verify"
	"github.com/scandetect/scandetect/lang"
	"github.com/scandetect/scandetect/lang/eval"
	"github.com/scandetect/scandetect/lang/ir"
)

var systems = flag.Uint64("systems", 30, "how many random systems to cut")

type arrays = map[string]eval.Array

// rows returns some rows of an array, which share its memory.
func rows(a eval.Array, from, to int64) eval.Array {
	size := int64(data.Count(a.Shape[1:]) * a.Type.Bits() / 8)
	a.Shape, a.Data = append([]int{int(to - from)}, a.Shape[1:]...), a.Data[from*size:to*size]
	return a
}

func zeros(t *testing.T, v *ir.Variable, params map[string]int64) eval.Array {
	shape, err := eval.Shape(v, params)
	check(t, err)
	return eval.NewArray(v.Type, shape)
}

type engine func(params map[string]int64, inputs arrays) (arrays, error)

func evaluator(sys *ir.System) engine {
	return func(params map[string]int64, inputs arrays) (arrays, error) { return eval.Run(sys, params, inputs) }
}

// inBlocks runs a cut in blocks of some lengths. Where it may, it tells most of them a false length.
func inBlocks(
	t *testing.T, cut *chunk.Cut, params map[string]int64, inputs arrays, run engine, length func() int64,
) (arrays, error) {
	given, outputs := maps.Clone(inputs), arrays{}
	for _, v := range cut.Source.WithRole(ir.Output) {
		outputs[v.Name] = zeros(t, v, params)
	}
	for _, c := range cut.Carries {
		given[c.Before.Name] = zeros(t, c.Before, params)
	}
	steps := cut.Steps.Eval(nil, params)
	fed := min(steps, params[cut.Length])
	for name, input := range inputs {
		if _, streamed := cut.Streams[name]; streamed {
			fed = min(fed, int64(input.Shape[0]))
		}
	}
	for lo, done := int64(0), false; !done; {
		hi := min(lo+length(), steps)
		own := maps.Clone(params)
		own[chunk.Lo], own[chunk.Hi], done = lo, hi, hi == steps
		if cut.NeedsLength == nil && hi <= fed && length()%4 < 3 && lo < steps {
			own[cut.Length], done = params[cut.Length]+1000, false
		}
		for name, input := range inputs {
			if _, streamed := cut.Streams[name]; streamed {
				from, to := cut.Span(name, own, lo, hi)
				given[name] = rows(input, from, to)
			}
		}
		got, err := run(own, given)
		if err != nil {
			return nil, err
		}
		for name, output := range outputs {
			if _, streamed := cut.Streams[name]; streamed {
				from, to := cut.Span(name, own, lo, hi)
				output = rows(output, from, to)
			}
			copy(output.Data, got[name].Data)
		}
		for _, c := range cut.Carries {
			given[c.Before.Name] = got[c.After.Name]
		}
		lo = hi
	}
	return outputs, nil
}

// compare checks that a system has the bits of plain evaluation however it is cut, and reports whether it can be.
func compare(t *testing.T, sys *ir.System) bool {
	cut, err := chunk.New(sys)
	if err != nil {
		t.Log("refused: ", err)
		return false
	}
	recipe, _, err := sample.Ordinary(sys, nil)
	check(t, err)
	r := rand.New(rand.NewPCG(1, 2))
	for _, length := range []int64{0, 1, 2, 5, 23} {
		params := sample.NewSizer(sys).Near(map[string]int64{cut.Length: length}, 1+r.Int64N(6))
		inputs, err := recipe.Inputs(sys, params, 1, nil)
		check(t, err)
		want, wantErr := eval.Run(sys, params, inputs)
		got, err := inBlocks(t, cut, params, inputs, evaluator(cut.Block),
			func() int64 { return r.Int64N(1 + r.Int64N(12)) })
		if (err == nil) != (wantErr == nil) {
			t.Fatalf("with %v, the blocks meet %v and the whole meets %v", params, err, wantErr)
		}
		for name := range want {
			if err := verify.Compare(name, got[name], want[name], 0); err != nil {
				t.Fatalf("with %v: %v", params, err)
			}
		}
	}
	return true
}

func TestCorpus(t *testing.T) {
	paths, _ := filepath.Glob("../../corpus/*/*.sys")
	cut := 0
	for _, path := range paths {
		if sys, err := load.System(path); err == nil {
			t.Run(strings.TrimPrefix(path, "../../corpus/"), func(t *testing.T) {
				if compare(t, sys) {
					cut++
				}
			})
		}
	}
	if cut < len(paths)/2 {
		t.Errorf("only %d of %d systems can be cut", cut, len(paths))
	}
}

func TestRandom(t *testing.T) {
	for seed := range *systems {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			source := random.New(seed).Source
			sys, err := lang.Parse("random.sys", []byte(source))
			if err != nil {
				t.Skip(err)
			}
			defer func() {
				if t.Failed() {
					t.Log(source)
				}
			}()
			compare(t, sys)
		})
	}
}

func TestKinds(t *testing.T) {
	const head = `system s; param n, w : n >= 2, w >= 1; input x : { i | 0 <= i < n } of real;
		output y : { i | 0 <= i < n } of real; s : { i | 0 <= i < n } of real; m : real;`
	const (
		sum  = `s[i] = case { i | i = 0 } : x[i]; { i | i > 0 } : s[i-1] + x[i]; esac;`
		back = `s[i] = case { i | i = n-1 } : x[i]; { i | i < n-1 } : s[i+1] + x[i]; esac;`
	)
	for _, c := range []struct{ equations, want string }{
		{sum + `m = x[0]; y[i] = s[i] / m + i;`, "open"},
		{sum + `m = reduce(+, { j | 0 <= j < w, j < n }, s[j]); y[i] = x[i] - m;`, "open"},
		{sum + `m = 0; y[i] = case { i | i < n-1 } : s[i+1]; { i | i = n-1 } : 0; esac;`, "open"},
		{sum + `m = 0; y[i] = reduce(max, { j | i-w <= j <= i+w, 0 <= j < n }, s[j]);`, "open"},
		{sum + `m = 0; y[i] = reduce(+, { j | 0 <= j <= i }, s[j]);`, "open"},
		{sum + `m = 0; y[i] = s[i] / n;`, "y depends on n"},
		{sum + `m = s[n/2]; y[i] = x[i]; output z : real; z = m;`, "a row that depends on n"},
		{back + `m = x[n-1]; y[i] = s[i] - m;`, "it runs backwards"},
		{sum + `m = s[n-1]; y[i] = x[i] / m;`, "refused: y reads m, which is not known until"},
		{sum + `m = 0; y[i] = s[i/2];`, "refused: y reads s[i / 2], which can lie any"},
		{sum + `m = 0; y[i] = x[int(s[i])];`, "refused: y reads x[int(s[i])], which could be any"},
		{back + `m = 0; y[i] = case { i | i = 0 } : s[i]; { i | i > 0 } : y[i-1] + s[i]; esac;`,
			"neither end can come first"},
	} {
		sys, err := lang.Parse("s.sys", []byte(head+c.equations))
		check(t, err)
		got := "open"
		if cut, err := chunk.New(sys); err != nil {
			got = "refused: " + err.Error()
		} else if compare(t, sys); cut.NeedsLength != nil {
			got = cut.NeedsLength.Error()
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%s\ngot %q, want %q", c.equations, got, c.want)
		}
	}
}
