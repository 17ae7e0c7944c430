package scandetect_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/scandetect/scandetect"
	"github.com/scandetect/scandetect/lang"
)

// chain returns a listing where each recurrence runs over the one before. In its step, Y is the state and X the data.
func chain(typ, step string, length int) []byte {
	var source strings.Builder
	fmt.Fprintf(&source, "y0 : { i | 0 <= i <= n } of %s;\n", typ)
	for k := 1; k <= length; k++ {
		equation := "y# : { i | 0 <= i <= n } of " + typ + ";\n" +
			"y#[i] = case { i | i = 0 } : X; { i | i > 0 } : " + step + "; esac;\n"
		strings.NewReplacer("#", fmt.Sprint(k), "Y", fmt.Sprintf("y%d[i-1]", k), "X", fmt.Sprintf("y%d[i]", k-1)).
			WriteString(&source, equation)
	}
	return []byte(source.String())
}

// TestDetectionGrowsLinearly measures work by the bytes allocated, which unlike time is the same on a busy machine.
func TestDetectionGrowsLinearly(t *testing.T) {
	const short, long, slack = 60, 480, 1.3
	for _, test := range []struct{ name, typ, step string }{
		{"affine", "real", "0.5 * Y + X"},
		{"modular", "int", "(31 * Y + X % 7 + 7) % 1009"},
		{"sequential", "real", "sin(Y) + X"},
	} {
		perEquation := func(length int) float64 {
			sys, err := lang.Parse("chain.sys", chain(test.typ, test.step, length))
			if err != nil {
				t.Fatal(err)
			}
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			if _, err := scandetect.Detect(sys, scandetect.Options{}); err != nil {
				t.Fatal(err)
			}
			runtime.ReadMemStats(&after)
			return float64(after.TotalAlloc-before.TotalAlloc) / float64(length)
		}
		if few, many := perEquation(short), perEquation(long); many > slack*few {
			t.Errorf("%s: each of %d equations takes %.0f bytes, but each of %d takes %.0f",
				test.name, short, few, long, many)
		}
	}
}
