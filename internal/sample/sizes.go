package sample

import (
	"maps"
	"math"
	"sort"

	"github.com/scandetect/scandetect/internal/expand"
	"github.com/scandetect/scandetect/lang/eval"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// Sizer chooses parameter values for a system. Its methods may panic with a *poly.LimitError.
type Sizer struct{ expanded *ir.System }

// NewSizer returns the sizer of a system.
func NewSizer(sys *ir.System) Sizer { return Sizer{expand.Reduces(sys)} }

// Points measures the work of a run: it is the size of the largest bounding box of a variable, or of a reduce.
func (s Sizer) Points(params map[string]int64) float64 {
	most := 1.0
	for _, v := range s.expanded.Variables {
		shape, err := eval.Shape(v, params)
		if err != nil {
			return math.Inf(1)
		}
		points := 1.0
		for _, extent := range shape {
			points *= float64(extent)
		}
		most = max(most, points)
	}
	return most
}

// Near returns allowed values that are as near as they can be to the fixed ones and, for the other parameters, to size.
func (s Sizer) Near(fixed map[string]int64, size int64) map[string]int64 {
	allowed := s.expanded.Context
	aim := func(name string, want int64) {
		param := poly.Param(name)
		if _, highest, _, bounded := allowed.Range(param); bounded {
			want = min(want, highest)
		}
		if exactly := allowed.With(poly.Eq(param, poly.Const(want))); !exactly.IsEmpty() {
			allowed = exactly
		} else {
			allowed = allowed.With(poly.Ge(param, poly.Const(want))) // of these, Sample takes the least
		}
	}
	for _, name := range s.expanded.Params {
		if want, ok := fixed[name]; ok {
			aim(name, want)
		}
	}
	params := map[string]int64{}
	for _, name := range s.expanded.Params {
		if _, ok := fixed[name]; !ok {
			aim(name, size)
		}
		params[name] = 0
	}
	witness, _ := allowed.Sample()
	maps.Copy(params, witness.Params)
	return params
}

// Within returns the largest values near the fixed ones, and otherwise equal, that make at most some number of points.
func (s Sizer) Within(fixed map[string]int64, points int) map[string]int64 {
	size := sort.Search(points, func(k int) bool { return s.Points(s.Near(fixed, int64(k+1))) > float64(points) })
	return s.Near(fixed, int64(max(size, 1)))
}
