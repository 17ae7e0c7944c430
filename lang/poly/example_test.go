package poly_test

import (
	"fmt"
	"log"

	"github.com/scandetect/scandetect/lang/poly"
)

// Is x[i+1] always inside the domain of x? The points where it is not give a witness.
func Example() {
	domain, err := poly.Parse("{ i | 0 <= i < n, n >= 3 }")
	if err != nil {
		log.Fatal(err)
	}
	safe := domain.Preimage(1, []poly.Expr{poly.Dim(0).Plus(1)})
	unsafe := domain.Subtract(safe).Simplify()
	witness, _ := unsafe.Sample()
	fmt.Println(unsafe.Format([]string{"i"}))
	fmt.Println("n =", witness.Params["n"], "i =", witness.Point[0])
	// Output:
	// { i | i = n-1, n >= 3 }
	// n = 3 i = 2
}
