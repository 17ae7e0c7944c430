package plan

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/scandetect/scandetect/internal/codegen/runtime/scan"
	"github.com/scandetect/scandetect/internal/codegen/vectorize"
)

// Method is a way of running that a Tuning can ask for.
type Method string

// The methods. A loop that the chosen one does not suit is left to the cost model.
const (
	PlainLoop   Method = "plain"     // no vectors
	Consecutive Method = "lanes"     // consecutive points in the lanes: log-step scans, accumulators, independent points
	Raking      Method = "raking"    // each lane takes a few consecutive points
	Partition   Method = "partition" // or leaps, where no data is read
	RowByRow    Method = "rows"      // a nest without gangs
	InGangs     Method = "gangs"     // a nest in gangs, wherever they are legal
)

// Methods lists them all.
var Methods = []Method{PlainLoop, Consecutive, Raking, Partition, RowByRow, InGangs}

// Tuning overrules the cost model. A field that is zero leaves its choice to the model. Any tuning keeps the promise
// about results, but two may round regrouped reals differently.
type Tuning struct {
	Method Method `toml:"way,omitempty"`

	// Unroll is the vectors in a turn of a loop, where its method can take that many.
	Unroll int `toml:"unroll,omitzero"`

	// VectorBits is the widest vector to use.
	VectorBits int `toml:"vector_bits,omitzero"`

	// BlockBytes is the size of a block's arrays, which should stay in the second-level cache between its passes.
	BlockBytes int `toml:"block_bytes,omitzero"`

	// CachedBytes is the size up to which a line is taken to be in some cache.
	CachedBytes int `toml:"cached_bytes,omitzero"`

	// MinShared is the fewest heavy points that repay waking a thread. It takes up to 8 times as many light ones.
	MinShared int `toml:"min_shared,omitzero"`

	// Strip is the most points in one row of a tile.
	Strip int `toml:"strip,omitzero"`
}

// Unrollings lists the values of Unroll that some method can take.
var Unrollings = []int{1, 2, 3, 4, 8}

// The bounds of MinShared. The upper one keeps its multiples within an int of 32 bits.
const (
	LeastShared = 1 << 12
	MostShared  = 1 << 27
)

// DefaultTuning holds the sizes that serve where a Tuning gives none.
var DefaultTuning = Tuning{
	VectorBits: 512, BlockBytes: 256 << 10, CachedBytes: 4 << 20, MinShared: 1 << 17, Strip: scan.MaxStrip,
}

// Over returns the tuning with its zero fields taken from another.
func (t Tuning) Over(base Tuning) Tuning {
	return Tuning{
		cmp.Or(t.Method, base.Method), cmp.Or(t.Unroll, base.Unroll), cmp.Or(t.VectorBits, base.VectorBits),
		cmp.Or(t.BlockBytes, base.BlockBytes), cmp.Or(t.CachedBytes, base.CachedBytes),
		cmp.Or(t.MinShared, base.MinShared), cmp.Or(t.Strip, base.Strip),
	}
}

// Validate returns an error for a field that is out of range, which it names as a parameter file does.
func (t Tuning) Validate() error {
	if t.Method != "" && !slices.Contains(Methods, t.Method) {
		return fmt.Errorf("way is %q, which is none of %v", t.Method, Methods)
	}
	for _, field := range []struct {
		name               string
		value, least, most int
	}{
		{"unroll", t.Unroll, 1, slices.Max(Unrollings)},
		{"vector_bits", t.VectorBits, 128, 512},
		{"block_bytes", t.BlockBytes, 1 << 10, 1 << 30},
		{"cached_bytes", t.CachedBytes, 1 << 10, 1 << 30},
		{"min_shared", t.MinShared, LeastShared, MostShared},
		{"strip", t.Strip, 1 << 9, scan.MaxStrip},
	} {
		if field.value != 0 && (field.value < field.least || field.value > field.most) {
			return fmt.Errorf("%s is %d, and must be from %d to %d", field.name, field.value, field.least, field.most)
		}
	}
	return nil
}

// narrow keeps the series of plans that the tuning asks for, and reports whether it asks for any of these.
func (t Tuning) narrow(plans [][]vectorize.Plan) (_ [][]vectorize.Plan, forced bool) {
	chosen := slices.DeleteFunc(slices.Clone(plans), func(series []vectorize.Plan) bool {
		return series[0].Way.Traits().Method != string(t.Method)
	})
	if forced = len(chosen) > 0; !forced {
		chosen = slices.Clone(plans)
	}
	for k, series := range chosen {
		if at := slices.IndexFunc(series, func(p vectorize.Plan) bool { return p.Vectors == t.Unroll }); at >= 0 {
			chosen[k] = series[at : at+1]
		}
	}
	return chosen, forced
}
