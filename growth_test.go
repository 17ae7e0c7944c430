package scandetect_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/scandetect/scandetect/internal/chunk"
	"github.com/scandetect/scandetect/internal/codegen"
	"github.com/scandetect/scandetect/internal/compiler"
	"github.com/scandetect/scandetect/lang"
	"github.com/scandetect/scandetect/lang/ir"
)

// A chain is a system where each equation reads the one before. In its value, X is that variable and Y is its own.
type chain struct{ name, typ, value string }

const overLine = "{ i | 0 <= i <= n } of "

func scanOf(step string) string {
	return "case { i | i = 0 } : X[i]; { i | i > 0 } : " + step + "; esac"
}

var chains = []chain{
	{"scalars", "real", "0.5 * X + 1"},
	{"pointwise", overLine + "real", "0.5 * X[i] + 1"},
	{"ahead", overLine + "int", "case { i | i = n } : 0; { i | i < n } : 3 * X[i+1]; esac"},
	{"affine", overLine + "real", scanOf("0.5 * Y[i-1] + X[i]")},
	{"modular", overLine + "int", scanOf("(31 * Y[i-1] + X[i] % 7 + 7) % 1009")},
	{"sequential", overLine + "real", scanOf("sin(Y[i-1]) + X[i]")},
}

// source lists the equations last first, which is the worst order for a pass that sweeps until nothing changes.
func (c chain) source(length int) []byte {
	var source strings.Builder
	fmt.Fprintf(&source, "system chain; param n; input y0 : %s;\noutput ", c.typ)
	equation := "Y = " + c.value
	if strings.HasPrefix(c.typ, overLine) {
		equation = "Y[i] = " + c.value
	}
	for k := length; k > 0; k-- {
		names := strings.NewReplacer("Y", fmt.Sprint("y", k), "X", fmt.Sprint("y", k-1))
		source.WriteString(names.Replace("Y : " + c.typ + ";\n" + equation + ";\n"))
	}
	return []byte(source.String())
}

type stage struct {
	name string
	run  func(*ir.System) error
}

// analyses are what the commands detect and gen do before any Go is written.
var analyses = []stage{
	{"detect", func(sys *ir.System) error {
		detected, err := compiler.Detect(sys, compiler.Options{})
		if err == nil {
			_, err = detected.Source()
		}
		return err
	}},
	{"schedule", func(sys *ir.System) error {
		_, err := compiler.Compile(sys, compiler.Options{})
		return err
	}},
	{"stream", func(sys *ir.System) error {
		cut, err := chunk.New(sys)
		if sys.Variables[0].Domain.Dims() == 0 && chunk.IsRefusal(err) {
			return nil
		} else if err == nil {
			_, err = compiler.CompileBlock(cut, compiler.Options{Strict: true})
		}
		return err
	}},
}

func generate(sys *ir.System) error {
	program, err := compiler.Compile(sys, compiler.Options{})
	if err == nil {
		_, err = program.Generate(codegen.Options{Package: "kernel", ImportPath: "example.com/kernel"})
	}
	return err
}

func (s stage) from(tb testing.TB, source []byte) {
	sys, err := lang.Parse("chain.sys", source)
	if err == nil {
		err = s.run(sys)
	}
	if err != nil {
		tb.Fatal(err)
	}
}

// TestAnalysesGrowLinearly measures work by the bytes allocated, which unlike time is the same on a busy machine.
func TestAnalysesGrowLinearly(t *testing.T) {
	const short, long, slack = 60, 480, 1.2
	for _, c := range chains {
		for _, s := range analyses {
			perEquation := func(length int) float64 {
				var before, after runtime.MemStats
				runtime.ReadMemStats(&before)
				s.from(t, c.source(length))
				runtime.ReadMemStats(&after)
				return float64(after.TotalAlloc-before.TotalAlloc) / float64(length)
			}
			if few, many := perEquation(short), perEquation(long); many > slack*few {
				t.Errorf("%s of %s: each of %d equations takes %.0f bytes, but each of %d takes %.0f",
					s.name, c.name, short, few, long, many)
			}
		}
	}
}

// BenchmarkChains shows how compile time grows. Ten times the equations should take at most 12 times as long.
func BenchmarkChains(b *testing.B) {
	for _, s := range append(analyses, stage{"generate", generate}) {
		for _, c := range chains {
			for _, length := range []int{1000, 10000} {
				b.Run(fmt.Sprintf("%s/%s/%d", s.name, c.name, length), func(b *testing.B) {
					source := c.source(length)
					for b.Loop() {
						s.from(b, source)
					}
				})
			}
		}
	}
}
