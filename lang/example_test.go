package lang_test

import (
	"fmt"
	"log"

	"github.com/scandetect/scandetect/lang"
	"github.com/scandetect/scandetect/lang/ir"
)

func ExampleParse() {
	system, err := lang.Parse("sums.sys", []byte(`
		y : { i | 0 <= i < n } of real;
		y[i] = Scan({ k | 0 <= k < n }, ([1]), +, x[k], x[k]);`))
	if err != nil {
		log.Fatal(err)
	}
	for _, v := range system.Variables {
		for _, branch := range v.Branches {
			fmt.Println(v.Name, "=", branch.Value.Format(ir.Names{Indices: v.Indices}))
		}
	}
	// Output:
	// y = y.scan1[i]
	// y.scan1 = x[k]
	// y.scan1 = y.scan1[k-1] + x[k]
}

func ExampleParse_error() {
	_, err := lang.Parse("shift.sys", []byte("x, y : { i | 0 <= i < n } of real;\ny[i] = x[i+1];"))
	fmt.Println(err)
	// Output:
	// shift.sys:2:8: this reads x[1] when n = 1, i = 0, outside the domain of x, { i | 0 <= i < n }
	//     y[i] = x[i+1];
	//            ^
}

func ExampleFormat() {
	text, err := lang.Format("sums.sys", []byte("y[i]=case{i|i==0}:x[i];{i|i>0}:y[i - 1]+x[i];#the step\nesac;"))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(string(text))
	// Output:
	// y[i] = case
	//   { i | i = 0 } : x[i];
	//   { i | i > 0 } : y[i-1] + x[i];  #the step
	// esac;
}
