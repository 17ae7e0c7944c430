// Package memory says where each point of a schedule's variables lies, as affine data.
package memory

import (
	"fmt"

	"github.com/scandetect/scandetect/internal/schedule"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// Layout holds the variables of a schedule that are in memory.
type Layout struct {
	Arrays []*Array // in the system's order
	Bounds []Bound

	byName map[string]*Array
}

// Array is a variable in memory.
type Array struct {
	*ir.Variable
	*schedule.Storage
	Lower, Extent []poly.Expr // for each index
	InPlace       bool        // it is an output that may be in the place of an input
}

// Bound is an end of a box that is a minimum or maximum. It is worked out once, and is then a further parameter.
type Bound struct {
	Param    string
	Array    *Array
	Interval poly.Interval
	Upper    bool
}

// New lays out the variables of a schedule.
func New(s *schedule.Schedule) *Layout {
	l := &Layout{byName: map[string]*Array{}}
	for _, v := range s.System.Variables {
		storage := s.Storage[v.Name]
		if storage == nil {
			continue
		}
		a := &Array{Variable: v, Storage: storage}
		for k, bounds := range storage.Box {
			var lower poly.Expr
			extent := poly.Const(storage.Fold[k])
			if storage.Fold[k] == 0 {
				lower = l.end(a, bounds, false)
				extent = l.end(a, bounds, true).Sub(lower)
			}
			a.Lower, a.Extent = append(a.Lower, lower), append(a.Extent, extent)
		}
		l.byName[v.Name], l.Arrays = a, append(l.Arrays, a)
	}
	for alias, allowed := range s.InPlace {
		if output := l.byName[alias.Output]; allowed && output != nil {
			output.InPlace = true
		}
	}
	return l
}

// end returns the first index of an interval, or the one past its last.
func (l *Layout) end(a *Array, bounds poly.Interval, upper bool) poly.Expr {
	rows, past := bounds.Lower, int64(0)
	if upper {
		rows, past = bounds.Upper, 1
	}
	if len(rows) == 1 && len(rows[0]) == 1 {
		return rows[0][0].Plus(past)
	}
	param := fmt.Sprint(" ", a.Name, " ", len(l.Bounds)) // no name in a source holds a space
	l.Bounds = append(l.Bounds, Bound{param, a, bounds, upper})
	return poly.Param(param)
}

// Array returns a variable, or nil if it is never in memory.
func (l *Layout) Array(name string) *Array { return l.byName[name] }

// Read returns the address of an affine read.
func (l *Layout) Read(read *ir.Expr) Address {
	point, _ := read.Point()
	return l.byName[read.Name].At(point)
}
