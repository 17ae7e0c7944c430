package schedule_test

import (
	"fmt"
	"log"

	"github.com/scandetect/scandetect/detect"
	"github.com/scandetect/scandetect/lang"
	"github.com/scandetect/scandetect/schedule"
)

// The squares and their running sum share one loop, and neither is stored.
func ExampleNew() {
	sys, err := lang.Parse("energy.sys", []byte(`
		system energy;
		param n : n >= 1;
		input x : { i | 0 <= i < n } of real;
		square, sum : { i | 0 <= i < n } of real;
		output total : real;

		square[i] = x[i] * x[i];
		sum[i] = case
		  { i | i = 0 } : square[i];
		  { i | i > 0 } : sum[i-1] + square[i];
		esac;
		total = sum[n-1];`))
	if err != nil {
		log.Fatal(err)
	}
	detected, err := detect.Run(sys, detect.Options{})
	if err != nil {
		log.Fatal(err)
	}
	s, err := schedule.New(detected.System, schedule.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(s)
	// Output:
	// time bases of energy (steps: 3)
	//   θ(square.0) = 1  on { i | 0 <= i < n }
	//   θ(sum.0) = 2  on { i | i = 0 }
	//   θ(sum.1) = 3  on { i | 1 <= i < n }  as a scan of +
	//   θ(total.0) = 3
	//
	// loops
	//   for i = 0 to n-1
	//     i = 0: square[i] sum[i]
	//     i = 1 to n-1: square[i] sum[i]  # sum by +
	//   total
	//
	// storage of temporaries
	//   square: in registers
	//   sum: one value
}
