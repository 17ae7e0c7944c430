// Package idioms holds loops as people write them. The tests run each both as Go and as its model.
package idioms

import (
	"errors"
	"fmt"
	"math"
)

func CountDown(x []float64, rate float64) []float64 {
	y := make([]float64, len(x))
	value := 0.0
	for i := len(x) - 1; i >= 0; i-- {
		value = x[i] + rate*value
		y[i] = value
	}
	return y
}

func DoWhile(x []int) (sum int) {
	i := 0
	for ok := true; ok; {
		sum += x[i]
		i++
		ok = i < len(x)
	}
	return
}

func DoWhileInPost(x []int) (sum int) {
	for i, more := 0, true; more; more = i < len(x) {
		if i++; x[i-1] < 0 {
			continue
		}
		sum += x[i-1]
	}
	return
}

func Forever(x []int32) (sum int32) {
	i := 0
	for {
		if i >= len(x) {
			break
		}
		sum ^= x[i]
		i += 2
	}
	return sum
}

func Index(x []int, wanted int) int {
	for i, v := range x {
		if v == wanted {
			return i
		}
	}
	return -1
}

func SkipWhile(x []int) int {
	i := 0
	for i < len(x) && x[i] > -3 {
		i++
	}
	return i
}

func FindInGrid(grid [][]int8) (row, column int) {
	row, column = -1, -1
search:
	for i := range grid {
		for j, v := range grid[i] {
			switch {
			case v == 2:
				continue search
			case v == 3:
				row, column = i, j
				break search
			}
		}
	}
	return
}

func Switch(codes []uint8) (depth, deepest int) {
	for _, c := range codes {
		switch kind := c & 7; kind {
		default:
			depth--
		case 0, 1:
			depth++
			fallthrough
		case 2:
			if depth > 2 {
				break
			}
			depth += 2
		case 3:
			continue
		}
		deepest = max(deepest, depth)
	}
	return deepest, depth
}

func ChangedKey(x []int) (sum int) {
	for i, v := range x {
		i += v
		v *= 2
		sum += i - v
	}
	return
}

func OuterKey(x []int, n uint8) (i, v int, k uint8) {
	for i, v = range x {
		x[i] += v
	}
	for k = range 5 {
		n += k
	}
	return i, v, k + n
}

func Fibonacci(n int) uint64 {
	var a, b uint64 = 0, 1
	for range n {
		a, b = b, a+b
	}
	return a
}

func Reverse(x []float32) {
	for i, j := 0, len(x)-1; i < j; i, j = i+1, j-1 {
		x[i], x[j] = x[j], x[i]
	}
}

func IndexThenElement(x []int) {
	for i := 0; i < len(x); {
		i, x[i] = i+1, i
	}
}

var errEmpty = errors.New("empty")

func sameLength(a, b []float64) error {
	if len(a) != len(b) {
		return fmt.Errorf("lengths %d and %d differ", len(a), len(b))
	}
	return nil
}

func WeightedMean(x, weights []float64) (float64, error) {
	if len(x) == 0 {
		return 0, errEmpty
	}
	if err := sameLength(x, weights); err != nil {
		return 0, err
	}
	if weights == nil {
		message := fmt.Sprint("no weights for ", x)
		panic(message)
	}
	var sum, total float64
	for i, w := range weights {
		sum += float64(w * x[i])
		total += w
	}
	return sum / total, nil
}

func Parse(digits []int8) (int, error) {
	n := 0
	for _, d := range digits {
		if d < -3 {
			return 0, fmt.Errorf("%d is no digit", d)
		}
		n = n*10 + int(d)
	}
	if n == 1 {
		panic("one")
	}
	return n, nil
}

func Drawdown(prices []float64) float64 {
	peak, worst := math.Inf(-1), 0.0
	for _, p := range prices {
		peak = math.Max(peak, p)
		worst = math.Min(worst, p-peak)
	}
	return worst
}

func Rsi(closing []float64, period int) []float64 {
	if period < 1 || len(closing) <= period {
		return nil
	}
	out := make([]float64, len(closing))
	var gain, loss float64
	for i := 1; i < len(closing); i++ {
		up, down := 0.0, 0.0
		if change := closing[i] - closing[i-1]; change > 0 {
			up = change
		} else {
			down = -change
		}
		gain += (up - gain) / float64(period)
		loss += (down - loss) / float64(period)
		if i >= period {
			out[i] = 100 - 100/(1+gain/loss)
		}
	}
	return out
}
