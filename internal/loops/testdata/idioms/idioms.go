// Package idioms holds loops as people write them. The tests run each beside its model.
package idioms

import "math"

func Index(x []int32, v int32) int {
	for i, e := range x {
		if e == v {
			return i
		}
	}
	return -1
}

func Equal(a, b []byte) bool {
	if len(a) != len(b) {
		return false
	}
	for i := range a {
		if a[i] != b[i] {
			return false
		}
	}
	return true
}

func SumUntil(x []float64, limit float64) (s float64, n int) {
	for n < len(x) && s < limit {
		s += x[n]
		n++
	}
	return
}

func StridedDot(n int, x []float64, incX int, y []float64, incY int) (s float64) {
	var ix, iy int
	if incX < 0 {
		ix = (-n + 1) * incX
	}
	for i := 0; i < n; i++ {
		s += x[ix] * y[iy]
		ix += incX
		iy += incY
	}
	return
}

func Differences(x []float64) []float64 {
	var d []float64
	for i := 1; i < len(x); i++ {
		d = append(d, x[i]-x[i-1])
	}
	return d
}

func Knapsack(w, v []int, W int) int {
	n := len(w)
	dp := make([][]int, n+1)
	for i := range dp {
		dp[i] = make([]int, W+1)
	}
	for i := 1; i <= n; i++ {
		for c := 0; c <= W; c++ {
			dp[i][c] = dp[i-1][c]
			if w[i-1] <= c {
				dp[i][c] = max(dp[i][c], dp[i-1][c-w[i-1]]+v[i-1])
			}
		}
	}
	return dp[n][W]
}

func EditDistance(a, b string) int {
	prev := make([]int, len(b)+1)
	cur := make([]int, len(b)+1)
	for j := range prev {
		prev[j] = j
	}
	for i := 1; i <= len(a); i++ {
		cur[0] = i
		for j := 1; j <= len(b); j++ {
			cost := 1
			if a[i-1] == b[j-1] {
				cost = 0
			}
			cur[j] = min(prev[j]+1, cur[j-1]+1, prev[j-1]+cost)
		}
		copy(prev, cur)
	}
	return prev[len(b)]
}

func WindowMax(x []float64, w int) []float64 {
	y := make([]float64, len(x))
	for i := range x {
		m := math.Inf(-1)
		for j := max(0, i-w+1); j <= i; j++ {
			if x[j] > m {
				m = x[j]
			}
		}
		y[i] = m
	}
	return y
}

func WindowMean(x []float64, w int) []float64 {
	y := make([]float64, len(x))
	var s float64
	for i, v := range x {
		s += v
		if i >= w {
			s -= x[i-w]
		}
		y[i] = s / float64(min(i+1, w))
	}
	return y
}

func Reverse(x []int) {
	for i, j := 0, len(x)-1; i < j; i, j = i+1, j-1 {
		x[i], x[j] = x[j], x[i]
	}
}

func BitwiseCRC(p []byte) uint32 {
	crc := ^uint32(0)
	for _, v := range p {
		crc ^= uint32(v)
		for k := 0; k < 8; k++ {
			if crc&1 == 1 {
				crc = crc>>1 ^ 0xedb88320
			} else {
				crc >>= 1
			}
		}
	}
	return ^crc
}

func FirstFlag(x []float64, k float64) []float64 {
	y := make([]float64, len(x))
	first := true
	var s float64
	for i, v := range x {
		if first {
			s, first = v, false
		} else {
			s += k * (v - s)
		}
		y[i] = s
	}
	return y
}

func Transpose(src []float32, cols int) []float32 {
	rows := len(src) / cols
	dst := make([]float32, len(src))
	for i := 0; i < rows; i++ {
		for j := 0; j < cols; j++ {
			dst[j*rows+i] = src[i*cols+j]
		}
	}
	return dst
}

func LeadingDimension(m, n int, a []float64, lda int, x, y []float64) {
	for i := 0; i < m; i++ {
		var s float64
		for j, v := range a[i*lda : i*lda+n] {
			s += v * x[j]
		}
		y[i] = s
	}
}

func Unrolled(x []float64) float64 {
	var a, b float64
	i := 0
	for ; i+1 < len(x); i += 2 {
		a += x[i]
		b += x[i+1]
	}
	for ; i < len(x); i++ {
		a += x[i]
	}
	return a + b
}

func Lagged(x []float32, ch int) {
	for i := ch; i < len(x); i++ {
		x[i] += x[i-ch]
	}
}

func Interleaved(x []float32, ch int) {
	for c := 0; c < ch; c++ {
		var s float32
		for i := c; i < len(x); i += ch {
			s += x[i]
			x[i] = s
		}
	}
}

func Welford(x []float64) (m, v float64) {
	if len(x) == 0 {
		return 0, 0
	}
	n := 0
	for _, e := range x {
		n++
		d := e - m
		m += d / float64(n)
		v += d * (e - m)
	}
	return m, v / float64(n)
}

func DelayLine(x []float64, h []float64) []float64 {
	var buf [4]float64
	y := make([]float64, len(x))
	for i, v := range x {
		for k := 3; k > 0; k-- {
			buf[k] = buf[k-1]
		}
		buf[0] = v
		for k := range 4 {
			y[i] += h[k] * buf[k]
		}
	}
	return y
}

func Sorted(x []int) bool {
	for i := len(x) - 1; i > 0; i-- {
		if x[i] < x[i-1] {
			return false
		}
	}
	return true
}

func ArgMax(x []float64) int {
	best := 0
	for i := range x {
		if x[i] > x[best] {
			best = i
		}
	}
	return best
}

func Previous(x, y []float64) {
	p := len(x) - 1
	for i := range x {
		y[i] = x[i] + x[p]
		p = i
	}
}

func ArgMaxFromNone(x []float64) int {
	best := -1
	for i := range x {
		if best < 0 || x[i] > x[best] {
			best = i
		}
	}
	return best
}

func DoWhile(x []float64, skip int) (s float64) {
	i := skip
	for more := true; more; more = i < len(x) {
		s += x[i]
		i++
	}
	return s
}

func WarmUp(x []float64, p int) []float64 {
	y := make([]float64, len(x))
	if p < 2 || len(x) <= p {
		return y
	}
	var level float64
	at := 0
	for left := p; left > 0; left-- {
		level += x[at]
		at++
	}
	level /= float64(p)
	for ; at < len(x); at++ {
		level = (level*float64(p-1) + x[at]) / float64(p)
		y[at] = level
	}
	return y
}

func RowStarts(x []int, width int) (s int) {
	for start := 0; start+width <= len(x); start += width {
		for j := range width {
			s = s*3 + x[start+j]
		}
	}
	return s
}

func RunningCursor(x []int, rows, width int) {
	k := 0
	for range rows {
		s := 0
		for range width {
			s += x[k]
			x[k] = s
			k++
		}
	}
}

func LookupFromStart(table, x []int) (s int) {
	at := 3
	for _, v := range x {
		s += table[at]
		at = v & 3
	}
	return s
}

func GuardedDivision(x, y []int) (s int) {
	for i, v := range x {
		if v != 0 {
			s += y[i] / v
		}
	}
	return s
}

func UnusedDivision(x []int) (s int) {
	for _, v := range x {
		if q := 100 / v; v > 3 {
			s += q
		}
	}
	return s
}

func NarrowCounter(x []int) (s int) {
	for i, v := range x {
		if uint8(i*50) < 100 && uint(i-2) < 4 {
			s += v
		}
	}
	return s
}

func Checked(x []float64, k float64) {
	if k < -1 {
		panic("k is too small")
	}
	for i := 1; i < len(x); i++ {
		x[i] += k * x[i-1]
	}
}

func MovingSum(x []float64, w int) []float64 {
	y := make([]float64, len(x))
	for i := w - 1; i < len(x); i++ {
		sum := 0.0
		for k := range w {
			sum += x[i-k]
		}
		y[i] = sum / float64(w)
	}
	return y
}

func SuffixMax(x, y []int, floor int) {
	for i := range x {
		best := floor
		for j := len(x) - 1; j >= i; j-- {
			best = max(best, x[j])
		}
		y[i] = best
	}
}

func Viterbi(cost, change []int, steps int) int {
	var best, next [2]int
	for t := range steps {
		for to := range 2 {
			next[to] = best[0] + change[to]
			for from := 1; from < 2; from++ {
				next[to] = min(next[to], best[from]+change[2*from+to])
			}
			next[to] += cost[2*t+to]
		}
		best = next
	}
	return min(best[0], best[1])
}
