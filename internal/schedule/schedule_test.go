package schedule

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/scandetect/scandetect/detect"
	"github.com/scandetect/scandetect/lang"
	"github.com/scandetect/scandetect/lang/ir"
)

// Shorthand for the systems below, which all have the inputs x and a.
var shorthand = strings.NewReplacer(
	"VECTOR", "{ i | 0 <= i < n } of int", "MATRIX", "{ i, j | 0 <= i < n, 0 <= j < n } of int")

const (
	prelude = "system s; param n : n >= 2; input x : VECTOR; input a : MATRIX;"

	sum      = "y[i] = case { i | i = 0 } : x[i]; { i | i > 0 } : y[i-1] + x[i]; esac;"
	rowSums  = "y[i, j] = case { i, j | j = 0 } : a[i, j]; { i, j | j > 0 } : y[i, j-1] + a[i, j]; esac;"
	lastRow  = "y : MATRIX; output z : VECTOR; z[j] = y[n-1, j];"
	downward = "y[i, j] = case { i, j | i = 0 } : a[i, j]; { i, j | i > 0 } : y[i-1, j] * y[i-1, j] + a[i, j]; esac;"
	slanted  = "y[i, j] = case { i, j | i = 0 or j = n-1 } : a[i, j];" +
		"{ i, j | i > 0, j < n-1 } : y[i-1, j] * y[i-1, j+1] + a[i, j]; esac;"
	wavefront = "y[i, j] = case { i, j | i = 0 or j = 0 } : a[i, j];" +
		"{ i, j | i > 0, j > 0 } : y[i-1, j] * y[i, j-1] + a[i, j]; esac;"
)

type example struct {
	name, source string
	options      Options
	want         string
}

func scheduleOf(t *testing.T, source string, options Options) (*Schedule, error) {
	t.Helper()
	sys, err := lang.Parse("s.sys", []byte(shorthand.Replace(prelude+source)))
	if err != nil {
		t.Fatal(err)
	}
	detected, err := detect.Run(sys, detect.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return New(detected.System, options)
}

func checkExamples(t *testing.T, describe func(*Schedule) []string, examples []example) {
	for _, e := range examples {
		t.Run(e.name, func(t *testing.T) {
			s, err := scheduleOf(t, e.source, e.options)
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(e.want, strings.Join(describe(s), " ")); diff != "" {
				t.Errorf("(-want +got):\n%s\n%v", diff, s)
			}
		})
	}
}

func TestTimeBases(t *testing.T) {
	checkExamples(t, func(s *Schedule) (steps []string) {
		for _, base := range s.report().TimeBases {
			steps = append(steps, fmt.Sprintf("%s.%d=%d", base.Variable, base.Branch, base.Time))
		}
		return steps
	}, []example{
		{name: "independent", source: "output y, z : VECTOR; y[i] = -x[i]; z[i] = x[i] + 1;", want: "y.0=1 z.0=1"},
		{name: "consumer", source: "output y, z : VECTOR; z[i] = y[i] * 2;" + sum, want: "y.0=1 y.1=2 z.0=3"},
		{name: "a scan delivers", source: "y : VECTOR; output z : int; z = y[n-1];" + sum, want: "y.0=1 y.1=2 z.0=2"},
	})
}

// nesting writes each loop as its counter, with a mark for its direction and its threads, around its statements.
func nesting(nodes []Node, names []string) (texts []string) {
	loop := func(c Counter, mark string, body []Node) {
		if c.Backward {
			mark += "-"
		}
		texts = append(texts, mark+c.Name+"{"+strings.Join(nesting(body, append(names, c.Name)), " ")+"}")
	}
	for _, node := range nodes {
		switch node := node.(type) {
		case *Loop:
			loop(node.Counter, [...]string{Parallel: "parallel ", Wavefront: "wavefront "}[node.Threading], node.Body)
		case *Line:
			var body []Node
			for s := range node.Statements() {
				body = append(body, s)
			}
			loop(node.Counter, "", body)
		case *Statement:
			if target := node.Target(names); len(texts) == 0 || texts[len(texts)-1] != target {
				texts = append(texts, target)
			}
		}
	}
	return texts
}

func loops(s *Schedule) []string { return nesting(s.Root, nil) }

func TestLoops(t *testing.T) {
	const (
		consumer   = "output y, z : VECTOR; z[i] = y[i] * 2;" + sum
		columnSums = "output y : VECTOR; y[i] = reduce(+, { j | 0 <= j < n }, a[j, i]);"
	)
	checkExamples(t, loops, []example{
		{name: "fused", source: consumer, want: "i{y[i] z[i]}"},
		{name: "unfused", source: consumer, options: Options{NoFuse: true}, want: "i{y[i]} i{y[i]} i{z[i]}"},
		{
			name: "shifted", source: "output y : VECTOR; output z : { i | 0 <= i < n-1 } of int; z[i] = y[i+1];" + sum,
			want: "i{y[i] z[i-1]}",
		},
		{name: "reversed reader", source: "output y, z : VECTOR; z[i] = y[n-1-i];" + sum, want: "i{y[i]} i{z[i]}"},
		{
			name:   "backward",
			source: "output y : VECTOR; y[i] = case { i | i = n-1 } : x[i]; { i | i < n-1 } : y[i+1] + x[i]; esac;",
			want:   "-i{y[i]}",
		},
		{
			name: "strided",
			source: "output y : { i | 0 <= i < n, i % 3 = 1 } of int;" +
				"y[i] = case { i | i = 1 } : x[i]; { i | i > 1 } : y[i-3] + x[i]; esac;",
			want: "i{y[3*i + 1]}",
		},
		{name: "interchanged", source: columnSums, want: "wavefront j{i{y.acc[i, j]}} i{y[i]}"},
		{
			name: "as written", source: columnSums, options: Options{NoInterchange: true},
			want: "parallel i{j{y.acc[i, j]} y[i]}",
		},
	})
}

func TestThreading(t *testing.T) {
	const output = "output y : MATRIX;"
	checkExamples(t, loops, []example{
		{name: "rows", source: output + rowSums, want: "parallel i{j{y[i, j]}}"},
		{name: "no threads", source: output + rowSums, options: Options{NoThreads: true}, want: "i{j{y[i, j]}}"},
		{name: "wavefront", source: output + wavefront, want: "wavefront i{j{y[i, j]}}"},
		{name: "no tiles", source: output + wavefront, options: Options{NoTile: true}, want: "i{j{y[i, j]}}"},
		{name: "needs the strip on its right", source: output + slanted, want: "wavefront i{j{y[i, j]}}"},
		{name: "and may not skew", source: output + slanted, options: Options{NoSkew: true}, want: "i{j{y[i, j]}}"},
		{
			name: "a total of the rows stays out", want: "parallel i{j{y[i, j]}} i{z.acc[i]} z",
			source: output + rowSums + "output z : int; z = reduce(+, { i | 0 <= i < n }, y[i, n-1]);",
		},
		{
			name: "a total of the table is split", want: "parallel i{j{z.acc[i, j]}} i{z.acc.rows[i]} z",
			source: "output z : int; z = reduce(max, { i, j | 0 <= j <= i < n }, a[i, j]);",
		},
		{
			name: "or not", want: "i{j{z.acc[i, j]}} z", options: Options{NoSplit: true},
			source: "output z : int; z = reduce(max, { i, j | 0 <= j <= i < n }, a[i, j]);",
		},
		{name: "folded within strips", source: lastRow + downward, want: "wavefront i{j{y[i, j]}} j{z[j]}"},
	})
}

func TestStorage(t *testing.T) {
	checkExamples(t, func(s *Schedule) (kept []string) {
		for _, v := range s.System.WithRole(ir.Local) {
			kept = append(kept, s.Storage[v.Name].describe(v))
		}
		return kept
	}, []example{
		{name: "read at once", source: "y : VECTOR; output z : VECTOR; z[i] = y[i] * 2;" + sum, want: "in registers"},
		{name: "last value", source: "y : VECTOR; output z : int; z = y[n-1];" + sum, want: "one value"},
		{name: "reversed", source: "y : VECTOR; output z : VECTOR; z[i] = y[n-1-i];" + sum, want: "the whole array"},
		{name: "one row", source: lastRow + downward, want: "the latest 1 along i, every j"},
		{name: "reads a neighbour", source: lastRow + slanted, want: "the latest 2 along i, every j"},
		{name: "uncontracted", source: lastRow + downward, options: Options{NoContract: true}, want: "the whole array"},
	})
}

func TestInPlace(t *testing.T) {
	checkExamples(t, func(s *Schedule) []string {
		return []string{fmt.Sprint(s.InPlace[Alias{Output: "y", Input: "x"}])}
	}, []example{
		{name: "same point", source: "output y : VECTOR;" + sum, want: "true"},
		{name: "other point", source: "output y : VECTOR; y[i] = x[n-1-i];", want: "false"},
		{name: "read later", source: "output y, z : VECTOR; z[i] = y[n-1] + x[i];" + sum, want: "false"},
	})
}

// A time such as 7*i + 2*j would serve, but it is not among the skews that are tried.
func TestNoOrder(t *testing.T) {
	_, err := scheduleOf(t, `output y : MATRIX; y[i, j] = case
		{ i, j | 0 < i < n-1, 4 <= j < n-3 } : y[i-1, j+3] * y[i+1, j-4];
		{ i, j | i = 0 or i = n-1 or j < 4 or j >= n-3 } : a[i, j];
	esac;`, Options{})
	if !errors.Is(err, ErrNoOrder) {
		t.Errorf("got %v, want %v", err, ErrNoOrder)
	}
}
