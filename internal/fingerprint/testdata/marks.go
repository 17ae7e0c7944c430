package marks

import "math"

func Marks(x, table []float64) []float64 {
	at, y := make([]int, len(x)), make([]float64, len(x))
	for i := range x {
		at[i] = 2 * i
	}
	for i, v := range x {
		if v > 1e9 {
			panic("too large")
		}
		y[i] = math.Hypot(math.Round(v), math.Ceil(v)-math.Trunc(v)) + table[at[i]]
	}
	return y
}
