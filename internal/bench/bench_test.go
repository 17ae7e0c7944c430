package bench

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/scandetect/scandetect/lang/ir"
)

func TestRoofTouchesEveryByteOnce(t *testing.T) {
	for _, size := range []int{0, 1, 63, 64, 4097, 1<<20 + 5} {
		for threads := 1; threads <= 3; threads++ {
			input, output := make([]byte, size), bytes.Repeat([]byte{1}, 3*size+8)
			all, before := traffic{[][]byte{input}, [][]byte{output}, len(input) + len(output)}, sink.Load()
			for thread := range threads {
				all.touch(thread, threads, 1)
			}
			if read := sink.Load() - before; read != int64(size) || slices.Contains(output, 1) {
				t.Errorf("%d threads read %d of %d bytes, or left some unwritten", threads, read, size)
			}
		}
	}
}

func TestFormats(t *testing.T) {
	results := Results{&ir.System{Name: "=a <b>", Params: []string{"n"}}, []Race{{
		Params: map[string]int64{"n": 100}, Points: 100, Bytes: 800, Timings: []Timing{
			{Code: plainLoop, Threads: 1, Samples: []float64{500, 400}},
			{Code: "SIMD build", BackEnd: "avx2", Threads: 1, Samples: []float64{100, 160}, Replayed: 3},
			{Code: "SIMD build", BackEnd: "avx2", Threads: 2, Samples: []float64{80, 80}},
			{Code: memoryRoof, Threads: 1, Samples: []float64{50, 50}},
		},
	}}}
	for path, wanted := range map[string][]string{
		"a.csv": {"\nn=100,100,800,SIMD build,avx2,1,100.0000,1.0000,4.0000,3\n"},
		"a.txt": {
			"/n=100/code=SIMD-build/threads=1\t1\t100.00 ns/op\t8000.00 MB/s\n",
			"/n=100/code=SIMD-build/threads=1\t1\t160.00 ns/op\t5000.00 MB/s\n",
		},
		"a.SVG": {", threads: 2<", ">=a &lt;b&gt;, n=100<", ">memory roof<", ">SIMD build (avx2)<"},
	} {
		format, err := FormatOf(path)
		if err != nil {
			t.Fatal(err)
		}
		text, err := format(results)
		for _, want := range wanted {
			if err != nil || !strings.Contains(string(text), want) || bytes.Contains(text, []byte("<b>")) {
				t.Errorf("%s lacks %q, or holds the raw name (error: %v)", path, want, err)
			}
		}
	}
}
