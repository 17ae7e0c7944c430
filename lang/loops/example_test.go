package loops_test

import (
	"fmt"
	"log"

	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/loops"
)

// A front end would build this for: for i := 1; i < len(x); i++ { x[i] += x[i-1] }.
func ExampleTranslate() {
	f := &loops.Function{Name: "cumsum"}
	slice := []loops.Bound{{Sized: true}}
	x := f.Declare(loops.Variable{Name: "x", Kind: loops.Reference, Type: ir.Real, Bounds: slice})
	i, one := f.Declare(loops.Variable{Name: "i", Type: ir.Int}), ir.Number(ir.Int, 1)
	sum := ir.Binary(ir.OpAdd, x.Read(i.Read()), x.Read(ir.Binary(ir.OpSub, i.Read(), one)))
	f.Body = []loops.Statement{
		&loops.Assign{Target: i, Value: one},
		&loops.Loop{
			Condition: ir.Binary(ir.OpLt, i.Read(), x.Length(0)),
			Body:      []loops.Statement{&loops.Assign{Target: x, Subscripts: []*ir.Expr{i.Read()}, Value: sum}},
			Post:      []loops.Statement{&loops.Assign{Target: i, Value: ir.Binary(ir.OpAdd, i.Read(), one)}},
		},
	}
	model, refusal := loops.Translate(f)
	if refusal != nil {
		log.Fatal(refusal)
	}
	v := model.Bindings[0].Output
	for _, b := range v.Branches {
		fmt.Println(v.Name, b.Domain.Format(v.Indices), b.Value.Format(ir.Names{Indices: v.Indices}))
	}
	// Output:
	// x_out { i | i < len_x, i = 0 } x[i]
	// x_out { i | 1 <= i < len_x } x[i] + x_out[i-1]
}
