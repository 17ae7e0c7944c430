package data

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/scandetect/scandetect/lang/eval"
	"github.com/scandetect/scandetect/lang/ir"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func counting(shape ...int) eval.Array {
	array := eval.NewArray(ir.Int, shape)
	for k := range array.Len() {
		array.Set(k, ir.Value(k))
	}
	return array
}

func TestShortNumbersAgreeWithTheGeneralParser(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`-?[0-9]{0,9}\.?[0-9]{0,9}\.?`).Draw(t, "text")
		for typ := ir.Bool; typ <= ir.Real; typ++ {
			got, short := parseShort(typ, text, '.')
			if want, err := parseScalar(typ, text); short && (err != nil || got != want) {
				t.Errorf("as %v: got %x, want %x, %v", typ, got, want, err)
			}
		}
	})
}

func TestSplittingAgreesWithEncodingCSV(t *testing.T) {
	pieces := []string{"a", `"b"`, `"c,d"`, `""`, `"`, ",", ",", "\n", "\r\n", "\r", " ", "\t", "\u00a0"}
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(rapid.SampledFrom(pieces)).Draw(t, "text"), "")
		var got, want strings.Builder
		record := func(log *strings.Builder) func(*row) bool {
			return func(r *row) bool {
				fmt.Fprintf(log, "%d %d %q\n", r.line, r.lastLine, r.cells)
				return true
			}
		}
		fmt.Fprint(&got, visitRows(text, 5, ',', record(&got)))
		fmt.Fprint(&want, visitQuotedRows(strings.NewReader(text), 5, ',', record(&want)))
		if diff := cmp.Diff(want.String(), got.String()); diff != "" {
			t.Error(diff)
		}
	})
}

func TestLongOutputsReadBack(t *testing.T) {
	t.Chdir(t.TempDir())
	want := counting(301, 1001)
	for _, path := range []string{"a.npz", "a.json", "a.csv"} {
		must(t, Write(path, []Named{{"before", counting(3)}, {"x", want}, {"after", counting()}}))
		in, err := Open(system(t, matrix("int")), []string{path}, nil)
		must(t, err)
		got, err := in.Arrays(map[string]int64{"n": 301, "m": 1001})
		must(t, err)
		if !bytes.Equal(got["x"].Data, want.Data) {
			t.Errorf("%s reads back differently", path)
		}
		if r, ok := in.Region("x", ir.Int); ok != (path == "a.npz") || r.Offset%64 != 0 {
			t.Errorf("%s has the region %v, %t", path, r, ok)
		}
		must(t, in.Verify())
		in.Close()
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, syscall.ENOSPC }

func TestNothingIsSpeltAfterAFailedWrite(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var returned atomic.Bool
		err := writeItems(fullDisk{}, 2*itemsPerPiece, func(text []byte, k int) []byte {
			if k == itemsPerPiece {
				time.Sleep(time.Second) // on the test's own clock: until all else waits
				if returned.Load() {
					t.Error("an item is read once the caller may have changed it")
				}
			}
			return text
		})
		returned.Store(true)
		if time.Sleep(time.Minute); !errors.Is(err, syscall.ENOSPC) {
			t.Errorf("got %v", err)
		}
	})
}

func TestJSONShapes(t *testing.T) {
	var text, compact bytes.Buffer
	must(t, WriteJSON(&text, []Named{{"a", counting(2, 1, 2)}, {"b", counting(2, 0, 3)}, {"c", counting()}}))
	must(t, json.Compact(&compact, text.Bytes()))
	if diff := cmp.Diff(`{"a":[[[0,1]],[[2,3]]],"b":[[],[]],"c":0}`, compact.String()); diff != "" {
		t.Error(diff)
	}
}

func TestDamageIsNoticed(t *testing.T) {
	t.Chdir(t.TempDir())
	open := func(path string) *Inputs {
		in, err := Open(system(t, vector("int")), []string{path}, nil)
		must(t, err)
		t.Cleanup(in.Close)
		in.Region("x", ir.Int)
		return in
	}
	for _, path := range []string{"flipped.npz", "cut.npz", "cut.csv"} {
		must(t, Write(path, []Named{{"x", counting(10000)}}))
	}

	content, err := os.ReadFile("flipped.npz")
	must(t, err)
	content[len(content)/2]++
	must(t, os.WriteFile("flipped.npz", content, 0o666))
	if err := open("flipped.npz").Verify(); !errors.Is(err, zip.ErrChecksum) {
		t.Errorf("with a wrong byte: %v", err)
	}

	for _, path := range []string{"cut.npz", "cut.csv"} {
		in := open(path)
		must(t, os.Truncate(path, 1000))
		err := in.Verify()
		if strings.HasSuffix(path, ".csv") {
			_, err = in.Array("x", ir.Int)
		}
		if !errors.Is(err, errChanged) {
			t.Errorf("%s, cut short once open: %v", path, err)
		}
	}
}
