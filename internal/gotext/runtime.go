package gotext

// What several writers say to the runtime, or to a caller.

import (
	"strconv"

	"github.com/scandetect/scandetect/internal/schedule"
	"github.com/scandetect/scandetect/lang/poly"
)

// WithScratch writes the statements that take scratch memory, if there are any, and releases it after body.
func (w *Writer) WithScratch(taking *Writer, body func()) {
	needed := !taking.IsEmpty()
	if needed {
		w.Line("var scratch scan.Scratch")
	}
	w.Append(taking)
	body()
	if needed {
		w.Line("scratch.Release()")
	}
}

// NewError returns an error with some text.
func NewError(text string) string { return Call("errors.New", strconv.Quote(text)) }

// BrokenContext returns the error for parameters that a system does not allow.
func BrokenContext(context poly.Set) string {
	return NewError("the parameters must satisfy" + schedule.Condition(context, nil, " "))
}
