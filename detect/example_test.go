package detect_test

import (
	"fmt"
	"log"

	"github.com/scandetect/scandetect/detect"
	"github.com/scandetect/scandetect/lang"
	"github.com/scandetect/scandetect/lang/ir"
)

func mustDetect(source string) *detect.Result {
	sys, err := lang.Parse("example.sys", []byte(source))
	if err != nil {
		log.Fatal(err)
	}
	result, err := detect.Run(sys, detect.Options{})
	if err != nil {
		log.Fatal(err)
	}
	return result
}

func Example() {
	result := mustDetect(`
		x, y : { i | 0 <= i < n } of real;
		y[i] = case
		  { i | i = 0 } : x[i];
		  { i | i > 0 } : y[i-1] + k * (x[i] - y[i-1]);
		esac;`)
	text, err := result.Source()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(text)
	// Output:
	// system example;
	// param n;
	// input x : { i | 0 <= i < n } of real;
	// output y : { i | 0 <= i < n } of real;
	// input k : real;
	// op affine((a1, a2), (b1, b2)) = (b1 * a1, b1 * a2 + b2);
	//
	// y[i] = case
	//   { i | i = 0 } : x[i];
	//   { i | i >= 1 } : proj(Scan({ i' | 0 <= i' < n }, ([1]), affine, (1.0 - k, k * x[i']), (0.0, y[i'])), 2);
	// esac;
}

// Unsigned shifts to the right compose by adding their counts.
func ExampleRegister() {
	detect.Register(func(step *detect.Step) (*detect.Fit, *detect.Obstacle) {
		if len(step.Next) != 1 || step.Next[0].Type != ir.Uint {
			return nil, nil
		}
		none := ir.Number(ir.Uint, 0)
		counts, obstacle := detect.Family[*ir.Expr]{
			State:  func(int) *ir.Expr { return none },
			Data:   func(*ir.Expr) *ir.Expr { return nil }, // no shift gives a constant
			Choose: func(_, _, _ *ir.Expr) *ir.Expr { return nil },
			Operate: func(e *ir.Expr, of func(*ir.Expr) *ir.Expr) (*ir.Expr, *detect.Obstacle) {
				if e.Op != ir.OpShr || e.Args[1].Type != ir.Uint8 || step.DependsOnState(e.Args[1]) ||
					of(e.Args[0]) == nil {
					return nil, &detect.Obstacle{Term: e}
				}
				return ir.Binary(ir.OpAdd, of(e.Args[0]), ir.Convert(ir.Uint, e.Args[1])), nil
			},
		}.Evaluate(step)
		if obstacle != nil || counts[0] == nil {
			return nil, obstacle
		}
		earlier, later := ir.Hole(ir.Earlier, 0, ir.Uint), ir.Hole(ir.Later, 0, ir.Uint)
		return &detect.Fit{Operator: "shift", Summary: &ir.Summary{
			Exact:    true,
			Lift:     counts,
			Identity: []*ir.Expr{none},
			Combine:  []*ir.Expr{ir.Binary(ir.OpAdd, earlier, later)},
			Apply:    []*ir.Expr{ir.Binary(ir.OpShr, step.State[0], earlier)},
		}}, nil
	})
	result := mustDetect(`
		bits : { i | 0 <= i < n } of uint8;
		y : { i | 0 <= i < n } of uint;
		y[i] = case
		  { i | i = 0 } : 0xFFFF;
		  { i | i > 0 } : y[i-1] >> bits[i];
		esac;`)
	for _, f := range result.Findings {
		fmt.Println(f.Variables, f.Kind, f.Operator)
	}
	// Output: [y] scan shift
}
