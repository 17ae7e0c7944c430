package tune

// The sizes at which a system is timed, and at which its cost is predicted.

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"sort"

	"github.com/scandetect/scandetect/internal/sample"
	"github.com/scandetect/scandetect/lang/ir"
)

// Size is a value for each parameter.
type Size struct {
	Params map[string]int64
	Points float64
}

// The range of the points in a run, as powers of two. The upper end is past the last cache.
const (
	leastOctave = 4
	mostOctave  = 23
)

// shaper makes up sizes in which some parameters are given, and the rest are free.
type shaper struct {
	sample.Sizer
	given map[string]int64
	free  []string
}

func newShaper(sys *ir.System, given map[string]int64) shaper {
	free := slices.DeleteFunc(slices.Clone(sys.Params), func(name string) bool {
		_, isGiven := given[name]
		return isGiven
	})
	return shaper{sample.NewSizer(sys), given, free}
}

// spread returns up to count sizes in growing order, evenly spread over the logarithm of their points and of every
// shape. They are not round numbers, which would have no points left over from whole vectors. Each seed gives others.
func (s shaper) spread(count int, seed uint64) (sizes []Size) {
	random := rand.New(rand.NewPCG(seed, 0))
	least := max(leastOctave, math.Log2(s.Points(s.Near(s.given, 1))))
	// A deep nest has far more points than data.
	most := max(mostOctave+2*float64(min(max(len(s.free)-2, 0), 1)), least+2)
	for k := range count {
		octave := least + (most-least)*(float64(k)+0.25+0.5*random.Float64())/float64(count)
		shares := make([]float64, len(s.free))
		for j := range shares {
			shares[j] = 0.15 + random.Float64()
		}
		size := s.shaped(shares, octave)
		if !slices.ContainsFunc(sizes, func(other Size) bool { return maps.Equal(other.Params, size.Params) }) {
			sizes = append(sizes, size)
		}
	}
	return sizes
}

// shaped returns an allowed size of about 2^octave points, whose free parameters have logarithms in some proportion.
func (s shaper) shaped(shares []float64, octave float64) Size {
	const steps = 1 << 12
	at := func(step int) map[string]int64 {
		params := map[string]int64{}
		maps.Copy(params, s.given)
		for j, name := range s.free {
			params[name] = int64(math.Exp2(octave * float64(step) / steps * shares[j] / slices.Max(shares)))
		}
		return params
	}
	step := sort.Search(steps, func(step int) bool { return s.Points(at(step+1)) > math.Exp2(octave) })
	params := s.Near(at(step), 1)
	return Size{params, s.Points(params)}
}

// place returns the coordinates of a size in the cost model.
func (s shaper) place(size Size) (x []float64) {
	for _, name := range s.free {
		x = append(x, math.Log2(float64(max(size.Params[name], 1))))
	}
	return x
}
