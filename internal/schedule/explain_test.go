package schedule

import (
	"fmt"
	"strings"
	"testing"
)

const (
	matrixProduct = "input b : MATRIX; output c : MATRIX; c[i, j] = reduce(+, { k | 0 <= k < n }, a[i, k] * b[k, j]);"
	outputY       = "output y : MATRIX;"
)

func nestsOf(t *testing.T, s *Schedule) []nestReport {
	e, err := s.Explain(nil)
	if err != nil {
		t.Error(err)
		return nil
	}
	return e.Nests
}

// belowFirstRow defines y by a value wherever a condition holds in the rows after the first.
func belowFirstRow(condition, otherwise, value string) string {
	return fmt.Sprintf("%s y[i, j] = case { i, j | i = 0 or %s } : a[i, j]; { i, j | i > 0, %s } : %s; esac;",
		outputY, otherwise, condition, value)
}

func TestDistanceVectors(t *testing.T) {
	checkExamples(t, func(s *Schedule) (vectors []string) {
		for _, nest := range nestsOf(t, s) {
			for _, vector := range nest.Dependences {
				vectors = append(vectors, fmt.Sprint(vector.Read, vector.Distance, vector.CarriedBy))
			}
		}
		return vectors
	}, []example{
		{name: "none", source: outputY + "y[i, j] = a[j, i];"},
		{name: "wavefront", source: outputY + wavefront, want: "y[i-1, j][1 0]i y[i, j-1][0 1]j"},
		{name: "slanted", source: outputY + slanted, want: "y[i-1, j][1 0]i y[i-1, j+1][1 -1]i"},
		{name: "backwards counts in the order of running", want: "y[i+2][2]i",
			source: "output y : VECTOR; y[i] = case { i | i >= n-2 } : x[i]; { i | i < n-2 } : y[i+2] * y[i+2]; esac;"},
		{name: "a parameter", want: "y[i - w][w]i", source: "param w : w >= 1; output y : VECTOR;" +
			"y[i] = case { i | i < w } : x[i]; { i | i >= w } : y[i-w] * y[i-w]; esac;"},
		{name: "within an iteration", source: "output y, z : VECTOR; y[i] = -x[i]; z[i] = y[i] * y[i];", want: "y[i][0]"},
		{name: "growing", source: belowFirstRow("j > 0", "j = 0", "y[i-1, 0] * y[i-1, j]"),
			want: "y[i-1, 0][1 +]i y[i-1, j][1 0]i"},
		{name: "shrinking", source: belowFirstRow("j < n-1", "j = n-1", "y[i-1, n-1] * y[i-1, j]"),
			want: "y[i-1, n-1][1 -]i y[i-1, j][1 0]i"},
		{name: "computed", source: belowFirstRow("j >= 0", "j < 0", "y[i-1, x[j]]"), want: "y[i-1, x[j]][1 *]i"},
	})
}

func TestLocality(t *testing.T) {
	reuseOf := func(arrays string) func(*Schedule) []string {
		return func(s *Schedule) (lines []string) {
			for _, nest := range nestsOf(t, s) {
				for _, reuse := range nest.Reuse {
					if name, _, _ := strings.Cut(reuse.Reference, "["); strings.Contains(arrays, name) {
						lines = append(lines, reuse.String()[len(reuse.Equation)+1:]+".")
					}
				}
			}
			return lines
		}
	}
	asWritten := Options{NoInterchange: true}
	checkExamples(t, reuseOf("a b x"), []example{
		{name: "product", source: matrixProduct, options: asWritten,
			want: "reads a[i, k]: temporal along j; spatial along k. reads b[k, j]: temporal along i; spatial along j."},
		{name: "transposed", source: outputY + "y[i, j] = a[j, i];", options: asWritten,
			want: "reads a[j, i]: spatial along i."},
		{name: "diagonal", source: "output y : VECTOR; y[i] = a[i, i];", want: "reads a[i, i]: no reuse."},
		{name: "a stride of a cache line", source: "output y : { i | 0 <= 8*i < n } of int; y[i] = x[8*i];",
			want: "reads x[8*i]: no reuse."},
		{name: "a shorter stride", source: "output y : { i | 0 <= 7*i < n } of int; y[i] = x[7*i];",
			want: "reads x[7*i]: spatial along i."},
		{name: "a sum of counters", source: "output y : { i, j | i >= 0, j >= 0, i + j < n } of int; y[i, j] = x[i+j];",
			want: "reads x[i + j]: temporal along i; spatial along j."},
		{name: "two readers", source: "output y, z : VECTOR; y[i] = -x[i]; z[i] = x[i] + 1;",
			want: "reads x[i]: spatial along i; group spatial after x[i] in z along i. " +
				"reads x[i]: spatial along i; group temporal after x[i] in y."},
		{name: "computed", source: "output y : VECTOR; y[i] = x[x[i]];",
			want: "reads x[i]: spatial along i. reads x[x[i]]: unknown, since a subscript is computed."},
	})
	checkExamples(t, reuseOf("y"), []example{
		{name: "folded rows", source: lastRow + downward, want: "writes y[i, j]: spatial along j. " +
			"reads y[i-1, j]: spatial along j; group temporal after y[i, j] along i. reads y[n-1, j]: spatial along j."},
		{name: "slanted", source: outputY + slanted, want: "writes y[i, j]: spatial along j. " +
			"reads y[i-1, j]: spatial along j; group temporal after y[i-1, j+1] along j. " +
			"reads y[i-1, j+1]: spatial along j; group temporal after y[i, j] along i."},
	})
}
