// This is built beside the printed loops. It writes the least nanoseconds of each as JSON.
package main

import (
	"encoding/json"
	"flag"
	"log"
	"os"
	"time"
)

type loop struct {
	name          string
	kernel        func(lo, hi int)
	points, count int
}

var (
	seeds, sinks [16]float64

	// Large slices start on a page. A load would wait for a store to the same place in another, so out is half a page on.
	arrays = struct{ in, out []int64 }{make([]int64, arrayLength), make([]int64, arrayLength+256)[256:]}
)

func main() {
	rounds := flag.Int("rounds", 1, "")
	flag.Parse()
	for k := range seeds {
		seeds[k] = 1 + float64(k+1)/1e9
	}
	for k := range arrays.in {
		arrays.in[k], arrays.out[k] = 1, 1 // untouched pages would all be one
	}
	least := map[string]float64{}
	// The loops take turns, so that a busy moment spoils only one run of each.
	for round := range *rounds {
		for _, l := range loops {
			if each := l.time(); round == 0 || each < least[l.name] {
				least[l.name] = each
			}
		}
	}
	if err := json.NewEncoder(os.Stdout).Encode(least); err != nil {
		log.Fatal(err)
	}
}

func (l loop) time() float64 {
	for calls := 1; ; calls *= 2 {
		start := time.Now()
		for range calls {
			l.kernel(0, l.points)
		}
		if took := time.Since(start); took > 500*time.Microsecond {
			return float64(took) / float64(calls) / float64(l.count)
		}
	}
}
