package detect

// This file tries the rewrites of a whole system, and keeps those that let more of it be detected.

import (
	"slices"

	"github.com/scandetect/scandetect/internal/depend"
	"github.com/scandetect/scandetect/internal/expand"
	"github.com/scandetect/scandetect/lang/ir"
)

// restructure returns the analysis of the best form of a system.
func restructure(sys *ir.System, options Options) *detector {
	best := analyseAligned(sys, options)
	if options.Disabled[passUnroll] {
		return best
	}
	embeddings, stuck := map[string]embedding{}, best.stuck()
	for _, cycle := range variableCycles(sys) {
		if !slices.ContainsFunc(cycle, func(v *ir.Variable) bool { return stuck[v.Source] }) {
			continue
		}
		if unrolled := unroll(sys, cycle, embeddings); unrolled != nil {
			if d := analyseAligned(unrolled, options); len(d.stuck()) < len(stuck) {
				sys, best, stuck = unrolled, d, d.stuck()
			}
		}
	}
	for _, f := range best.findings {
		if e, unrolled := embeddings[unshifted(f.members[0].Name)]; unrolled {
			f.Directions = e.embed(f.Directions)
		}
	}
	return best
}

// analyseAligned analyses a system, and again with its variables shifted if a cycle asks for that.
func analyseAligned(sys *ir.System, options Options) *detector {
	expanded := expand.Reduces(sys)
	d := analyseTied(expanded, options)
	if len(d.delays) == 0 || options.Disabled[passShift] {
		return d
	}
	shifted := analyseTied(shift(expanded, d.delays), options)
	if gain := len(d.stuck()) - len(shifted.stuck()); gain > 0 || gain == 0 && shifted.carried() < d.carried() {
		return shifted
	}
	return d
}

// analyseTied analyses a system, and again if the parts of a written accumulation fit no algebra apart.
func analyseTied(expanded *ir.System, options Options) *detector {
	d := analyse(expanded, options, nil)
	if tied := d.failedAccumulations(); len(tied) > 0 {
		return analyse(expanded, options, tied)
	}
	return d
}

// stuck returns the variables of the source that run in order along some index.
func (d *detector) stuck() map[string]bool {
	stuck := map[string]bool{}
	for _, f := range d.findings {
		for _, v := range f.members {
			if f.Kind == Sequential || len(f.SequentialIndices) > 0 {
				stuck[v.Source] = true
			}
		}
	}
	return stuck
}

// carried counts the scalars that all the scans carry.
func (d *detector) carried() (total int) {
	for _, s := range d.scans {
		total += s.finding.Carried
	}
	return total
}

// variableCycles returns the sets of variables whose equations name one another. The system may hold a Reduce.
func variableCycles(sys *ir.System) [][]*ir.Variable {
	number := map[string]int{}
	for k, v := range sys.Variables {
		number[v.Name] = k
	}
	needs := make([][]int, len(sys.Variables))
	for k, v := range sys.Variables {
		for _, read := range ir.Reads(v.Values()...) {
			needs[k] = append(needs[k], number[read.Name])
		}
	}
	var cycles [][]*ir.Variable
	for _, members := range depend.Components(len(needs), func(k int) []int { return needs[k] }) {
		if len(members) > 1 || slices.Contains(needs[members[0]], members[0]) {
			var cycle []*ir.Variable
			for _, k := range slices.Sorted(slices.Values(members)) {
				cycle = append(cycle, sys.Variables[k])
			}
			cycles = append(cycles, cycle)
		}
	}
	return cycles
}

// rewriteValues applies f to each expression of a cloned system that has no Reduce or Recurrence.
func rewriteValues(sys *ir.System, f func(*ir.Expr) *ir.Expr) {
	rewritten := map[*ir.Written]*ir.Written{}
	for _, v := range sys.Variables {
		for _, branch := range v.Branches {
			branch.Value = f(branch.Value)
		}
		if w := v.Written; w != nil {
			if rewritten[w] == nil {
				rewritten[w] = new(*w)
				rewritten[w].Data = ir.Map(w.Data, f)
			}
			v.Written = rewritten[w]
		}
	}
}
