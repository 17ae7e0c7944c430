package binding

import (
	"slices"

	"github.com/scandetect/scandetect/internal/data"
	"github.com/scandetect/scandetect/internal/loops"
	"github.com/scandetect/scandetect/lang/eval"
)

// placement is where the box that the code touches lies in an argument: in its first corner.
type placement struct {
	box          []int
	outer, inner []int // the shapes of the argument and of the box, with one rank
}

// placeBox reports whether an argument of some shape can hold a box. One of a single subscript may have any shape, and
// a list of just the right length stands for any.
func placeBox(v *loops.Variable, shape, box []int) (placement, bool) {
	at := placement{box, shape, box}
	if len(v.Bounds) <= 1 || len(shape) != len(box) || data.Count(box) == 0 {
		has, needs := data.Count(shape), data.Count(box)
		at.outer, at.inner = []int{has}, []int{needs}
		if len(v.Bounds) > 1 {
			return at, needs == 0 || has == needs && len(shape) == 1
		}
	}
	for k, bound := range v.Bounds {
		if at.outer[k] < at.inner[k] || at.outer[k] > at.inner[k] && bound.Upper != nil {
			return at, false
		}
	}
	return at, true
}

func (at placement) cut(whole eval.Array) eval.Array {
	size := whole.Type.Bits() / 8
	if len(at.inner) == 1 || slices.Equal(at.outer, at.inner) {
		return eval.Array{Type: whole.Type, Shape: at.box, Data: whole.Data[:data.Count(at.box)*size]}
	}
	part := eval.NewArray(whole.Type, at.box)
	at.eachRow(size, func(outer, inner, length int) { copy(part.Data[inner:], whole.Data[outer:][:length]) })
	return part
}

func (at placement) paste(whole, part eval.Array) eval.Array {
	whole.Data = slices.Clone(whole.Data)
	at.eachRow(whole.Type.Bits()/8, func(outer, inner, length int) { copy(whole.Data[outer:], part.Data[inner:][:length]) })
	return whole
}

// eachRow gives the offsets and the length, in bytes, of each row of the box.
func (at placement) eachRow(size int, visit func(outer, inner, length int)) {
	last := len(at.inner) - 1
	for row := range data.Count(at.inner[:last]) {
		outer, stride, rest := 0, at.outer[last], row
		for k := last - 1; k >= 0; k-- {
			outer, stride, rest = outer+rest%at.inner[k]*stride, stride*at.outer[k], rest/at.inner[k]
		}
		visit(outer*size, row*at.inner[last]*size, at.inner[last]*size)
	}
}
