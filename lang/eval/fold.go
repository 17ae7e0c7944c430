package eval

import (
	"slices"

	"github.com/scandetect/scandetect/lang/ir"
)

// fold is a compiled reduce. It keeps only its running total, never the points of its range.
type fold struct {
	dims                 int // the variable's indices and the range's own
	nest                 nest
	region               region
	data, combine, empty []code
	total, item, next    []ir.Value
}

// pause is how far a fold had come when it met a point that was not yet known.
type pause struct {
	point   []int64
	total   []ir.Value
	started bool
}

func (m *machine) compileFold(t *table) *fold {
	r, parts := t.parts[0].Reduce, len(t.parts)
	set := r.Range.Intersect(t.set.Extend(r.Range.Dims()))
	// The variable may have points beyond those of any range.
	within := boxLayout(set, m.params)
	if !within.empty() {
		copy(within, boxLayout(t.set, m.params))
	}
	return &fold{
		dims:   set.Dims(),
		nest:   compileNest(set, t.set.Dims(), m.params),
		region: compileRegion(set, within, m.params),
		data:   m.compile(r.Data...), combine: m.compile(r.Operator.Combine...), empty: m.compile(r.Empty...),
		total: make([]ir.Value, parts), item: make([]ir.Value, parts), next: make([]ir.Value, parts),
	}
}

// runFold computes the point of a frame. If the machine stops, the frame is paused, so that no work is done twice.
func (m *machine) runFold(t *table, top *frame) {
	f, point := t.fold, m.point[:t.fold.dims]
	more, started := true, false
	if top.paused {
		resumed := &m.pauses[len(m.pauses)-1]
		m.pauses, started = m.pauses[:len(m.pauses)-1], resumed.started
		copy(point, resumed.point)
		copy(f.total, resumed.total)
	} else {
		more = f.nest.start(point)
	}
	for ; more; more = f.nest.advance(point) {
		if !f.region.contains(point) {
			continue
		}
		if !m.accumulate(f, started) {
			top.paused = true
			m.pauses = append(m.pauses, pause{slices.Clone(point), slices.Clone(f.total), started})
			return
		}
		started = true
	}
	top.paused = false
	if !started && len(f.empty) == 0 {
		m.stop(obstacle{fault: errEmptyRange})
	}
	if started || m.evaluate(f.total, f.empty) {
		for k, array := range t.arrays {
			array.Set(top.cell, f.total[k])
		}
	}
}

// accumulate takes the current point into the total, which it leaves alone if the machine stops.
func (m *machine) accumulate(f *fold, started bool) bool {
	if !started {
		return m.evaluate(f.total, f.data)
	}
	m.operands[ir.Earlier], m.operands[ir.Later] = f.total, f.item
	if !m.evaluate(f.item, f.data) || !m.evaluate(f.next, f.combine) {
		return false
	}
	f.total, f.next = f.next, f.total
	return true
}

// evaluate runs codes in one attempt, and reports whether their results are good.
func (m *machine) evaluate(results []ir.Value, codes []code) bool {
	m.attempt++
	for k, compute := range codes {
		results[k] = compute()
	}
	return !m.stopped
}
