package eval_test

import (
	"fmt"
	"log"

	"github.com/scandetect/scandetect/lang"
	"github.com/scandetect/scandetect/lang/eval"
	"github.com/scandetect/scandetect/lang/ir"
)

func ExampleRun() {
	sys, err := lang.Parse("norm.sys", []byte(`
		system norm;
		param n;
		input v : { i | 0 <= i < n } of real;
		output length : real;
		length = sqrt(reduce(+, { i | 0 <= i < n }, v[i] * v[i]));`))
	if err != nil {
		log.Fatal(err)
	}
	v := eval.NewArray(ir.Real, []int{2})
	v.Set(0, ir.Real.Round(3))
	v.Set(1, ir.Real.Round(4))
	outputs, err := eval.Run(sys, map[string]int64{"n": 2}, map[string]eval.Array{"v": v})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(outputs["length"].At(0).Real())
	// Output: 5
}
