package idioms

import "math"

func Appended(x []int64) (sums []int64) {
	var total int64
	for _, v := range x {
		total += v
		sums = append(sums, total)
	}
	return sums
}

func AppendedToFirst(x []float64) []float64 {
	if len(x) == 0 {
		return []float64{}
	}
	out := append(make([]float64, 0, len(x)), x[0])
	for _, v := range x[1:] {
		out = append(out, out[len(out)-1]/2+v)
	}
	return out
}

func CloneThenScan(x []int16) []int16 {
	y := append([]int16(nil), x...)
	for i := 1; i < len(y); i++ {
		y[i] += y[i-1]
	}
	return y
}

func HandedBack(dst, src []float64) []float64 {
	dst = dst[:len(src)]
	product := 1.0
	for i, v := range src {
		product *= v
		dst[i] = product
	}
	return dst
}

func Exclusive(x []uint32) []uint32 {
	sums := make([]uint32, len(x)+1)
	for i, v := range x {
		sums[i+1] = sums[i] + v
	}
	return sums[:len(x)]
}

func Consume(p []byte) (a, b uint32) {
	a = 1
	for len(p) >= 2 {
		a += uint32(p[0]) + uint32(p[1])
		b += a
		p = p[2:]
	}
	if len(p) > 0 {
		a += uint32(p[0])
	}
	return
}

func Windows(x []int, w int) []int {
	out := make([]int, len(x)-w+1)
	for i := range out {
		for _, v := range x[i : i+w] {
			out[i] += v
		}
	}
	return out
}

func Flat(a []int32, n, m int) {
	for i := 1; i < n; i++ {
		for j := range m {
			a[i*m+j] += a[(i-1)*m+j]
		}
	}
}

func FlatRows(a, sums []int32, n, m int) {
	for i := range n {
		row := a[i*m : (i+1)*m]
		for j := 1; j < len(row); j++ {
			row[j] += row[j-1]
		}
		sums[i] = row[m-1]
	}
}

func Interior(top, side []int) []int {
	n, m := len(side), len(top)
	grid := make([]int, (n-2)*(m-2))
	for i := 1; i < n-1; i++ {
		for j := 1; j < m-1; j++ {
			grid[(i-1)*(m-2)+j-1] = side[i] + top[j]
		}
	}
	return grid
}

func FlatScratch(n, m int) (sum int) {
	grid := make([]int, (n-1)*m)
	for i := range n - 1 {
		for j := range m {
			grid[i*m+j] = i + j
			sum += grid[i*m+j]
		}
	}
	return
}

func Fnv(s string) uint64 {
	h := uint64(14695981039346656037)
	for i := 0; i < len(s); i++ {
		h = (h ^ uint64(s[i])) * 1099511628211
	}
	return h
}

func Hex(s string) string {
	const digits = "0123456789abcdef"
	out := make([]byte, 2*len(s))
	for i, c := range []byte(s) {
		out[2*i], out[2*i+1] = digits[c>>4], digits[c&15]
	}
	return string(out)
}

func Runes(s string) (hash int32, last, count int) {
	for i, r := range s {
		hash, last = hash*31+r, i
	}
	for range s {
		count++
	}
	return
}

func AppendedAtReturn(x []int) []int {
	var sums []int
	total := 0
	for _, v := range x {
		sums = append(sums, total)
		total += v
	}
	return append(sums, total)
}

func CutDigits(s string) (rest string, found bool) {
	i := 0
	for i < len(s) && s[i] < 7 {
		i++
	}
	return s[i:], i > 0
}

func Trim(s string) string {
	for len(s) > 0 && s[0] < 3 {
		s = s[1:]
	}
	return s
}

func Table(a, b string) int {
	common := make([][]int, len(a)+1)
	for i := range common {
		common[i] = make([]int, len(b)+1)
	}
	for i := 1; i <= len(a); i++ {
		for j := 1; j <= len(b); j++ {
			if a[i-1] == b[j-1] {
				common[i][j] = common[i-1][j-1] + 1
			} else {
				common[i][j] = max(common[i-1][j], common[i][j-1])
			}
		}
	}
	return common[len(a)][len(b)]
}

func Warp(a, b []float64) float64 {
	d := make([][]float64, len(a)+1)
	for i := range d {
		d[i] = make([]float64, len(b)+1)
		for j := range d[i] {
			d[i][j] = math.Inf(1)
		}
	}
	d[0][0] = 0
	for i, x := range a {
		for j, y := range b {
			d[i+1][j+1] = math.Abs(x-y) + math.Min(d[i][j], math.Min(d[i][j+1], d[i+1][j]))
		}
	}
	return d[len(a)][len(b)]
}

func TwoRows(a, b []byte) int {
	previous, current := make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range previous {
		previous[j] = j
	}
	for i := range a {
		current[0] = i + 1
		for j := range b {
			cost := 1
			if a[i] == b[j] {
				cost = 0
			}
			current[j+1] = min(previous[j]+cost, previous[j+1]+1, current[j]+1)
		}
		previous, current = current, previous
	}
	return previous[len(b)]
}

func FreshRow(x []int, m int) int {
	previous := make([]int, m+1)
	for _, v := range x {
		current := make([]int, m+1)
		for j := 1; j <= m; j++ {
			current[j] = current[j-1] + previous[j] + v
		}
		previous = current
	}
	return previous[m]
}

func RowSums(grid [][]float64) [][]float64 {
	out := make([][]float64, len(grid))
	for i, row := range grid {
		out[i] = make([]float64, len(row))
		sum := 0.0
		for j, v := range row {
			sum += v
			out[i][j] = sum
		}
	}
	return out
}

func ColumnSums(grid [][]int) [][]int {
	out := make([][]int, len(grid))
	for i := 0; i < len(grid); i++ {
		row := make([]int, len(grid[0]))
		for j := 0; j < len(grid[i]); j++ {
			if row[j] = grid[i][j]; i > 0 {
				row[j] += out[i-1][j]
			}
		}
		out[i] = row
	}
	return out
}

func Machine(text []byte) (state uint8) {
	next := [3][2]uint8{{1, 0}, 2: {0, 1}, 1: {2, 2}}
	for _, c := range text {
		state = next[state][c&1]
	}
	return
}

func Delay(x []int) (sum int) {
	var history [3]int
	for _, v := range x {
		copy(history[1:], history[:])
		history[0] = v
		sum += history[2]
	}
	return
}

func ArraysAreCopied(a [3]int, b *[3]int) (sum int) {
	saved := *b
	for i, v := range a {
		a[2] += v
		b[i] = a[2]
		sum += v + saved[i]
	}
	clear(a[:2])
	return sum + a[1] + a[2]
}

func OpenRows(a []float64, n, stride int) (sum float64) {
	for i := range n {
		row := a[i*stride:]
		for j, v := range row[:stride] {
			sum += v - row[j]/2
		}
	}
	return
}
