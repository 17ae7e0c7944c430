package dropin

// The part of F_scan.go that no longer compiles once a constant has changed.

import (
	"fmt"
	"go/constant"
	"go/types"
	"math/cmplx"
	"strconv"
	"strings"

	"github.com/scandetect/scandetect/internal/origin/stamp"
)

func (f *goFile) assertConstants(dropIns []*dropIn) {
	narrow, declared := fresh("is32Bit", map[string]bool{}, f.taken, f.names), false
	for _, d := range dropIns {
		constants := d.dependences().Constants
		if constants == nil {
			continue
		} else if !declared {
			f.line("\nfunc _() {\nconst %s = ^uint(0)>>32 == 0 // where the originals run", narrow)
			defer f.line("}")
			declared = true
		}
		f.line("")
		f.comment(`A "duplicate key" error here means that a constant has changed. In this folder, run: ` +
			stamp.Command(f.output.Source, d.Func))
		for _, c := range constants {
			f.line("_ = map[bool]int{false: 0, %s || %s: 0}", narrow, hasItsValue(f.qualified(c), c))
		}
	}
}

// hasItsValue returns the test that a constant is as it is now. That compiles even where int has 32 bits.
func hasItsValue(name string, c *types.Const) string {
	info, value := c.Type().Underlying().(*types.Basic).Info(), c.Val()
	switch {
	case info&types.IsBoolean != 0 && constant.BoolVal(value):
		return name + " != false"
	case info&(types.IsFloat|types.IsComplex) != 0:
		re, _ := constant.Float64Val(constant.Real(value))
		im, _ := constant.Float64Val(constant.Imag(value))
		if cmplx.IsInf(complex(re, im)) {
			return name + " != 0" // it is only part of some other constant
		} else if info&types.IsComplex != 0 {
			return fmt.Sprintf("complex128(%s) == %s", name, strings.Trim(fmt.Sprint(complex(re, im)), "()"))
		}
		return fmt.Sprintf("float64(%s) == %s", name, strconv.FormatFloat(re, 'g', -1, 64))
	case info&types.IsUntyped != 0:
	case info&types.IsUnsigned != 0:
		name = "uint64(" + name + ")"
	case info&types.IsInteger != 0:
		name = "int64(" + name + ")"
	}
	return name + " == " + value.ExactString()
}
