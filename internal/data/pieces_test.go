package data

import (
	"archive/zip"
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/scandetect/scandetect/lang/eval"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// readInPieces reads the ints x from a file, 7 at a time.
func readInPieces(path string, count int, backward bool) (eval.Array, error) {
	sys := &ir.System{Variables: []*ir.Variable{{Name: "x", Role: ir.Input, Type: ir.Int, Domain: poly.Where(1)}}}
	all := eval.NewArray(ir.Int, []int{count})
	in, err := Open(sys, []string{path}, nil)
	if err != nil {
		return all, err
	}
	defer in.Close()
	read, err := in.Pieces("x", ir.Int, backward)
	var starts []int
	for start := 0; start < count; start += 7 {
		starts = append(starts, start)
	}
	if backward {
		slices.Reverse(starts)
	}
	for _, start := range starts {
		if end := min(start+7, count); err == nil {
			piece := eval.Array{Type: ir.Int, Shape: []int{end - start}, Data: all.Data[8*start : 8*end]}
			err = read(piece, int64(start))
		}
	}
	if err != nil {
		return all, err
	}
	return all, in.Verify()
}

func TestPieces(t *testing.T) {
	defer func(size int) { blockSize = size }(blockSize)
	blockSize = 16
	const count = 200
	want, narrow := eval.NewArray(ir.Int, []int{count}), eval.NewArray(ir.Int16, []int{count})
	text := []byte("other,x\n")
	for k := range count {
		want.Set(k, ir.Value(k*k%1000))
		narrow.Set(k, want.At(k))
		text = fmt.Appendf(text, "a,%d\n", want.At(k))
	}
	archive := func(array eval.Array, method uint16) []byte {
		var content bytes.Buffer
		w := zip.NewWriter(&content)
		member, _ := w.CreateHeader(&zip.FileHeader{Name: "x.npy", Method: method})
		member.Write(append(formatNPYHeader(array), array.Data...))
		w.Close()
		return content.Bytes()
	}
	damaged := archive(want, zip.Store)
	damaged[len(damaged)/2] ^= 1
	for name, content := range map[string][]byte{
		"text.csv": text, "stored.npz": archive(want, zip.Store), "compressed.npz": archive(want, zip.Deflate),
		"narrow.npz": archive(narrow, zip.Store), "damaged.npz": damaged,
	} {
		path := filepath.Join(t.TempDir(), name)
		if err := os.WriteFile(path, content, 0o666); err != nil {
			t.Fatal(err)
		}
		for _, backward := range []bool{false, true} {
			got, err := readInPieces(path, count, backward)
			if name == "damaged.npz" {
				if err == nil || !strings.Contains(err.Error(), "checksum") {
					t.Errorf("%s, backward %t: got %v, want a wrong checksum", name, backward, err)
				}
			} else if err != nil || !bytes.Equal(got.Data, want.Data) {
				t.Errorf("%s, backward %t: the values differ, or %v", name, backward, err)
			}
		}
	}
}
