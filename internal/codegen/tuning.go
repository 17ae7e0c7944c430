package codegen

import (
	"slices"
	"strings"

	"github.com/scandetect/scandetect/internal/codegen/plan"
)

type (
	// Tuning overrules the cost model. A field that is zero leaves its choice to the model. Any tuning keeps the promise
	// about results, but two may round regrouped reals differently.
	Tuning = plan.Tuning

	// Method is a way of running that a Tuning can ask for.
	Method = plan.Method

	// Estimate is what the cost model expects of a function's deepest loops, and BackEndEstimate one back end's part.
	Estimate        = plan.Estimate
	BackEndEstimate = plan.BackEndEstimate

	// Weighing is the ways of running one loop that the cost model compared, and WeighedPlan one of them.
	Weighing    = plan.Weighing
	WeighedPlan = plan.WeighedPlan
)

// The methods. A loop that the chosen one does not suit is left to the cost model.
const (
	PlainLoop   = plan.PlainLoop   // no vectors
	Consecutive = plan.Consecutive // consecutive points in the lanes: log-step scans, accumulators, independent points
	Raking      = plan.Raking      // each lane takes a few consecutive points
	Partition   = plan.Partition   // or leaps, where no data is read
	RowByRow    = plan.RowByRow    // a nest without gangs
	InGangs     = plan.InGangs     // a nest in gangs, wherever they are legal
)

// The bounds of a Tuning's MinShared.
const (
	LeastShared = plan.LeastShared
	MostShared  = plan.MostShared
)

var (
	// Methods lists them all.
	Methods = plan.Methods

	// Unrollings lists the values of a Tuning's Unroll that some method can take.
	Unrollings = plan.Unrollings

	// DefaultTuning holds the sizes that serve where a Tuning gives none.
	DefaultTuning = plan.DefaultTuning
)

// planning returns the options for plans, under a further tuning.
func (o Options) planning(t Tuning) plan.Options {
	p := plan.Options{
		Plain: o.Plain, AlwaysVectorise: o.AlwaysVectorise, Weigh: o.Weigh, Tuning: t.Over(o.Tuning).Over(DefaultTuning),
	}
	for k, b := range plan.BackEnds {
		unwanted := o.BackEnds != nil && !slices.Contains(o.BackEnds, strings.ToLower(b.Name))
		p.Omits[k] = b.Bits > 0 && unwanted || b.Bits > p.Tuning.VectorBits
	}
	return p
}
