package detect_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/scandetect/scandetect/detect"
	"github.com/scandetect/scandetect/lang/ir"
)

func without(passes ...string) detect.Options {
	options := detect.Options{Disabled: map[string]bool{}}
	for _, pass := range passes {
		options.Disabled[pass] = true
	}
	return options
}

// windowed returns a system with a second parameter, w, whose output is an expression.
func windowed(t, value string) string {
	return system(t, "param w : w >= 1; op larger(a, b) = if b > a then b else a;"+
		"op capped(a, b) = min(a + b, 100); output y : D of T; y[i] = "+value+";")
}

// depth returns the most indices of any variable that a run computes.
func depth(sys *ir.System) (deepest int) {
	needed := sys.Needed()
	for _, v := range sys.Variables {
		if needed[v.Name] {
			deepest = max(deepest, len(v.Indices))
		}
	}
	return deepest
}

func TestRangesShareTheirWork(t *testing.T) {
	ranges := map[string]string{ // each with its subscript
		"0 <= j <= i":                          "j",
		"0 <= j, 2*j <= i":                     "j",
		"i <= j < n":                           "j",
		"0 <= j < n":                           "j",
		"0 <= j, j <= i":                       "i-j",
		"0 <= j < n-i":                         "i+j",
		"0 <= j, j < n-i":                      "n-1-j",
		"i-w < j <= i, j >= 0":                 "j",
		"i <= j < i+w, j < n":                  "j",
		"i-w <= j <= i+w, 0 <= j < n":          "j",
		"0 <= j < w, j <= i":                   "i-j",
		"i-20 < j <= i, j >= 0":                "j",
		"i-3 < j <= i, j >= 0":                 "j",
		"-1 <= j <= 1, 0 <= i+j < n":           "i+j",
		"i-4 <= j <= i, j >= 0, (i-j) % 2 = 0": "j",
	}
	for points, subscript := range ranges {
		for _, test := range [][3]string{
			{"int", "+", "x[@] * z[@]"}, {"real", "+", "x[@]"}, {"real", "max", "x[@]"}, {"bool", "and", "x[@]"},
			{"uint8", "^", "x[@]"}, {"real", "larger", "x[@]"}, {"int", "search", "(c[@], x[@])"},
		} {
			term := strings.ReplaceAll(test[2], "@", subscript)
			value := fmt.Sprintf("reduce(%s, { j | %s }, %s)", test[1], points, term)
			if test[1] == "search" {
				value = "proj(" + value + ", 2)"
			}
			t.Run(test[0]+" "+value, func(t *testing.T) {
				sys := parse(t, windowed(test[0], value))
				result := run(t, sys, detect.Options{})
				if depth(result.System) != 1 || strings.Contains(fmt.Sprint(result.Findings), "sequential") {
					t.Errorf("not linear: %s", verdicts(result))
				}
				checkValues(t, sys, result)
				checkValues(t, sys, run(t, sys, detect.Options{Strict: true}))
			})
		}
	}
}

func TestRangesAsWritten(t *testing.T) {
	const window, rest = "{ j | i-w < j <= i, j >= 0 }", "{ j | i <= j < n }"
	for _, test := range []struct {
		typ, value string
		options    detect.Options
		note       string
	}{
		{"real", "reduce(+, " + rest + ", x[j])", detect.Options{Strict: true}, "strict"},
		{"real", "floor(reduce(+, " + window + ", x[j]))", detect.Options{}, "decides"},
		{"real", "reduce(*, " + window + ", x[j])", detect.Options{Strict: true}, "strict"},
		{"int", "reduce(capped, " + window + ", x[j])", detect.Options{}, "not proved"},
		{"int", "int(reduce(and, " + rest + ", 6 / x[j] > 0))", detect.Options{}, "can fail"},
		{"int", "reduce(+, " + rest + ", x[j] * z[i])", detect.Options{}, ""},
		{"int", "reduce(+, " + rest + ", x[j])", without("simplify"), ""},
	} {
		sys := parse(t, windowed(test.typ, test.value))
		result := run(t, sys, test.options)
		if note := result.Findings[0].Note; depth(result.System) != 2 || !strings.Contains(note, test.note) {
			t.Errorf("%s: %s, with the note %q", test.value, verdicts(result), note)
		}
		checkValues(t, sys, result)
	}
}

const states = `system test; param n : n >= 1;
input a : { k, l | 0 <= k < 3, 0 <= l < 3 } of int;
input x : { i, k | 0 <= i < n, 0 <= k < 3 } of int;
`

const rows = "y[i, j] = case { i, j | i = 0, j = 0 } : 1; { i, j | j > 0 } : x[i, j] * y[i, j-1] + j;"

func TestRestructuring(t *testing.T) {
	filter := `s[i, k] = case { i, k | i = 0 } : x[i, k];
		{ i, k | i > 0 } : x[i, k] + reduce(+, { l | 0 <= l < 3 }, a[k, l] * s[i-1, l]); esac;`
	array := "s : { i, k | 0 <= i < n, 0 <= k < 3 } of int;"
	for _, test := range []struct{ name, source, want string }{
		{"exclusive range", windowed("int", "reduce(+, { j | 0 <= j < i }, x[j])"), "y: scan +"},
		{"exclusive range backwards", windowed("int", "reduce(*, { j | i < j < n }, x[j])"), "y: scan * [[-1]]"},
		{"range on a cycle", windowed("int", "x[i] + reduce(+, { j | 0 <= j < i }, y[j])"), "y: scan affine"},
		{"few terms on a cycle", windowed("int", "x[i] + reduce(+, { j | 1 <= j <= 3, j <= i }, z[j] * y[i-j])"),
			"y: scan affine carried=3"},
		{"window of bits", windowed("uint8", "reduce(^, { j | i-w < j <= i, j >= 0 }, x[j])"),
			"y: scan xor; y: scan xor [[-1]]"},
		{"small array as a cost table", states + array + `output y : int;
			y = reduce(min, { k | 0 <= k < 3 }, s[n-1, k]); s[i, k] = case { i, k | i = 0 } : x[i, k];
			{ i, k | i > 0 } : x[i, k] + reduce(min, { l | 0 <= l < 3 }, a[l, k] + s[i-1, l]); esac;`,
			"s: reduction min-plus [[1 0]] carried=3; y: reduction min"},
		{"columns", grid + "y[i, j] = reduce(min, { k | 0 <= k <= i }, x[k, j]);", "y: scan min [[1 0]]"},

		{"array as state", states + "output " + array + filter, "s: scan affine [[1 0]] carried=3"},
		{"last row of an array", states + array + filter + "output y : int; y = s[n-1, 0] - s[n-1, 2];",
			"s: reduction affine [[1 0]] carried=3"},
		{"independent channels", states + "output " + array + `s[i, k] = case { i, k | i = 0 } : 0;
			{ i, k | i > 0 } : s[i-1, k] + x[i, k]; esac;`, "s: scan + [[1 0]]"},
		{"array in layers", states + "output " + array + `s[i, k] = case { i, k | i = 0 or k = 0 } : x[i, k];
			{ i, k | i > 0, k > 0 } : s[i-1, k] + s[i-1, k-1]; esac;`, "s: scan + [[1 0]]"},

		{"rows", grid + rows + "{ i, j | i > 0, j = 0 } : y[i-1, m-1] * x[i, 0] + j; esac;",
			"y: scan affine [[1 0] [0 1]]"},
		{"rows that start otherwise", grid + rows + "{ i, j | i > 0, j = 0 } : y[i-1, m-1] + 1; esac;",
			"y: scan affine [[0 1]] within i"},
		{"rows through a temporary", grid + `t : { i, j | 0 <= i < n, 0 <= j < m } of int; y[i, j] = t[i, j] + x[i, j];
			t[i, j] = case { i, j | i = 0, j = 0 } : 0; { i, j | i > 0, j = 0 } : y[i-1, m-1];
			{ i, j | j > 0 } : y[i, j-1]; esac;`, "y,t: scan + [[1 0] [0 1]]"},
		{"written by columns", grid +
			"y[i, j] = Scan({ p, q | 0 <= p < n, 0 <= q < m }, ([0 1], [1 0]), max, x[p, q], 0);",
			"y: scan max [[0 1] [1 0]]"},

		{"read ahead", system("int", `output y, u : D of T;
			y[i] = case { i | i = 0 or i = n-1 } : x[i]; { i | 0 < i < n-1 } : y[i-1] + u[i+1]; esac;`+
			recur("u", "x[i]", "3 * u[i-1] + y[i-2]")), "y,u: scan affine carried=2"},
		{"cut across iterations", system("int", "output y, p, q : D of T;"+recur("p", "0", "y[i-1] * x[i]")+
			recur("q", "1", "y[i-1] + z[i]")+recur("y", "x[i]", "p[i-1] + q[i-1] + y[i-1]")),
			"p,q,y: scan affine carried=2"},
		{"layers", system("int", "output y, u : D of T;"+recur("y", "x[i]", "max(y[i-1], x[i])")+
			recur("u", "0", "u[i-1] * y[i-1] + y[i]")), "y: scan max; u: scan affine"},
		{"copy", stepSystem("real", "y[i-1]"), "y: scan search"},
		{"swap", system("real", "output y, u : D of T;"+recur("y", "x[i]", "u[i-1]")+recur("u", "z[i]", "y[i-1]")),
			"y,u: scan search [[2]]"},
		{"delay line", system("int", "output y, p, q : D of T;"+recur("p", "0", "y[i-1]")+recur("q", "0", "p[i-1]")+
			recur("y", "x[i]", "q[i-1] + x[i]")), "p,q,y: scan + [[3]]"},
	} {
		t.Run(test.name, func(t *testing.T) {
			result := check(t, test.source, detect.Options{}, test.want)
			if text, _ := result.Source(); strings.Contains(test.want, "] [") && !strings.Contains(text, "], [") {
				t.Errorf("no Scan in several directions in\n%s", text)
			}
		})
	}
}

// TestBulkVariants follows the paper's figure 4, whose variants carry four, two and one value.
func TestBulkVariants(t *testing.T) {
	source := system("int", "output a, b, p, q : D of T;"+recur("a", "x[i]", "x[i] * p[i-1]")+
		recur("b", "a[i]", "a[i] + q[i-1]")+"p[i] = b[i] * k + z[i]; q[i] = p[i] * z[i];")
	check(t, source, without("substitute"), "a,b,p,q: scan affine carried=4")
	check(t, source, without("cut"), "a,b,p,q: scan affine carried=2")
	check(t, source, without(), "a,b,p,q: scan affine")
}

// fewestRegisters tries every small retiming of a body, in which lags[v] maps what v reads to how far back.
func fewestRegisters(lags []map[int]int) int {
	const delays = 5
	fewest, delay := len(lags), make([]int, len(lags))
	var try func(v int)
	try = func(v int) {
		if v < len(lags) {
			for delay[v] = range delays {
				try(v + 1)
			}
			return
		}
		held, total := make([]int, len(lags)), 0
		for reader, reads := range lags {
			for writer, lag := range reads {
				if lag += delay[reader] - delay[writer]; lag < 0 {
					return
				} else if lag > held[writer] {
					held[writer], total = lag, total+lag-held[writer]
				}
			}
		}
		fewest = min(fewest, total)
	}
	try(0)
	return fewest
}

func TestCutIsMinimum(t *testing.T) {
	for seed := range *systems {
		random := rand.New(rand.NewPCG(uint64(seed), 1))
		lags, text := make([]map[int]int, 3+random.IntN(4)), ""
		for v := range lags {
			lags[v] = map[int]int{}
			step := "x[i]"
			// A ring keeps the body in one cycle.
			for _, w := range slices.Compact([]int{(v + len(lags) - 1) % len(lags), random.IntN(len(lags))}) {
				if lags[v][w] = 1; w < v {
					lags[v][w] = random.IntN(2)
				}
				step += fmt.Sprintf(" + z[i] * v%d[i-%d]", w, lags[v][w])
			}
			text += fmt.Sprintf("output v%d : D of T;", v) + recur(fmt.Sprint("v", v), "x[i]", step)
		}
		sys := parse(t, system("int", text))
		result, want := run(t, sys, detect.Options{}), fewestRegisters(lags)
		got := 0
		for _, f := range result.Findings {
			var stride int
			if _, err := fmt.Sscan(string(f.Directions[0][0]), &stride); err != nil || f.Kind != detect.Scan {
				t.Fatalf("found %s in\n%s", verdicts(result), text)
			}
			got = max(got, f.Carried*stride)
		}
		if got != want {
			t.Errorf("found %s, but the least is %d, in\n%s", verdicts(result), want, text)
		}
		checkValues(t, sys, result)
	}
}

func TestLongChainsStayShared(t *testing.T) {
	for name, link := range map[string]string{
		"invariant factors": "t#[i] = t@[i] * k + t@[i];",
		"first points":      recur("t#", "t@[i] + t@[i]", "t@[i] * x[i] - t@[i]"),
		"conditions":        "t#[i] = if c[i] then t@[i] + x[i] else t@[i] * z[i];",
		"divisions":         "t#[i] = if c[i] then t@[i] + 6 / z[i] else t@[i] * k;",
		"guarded divisions": "t#[i] = if c[i] then t@[i] * x[i] + t@[i] + 6 / z[i] else k;",
		"extrema":           "t#[i] = if t@[i] > x[i] then t@[i] else x[i];",
		"max-plus":          "t#[i] = max(t@[i] + k, t@[i] + x[i]);",
		"lags":              recur("t#", "x[i]", "t@[i] + t@[i-1]"),
	} {
		text := "output y : D of T; t0 : D of T; y[i] = t60[i];" + recur("t0", "x[i]", "y[i-1]")
		for k := 1; k <= 60; k++ {
			text += strings.NewReplacer("#", fmt.Sprint(k), "@", fmt.Sprint(k-1)).Replace("t# : D of T;" + link)
		}
		for _, typ := range []string{"int", "real"} {
			t.Run(name+" "+typ, func(t *testing.T) {
				sys := parse(t, system(typ, text))
				result := run(t, sys, detect.Options{})
				printed, err := result.Source()
				if err != nil || len(printed) > 20*len(text) {
					t.Fatalf("%d bytes became %d: %v", len(text), len(printed), err)
				}
				if typ == "int" {
					checkValues(t, sys, result)
				}
			})
		}
	}
}
