package bench

// What to time.

import (
	"fmt"
	"runtime"
	"slices"
)

// Sweep is the sizes and the numbers of threads to time.
type Sweep struct {
	Points  []int // a run takes the largest parameters that make at most so many
	Threads []int
	Count   int // how many times each race is held
}

const tiny, inCache, large = 16, 1 << 14, 1 << 23

var sizeNames = map[int]string{tiny: "tiny", inCache: "in cache", large: "large"}

// Brief returns a tiny, an in-cache and a large size, on one thread and on all.
func Brief() Sweep {
	return Sweep{Points: []int{tiny, inCache, large}, Threads: []int{1, runtime.GOMAXPROCS(0)}, Count: 1}
}

// Full returns the same ranges, with the sizes growing fourfold and the threads twofold.
func Full() Sweep {
	s := Brief()
	for points := tiny; points < large/2; points *= 4 {
		s.Points = append(s.Points, points)
	}
	for threads := 2; threads < runtime.GOMAXPROCS(0); threads *= 2 {
		s.Threads = append(s.Threads, threads)
	}
	return s
}

// Validate refuses what cannot be timed.
func (s Sweep) Validate() error {
	const mostPoints = 1 << 30
	for _, points := range s.Points {
		if points < 1 || points > mostPoints {
			return fmt.Errorf("the points must be from 1 to %d, not %d", mostPoints, points)
		}
	}
	for _, threads := range s.Threads {
		if most := runtime.GOMAXPROCS(0); threads < 1 || threads > most {
			return fmt.Errorf("the threads must be from 1 to GOMAXPROCS, which is %d, not %d", most, threads)
		}
	}
	if s.Count < 1 {
		return fmt.Errorf("the count must be at least 1, not %d", s.Count)
	}
	return nil
}

func ascending(values []int) []int { return slices.Compact(slices.Sorted(slices.Values(values))) }
