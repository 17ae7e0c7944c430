// Package refused holds a function for each reason for refusal. A comment gives the code on the line that is blamed.
package refused

import "os"

func Collatz(n int) (steps int) {
	for n != 1 { // unbounded-loop
		if n%2 == 0 {
			n /= 2
		} else {
			n = 3*n + 1
		}
		steps++
	}
	return steps
}

func Doubling(x []int) {
	for i := 1; i < len(x); i *= 2 { // unbounded-loop
		x[i]++
	}
}

func Histogram(counts []int, text []byte) {
	for _, c := range text {
		counts[c]++ // computed-store
	}
}

func Chase(next []int) {
	for i := range next {
		next[i] = next[next[i]] // computed-load
	}
}

func Filter(x []int) (kept []int) {
	for _, v := range x {
		if v > 0 {
			kept = append(kept, v) // computed-length
		}
	}
	return kept
}

func Squares(x []int, n int) {
	for i := range n {
		x[i*i] = i // flat-subscript
	}
}

func OffByOne(x []int) {
	for i := range x {
		x[i] += x[i-1] // out-of-range
	}
}

func Positive(x []int) (s int) {
	for _, v := range x {
		if v < 0 {
			os.Exit(1) // fails-on-data
		}
		s += v
	}
	return s
}

func Wraps(x []int, n int32) {
	for i := range n {
		x[i*60000+2147000000]++ // index-overflow
	}
}

func Idle(x []int) { // no-effect
	s := 0
	for _, v := range x {
		s += v
	}
}

func Deep(n int) (s float64) {
	for range n {
		for range n {
			for range n {
				for range n {
					for range n {
						for range n {
							for range n {
								for range n {
									for range n { // too-complex
										s++
									}
								}
							}
						}
					}
				}
			}
		}
	}
	return s
}
