package driver

import (
	"slices"

	"github.com/scandetect/scandetect/lang/eval"
	"github.com/scandetect/scandetect/lang/ir"
)

// CheckMemory returns an error if the machine cannot hold some copies of a system's inputs and outputs. A driver has
// one of its own.
func CheckMemory(sys *ir.System, params map[string]int64, copies int) error {
	var need float64
	for _, v := range slices.Concat(sys.WithRole(ir.Input), sys.WithRole(ir.Output)) {
		shape, err := eval.Shape(v, params)
		if err != nil {
			return err
		}
		need += float64(copies) * float64(byteSize(v.Type, shape))
	}
	return eval.CheckMemory(need)
}

func byteSize(t ir.Type, shape []int) int64 {
	return int64(eval.Array{Shape: shape}.Len() * (t.Bits() / 8))
}
