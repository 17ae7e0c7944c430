package codegen

// This file decides the blocks of a kernel, and when threads share them.

import (
	"math"
	"math/bits"
	"slices"

	"github.com/scandetect/scandetect/codegen/internal/lir"
	"github.com/scandetect/scandetect/lang/ir"
)

// share adds the summarising passes, and works out how many threads it takes to repay them.
func (k *kernel) share(w *way, plainCost float64) {
	best := w.cost
	work := best.perPoint
	var summaries []*group
	for level := range k.levels {
		// Regrouped reals must be grouped as they are when the block is finished.
		same := best.plan
		same.settled = !k.exact()
		plans := [][]plan{{same}}
		if k.exact() {
			plans = slices.Concat(k.registerPlans(w.target), plans)
		}
		plans = slices.DeleteFunc(plans, func(series []plan) bool {
			return series[0].stretch > 0 && slices.ContainsFunc(k.list, func(s *stage) bool {
				return s.level == level && !s.reduces && s.blockSummary() == s.Unordered
			})
		})
		summary := k.cheapest(plans, 0, func(g *group) { g.summarise(level) })
		if summary.group == nil || w.Size%summary.size() != 0 {
			return
		}
		summaries, work = append(summaries, summary.group), work+summary.perPoint
	}
	if w.target == lir.Portable && k.levels > 0 {
		work /= portableMargin * portableMargin // the model overrates scalar summaries, and the steps after them
	}
	alone := min(best.perPoint, plainCost)
	w.summaries, w.Threads = summaries, max(2, int(math.Ceil(1.1*(work+w.memory)/(alone+w.memory))))
	w.Shared = k.leastShared(alone)
	w.Work, w.Bursts = int(100*work/alone), best.turns > 0
}

// leastShared returns the fewest points that threads share, given the cycles for each. The lines of a nest would also
// lose what one thread keeps in its cache from line to line.
func (k *kernel) leastShared(cycles float64) int {
	const heavy = 8 // cycles
	if k.line.Depth > 0 {
		cycles = 1
	}
	return int(heavy/min(max(cycles, 1), heavy)) * k.Tuning.MinShared
}

// blockSize returns the points in a block, which depend on the kernel alone.
func (k *kernel) blockSize() int {
	const least = 1 << 12
	return min(max(1<<(bits.Len(uint(k.Tuning.BlockBytes/max(k.bytesPerPoint(), 1)))-1), least), ir.MaxBlock)
}

func (k *kernel) bytesPerPoint() int {
	bytes := 0
	seen := map[string]bool{}
	count := func(name string, t ir.Type) {
		if !seen[name] {
			seen[name], bytes = true, bytes+t.Bits()/8
		}
	}
	for _, statement := range k.body {
		if statement.Store {
			count(statement.Variable.Name, statement.Variable.Type)
		}
		for _, read := range ir.Reads(statement.Value) {
			if _, inRegister := k.segment.Registers[read]; !inRegister && k.varies(read) {
				count(read.Name, read.Type)
			}
		}
	}
	return bytes
}
