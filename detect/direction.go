package detect

// This file finds the one direction along which a cycle runs.

import (
	"slices"

	"github.com/scandetect/scandetect/internal/depend"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

func scaled(direction ir.Direction, factor int64) ir.Direction {
	result := make(ir.Direction, len(direction))
	for k := range result {
		result[k] = direction[k].Scale(factor)
	}
	return result
}

// distanceOf returns how far back a read lies, if that is the same throughout the domain.
func distanceOf(read *ir.Expr, domain poly.Set) (ir.Direction, bool) {
	point, affine := read.Point()
	if !affine || len(point) != domain.Dims() {
		return nil, false
	}
	distance := make(ir.Direction, len(point))
	for k := range point {
		if distance[k] = poly.Dim(k).Sub(point[k]); distance[k].Depth() > 0 {
			lo, hi, hasLo, hasHi := domain.Range(distance[k])
			if !hasLo || !hasHi || lo != hi {
				return nil, false
			}
			distance[k] = poly.Const(lo)
		}
	}
	return distance, true
}

// weight returns the integer in a coordinate that is a constant or a multiple of a parameter, and what it multiplies.
func weight(coordinate poly.Expr) (int64, poly.Expr, bool) {
	switch terms := coordinate.Terms(); {
	case len(terms) == 0:
		return coordinate.Constant(), poly.Const(1), true
	case len(terms) == 1 && terms[0].Kind == poly.ParamTerm && coordinate.Constant() == 0:
		return terms[0].Coeff, poly.Param(terms[0].Param), true
	}
	return 0, poly.Expr{}, false
}

func gcd(a, b int64) int64 {
	for b != 0 {
		a, b = b, a%b
	}
	return max(a, -a)
}

// unitOf returns the shortest direction of which a distance is a positive multiple, or nil if the language has none.
func unitOf(distance ir.Direction) ir.Direction {
	var divisor int64
	for _, coordinate := range distance {
		w, _, _ := weight(coordinate)
		divisor = gcd(divisor, w)
	}
	unit := make(ir.Direction, len(distance))
	for k, coordinate := range distance {
		w, base, ok := weight(coordinate)
		if !ok || divisor == 0 {
			return nil
		}
		unit[k] = base.Scale(w / divisor)
	}
	if !spellable(unit) {
		return nil
	}
	return unit
}

// spellable reports whether each coordinate is a constant, or a parameter with a sign.
func spellable(direction ir.Direction) bool {
	return !slices.ContainsFunc(direction, func(coordinate poly.Expr) bool {
		w, _, _ := weight(coordinate)
		return len(coordinate.Terms()) > 0 && w != 1 && w != -1
	})
}

// lagOf returns the number of units in a distance, if it is a multiple.
func lagOf(distance, unit ir.Direction) (int64, bool) {
	if len(distance) != len(unit) {
		return 0, false
	}
	var lag int64
	for k := range unit {
		if per, _, _ := weight(unit[k]); per != 0 {
			w, _, _ := weight(distance[k])
			lag = w / per
		}
	}
	return lag, slices.EqualFunc(distance, scaled(unit, lag), poly.Expr.Equal)
}

// line is a cycle whose dependences all lie along one direction.
type line struct {
	*depend.Graph
	unit ir.Direction
	lags map[*depend.Dependence]int64 // in units; negative where a variable's index is shifted against another's
}

// straighten returns a cycle as a line, or else a dependence that lies off it.
func straighten(cycle *depend.Graph) (*line, *depend.Dependence) {
	l := &line{Graph: cycle, lags: map[*depend.Dependence]int64{}}
	distances := make([]ir.Direction, len(cycle.Dependences))
	for k, dep := range cycle.Dependences {
		var uniform bool
		if distances[k], uniform = distanceOf(dep.Read, dep.Reader.Domain); !uniform {
			return nil, dep
		}
		if l.unit == nil {
			l.unit = unitOf(distances[k])
		}
	}
	for k, dep := range cycle.Dependences {
		lag, along := lagOf(distances[k], l.unit)
		if !along || l.unit == nil {
			return nil, dep
		}
		l.lags[dep] = lag
	}
	for range 2 {
		if _, forwards := l.shifts(); forwards {
			return l, nil
		}
		l.unit = scaled(l.unit, -1)
		for dep := range l.lags {
			l.lags[dep] *= -1
		}
	}
	return nil, cycle.Dependences[0]
}

// shifts returns a delay for each variable that leaves no lag negative. There is none if some cycle runs backwards.
func (l *line) shifts() (map[*ir.Variable]int64, bool) {
	delay := map[*ir.Variable]int64{}
	forwards := slices.ContainsFunc(l.Dependences, func(dep *depend.Dependence) bool { return l.lags[dep] > 0 })
	for round := 0; forwards && round <= len(l.Nodes); round++ {
		settled := true
		for _, dep := range l.Dependences {
			if need := delay[dep.Writer.Variable] - l.lags[dep]; need > delay[dep.Reader.Variable] {
				delay[dep.Reader.Variable], settled = need, false
			}
		}
		if settled {
			return delay, true
		}
	}
	return nil, false
}
