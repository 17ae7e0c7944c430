package poly_test

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/scandetect/scandetect/lang/poly"
)

func TestFormatExpr(t *testing.T) {
	i, j, n := poly.Dim(0), poly.Dim(1), poly.Param("n")
	for want, e := range map[string]poly.Expr{
		"0":               {},
		"i-1":             i.Plus(-1),
		"3 - i":           i.Neg().Plus(3),
		"-i - 1":          i.Neg().Plus(-1),
		"2*n - j":         n.Scale(2).Sub(j),
		"n - i - 1":       n.Sub(i).Plus(-1),
		"i / 2":           i.Scale(2).Plus(1).FloorDiv(4),
		"i / 6":           i.FloorDiv(2).FloorDiv(3),
		"-(i / 2)":        i.FloorDiv(2).Neg(),
		"2*(i / 2)":       i.Sub(i.Mod(2)),
		"(i+1) / 2 - 1":   i.Plus(-1).FloorDiv(2),
		"i % 2":           i.Mod(2),
		"j + (i + n) % 3": i.Add(n).Mod(3).Add(j),
	} {
		if got := e.Format(names); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

// transforms checks a table of a set's text, and that of the result.
func transforms(t *testing.T, f func(poly.Set) poly.Set, rows [][2]string) {
	t.Helper()
	for _, row := range rows {
		if diff := cmp.Diff(row[1], f(parse(t, row[0])).Format(names)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", row[0], diff)
		}
	}
}

func TestNormalisation(t *testing.T) {
	transforms(t, func(s poly.Set) poly.Set { return s }, [][2]string{
		{"{ i, j | j = 0, i < n, i >= 0 }", "{ i, j | 0 <= i < n, j = 0 }"},
		{"{ i, j | 1 <= i <= n, i < j < 2*n }", "{ i, j | 1 <= i <= n, i < j < 2*n }"},
		{"{ i | 0 <= i <= 255, 2*i >= -1, i >= -5 }", "{ i | 0 <= i < 256 }"},
		{"{ i | 3 <= i <= 3 }", "{ i | i = 3 }"},
		{"{ i | 0 <= i < n / 2, i % 3 = 1 }", "{ i | 0 <= i < n / 2, i % 3 = 1 }"},
		{"{ i | 0 <= i < n, i != m }", "{ i | 0 <= i < n, i < m or i > m }"},
		{"{ i | (i = 0 or i = 0) and (n + 1) > 1 }", "{ i | i = 0, n >= 1 }"},
		{"{ i | 2*i = 1 or n < i < n }", "{ i | 0 = 1 }"},
		{"{ | 1 < 2 }", "{ | 0 = 0 }"},
	})
}

func TestSimplify(t *testing.T) {
	transforms(t, poly.Set.Simplify, [][2]string{
		{"{ i | n >= 1, i = 0 or 0 < i < n }", "{ i | 0 <= i < n }"},
		{"{ i | i = 0 or 0 < i < n }", "{ i | i = 0 or 1 <= i < n }"},
		{"{ i | i = 0 or i = 2 or i = 1 }", "{ i | 0 <= i < 3 }"},
		{"{ i | i % 2 = 0 or i % 2 = 1 }", "{ i | 0 = 0 }"},
		{"{ i | i % 2 != 0 }", "{ i | i % 2 = 1 }"},
		{"{ i, j | 0 <= j <= i < n, i >= 0, j < n }", "{ i, j | i < n, 0 <= j <= i }"},
		{"{ i, j | i >= 0, j >= 0, i + j <= 0 }", "{ i, j | i = 0, j = 0 }"},
		{"{ i, j | 0 <= i < n, 0 <= j < n, j < i or j >= i }", "{ i, j | 0 <= i < n, 0 <= j < n }"},
	})
}

func TestGist(t *testing.T) {
	context := parse(t, "{ i, j | 0 <= i < n, 0 <= j < m }")
	transforms(t, func(s poly.Set) poly.Set { return s.Gist(context) }, [][2]string{
		{"{ i, j | 0 < i < n, 0 <= j < m, n >= 1 }", "{ i, j | i >= 1 }"},
		{"{ i, j | i = 0 and j < m or i > 0 }", "{ i, j | 0 = 0 }"},
		{"{ i, j | i = 0 or j = 0 or i = n }", "{ i, j | i = 0 or j = 0 }"},
		{"{ i, j | j < 0 }", "{ i, j | 0 = 1 }"},
	})
}

func TestProjectText(t *testing.T) {
	transforms(t, func(s poly.Set) poly.Set { return s.Project(1).Simplify() }, [][2]string{
		{"{ i, j | 0 <= j <= i < n }", "{ i | 0 <= i < n }"},
		{"{ i, j | i = 2*j + 1, 0 <= j < n }", "{ i | 1 <= i < 2*n, i % 2 = 1 }"},
		{"{ i, j | 4*j <= i <= 4*j + 1 }", "{ i | i % 4 <= 1 }"},
		{"{ i, j | i = j / 1024, 0 <= j < n }", "{ i | 1024*i < n, i >= 0 }"},
		{"{ i, j, k | i = 6*j + 10*k }", "{ i | i % 2 = 0 }"},
	})
}

func TestIsEmpty(t *testing.T) {
	for text, want := range map[string]bool{
		"{ i, j | 27 <= 11*i + 13*j <= 45, -10 <= 7*i - 9*j <= 4 }":      true, // Pugh's example
		"{ i, j | 27 <= 11*i + 13*j <= 45, -10 <= 7*i - 9*j <= 5 }":      false,
		"{ i | i % 4 = 1, i % 6 = 2 }":                                   true,
		"{ i | i % 1000003 = 1, i % 999983 = 2 }":                        false,
		"{ i, j | i / 65536 = j / 65536, j >= i + 65536 }":               true,
		"{ i | 0 <= i < n, n <= 1000000006, (i + 1) % 1000000007 = 0 }":  true,
		"{ i | 0 <= i < n, n <= 1000000007, (i + 1) % 1000000007 = 0 }":  false,
		"{ i | (1103515245*i + 12345) % 65536 >= 65536 or i % 7 < 0 }":   true,
		"{ i, j, k | 1 <= 3*i - 3*j + k <= 2, k = 0, i >= n, j <= 2*m }": true,
	} {
		if got := parse(t, text).IsEmpty(); got != want {
			t.Errorf("%s: IsEmpty is %v", text, got)
		}
	}
}

func TestSampleOfUnboundedSets(t *testing.T) {
	for text, want := range map[string]string{
		"{ i | 3 <= i < n }":               "{[3] map[n:4]}",
		"{ i, j | i % 5 = 2, j < -7 }":     "{[2 -8] map[]}",
		"{ i | i > 1000000 or m + n = 1 }": "{[1000001] map[m:0 n:0]}",
	} {
		if witness, _ := parse(t, text).Sample(); fmt.Sprint(witness) != want {
			t.Errorf("%s: got %v, want %s", text, witness, want)
		}
	}
}

func TestRangeOfUnboundedSets(t *testing.T) {
	set, i, j := parse(t, "{ i, j | 2 <= i < n, i - 3 <= j <= i }"), poly.Dim(0), poly.Dim(1)
	for want, e := range map[string]poly.Expr{
		"-1 0 true false": j,
		"0 -2 false true": i.Neg(),
		"0 3 true true":   i.Sub(j),
		"0 6 true true":   i.Mod(7),
		"0 0 false false": poly.Param("m"),
	} {
		if got := fmt.Sprint(set.Range(e)); got != want {
			t.Errorf("%s: got %s, want %s", e.Format(names), got, want)
		}
	}
}

func TestBox(t *testing.T) {
	for _, row := range []struct {
		set  string
		n    int64
		want string
	}{
		{"{ i, j | 0 <= i < n, 0 <= j < m }", 0, "[[0 -1] [0 2]]"},
		{"{ i, j | 0 <= j <= i < n }", 5, "[[0 4] [0 4]]"},
		{"{ i, j | 0 <= i < n, i <= j < i + m }", 5, "[[0 4] [0 6]]"},
		{"{ i, j | 0 <= i < n, 0 <= j < m, j > i }", 5, "[[0 1] [1 2]]"},
		{"{ i | 0 <= i < n, n >= 9 }", 5, "[[0 4]]"},
		{"{ i | 0 <= i < n, i % 2 = 1 }", 5, "[[0 4]]"},
		{"{ i, j | 0 <= i < n, 0 <= j < m, (i + j) % 4 != 0 }", 5, "[[0 4] [0 2]]"},
		{"{ i | 0 <= i < n / 2 }", 5, "[[0 1]]"},
		{"{ i | 0 <= 2*i < n }", 5, "[[0 2]]"},
		{"{ i | 0 <= i / 2 < n }", 5, "[[0 9]]"},
		{"{ i, j | 0 <= i < n, i = 2*j }", 6, "[[0 4] [0 2]]"},
		{"{ i | -n <= i < 0 or i = m }", 5, "[[-5 3]]"},
		{"{ i | 0 = 1 }", 5, "[[0 -1]]"},
	} {
		if got := fmt.Sprint(extents(parse(t, row.set).Box(), map[string]int64{"n": row.n, "m": 3})); got != row.want {
			t.Errorf("%s at n = %d, m = 3: got %s, want %s", row.set, row.n, got, row.want)
		}
	}
}

func formatRows(rows [][]poly.Expr) string {
	var texts []string
	for _, row := range rows {
		texts = append(texts, formatPoint(row))
	}
	return strings.Join(texts, "")
}

func formatPoint(point []poly.Expr) string {
	var texts []string
	for _, e := range point {
		texts = append(texts, e.Format(names))
	}
	return "(" + strings.Join(texts, ", ") + ")"
}

func TestBoundsOfSecondIndex(t *testing.T) {
	for text, want := range map[string]string{
		"{ i, j | 0 <= i < n, 0 <= j <= i, j < m }":   "(0) (i, m-1) true",
		"{ i, j, k | 0 <= j <= k < n, j < n + 1 }":    "(0) (n-1) true",
		"{ i, j | i <= 2*j < n, j % 3 = 0 }":          "((i+1) / 2) ((n+1) / 2 - 1) true",
		"{ i, j | j = 0 or 0 < j < n or j = n }":      "(0)(n) (0)(n) true",
		"{ i, j | j >= i % 2 }":                       "(i % 2) () false",
		"{ i, j, k | j = k, k = i, j >= 0, k < -10 }": "  true",
	} {
		v := parse(t, text).Bounds(1)
		if got := fmt.Sprint(formatRows(v.Lower), " ", formatRows(v.Upper), " ", v.Bounded()); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestLexMaxText(t *testing.T) {
	for text, want := range map[string][]string{
		"{ i, j | 0 <= j <= i }":                 {"{ i | i >= 0 } (i)"},
		"{ i, j | j <= i, j < n }":               {"{ i | i < n } (i)", "{ i | i >= n } (n-1)"},
		"{ i, j | j <= i, j % 2 = 0 }":           {"{ i | 0 = 0 } (2*(i / 2))"},
		"{ i, j | j / 1000000 = i }":             {"{ i | 0 = 0 } (1000000*i + 999999)"},
		"{ i, j, k | 0 <= j < n, 0 <= k < j+i }": {"{ i | i > 1 - n, n >= 1 } (n-1, i + n - 2)"},
	} {
		var got []string
		for _, choice := range parse(t, text).LexMax(1) {
			got = append(got, choice.Where.Format(names)+" "+formatPoint(choice.Point))
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", text, diff)
		}
	}
}

func TestParseErrors(t *testing.T) {
	for text, want := range map[string]string{
		"":                  `expected "{"`,
		"{ i | i }":         "expected a comparison",
		"{ i j | i = j }":   `expected ","`,
		"{ i | i < }":       "expected a name",
		"{ i | i*n = 0 }":   "a product needs a constant factor",
		"{ i | i / 0 = 0 }": "a divisor must be a positive constant",
		"{ i | i = 0 } x":   "expected the end",
	} {
		if _, err := poly.Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestLimits(t *testing.T) {
	i, n := poly.Dim(0), poly.Param("n")
	for _, row := range []struct {
		want      string
		operation func()
	}{
		{"overflows", func() { i.Scale(1 << 62).Scale(2) }},
		{"overflows", func() { poly.Const(math.MinInt64).Neg() }},
		{"overflows", func() { i.Plus(1).Eval([]int64{math.MaxInt64}, nil) }},
		{"no bound", func() { poly.Where(1).LexMax(0) }},
		{"nests too many", func() {
			for e, c := i, int64(1000); c > 900; c-- {
				e = e.Scale(2).Mod(c)
			}
		}},
		{"too complex", func() {
			holes := poly.Empty(40)
			for k := 0; k < 40; k += 2 {
				holes = holes.Union(poly.Where(40, poly.Ge(poly.Dim(k), n), poly.Ge(poly.Dim(k+1), n)))
			}
			poly.Where(40).Subtract(holes)
		}},
	} {
		err := func() (err error) {
			defer poly.Catch(&err)
			row.operation()
			return nil
		}()
		if limit, ok := errors.AsType[*poly.LimitError](err); !ok || !strings.Contains(limit.Reason, row.want) {
			t.Errorf("got %v, want a limit that says %q", err, row.want)
		}
	}
}

func TestCatchPassesOtherPanicsOn(t *testing.T) {
	defer func() {
		if cause := recover(); cause != "other" {
			t.Errorf("recovered %v", cause)
		}
	}()
	var err error
	defer poly.Catch(&err)
	panic("other")
}
