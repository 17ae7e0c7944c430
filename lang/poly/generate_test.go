package poly_test

import (
	"flag"
	"log"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/scandetect/scandetect/lang/poly"
)

// TestMain fixes the seed. For a longer search, run with -rapid.seed=0 -rapid.checks=20000.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "200", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			log.Fatal(err)
		}
	}
	m.Run()
}

// Random sets lie within these limits, in each index and in the one parameter n.
const least, greatest = -3, 4

var names = []string{"i", "j", "k"}

// place is a value of n, then a point. So places sort as Sample prefers them.
type place []int64

func (p place) point() []int64 { return p[1:] }

func (p place) params() map[string]int64 { return map[string]int64{"n": p[0]} }

// places lists in order the places within the limits, widened by a margin.
func places(dims int, margin int64) []place {
	all := []place{nil}
	for range 1 + dims {
		var longer []place
		for _, p := range all {
			for x := least - margin; x <= greatest+margin; x++ {
				longer = append(longer, append(slices.Clip(p), x))
			}
		}
		all = longer
	}
	return all
}

// formula is an expression beside its meaning, which owes nothing to the package.
type formula struct {
	poly.Expr
	value func(place) int64
}

func floorDiv(a, b int64) int64 { return int64(math.Floor(float64(a) / float64(b))) }

func drawFormula(t *rapid.T, dims, depth int) formula {
	coeff := rapid.SampledFrom([]int64{0, 0, 1, -1, 1, -1, 2, -2, 3, -3, 5})
	constant := rapid.Int64Range(-4, 6).Draw(t, "constant")
	sum := formula{poly.Const(constant), func(place) int64 { return constant }}
	add := func(term formula) {
		before, c := sum.value, coeff.Draw(t, "coefficient")
		sum = formula{sum.Add(term.Scale(c)), func(p place) int64 { return before(p) + c*term.value(p) }}
	}
	for k, atom := range slices.Concat([]poly.Expr{poly.Param("n")}, poly.Identity(dims)) {
		add(formula{atom, func(p place) int64 { return p[k] }})
	}
	if depth > 0 {
		inner, c := drawFormula(t, dims, depth-1), rapid.Int64Range(1, 4).Draw(t, "divisor")
		if rapid.Bool().Draw(t, "remainder") {
			add(formula{inner.Mod(c), func(p place) int64 { return inner.value(p) - c*floorDiv(inner.value(p), c) }})
		} else {
			add(formula{inner.FloorDiv(c), func(p place) int64 { return floorDiv(inner.value(p), c) }})
		}
	}
	return sum
}

// model is a set beside its meaning.
type model struct {
	poly.Set
	has func(place) bool
}

func drawPiece(t *rapid.T, dims int) model {
	var cs []poly.Constraint
	for _, atom := range append(poly.Identity(dims), poly.Param("n")) {
		cs = append(cs, poly.Ge(atom, poly.Const(least)), poly.Le(atom, poly.Const(greatest)))
	}
	tests := []func(place) bool{func(p place) bool { return slices.Min(p) >= least && slices.Max(p) <= greatest }}
	for range rapid.IntRange(0, 3).Draw(t, "constraints") {
		f := drawFormula(t, dims, rapid.SampledFrom([]int{0, 0, 0, 0, 1}).Draw(t, "depth"))
		kind := rapid.SampledFrom([]string{">=", ">=", ">=", ">=", "=", "stride"}).Draw(t, "kind")
		if kind == "stride" {
			whole, c := f, rapid.Int64Range(2, 3).Draw(t, "stride")
			f = formula{f.Mod(c), func(p place) int64 { return whole.value(p) % c }}
		}
		cs = append(cs, poly.Constraint{Expr: f.Expr, Equality: kind != ">="})
		tests = append(tests, func(p place) bool { return f.value(p) == 0 || f.value(p) > 0 && kind == ">=" })
	}
	return model{poly.Where(dims, cs...), func(p place) bool {
		return !slices.ContainsFunc(tests, func(holds func(place) bool) bool { return !holds(p) })
	}}
}

func drawSet(t *rapid.T, dims int) model {
	set := drawPiece(t, dims)
	if rapid.Bool().Draw(t, "union") {
		a, b := set, drawPiece(t, dims)
		set = model{a.Union(b.Set), func(p place) bool { return a.has(p) || b.has(p) }}
	}
	t.Log(set.Format(names))
	return set
}

func drawDims(t *rapid.T) int { return rapid.IntRange(1, len(names)).Draw(t, "dims") }

// members lists the places of a model in order.
func (m model) members() []place {
	return slices.DeleteFunc(places(m.Dims(), 0), func(p place) bool { return !m.has(p) })
}

// fibres groups the places of a model by n and the first keep indices.
func (m model) fibres(keep int) map[[4]int64][]place {
	groups := map[[4]int64][]place{}
	for _, p := range m.members() {
		groups[prefix(p, keep)] = append(groups[prefix(p, keep)], p)
	}
	return groups
}

func prefix(p place, keep int) (key [4]int64) {
	copy(key[:], p[:1+keep])
	return key
}

// agree fails unless a set has just the places that want accepts.
func agree(t *rapid.T, operation string, got poly.Set, want func(place) bool) {
	t.Helper()
	params := map[string]int64{}
	for _, p := range places(got.Dims(), int64(len(names)-got.Dims())) {
		if params["n"] = p[0]; got.Contains(p.point(), params) != want(p) {
			t.Fatalf("%s gave %s, which is wrong at n, point = %v", operation, got.Format(names), p)
		}
	}
}

func parse(t testing.TB, text string) poly.Set {
	t.Helper()
	set, err := poly.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return set
}
