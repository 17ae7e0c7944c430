package scandetect_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/scandetect/scandetect"
	"github.com/scandetect/scandetect/codegen"
)

// BenchmarkSourceToGo times each corpus file from its source to Go text.
func BenchmarkSourceToGo(b *testing.B) {
	paths, err := filepath.Glob("corpus/*/*.sys")
	if err != nil {
		b.Fatal(err)
	}
	for _, path := range paths {
		name := strings.TrimPrefix(filepath.ToSlash(path), "corpus/")
		if strings.HasPrefix(name, "refused/") {
			continue
		}
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if err := sourceToGo(path); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func sourceToGo(path string) error {
	sys, err := scandetect.Load(path)
	if err != nil {
		return err
	}
	program, err := scandetect.Compile(sys, scandetect.Options{})
	if err != nil {
		return err
	}
	_, err = program.Generate(codegen.Options{Package: "kernel", ImportPath: "example.com/kernel"})
	return err
}
