package codegen

import (
	"fmt"

	"github.com/scandetect/scandetect/internal/gotext"
	"github.com/scandetect/scandetect/lang/poly"
)

// span is the Go for a range of a counter.
type span struct{ lo, hi string }

func (s site) span(bounds poly.Interval) span {
	lo, hi := s.indices().Span(bounds)
	return span{lo, hi}
}

func (a span) length() string { return gotext.Length(a.lo, a.hi) }

// within returns the part of a range that lies in another, if there is one.
func (a span) within(b *span) span {
	if b == nil {
		return a
	}
	return span{gotext.Call("max", a.lo, b.lo), gotext.Call("min", a.hi, b.hi)}
}

// holds returns the test that a counter is in a range, if there is one.
func (a *span) holds(counter string) string {
	if a == nil {
		return ""
	}
	return fmt.Sprintf("%[1]s <= %[2]s && %[2]s < %[3]s", a.lo, counter, a.hi)
}

func both(a, b string) string {
	if a == "" || b == "" {
		return a + b
	}
	return "(" + a + ") && " + b
}
