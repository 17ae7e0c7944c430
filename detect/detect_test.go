package detect_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/scandetect/scandetect/detect"
	"github.com/scandetect/scandetect/lang/ir"
)

const grid = `system test;
param n, m : n >= 1, m >= 1;
input x : { i, j | 0 <= i < n, 0 <= j < m } of int;
output y : { i, j | 0 <= i < n, 0 <= j < m } of int;
`

const complexPowers = `output y, u : D of T; re, im : D of T;
re[i] = case { i | i = 0 } : 1; { i | i > 0 } : y[i-1]; esac;
im[i] = case { i | i = 0 } : 0; { i | i > 0 } : u[i-1]; esac;
y[i] = re[i] * x[i] - im[i] * z[i];
u[i] = re[i] * z[i] + im[i] * x[i];
`

// bulk reads three values at a lag, of which two follow from y.
var bulk = "output y, p, q, r : D of T;\n" + recur("p", "x[i]", "y[i-1] + 3 * q[i-1]") +
	recur("y", "p[i]", "p[i] + r[i-1]") + "q[i] = x[i] * y[i] + 1; r[i] = z[i] * y[i];"

func TestStructure(t *testing.T) {
	for _, test := range []struct{ name, source, want string }{
		{"no cycle", system("int", "output y : D of T; y[i] = x[i] + 1;"), ""},
		{"complex product", system("real", complexPowers), "re,im,y,u: scan * carried=2 inexact"},
		{"Gaussian integers", system("int", complexPowers), "re,im,y,u: scan * carried=2"},
		{"minimum cut", system("int", bulk), "p,y,q,r: scan affine"},
		{"read at the same point", system("real", "output y, u : D of T;\n"+
			recur("y", "x[i]", "k * x[i] + (1 - k) * (y[i-1] + u[i-1])")+
			recur("u", "0", "0.5 * (y[i] - y[i-1] + u[i-1])")), "y,u: scan affine carried=2 inexact"},
		{"shifted temporary", system("int", "output y : D of T; t : { i | 3 <= i <= n } of T;\n"+
			"t[i] = y[i-2] + x[i-1];"+recur("y", "x[i]", "t[i+1]")), "t,y: scan +"},
		{"backwards", system("int", `output y : D of T;
			y[i] = case { i | i = n-1 } : 0; { i | i < n-1 } : y[i+1] + x[i]; esac;`), "y: scan + [[-1]]"},
		{"distance that is a parameter", `system test; param n, w : w >= 1;
			input x : { i | 0 <= i < n } of int; output y : { i | 0 <= i < n } of int;
			y[i] = case { i | i < w } : x[i]; { i | i >= w } : x[i] - y[i-w]; esac;`, "y: scan affine [[w]]"},
		{"lines with gaps", system("int", `output y : D of T;
			y[i] = case { i | i % 3 = 0 } : 0; { i | i % 3 != 0 } : y[i-1] + x[i]; esac;`), "y: scan +"},
		{"alternating branches", system("int", `output y : D of T;
			y[i] = case { i | i = 0 } : 0; { i | i % 2 = 1 } : y[i-1] + x[i];
			{ i | i > 0, i % 2 = 0 } : y[i-1] * z[i]; esac;`), "y: scan affine"},
		{"alternating read that would leave its domain", system("int", `output y : D of T;
			y[i] = case { i | i = 0 } : 0; { i | i % 2 = 1 } : y[i-1] + x[i];
			{ i | i > 0, i % 2 = 0 } : y[i-1] + z[i-2]; esac;`), "y: scan +"},
		{"alternating read that would wait for the cycle", system("int", `output y, u : D of T;
			u[i] = case { i | i % 2 = 0 } : x[i]; { i | i % 2 = 1 } : y[i]; esac;
			y[i] = case { i | i = 0 } : 0; { i | i % 2 = 1 } : y[i-1] + x[i];
			{ i | i > 0, i % 2 = 0 } : y[i-1] + u[i]; esac;`), "y: misaligned"},
		{"pieces in turn", system("int", `output y : D of T;
			y[i] = case { i | i = 0 } : 0; { i | 0 < 2*i <= n } : y[i-1] + x[i];
			{ i | 2*i > n } : max(y[i-1], x[i]); esac;`),
			"y: scan +; y: scan max"},
		{"domains that overlap", system("int", `output y, u : D of T;
			y[i] = case { i | i = 0 } : 0; { i | 0 < 2*i <= n } : y[i-1] + u[i-1]; { i | 2*i > n } : x[i]; esac;
			u[i] = case { i | i = 0 } : 1; { i | i > 0 } : u[i-1] + y[i]; esac;`),
			"y,u: scan affine carried=2; u: scan +"},
		{"anti-diagonal", grid + `y[i, j] = case { i, j | i = 0 or j = m-1 } : x[i, j];
			{ i, j | i > 0, j < m-1 } : y[i-1, j+1] + x[i, j]; esac;`, "y: scan + [[1 -1]]"},
		{"rows in order", grid + `y[i, j] = case { i, j | i = 0 or j = 0 } : x[i, j];
			{ i, j | i > 0, j > 0 } : y[i, j-1] + y[i-1, j] * y[i-1, j-1]; esac;`, "y: scan + [[0 1]] within i"},
		{"stencil", grid + `y[i, j] = case { i, j | i = 0 or j = 0 } : x[i, j];
			{ i, j | i > 0, j > 0 } : y[i-1, j] + y[i-1, j-1]; esac;`, "y: no-direction"},
		{"long lag", system("int", `output y : D of T;
			y[i] = case { i | i < 99 } : x[i]; { i | i >= 99 } : y[i-1] + y[i-99]; esac;`), "y: large-state"},
		{"compensated sum", system("real", "output y : D of T; lost : D of T;\n"+
			recur("y", "x[i]", "y[i-1] + (x[i] - lost[i-1])")+
			recur("lost", "0", "(y[i] - y[i-1]) - (x[i] - lost[i-1])")), "y,lost: cancellation"},

		{"last value", system("int", "output last : T; y : D of T; last = y[n-1];"+
			recur("y", "x[i]", "y[i-1] + x[i]")), "y: reduction +"},
		{"last but one", system("int", "output last : T; y : D of T; last = y[n-2];"+
			recur("y", "x[i]", "y[i-1] + x[i]")), "y: scan +"},
		{"reduce", system("int", "output y : T; y = reduce(max, { i | 0 <= i < n }, x[i]);"), "y: reduction max"},
		{"reduce over a square", system("int",
			"output y : T; y = reduce(+, { i, j | 0 <= i < n, 0 <= j < n }, x[i] * z[j]);"),
			"y: reduction + [[1 0] [0 1]]"},
		{"last value of a Scan", system("int", `output last : T; y : D of T; last = y[n-1];
			y[i] = Scan({ j | 0 <= j < n }, ([1]), +, x[j], 0);`), "y: reduction +"},
		{"declared operator that fits", system("real", `output y : D of T;
			op affine((a, b), (p, q)) = (p * a, p * b + q);
			y[i] = proj(Scan({ j | 0 <= j < n }, ([1]), affine, (z[j], x[j]), (0.0, k)), 2);`),
			"y: scan affine inexact"},
		{"declared operator that fits nothing", system("real", `output y : D of T;
			op hypot(a, b) = sqrt(a * a + b * b);
			y[i] = Scan({ j | 0 <= j < n }, ([1]), hypot, x[j], abs(x[j]));`), "y: scan hypot inexact"},
		{"declared operator in layers", system("real", `output y : D of bool x T;
			op best((a, b), (p, q)) = (a or p, if p then q else sqrt(b * b + q * q));
			y[i] = Scan({ j | 0 <= j < n }, ([1]), best, (c[j], abs(z[j])), (c[j], 1));`),
			"y: scan best carried=2 inexact"},
		{"tuples and clashing names", system("int", `input t : D of int x bool; output y : D of T; t_1, a, i' : T;
			t_1 = k; a = k; i' = k;`+
			recur("y", "t_1 + a", "if proj(t[i], 2) then y[i-1] & proj(t[i], 1) & i' else y[i-1]")),
			"y: scan and"},
	} {
		t.Run(test.name, func(t *testing.T) { check(t, test.source, detect.Options{}, test.want) })
	}
}

func TestRoundingThatDecides(t *testing.T) {
	for use, want := range map[string]string{
		"real(int(t[i]))":              "in order",
		"floor(t[i])":                  "in order",
		"if t[i] > 1 then x[i] else 0": "in order",
		"x[int(t[i]) & 3]":             "in order",
		"real(isnan(t[i]))":            "in order",
		"if t[i] > k then t[i] else k": "inexact",
		"if x[i] > 0 then t[i] else k": "inexact",
		"if t[i] < 0 then 0 else if t[i] > 1 then 1 else t[i]": "inexact",
	} {
		t.Run(use, func(t *testing.T) {
			source := system("real", "output u : D of T; y, t : D of T; t[i] = 2 * y[i]; u[i] = "+use+";"+
				recur("y", "x[i]", "y[i-1] + x[i] - z[i]"))
			result := check(t, source, detect.Options{}, "y: scan + "+want)
			if r := recurrences(result.System)[0]; (r.Summary == nil && r.Unordered == nil) != (want == "in order") {
				t.Errorf("summary %v, unordered %v", r.Summary, r.Unordered)
			}
		})
	}
}

func TestOptions(t *testing.T) {
	strict := detect.Options{Strict: true}
	check(t, stepSystem("real", "x[i] + y[i-1]"), strict, "y: scan + in order")
	check(t, stepSystem("real", "y[i-1] + k * (x[i] - y[i-2])"), strict, "y: scan affine carried=2 in order")
	check(t, stepSystem("real", "max(y[i-1], x[i])"), strict, "y: scan max")
	check(t, system("int", bulk), without("substitute"), "p,y,q,r: scan affine carried=4")
	check(t, system("int", complexPowers), without("merge"), "re,im,y,u: disabled")
}

func TestPositions(t *testing.T) {
	type positionTest struct {
		best, test, payload string
		joined              bool
	}
	tests := []positionTest{
		{"max(s, X)", "X > s", "i", true},
		{"min(s, X)", "X = y[i]", "2 * i - n", true},
		{"if X > s then X else s", "y[i] > s", "int(C)", true},
		{"if C and X < s then X else s", "X < s and C", "i", true},
		{"if C and X < s then X else s", "X <= s and C", "i", true},
		{"if X > s then X else s", "X < s", "i", false},
		{"if X > s then X else s", "Z > s", "i", false},
		{"if X > s then X else s", "X > s and C", "i", false},
		{"if X > s then X else s", "X > s", "int(s > 0)", false},
		{"if X > s then X else s", "X > s", "int(y[n-1] > 0)", false},
		{"if C then X else max(s, X)", "X > s", "i", false},
	}
	for step, operator := range conditionalExtrema {
		beats := map[string]string{"min": "<", "max": ">"}[operator]
		tests = append(tests, positionTest{step, "X " + beats + " s", "i", true},
			positionTest{step, "not (s " + beats + " X)", "i", true})
	}
	for _, test := range tests {
		for _, typ := range []string{"real", "int8"} {
			t.Run(fmt.Sprint(typ, test), func(t *testing.T) {
				sys := parse(t, system(typ, "output top : T; output where : int; y : D of T; at : D of int;"+
					"top = y[n-1]; where = at[n-1];"+recur("y", "x[i]", spellOut(test.best))+
					recur("at", "i", spellOut("if "+test.test+" then "+test.payload+" else at[i-1]"))))
				all := recurrences(run(t, sys, detect.Options{}).System)
				if joined := len(all) == 1; joined != test.joined {
					t.Fatalf("joined is %v, want %v", joined, test.joined)
				}
				checkLaws(t, all[0])
				apart := run(t, sys, detect.Options{Disabled: map[string]bool{"position": true}})
				if count := len(recurrences(apart.System)); count != 2 {
					t.Errorf("%d recurrences with the pass disabled, want 2", count)
				}
			})
		}
	}
}

func TestSharingSurvives(t *testing.T) {
	var text strings.Builder
	text.WriteString("output y : D of T; t0 : D of T;" + recur("t0", "x[i]", "y[i-1]"))
	for k := 1; k <= 60; k++ {
		fmt.Fprintf(&text, "t%d : D of T; t%[1]d[i] = t%d[i] * x[i] + t%[2]d[i] * z[i] + 1;\n", k, k-1)
	}
	for last, want := range map[string]detect.Kind{"t60[i]": detect.Scan, "t60[i] * t60[i]": detect.Sequential} {
		sys := parse(t, system("int", text.String()+"y[i] = "+last+";"))
		result := run(t, sys, detect.Options{})
		if f := result.Findings[0]; f.Kind != want || f.Carried != 1 || len(f.Variables) != 62 {
			t.Errorf("%s: found %+v", last, f)
		}
		checkValues(t, sys, result)
	}
}

func TestOnlyStateIsCarried(t *testing.T) {
	for _, v := range run(t, parse(t, system("int", bulk)), detect.Options{}).System.Variables {
		for _, read := range ir.Reads(v.Values()...) {
			if text := read.Format(ir.Names{Indices: v.Indices}); text == "q[i-1]" || text == "r[i-1]" {
				t.Errorf("%s still reads %s", v.Name, text)
			}
		}
	}
}

func TestJSON(t *testing.T) {
	source := `system test; param n, w : w >= 1;
input x : { i | 0 <= i < n } of int;
output y, u : { i | 0 <= i < n } of int;
u[i] = case { i | i = 0 } : 0; { i | i > 0 } : (u[i-1] + y[i]) / 2; esac;
y[i] = case { i | i < w } : x[i]; { i | i >= w } : x[i] + y[i-w]; esac;`
	got, err := json.Marshal(run(t, parse(t, source), detect.Options{}).Findings)
	if err != nil {
		t.Fatal(err)
	}
	want := `[{"variables":["u"],"line":4,"kind":"sequential","directions":[[1]],"carried":1,"exact":true,` +
		`"reason":{"code":"truncation","message":"` + "`(u[i-1] + y[i]) / 2`" +
		` discards part of the carried value",` +
		`"term":"(u[i-1] + y[i]) / 2"}},` +
		`{"variables":["y"],"line":5,"kind":"scan","operator":"+","directions":[["w"]],"carried":1,"exact":true}]`
	if diff := cmp.Diff(want, string(got)); diff != "" {
		t.Error(diff)
	}
}

func TestDOT(t *testing.T) {
	sys := parse(t, stepSystem("int", "y[i-2] + x[i]"))
	before, after := detect.DOT(sys), detect.DOT(run(t, sys, detect.Options{}).System)
	for _, want := range []string{"subgraph cluster", `label="[2]"`, `y.1\n`} {
		if !strings.Contains(before, want) || !strings.Contains(after, want) {
			t.Errorf("no %s in\n%s\nor\n%s", want, before, after)
		}
	}
	if strings.Contains(before, "Scan") || !strings.Contains(after, "Scan +") {
		t.Errorf("only the second should show a Scan:\n%s\n%s", before, after)
	}
}
