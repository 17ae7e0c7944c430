package poly_test

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/scandetect/scandetect/lang/poly"
)

func TestExprAgreesWithArithmetic(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		f, x, y := drawFormula(t, 2, 3), drawFormula(t, 2, 1), drawFormula(t, 2, 0)
		moved := f.Subst([]poly.Expr{x.Expr, y.Expr})
		for _, p := range places(2, 0) {
			if got, want := f.Eval(p.point(), p.params()), f.value(p); got != want {
				t.Fatalf("%s is %d at %v, want %d", f.Format(names), got, p, want)
			}
			image := place{p[0], x.value(p), y.value(p)}
			if got, want := moved.Eval(p.point(), p.params()), f.value(image); got != want {
				t.Fatalf("substitution gave %s, which is %d at %v, want %d", moved.Format(names), got, p, want)
			}
		}
		if same := f.Subst(poly.Identity(2)); !same.Equal(f.Expr) || same.Key() != f.Key() {
			t.Fatalf("%s is not canonical: it rebuilds as %s", f.Format(names), same.Format(names))
		}
		if f.Equal(x.Expr) != (f.Key() == x.Key()) {
			t.Fatalf("Key and Equal differ on %s and %s", f.Format(names), x.Format(names))
		}
		text := "{ i, j, k | k = " + f.Format(names) + " }"
		back, err := poly.Parse(text)
		if want := poly.Where(3, poly.Eq(poly.Dim(2), f.Expr)); err != nil || !cmp.Equal(back.Pieces(), want.Pieces()) {
			t.Fatalf("%s reads back as %s, %v", text, back.Format(names), err)
		}
	})
}

func TestSetAlgebra(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		dims := drawDims(t)
		a, b := drawSet(t, dims), drawSet(t, dims)
		agree(t, "construction", a.Set, a.has)
		agree(t, "Intersect", a.Intersect(b.Set), func(p place) bool { return a.has(p) && b.has(p) })
		agree(t, "Subtract", a.Subtract(b.Set), func(p place) bool { return a.has(p) && !b.has(p) })
		agree(t, "Gist", a.Gist(b.Set).Intersect(b.Set), func(p place) bool { return a.has(p) && b.has(p) })
		outside := func(p place) bool { return !b.has(p) }
		if want := !slices.ContainsFunc(a.members(), outside); a.SubsetOf(b.Set) != want {
			t.Fatalf("SubsetOf is not %v", want)
		}
		if want := slices.EqualFunc(a.members(), b.members(), slices.Equal); a.Equal(b.Set) != want {
			t.Fatalf("Equal is not %v", want)
		}
	})
}

func TestSimplifyKeepsPoints(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a := drawSet(t, drawDims(t))
		agree(t, "Simplify", a.Simplify(), a.has)
		cut := poly.Constraint{Expr: drawFormula(t, a.Dims(), 0).Expr}
		halves := a.With(cut).Union(a.Subtract(poly.Where(a.Dims(), cut)))
		agree(t, "Simplify of two halves", halves.Simplify(), a.has)
	})
}

func TestDisjointCoversEachPointOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a := drawSet(t, drawDims(t))
		seen := poly.Empty(a.Dims())
		for _, piece := range a.Disjoint().Pieces() {
			part := poly.Where(a.Dims(), piece...)
			agree(t, "an overlap", part.Intersect(seen), func(place) bool { return false })
			seen = seen.Union(part)
		}
		agree(t, "Disjoint", seen, a.has)
	})
}

func TestPreimage(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, dims := drawSet(t, 2), drawDims(t)
		x, y := drawFormula(t, dims, 1), drawFormula(t, dims, 0)
		agree(t, "Preimage", a.Preimage(dims, []poly.Expr{x.Expr, y.Expr}), func(p place) bool {
			return a.has(place{p[0], x.value(p), y.value(p)})
		})
	})
}

func TestSampleAndRange(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		dims := drawDims(t)
		a, b, f := drawSet(t, dims), drawPiece(t, dims), drawFormula(t, dims, 1)
		both := model{a.Intersect(b.Set), func(p place) bool { return a.has(p) && b.has(p) }}
		members := both.members()
		witness, found := both.Sample()
		lo, hi, hasLo, hasHi := both.Range(f.Expr)
		if want := len(members) > 0; both.IsEmpty() == want || found != want || hasLo != want || hasHi != want {
			t.Fatalf("%s has %d points; Sample %v, Range %v %v", both.Format(names), len(members), found, hasLo, hasHi)
		}
		if !found {
			return
		}
		if diff := cmp.Diff(poly.Witness{Point: members[0].point(), Params: members[0].params()}, witness); diff != "" {
			t.Fatalf("Sample (-want +got):\n%s", diff)
		}
		var values []int64
		for _, p := range members {
			values = append(values, f.value(p))
		}
		if wantLo, wantHi := slices.Min(values), slices.Max(values); lo != wantLo || hi != wantHi {
			t.Fatalf("%s ranges from %d to %d, want %d to %d", f.Format(names), lo, hi, wantLo, wantHi)
		}
	})
}

// Thin slabs with large coefficients are where the real and dark shadows differ.
func TestEmptinessOfThinSlabs(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a := drawPiece(t, 2)
		for range 2 {
			row := rapid.SliceOfN(rapid.Int64Range(-13, 13), 4, 4).Draw(t, "row")
			n, i, j := poly.Param("n"), poly.Dim(0), poly.Dim(1)
			e := n.Scale(row[0]).Add(i.Scale(row[1])).Add(j.Scale(row[2])).Plus(row[3])
			width, before := rapid.Int64Range(1, 6).Draw(t, "width"), a.has
			a = model{a.With(poly.Constraint{Expr: e}, poly.Le(e, poly.Const(width))), func(p place) bool {
				value := row[0]*p[0] + row[1]*p[1] + row[2]*p[2] + row[3]
				return before(p) && 0 <= value && value <= width
			}}
		}
		if count := len(a.members()); a.IsEmpty() != (count == 0) {
			t.Fatalf("IsEmpty is wrong on %s, which has %d points", a.Format(names), count)
		}
	})
}

func TestProject(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a := drawSet(t, drawDims(t))
		keep := rapid.IntRange(0, a.Dims()-1).Draw(t, "keep")
		fibres := a.fibres(keep)
		agree(t, "Project", a.Project(keep), func(p place) bool { return fibres[prefix(p, keep)] != nil })
	})
}

func TestLexicographicOptima(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a := drawSet(t, rapid.IntRange(1, 2).Draw(t, "dims"))
		keep := rapid.IntRange(0, a.Dims()).Draw(t, "keep")
		fibres, minima, maxima := a.fibres(keep), a.LexMin(keep), a.LexMax(keep)
		for _, p := range places(keep, 1) {
			var got, want []place
			for _, choice := range slices.Concat(minima, maxima) {
				if choice.Where.Contains(p.point(), p.params()) {
					optimum := slices.Clone(p)
					for _, e := range choice.Point {
						optimum = append(optimum, e.Eval(p.point(), p.params()))
					}
					got = append(got, optimum)
				}
			}
			if fibre := fibres[prefix(p, keep)]; fibre != nil {
				want = []place{fibre[0], fibre[len(fibre)-1]}
			}
			if diff := cmp.Diff(want, got); diff != "" {
				t.Fatalf("least and greatest at %v (-want +got):\n%s", p, diff)
			}
		}
	})
}

func TestBoundsHoldEveryPoint(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a := drawSet(t, drawDims(t))
		members := a.members()
		for k, side := range a.Box() {
			for way, interval := range []poly.Interval{side, a.Bounds(k)} {
				depth := way * k
				for _, p := range members {
					lo, hi := interval.Eval(p.point()[:depth], p.params())
					if index := p.point()[k]; index < lo || index > hi || lo < least || hi > greatest {
						t.Fatalf("index %d of %v has bounds %d and %d, given %d others", k, p, lo, hi, depth)
					}
				}
			}
		}
	})
}

func TestFormatReadsBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a := drawSet(t, drawDims(t))
		back, err := poly.Parse(a.Format(names))
		if err != nil {
			t.Fatal(err)
		}
		agree(t, "Parse", back, a.has)
		box, backBox := a.Box(), back.Box()
		for _, p := range places(0, 0) {
			if diff := cmp.Diff(extents(box, p.params()), extents(backBox, p.params())); diff != "" {
				t.Fatalf("box at n = %d (-printed +read):\n%s", p[0], diff)
			}
		}
	})
}

func extents(box []poly.Interval, params map[string]int64) [][2]int64 {
	ends := make([][2]int64, len(box))
	for k, interval := range box {
		ends[k][0], ends[k][1] = interval.Eval(nil, params)
	}
	return ends
}
