package codegen

import (
	"cmp"
	"slices"

	"github.com/scandetect/scandetect/codegen/internal/runtime/scan"
)

// Method is a way of running that a Tuning can ask for.
type Method string

// The methods. A loop that the chosen one does not suit is left to the cost model.
const (
	PlainLoop   Method = "plain"     // no vectors
	Consecutive Method = "lanes"     // consecutive points in the lanes: log-step scans, accumulators, independent points
	Raking      Method = "raking"    // in registers
	Partition   Method = "partition" // or leaps, where no data is read
	RowByRow    Method = "rows"      // a nest without gangs
	InGangs     Method = "gangs"     // a nest in gangs, wherever they are legal
)

// Methods lists them all.
var Methods = []Method{PlainLoop, Consecutive, Raking, Partition, RowByRow, InGangs}

// Tuning overrules the cost model. A field that is zero leaves its choice to the model. Any tuning keeps the promise
// about results, but two may round regrouped reals differently.
type Tuning struct {
	Method Method
	Unroll int // the vectors in a turn of a loop, where its method can take that many

	BlockBytes  int // of a block's arrays, which should stay in the second-level cache between its passes
	CachedBytes int // a line up to this size is taken to be in some cache
	MinShared   int // the least work, in points, that repays waking a thread
	Strip       int // the most points in one row of a tile
}

// DefaultTuning holds the sizes that serve where a Tuning gives none.
var DefaultTuning = Tuning{BlockBytes: 256 << 10, CachedBytes: 4 << 20, MinShared: 1 << 17, Strip: scan.MaxStrip}

func (t Tuning) completed() Tuning {
	t.BlockBytes, t.CachedBytes = cmp.Or(t.BlockBytes, DefaultTuning.BlockBytes), cmp.Or(t.CachedBytes, DefaultTuning.CachedBytes)
	t.MinShared, t.Strip = cmp.Or(t.MinShared, DefaultTuning.MinShared), cmp.Or(t.Strip, DefaultTuning.Strip)
	return t
}

func (p plan) family() Method {
	switch {
	case p.stretch > 0:
		return Partition
	case p.raked:
		return Raking
	}
	return Consecutive
}

// narrow keeps the series of plans that the tuning asks for, and reports whether it asks for any of these.
func (t Tuning) narrow(plans [][]plan) (_ [][]plan, forced bool) {
	chosen := slices.DeleteFunc(slices.Clone(plans), func(series []plan) bool {
		return len(series) == 0 || series[0].family() != t.Method
	})
	if forced = len(chosen) > 0; !forced {
		chosen = slices.Clone(plans)
	}
	for k, series := range chosen {
		if at := slices.IndexFunc(series, func(p plan) bool { return p.vectors == t.Unroll }); at >= 0 {
			chosen[k] = series[at : at+1]
		}
	}
	return chosen, forced
}
