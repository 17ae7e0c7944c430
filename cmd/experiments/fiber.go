package main

// Katagiri, Kise, Honda and Yuba: polynomials through the times of a few unrollings predict the best one, also at
// sizes that were not measured. They sample 6 unrollings of 16; a dot product here has 4, and we sample 3.

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/scandetect/scandetect/internal/codegen"
	"github.com/scandetect/scandetect/internal/plot"
	"github.com/scandetect/scandetect/internal/tune"
)

func init() { experiments["fiber"] = fiber }

var (
	unrollings, sampledUnrollings = []float64{1, 2, 4, 8}, []float64{1, 2, 8}
	sampledSizes, otherSizes      = []int64{200, 400, 800, 2000, 4000, 8000}, []int64{123, 1234, 9012}
)

func fiber(l *lab) ([]table, error) {
	sys, err := open("corpus/core/dot.sys")
	if err != nil {
		return nil, err
	}
	var entries []entry
	for _, n := range unrollings {
		tuning := codegen.Tuning{Method: codegen.Consecutive, Unroll: int(n)}
		entries = append(entries, entry{label: fmt.Sprint("unroll ", n), tuning: tuning, forced: true})
	}
	byUnrolling, err := l.times(sys, slices.Concat(sampledSizes, otherSizes), entries...)
	if err != nil {
		return nil, err
	}
	var measured []row
	for k, e := range entries {
		measured = append(measured, row{label: e.label, values: byUnrolling[k][:len(sampledSizes)]})
	}
	times := transpose(byUnrolling)
	sampled, others := times[:len(sampledSizes)], times[len(sampledSizes):]

	errors := row{label: "ours", values: slices.Repeat([]float64{none}, 6)}
	for degree := range sampledUnrollings {
		errors.values[degree] = 0
		for _, times := range sampled {
			errors.values[degree] += excess(times, floats.MinIdx(estimate(times, degree))) / float64(len(sampled))
		}
	}
	chosen := []row{{label: "measured best"}, {label: "FIBER's polynomials"}, {label: "local fits, as in `tune`"}}
	losses := slices.Clone(chosen[1:])
	for k, size := range otherSizes {
		for j, costs := range [][]float64{others[k], fiberCosts(sampled, size), tunerCosts(sampled, size)} {
			best := floats.MinIdx(costs)
			if chosen[j].values = append(chosen[j].values, unrollings[best]); j > 0 {
				losses[j-1].values = append(losses[j-1].values, excess(others[k], best))
			}
		}
	}
	size, loss := plot.Axis{Label: "size", Log: true}, plot.Axis{Label: "% longer than the best"}
	return []table{
		{"A dot product", size, plot.Axis{Label: "ns", Log: true}, numbered(sampledSizes...), measured},
		{"Each degree's choice, mean over those sizes", plot.Axis{Label: "degree"}, loss, numbered(0, 1, 2, 3, 4, 5),
			[]row{errors, published("SR8000/MPP", 19.2, 0.51, 1.73, 0.87, 0.82, 0.23)}},
		{"Best and predicted, at other sizes", size, plot.Axis{Label: "unrolling"}, numbered(otherSizes...), chosen},
		{"The cost of those predictions", size, loss, numbered(otherSizes...), losses},
	}, nil
}

func excess(times []float64, chosen int) float64 { return 100 * (times[chosen]/slices.Min(times) - 1) }

// estimate returns the time of every unrolling, from those of the sampled ones alone.
func estimate(times []float64, degree int) (estimates []float64) {
	var samples []float64
	for _, n := range sampledUnrollings {
		samples = append(samples, times[slices.Index(unrollings, n)])
	}
	for _, n := range unrollings {
		estimates = append(estimates, leastSquares(sampledUnrollings, samples, degree, n))
	}
	return estimates
}

// estimateAll gives a row of estimates for each sampled size, by the highest degree, which was the paper's best.
func estimateAll(sampled [][]float64) (estimates [][]float64) {
	for _, times := range sampled {
		estimates = append(estimates, estimate(times, len(sampledUnrollings)-1))
	}
	return estimates
}

// fiberCosts fits to the estimates of each unrolling a polynomial of degree 5 in the size.
func fiberCosts(sampled [][]float64, size int64) (costs []float64) {
	var sizes []float64
	for _, size := range sampledSizes {
		sizes = append(sizes, float64(size))
	}
	for _, bySize := range transpose(estimateAll(sampled)) {
		costs = append(costs, leastSquares(sizes, bySize, 5, float64(size)))
	}
	return costs
}

// tunerCosts gives the same estimates to the tuner's model, as ratios, which leaves out the growth that all share.
func tunerCosts(sampled [][]float64, size int64) []float64 {
	var places [][]float64
	ratios := estimateAll(sampled)
	for k, costs := range ratios {
		places = append(places, []float64{math.Log(float64(sampledSizes[k]))})
		floats.Scale(1/sampled[k][0], costs)
	}
	return tune.Fit(places, ratios)([]float64{math.Log(float64(size))})
}
