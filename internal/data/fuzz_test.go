package data

import (
	"bytes"
	"io"
	"testing"

	"github.com/scandetect/scandetect/internal/region"
	"github.com/scandetect/scandetect/lang/ir"
)

// fuzz checks that a reader never panics, and that each value that it accepts has as many elements as its shape says.
func fuzz(f *testing.F, seeds []readTest, read func(in *Inputs, content []byte)) {
	for _, seed := range seeds {
		f.Add([]byte(seed.content))
	}
	sys := system(f, mixed)
	f.Fuzz(func(t *testing.T, content []byte) {
		in, err := Open(sys, nil, nil)
		if err != nil {
			t.Fatal(err)
		}
		read(in, content)
		for name, v := range in.values {
			if v.read == nil || Count(v.shape) > 1<<20 {
				continue
			}
			for _, typ := range []ir.Type{ir.Bool, ir.Int16, ir.Uint, ir.Real32, ir.Real} {
				if array, err := v.read(typ); err == nil && len(array.Data) != Count(v.shape)*typ.Bits()/8 {
					t.Errorf("%s has shape %v, but %d bytes as %v", name, v.shape, len(array.Data), typ)
				}
			}
		}
	})
}

func FuzzJSON(f *testing.F) {
	fuzz(f, jsonTests, func(in *Inputs, content []byte) { in.addJSON("a.json", content) })
}

func FuzzCSV(f *testing.F) {
	fuzz(f, csvTests, func(in *Inputs, content []byte) {
		text := csvInMemory(content)
		in.addCSV("a.csv", text)
		in.values["vector"], _ = in.csvValue("x", "a.csv", text, "x")
		in.values["matrix"], _ = in.csvValue("w", "a.csv", text, "w")
	})
}

func FuzzNumPy(f *testing.F) {
	fuzz(f, numpyTests, func(in *Inputs, content []byte) {
		size := int64(len(content))
		in.addNPZ("a.npz", bytes.NewReader(content), size)
		open := func() (io.Reader, error) { return bytes.NewReader(content), nil }
		in.values["bare"], _ = new(Inputs).npyValue("a.npy", region.Region{Size: size}, open)
	})
}
