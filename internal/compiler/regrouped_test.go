package compiler

import (
	"maps"
	"testing"

	"github.com/scandetect/scandetect/lang"
)

func TestRegroupedIn(t *testing.T) {
	const line = " : { i | 0 <= i < n } of "
	for name, test := range map[string]struct {
		equations string
		want      Regrouped
	}{
		"exact": {"output y" + line + "real; y[i] = case { i | i = 0 } : x[i];" +
			"{ i | i > 0 } : max(y[i-1], x[i]); esac;", nil,
		},
		"reduce": {
			"output s, top : real; s = reduce(+, { i | 0 <= i < n }, x[i]); top = 2 * s;", Regrouped{"s": true},
		},
		"window": {
			"output y" + line + "real; y[i] = reduce(+, { j | 0 <= j, i - 99 <= j <= i }, x[j]);",
			Regrouped{"y": true},
		},
		"substituted": {
			"output y" + line + "real; t" + line + "real; y[i] = t[i] + x[i];" +
				"t[i] = case { i | i = 0 } : 0.0; { i | i > 0 } : 0.5 * y[i-1]; esac;", Regrouped{"y": true, "t": true},
		},
		"one part of a tuple": {
			"output y" + line + "real x real; y[i] = case { i | i = 0 } : (x[i], x[i]);" +
				"{ i | i > 0 } : (proj(y[i-1], 1) + x[i], max(proj(y[i-1], 2), x[i])); esac;", Regrouped{"y.1": true},
		},
		"one element of an array": {
			"output y : { i, k | 0 <= i < n, 0 <= k < 3 } of real; y[i, k] = case" +
				"{ i, k | i = 0 } : x[i];" +
				"{ i, k | i > 0, k = 0 } : 0.5 * y[i-1, 0] + 0.25 * y[i-1, 1] + x[i];" +
				"{ i, k | i > 0, k = 1 } : y[i-1, 0];" +
				"{ i, k | i > 0, k = 2 } : if x[i] * x[i] + 1 > 2 then 1.0 else 0.0; esac;", Regrouped{"y": false},
		},
	} {
		sys, err := lang.Parse("test.sys", []byte("system test; param n : n > 0; input x"+line+"real;"+test.equations))
		if err != nil {
			t.Errorf("%s: %v", name, err)
			continue
		}
		detected, err := Detect(sys, Options{})
		if err != nil {
			t.Fatal(err)
		}
		if got := RegroupedIn(sys, detected); !maps.Equal(got, test.want) {
			t.Errorf("%s: got %v, want %v", name, got, test.want)
		}
	}
}
