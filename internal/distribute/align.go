package distribute

// Alignment, after Chen et al.: each variable is shifted along the index that is cut, until all reads look one way.

import (
	"fmt"
	"slices"

	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// axes gives some variables an index to be cut along.
type axes map[string]int

// spread returns the axes that follow from that of one variable, through the reads among some variables.
func spread(seed *ir.Variable, axis int, uses []*use) axes {
	found := axes{seed.Name: axis}
	// A subscript that is one index alone is a better sign than one that has others too.
	for _, alone := range []bool{true, false} {
		follows := func(subscript poly.Expr, index int) bool {
			return subscript.Coeff(index) == 1 && (!alone || subscript.Sub(poly.Dim(index)).Depth() == 0)
		}
		for known := 0; known < len(found); {
			known = len(found)
			for _, u := range uses {
				reader, hasReader := found[u.reader.Name]
				of, hasOf := found[u.of.Name]
				if hasReader && !hasOf {
					if k := slices.IndexFunc(u.point, func(e poly.Expr) bool { return follows(e, reader) }); k >= 0 {
						found[u.of.Name] = k
					}
				}
				for k := u.reader.Domain.Dims() - 1; hasOf && !hasReader && k >= 0; k-- {
					if follows(u.point[of], k) {
						found[u.reader.Name] = k
					}
				}
			}
		}
	}
	return found
}

// alignment is a way to cut some variables so that no point needs a later position than its own.
type alignment struct {
	axes     axes
	shifts   map[string]int64
	backward bool
	carries  bool // some point needs an earlier one
}

func (a *alignment) index(v *ir.Variable) string { return v.Indices[a.axes[v.Name]] }

// offset returns how far the position that a use reads is from its own.
func (a *alignment) offset(u *use) poly.Expr {
	of, reader := u.of.Name, u.reader.Name
	return u.point[a.axes[of]].Sub(poly.Dim(a.axes[reader])).Plus(a.shifts[of] - a.shifts[reader])
}

// align finds the least shifts for some variables, given the uses among them, or says what stands in the way.
func align(members []*ir.Variable, uses []*use, along axes) (*alignment, string) {
	for _, v := range members {
		if _, ok := along[v.Name]; !ok {
			return nil, fmt.Sprintf("%s is on a cycle with it and lacks that index", v.Source)
		}
	}
	forward, ahead := alignOneWay(members, uses, along, 1)
	if ahead == nil {
		return forward, ""
	}
	backward, behind := alignOneWay(members, uses, along, -1)
	if behind == nil {
		return backward, ""
	} else if ahead == behind {
		return nil, ahead.String() + ", which may lie on either side"
	}
	return nil, ahead.String() + " and " + behind.String() + ", so neither end can come first"
}

func (u *use) String() string {
	if u.of.Name != u.of.Source {
		return u.reader.Source + " reads " + u.of.Source
	}
	return u.reader.Source + " reads " + u.read.Format(ir.Names{Indices: u.reader.Indices})
}

// alignOneWay finds longest paths, as Bellman and Ford do. It returns a use that no shift can satisfy, if there is one.
func alignOneWay(members []*ir.Variable, uses []*use, along axes, sign int64) (*alignment, *use) {
	a := &alignment{axes: along, shifts: map[string]int64{}, backward: sign < 0}
	var culprit *use
	for range len(members) + 1 {
		culprit = nil
		for _, u := range uses {
			ahead := u.distance(a.offset(u).Scale(sign))
			if !ahead.hasHi || ahead.hi > 0 && u.of == u.reader {
				return nil, u
			} else if ahead.hi > 0 {
				culprit = u
				a.shift(u.reader, a.shifts[u.reader.Name]+sign*ahead.hi)
			}
		}
		if culprit == nil {
			a.carries = slices.ContainsFunc(uses, func(u *use) bool { return !u.distance(a.offset(u)).isZero() })
			return a, nil
		}
	}
	return nil, culprit
}

// shift moves a variable, and those that share a recurrence with it.
func (a *alignment) shift(v *ir.Variable, to int64) {
	a.shifts[v.Name] = to
	for _, r := range recurrences(v) {
		for _, name := range r.Variables() {
			a.shifts[name] = to
		}
	}
}
