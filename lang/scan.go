package lang

import (
	"fmt"

	"github.com/scandetect/scandetect/internal/expand"
	"github.com/scandetect/scandetect/internal/syntax"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// scan lowers a Scan to a read of its accumulators, which all occurrences of its text share.
func (s scope) scan(e *syntax.Scan, want []ir.Type) []*ir.Expr {
	s.checkOutsideOperator(e, "a Scan")
	dims := s.owner.domain().Dims()
	if len(e.Domain.Indices) != dims {
		panic(refuse(e.Domain, "this Scan has %s, but the equation of %s that holds it has %d",
			count(len(e.Domain.Indices), "index", "indices"), s.owner.name.Text, dims))
	}
	key := fmt.Sprint(typesIn(s.kinds(e), want), e.Text())
	accumulators := s.scans[key]
	if accumulators == nil {
		accumulators = s.accumulate(e, want)
		s.scans[key] = accumulators
	}
	reads := ir.ReadAll(accumulators, poly.Identity(dims))
	if !s.checked[reads[0]] {
		s.checked[reads[0]] = true
		outside := s.domain.Subtract(accumulators[0].Domain.Extend(s.domain.Dims()))
		if _, when, found := s.witness(outside, s.indices); found {
			s.report(e, "this Scan is used outside its domain%s", when)
		}
	}
	return reads
}

func (s scope) accumulate(e *syntax.Scan, want []ir.Type) []*ir.Variable {
	whole := region{s.constraints(len(e.Domain.Indices), e.Domain.Constraints), syntax.Texts(e.Domain.Indices)}
	checkBounded(whole.domain, e.Domain)
	directions := s.directions(e, whole.domain)
	path := expand.ScanPath(s.system, whole.domain, directions)
	operator, types := s.operator(e.Operator, s.kinds(e), want)

	s.owner.scans++
	accumulators := s.newLocals("scan", s.owner.scans, whole, types)
	s.condition, s.roundsDown = nil, false
	data := s.over(region{whole.domain.Subtract(path.First), whole.indices}).values(e.Data, types)
	init := s.over(region{path.First, whole.indices}).values(e.Init, types)
	path.Accumulate(accumulators, ir.Written{Operator: operator, Directions: directions, Data: data}, init)
	return accumulators
}

func (s scope) directions(e *syntax.Scan, domain poly.Set) []ir.Direction {
	dims := domain.Dims()
	var directions []ir.Direction
	for _, vector := range e.Directions {
		if len(vector.Steps) != dims {
			panic(refuse(vector, "this direction has %s, but the Scan has %s",
				count(len(vector.Steps), "entry", "entries"), count(dims, "index", "indices")))
		}
		direction, standstill := make(ir.Direction, dims), domain
		for k, step := range vector.Steps {
			direction[k] = s.mustBeAffine(step, 0)
			if _, isConst := direction[k].AsConst(); !isConst && len(e.Directions) > 1 {
				panic(refuse(step, "a Scan with several directions needs integers in them, not parameters"))
			}
			standstill = standstill.With(poly.Eq(direction[k], poly.Const(0)))
		}
		if _, when, found := s.witness(standstill, nil); found {
			panic(refuse(vector, "this direction is zero%s, so each point would need itself", when))
		}
		directions = append(directions, direction)
	}
	if len(directions) > 1 && (len(directions) > dims || !independent(directions)) {
		panic(refuse(e.Directions[0], "these directions give no order: one is a combination of the others"))
	}
	return directions
}

// independent reports whether no combination of constant directions, other than none of each, leads nowhere.
func independent(directions []ir.Direction) bool {
	counts := poly.Identity(len(directions))
	loops, idle := poly.Where(len(counts)), poly.Where(len(counts))
	for k := range directions[0] {
		var distance poly.Expr
		for j, direction := range directions {
			distance = distance.Add(counts[j].Scale(direction[k].Constant()))
		}
		loops = loops.With(poly.Eq(distance, poly.Const(0)))
	}
	for _, count := range counts {
		idle = idle.With(poly.Eq(count, poly.Const(0)))
	}
	return loops.SubsetOf(idle)
}
