package explain

// A system at small sizes, point by point.

import (
	"fmt"
	"maps"
	"slices"

	"github.com/scandetect/scandetect/internal/depend"
	"github.com/scandetect/scandetect/internal/sample"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// drawnSize is what the parameters are set to, where they may be.
const drawnSize = 7

// maxVisits bounds the search for time steps, since constants can make a domain large whatever the parameters.
const maxVisits = 50_000

// instance is a dependence graph with values for the parameters.
type instance struct {
	params map[string]int64
	reads  map[*depend.Node][]*depend.Dependence

	bounds map[*depend.Dependence][]poly.Interval // of the computed subscripts
	steps  map[place]int
	visits int
}

type place struct {
	node  *depend.Node
	point string
}

// smallParams sets each parameter to the size of a picture, or lower if more branches then have points.
func smallParams(sys *ir.System, flow *depend.Graph) map[string]int64 {
	const lower, mostTried = 3, 6
	inhabited := func(params map[string]int64) (count int) {
		var values []poly.Constraint
		for _, name := range sys.Params {
			values = append(values, poly.Eq(poly.Param(name), poly.Const(params[name])))
		}
		for _, node := range flow.Nodes {
			if !node.Domain.With(values...).IsEmpty() {
				count++
			}
		}
		return count
	}
	sizer := sample.NewSizer(sys)
	best := sizer.Near(nil, drawnSize)
	for _, name := range sys.Params[:min(len(sys.Params), mostTried)] {
		tried := maps.Clone(best)
		tried[name] = lower
		if tried = sizer.Near(tried, drawnSize); inhabited(tried) > inhabited(best) {
			best = tried
		}
	}
	return best
}

func newInstance(flow *depend.Graph, params map[string]int64) *instance {
	in := &instance{
		params: params, reads: map[*depend.Node][]*depend.Dependence{},
		bounds: map[*depend.Dependence][]poly.Interval{},
		steps:  map[place]int{},
	}
	for _, dep := range flow.Dependences {
		in.reads[dep.Reader] = append(in.reads[dep.Reader], dep)
		for k := dep.Reader.Domain.Dims(); k < dep.Where.Dims(); k++ {
			in.bounds[dep] = append(in.bounds[dep], dep.Where.Project(k+1).Bounds(k))
		}
	}
	return in
}

func (in *instance) eval(exprs []poly.Expr, point []int64) []int64 {
	values := make([]int64, len(exprs))
	for k, e := range exprs {
		values[k] = e.Eval(point, in.params)
	}
	return values
}

// sources returns the points that a point may read through a dependence.
func (in *instance) sources(dep *depend.Dependence, point []int64) (sources [][]int64) {
	if len(point) == dep.Where.Dims() {
		if dep.Where.Contains(point, in.params) {
			return [][]int64{in.eval(dep.Point, point)}
		}
		return nil
	}
	bounds := in.bounds[dep][len(point)-dep.Reader.Domain.Dims()]
	if !bounds.Bounded() {
		return nil
	}
	lo, hi := bounds.Eval(point, in.params)
	for value := lo; value <= hi && in.visits < maxVisits; value++ {
		in.visits++
		sources = append(sources, in.sources(dep, append(slices.Clip(point), value))...)
	}
	return sources
}

// step returns the first step at which a point could be computed, if each took one and none were regrouped. It means
// nothing once the instance is exhausted.
func (in *instance) step(node *depend.Node, point []int64) int {
	at := place{node, fmt.Sprint(point)}
	if step, known := in.steps[at]; known || in.exhausted() {
		return step
	}
	in.steps[at], in.visits = 0, in.visits+1 // a computed subscript may seem to read the point itself
	ready := 0
	for _, dep := range in.reads[node] {
		for _, source := range in.sources(dep, point) {
			ready = max(ready, in.step(dep.Writer, source))
		}
	}
	in.steps[at] = ready + 1
	return ready + 1
}

func (in *instance) exhausted() bool { return in.visits >= maxVisits }
