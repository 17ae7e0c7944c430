package algebra

import (
	"math"
	"math/rand/v2"

	"github.com/scandetect/scandetect/lang/ir"
)

// sampler tests identities among real data.
type sampler struct {
	random  *rand.Rand
	samples map[*ir.Expr]float64
}

func newSampler() sampler { return sampler{rand.New(rand.NewPCG(1, 1)), map[*ir.Expr]float64{}} }

// cancel reports whether a + b is zero whatever the data.
func (s sampler) cancel(a, b *ir.Expr) bool {
	x, y := s.sample(a), s.sample(b)
	return math.Abs(x+y) < 0x1p-44*math.Abs(x)
}

// sample evaluates a rational function of the data at one random point, which tells whether it is identically zero.
func (s sampler) sample(e *ir.Expr) float64 {
	x, known := s.samples[e]
	if known {
		return x
	}
	switch e.Op {
	case ir.OpConst:
		x = e.Value.Real()
	case ir.OpNeg:
		x = -s.sample(e.Args[0])
	case ir.OpAdd:
		x = s.sample(e.Args[0]) + s.sample(e.Args[1])
	case ir.OpSub:
		x = s.sample(e.Args[0]) - s.sample(e.Args[1])
	case ir.OpMul:
		x = s.sample(e.Args[0]) * s.sample(e.Args[1])
	case ir.OpDiv:
		x = s.sample(e.Args[0]) / s.sample(e.Args[1])
	default:
		x = 0.5 + s.random.Float64()
	}
	s.samples[e] = x
	return x
}
