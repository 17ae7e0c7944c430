package golang_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/scandetect/scandetect/internal/loops/golang"
	"github.com/scandetect/scandetect/lang/ir"
)

// In each body, § marks where the refusal must point.
var refusals = []struct{ body, code, reason string }{
	{`for range x { s += §m[1] }`, "go-type", "m has the type map[int]float64"},
	{`for range x { if §text == "a" { s++ } }`, "go-type", "only the length and the elements"},
	{`for i := range x { §var v any = i; _ = v }`, "go-type", "the type any"},
	{`for _, v := range x { s += §math.Atan(v) }`, "go-call", "the call of math.Atan"},
	{`for _, v := range x { s += §g(v) }`, "go-call", "which function g is"},
	{`for i := range x { s += §endless(i) }`, "go-call", "in the call of endless: endless is recursive"},
	{`for range §cap(x) { s++ }`, "go-call", "cap"},
	{`for range x { §defer g(1) }`, "go-statement", "defer"},
	{`for range x { §go g(1) }`, "go-statement", "goroutines"},
	{`for range x { §goto end }; end:`, "go-statement", "goto"},
	{`p := &s; for i := range x { §p = &x[i] }; *p = 1`, "go-statement", "only where its variable is declared"},
	{`for range x { s += §readRate() }; _ = rate`, "go-statement", "rate has the name of a parameter"},
	{`for _, v := range x { y = §append(y, v) }`, "go-slice", "the capacity of the caller's slice"},
	{`a := make([]float64, 1, 9); b := a; for range x { a = §append(a, 1); a[0]++ }; s = b[0]`,
		"go-slice", "may share"},
	{`a := make([]float64, 1, 9); p := &a[0]; for range x { a = §append(a, 1); *p++ }; s = a[0]`,
		"go-slice", "may share"},
	{`y = make([]float64, 1, 9); a := y; for range x { a = §append(a, 1); a[0]++ }; s = y[0]`,
		"go-slice", "may share"},
	{`for _, v := range x { if v > 0 { §y = x }; y[0]++ }`, "go-slice", "depend on the path"},
	{`for range x { §x, y = y, x; x[0]++ }`, "go-slice", "depend on the path"},
	{`a, b := make([]float64, 2), make([]float64, 2); c := a; for range x { §a, b = b, a; a[0]++ }; s = c[0]`,
		"go-slice", "depend on the path"},
	{`a := make([]float64, 2); for range x { b := make([]float64, 2); a = b; §b[0]++ }; s = a[0]`,
		"go-slice", "after it was stored elsewhere"},
	{`for range x { §w.history = w.history[1:] }`, "go-slice", "lives outside the function"},
	{`t := make([][]float64, len(x)); for i := range t { §t[i] = y }; s = t[0][0]`, "go-slice", "just made"},
	{`t := make([][]float64, len(x)); §for i := range t { t[i] = make([]float64, i) }`, "go-slice", "known before it"},
	{`for range x { §s = w.total + w.next() }`, "go-order", "both reads total and calls a function that changes it"},
	{`for i := range x { s += float64(§"` + strings.Repeat("a", 65) + `"[i]) }`, "go-size", "more than 64 elements"},
	{`for _, v := range x { if v < 0 { §y = make([]float64, 1) }; y[0]++ }`, "go-slice", "depend on the path"},
	{`if x[0] < 0 { §y = make([]float64, 1) }; for range x { y[0]++ }`, "fails-on-data", "replaces y by a new slice"},
}

const aroundRefusal = `package p
import "math"
func F(x, y []float64, m map[int]float64, text string, g func(float64) float64, w *window, rate int) (s float64) {
%
return
}
type window struct { history []float64; total float64 }
func (w *window) next() float64 { w.total++; return math.Pi }
func endless(n int) float64 { return endless(n) }
var rate float64
func readRate() float64 { return rate }
`

func TestRefusals(t *testing.T) {
	path := filepath.Join(t.TempDir(), "p.go")
	for _, c := range refusals {
		want := ir.Pos{Line: 4, Column: strings.Index(c.body, "§") + 1}
		text := strings.Replace(aroundRefusal, "%", strings.Replace(c.body, "§", "", 1), 1)
		outcomes, err := golang.Read(path, []byte(text))
		if err != nil {
			t.Errorf("%s: %v", c.body, err)
		} else if r := outcomes[0].Refusal; r == nil {
			t.Errorf("%s is accepted", c.body)
		} else if r.File != path || r.Pos != want || r.Code != c.code || !strings.Contains(r.Message, c.reason) {
			t.Errorf("%s\n\tgives %v (%s)\n\twant %v: %s (%s)", c.body, r, r.Code, want, c.reason, c.code)
		}
	}
}
