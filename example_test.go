package scandetect_test

import (
	"fmt"
	"log"

	"github.com/scandetect/scandetect"
	"github.com/scandetect/scandetect/codegen"
)

func Example() {
	sys, err := scandetect.Load("corpus/core/dot.sys")
	if err != nil {
		log.Fatal(err)
	}
	program, err := scandetect.Compile(sys, scandetect.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, finding := range program.Detection.Findings {
		fmt.Println(finding.Variables, finding.Kind, finding.Operator)
	}
	generated, err := program.Generate(codegen.Options{Package: "kernels", ImportPath: "example.com/kernels"})
	if err != nil {
		log.Fatal(err)
	}
	for _, file := range generated.Files {
		fmt.Println(file.Path)
	}
	// Output:
	// [s] reduction +
	// dot_scan.go
	// dot_scan_simd.go
	// dot_scan_neon.go
}
