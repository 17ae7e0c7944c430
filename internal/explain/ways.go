package explain

// The plans that the cost model weighed, as bars.

import "github.com/scandetect/scandetect/internal/codegen"

type weighing struct {
	codegen.Weighing
	Dearest float64 // the cycles of a full bar, which is the same on all back ends
}

func chart(weighings []codegen.Weighing) (charts []weighing) {
	for _, w := range weighings {
		c := weighing{Weighing: w}
		for _, scale := range w.BackEnds {
			for _, plan := range scale.Plans {
				// One hopeless plan would make all the other bars too short to compare.
				c.Dearest = max(c.Dearest, min(plan.Cycles, 2*scale.Plans[0].Cycles))
			}
		}
		charts = append(charts, c)
	}
	return charts
}
