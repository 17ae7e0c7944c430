package data

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
)

func BenchmarkReadCSV(b *testing.B) {
	const column = " : { i | 0 <= i < n } of real;"
	sys := system(b, "param n; input x"+column+"input y"+column+"input z"+column)
	for _, test := range []struct{ name, row string }{
		{"17 digits", "%.17g,%.17g,%.17g\n"},
		{"prices", "%.2f,%.2f,%.2f\n"},
		{"decimal commas", "%.0f,25;%.0f,50;%.0f,75\n"},
		{"quoted", "\"%.2f\",\"%.2f\",\"%.2f\"\n"},
	} {
		b.Run(test.name, func(b *testing.B) {
			const rows = 1 << 20
			text, random := []byte("x,y,z\n"), rand.New(rand.NewPCG(1, 2))
			if test.name == "decimal commas" {
				text = []byte("x;y;z\n")
			}
			for range rows {
				text = fmt.Appendf(text, test.row, 200*random.Float64(), 200*random.Float64(), 200*random.Float64())
			}
			path := filepath.Join(b.TempDir(), "a.csv")
			if err := os.WriteFile(path, text, 0o666); err != nil {
				b.Fatal(err)
			}
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				in, err := Open(sys, []string{path}, nil)
				if err != nil {
					b.Fatal(err)
				}
				if _, err := in.Arrays(map[string]int64{"n": rows}); err != nil {
					b.Fatal(err)
				}
				in.Close()
			}
		})
	}
}
