package launch_test

import (
	"math"
	"testing"
	"time"

	"github.com/scandetect/scandetect/internal/driver"
	"github.com/scandetect/scandetect/internal/launch"
	"github.com/scandetect/scandetect/internal/launch/rank"
)

// BenchmarkRanks compares two ranks of one thread with two threads, by the fastest of some calls on data in memory.
func BenchmarkRanks(b *testing.B) {
	const repeats = 15
	for _, c := range []struct {
		name string
		subject
		sizes []int64
	}{
		{"levenshtein", subject{path: "nests/levenshtein"}, []int64{20_000, 40_000}},
		{"warping", subject{path: "nests/warping"}, []int64{10_000, 20_000}},
		{"pipeline", subject{path: "nests/pipeline"}, []int64{2000, 4000}},
		{"redistributed", subject{path: "nests/pipeline", redistribute: true}, []int64{2000, 4000}},
		{"dot", subject{path: "core/dot"}, []int64{1 << 23}},
		{"polynomial", subject{path: "thesis/polynomial"}, []int64{1 << 22}},
		{"biquad", subject{path: "algebra/biquad"}, []int64{1 << 22}},
		{"logsum", subject{path: "algebra/logsum"}, []int64{1 << 20}},
	} {
		b.Run(c.name, func(b *testing.B) {
			needMPI(b)
			binary := build(b, &c.subject)
			call := c.call(b, rank.Settings{Threads: 1, Repeats: repeats}, c.sizes...)
			var module driver.Module
			_, _, err := module.Add(c.program)
			check(b, err)
			single, err := module.Build(driver.SIMD)
			check(b, err)
			process, err := driver.Start(single)
			check(b, err)
			defer process.Close()

			threads, ranks := time.Duration(math.MaxInt64), time.Duration(math.MaxInt64)
			for b.Loop() {
				for range repeats {
					result, err := process.Call(call.Arguments, driver.Call{Threads: 2, Repeats: 1})
					check(b, err)
					threads = min(threads, result.Elapsed)
				}
				results, err := launch.Ranks{Count: 2}.Run(binary, call)
				check(b, err)
				check(b, results[0].Fault)
				ranks = min(ranks, results[0].Elapsed)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(threads.Seconds()*1e3, "ms/threads")
			b.ReportMetric(ranks.Seconds()*1e3, "ms/ranks")
			b.ReportMetric(100*threads.Seconds()/ranks.Seconds(), "%")
		})
	}
}
