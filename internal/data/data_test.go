package data

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/scandetect/scandetect/lang"
	"github.com/scandetect/scandetect/lang/eval"
	"github.com/scandetect/scandetect/lang/ir"
)

func system(t testing.TB, declarations string) *ir.System {
	t.Helper()
	sys, err := lang.Parse("test.sys", []byte("system test; output out : int; out = 0; "+declarations))
	if err != nil {
		t.Fatal(err)
	}
	return sys
}

func vector(typ string) string { return "param n; input x : { i | 0 <= i < n } of " + typ + ";" }

func matrix(typ string) string {
	return "param n, m; input x : { i, j | 0 <= i < n, 0 <= j < m } of " + typ + ";"
}

const mixed = "param n; input k : real; input x : { i | 0 <= i < n } of real; input c : { i | 0 <= i < n } of int;"

// summarise returns the parameters and the inputs as one line.
func summarise(in *Inputs) (string, error) {
	var params map[string]int64
	err := in.Fit(func() (err error) {
		if params, err = in.Params(); err != nil || len(params) < len(in.system.Params) {
			return err
		}
		return in.CheckShapes(params)
	})
	if err != nil {
		return "", err
	}
	if len(params) < len(in.system.Params) {
		return "undetermined", nil
	}
	arrays, err := in.Arrays(params)
	if err != nil {
		return "", err
	}
	var named []Named
	for _, name := range in.names() {
		if array, ok := arrays[name]; ok {
			named = append(named, Named{name, array})
		}
	}
	var text strings.Builder
	err = WriteJSON(&text, named)
	compact := strings.NewReplacer(" ", "", "\n", "", `"`, "").Replace(text.String())
	return FormatParams(in.system, params) + " " + compact, err
}

type readTest struct {
	name, declarations string
	args               string // assignments and file names; a file holds the content
	content            string
	want               string // the summary, or "error: " and a part of the message
}

func (test readTest) run(t *testing.T) {
	t.Chdir(t.TempDir())
	var files, assignments []string
	for arg := range strings.FieldsSeq(test.args) {
		_, path, isFile := strings.Cut(arg, "@")
		if strings.Contains(arg, "=") {
			assignments = append(assignments, arg)
		} else {
			files, path, isFile = append(files, arg), arg, true
		}
		if path, _, _ = strings.Cut(path, ":"); isFile {
			if err := os.WriteFile(path, []byte(test.content), 0o666); err != nil {
				t.Fatal(err)
			}
		}
	}
	var got string
	in, err := Open(system(t, test.declarations), files, assignments)
	if err == nil {
		defer in.Close()
		got, err = summarise(in)
	}
	if err != nil {
		got = "error: " + err.Error()
		if part, ok := strings.CutPrefix(test.want, "error: "); ok && strings.Contains(err.Error(), part) {
			return
		}
	}
	if diff := cmp.Diff(test.want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func runAll(t *testing.T, tests []readTest) {
	for _, test := range tests {
		t.Run(test.name, test.run)
	}
}

func TestParams(t *testing.T) {
	over := func(domain string) string { return "param n; input x : { i | " + domain + " } of int;" }
	runAll(t, []readTest{
		{"offset", over("2 <= i <= n"), "x=[1,2,3]", "", "n=4 {x:[1,2,3]}"},
		{"scaled", over("-n <= i <= n"), "x=[1,2,3]", "", "n=1 {x:[1,2,3]}"},
		{"impossible", over("0 <= i < 2*n"), "x=[1,2,3]", "", "error: length 3, which fits no values"},
		{"rounded", over("0 <= i < n/2"), "x=[1]", "", "undetermined"},
		{"empty", over("0 <= i < n"), "x=[]", "", "n=0 {x:[]}"},
		{"empty twice", over("2 <= i <= n"), "x=[]", "", "undetermined"},
		{"context", "param n : n >= 1; input x : { i | 2 <= i <= n } of int;", "x=[]", "", "n=1 {x:[]}"},
		{"together", "param n, m; input x : { i | 0 <= i < n+m } of int; input w : { i | 0 <= i < m } of int;",
			"x=[1,2,3] w=[4]", "", "n=2 m=1 {x:[1,2,3],w:[4]}"},
		{"triangle", "param n; input x : { i, j | 1 <= j <= i <= n } of int;", "x=[[1,0],[2,3]]", "",
			"n=2 {x:[[1,0],[2,3]]}"},
		{"contradicted", vector("int"), "n=2 x=[1,2,3]", "", "error: has length 3, but with n=2 it must have length 2"},
		{"unequal", mixed, "x=[1,2] c=[1]", "", "error: c (from the command line) has length 1"},
		{"rank", matrix("int"), "x=[1,2]", "", "error: declared with 2 indices"},
		{"negative", vector("int"), "n=-1", "", "error: at least 0"},
		{"unknown", vector("int"), "y=1", "", `error: no parameter or input named "y"`},
		{"overridden", vector("int"), "a.json x=[2]", `{"x": [1]}`, "n=1 {x:[2]}"},
	})
}

func TestNumbers(t *testing.T) {
	runAll(t, []readTest{
		{"large", vector("int"), "x=[9007199254740993,-9223372036854775808]", "",
			"n=2 {x:[9007199254740993,-9223372036854775808]}"},
		{"largest", vector("uint"), "x=[18446744073709551615]", "", "n=1 {x:[18446744073709551615]}"},
		{"whole reals", vector("int"), "x=[3.0,-1e3,-0]", "", "n=3 {x:[3,-1000,0]}"},
		{"rounded by a spreadsheet", vector("int"), "x=[1.23457E+18]", "", "error: write all its digits"},
		{"nearly whole", vector("int"), "x=[1.00000000000000000001]", "", "error: is not a whole number"},
		{"too large", vector("int8"), "x=[-128,128]", "", "error: at [1]: int8 cannot hold 128"},
		{"negative", vector("uint8"), "x=[-1]", "", "error: uint8 cannot hold -1"},
		{"not finite", vector("real"), `x=["NaN","Inf","-Inf",-0,1e-7]`, "", "n=5 {x:[NaN,Inf,-Inf,-0.0,1e-07]}"},
		{"single", vector("real32"), "x=[0.1]", "", "n=1 {x:[0.1]}"},
		{"single overflows", vector("real32"), "x=[1e39]", "", "error: real32 cannot hold 1e39"},
		{"bools", vector("bool"), "x=[true,0,1]", "", "n=3 {x:[true,false,true]}"},
		{"not a bool", vector("bool"), "x=[2]", "", "error: not a bool"},
		{"nothing", mixed, "n=0 k=", "", "error: empty"},
	})
}

var jsonTests = []readTest{
	{"saved on Windows", mixed, "a.json", "\ufeff{\r\n\"X\": [\"1.5\"], \"k\": 2, \"note\": {\"a\": null}}",
		"n=1 {k:2,x:[1.5]}"},
	{"no rows", matrix("int"), "a.json", `{"x": [], "n": 0, "m": 3}`, "n=0 m=3 {x:[]}"},
	{"ragged", matrix("int"), "a.json", `{"x": [[1, 2], [3]]}`, "error: at [1]: the row has length 1"},
	{"deeper", matrix("int"), "a.json", `{"x": [1, [2]]}`, "error: at [1]: there is an array"},
	{"shallower", matrix("int"), "a.json", `{"x": [[1], 2]}`, "error: at [1]: there is a number"},
	{"null", vector("real"), "a.json", `{"x": [1, null]}`, "error: at [1]: null"},
	{"bare NaN", vector("real"), "a.json", "{\n\"x\": [NaN]}", "error: a.json:2:7: invalid JSON"},
	{"twice", vector("real"), "a.json", `{"x": [1], "x": [2]}`, "error: x appears twice"},
	{"records", vector("real"), "a.json", `[{"x": 1}]`, "error: one object of names"},
}

func TestJSON(t *testing.T) { runAll(t, jsonTests) }

const clean = "n=2 {k:0.5,x:[1.5,-2],c:[7,8]}"

func npy[T any](descr, order, shape string, elements ...T) string {
	var byteOrder binary.ByteOrder = binary.LittleEndian
	if descr[0] == '>' {
		byteOrder = binary.BigEndian
	}
	header := fmt.Sprintf("{'shape': %s, 'descr': '%s', 'fortran_order': %s}\n", shape, descr, order)
	file := append(binary.LittleEndian.AppendUint32([]byte(npyMagic+"\x03\x00"), uint32(len(header))), header...)
	file, _ = binary.Append(file, byteOrder, elements)
	return string(file)
}

func compressed(members ...string) string {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for k := 0; k < len(members); k += 2 {
		member, _ := archive.Create(members[k])
		member.Write([]byte(members[k+1]))
	}
	archive.Close()
	return file.String()
}

var numpyTests = []readTest{
	{"native", vector("real"), "x=@a.npy", npy("<f8", "False", "(2,)", 1.5, -2), "n=2 {x:[1.5,-2]}"},
	{"big-endian, Fortran order", matrix("int"), "x=@a.npy", npy[int16](">i2", "True", "(2, 3)", 1, 4, 2, 5, 3, -6),
		"n=2 m=3 {x:[[1,2,3],[4,5,-6]]}"},
	{"half", vector("real"), "x=@a.npy", npy[uint16]("<f2", "False", "(4,)", 0x3e00, 0x8001, 0xfc00, 0x7e00),
		"n=4 {x:[1.5,-5.960464477539063e-08,-Inf,NaN]}"},
	{"narrowed", vector("real32"), "x=@a.npy", npy("<f8", "False", "(2,)", 0.5, math.NaN()), "n=2 {x:[0.5,NaN]}"},
	{"rounded", vector("real32"), "x=@a.npy", npy("<f8", "False", "(2,)", 0.5, 0.1),
		"error: at [1]: real32 cannot hold"},
	{"large integer", vector("real"), "x=@a.npy", npy[int64]("<i8", "False", "(1,)", 1<<53+1),
		"error: real cannot hold"},
	{"past int", vector("int"), "x=@a.npy", npy("<f8", "False", "(1,)", 0x1p63), "error: int cannot hold"},
	{"any true byte", vector("bool"), "x=@a.npy", npy[uint8]("|b1", "False", "(2,)", 0, 255), "n=2 {x:[false,true]}"},
	{"complex", vector("real"), "x=@a.npy", npy("<c16", "False", "(1,)", 1.0, 2), `error: its type is "<c16"`},
	{"cut short", vector("real"), "x=@a.npy", npy("<f8", "False", "(99999999,)", 1.0), "error: cut short"},
	{"not NumPy", vector("real"), "x=@a.npy", "1,2,3", "error: not a NumPy array"},
	{"compressed", mixed, "a.npz", compressed("k.npy", npy[float32]("<f4", "False", "()", 0.5), "notes.npy", "anything",
		"x.npy", npy("<f8", "False", "(2,)", 1.5, -2), "c.npy", npy[uint8]("|u1", "False", "(2,)", 7, 8)), clean},
	{"not an archive", mixed, "a.npz", "1,2,3", "error: not a whole .npz file"},
}

func TestNumPy(t *testing.T) { runAll(t, numpyTests) }

func TestOutputsReadBack(t *testing.T) {
	t.Chdir(t.TempDir())
	for typ := ir.Bool; typ <= ir.Real; typ++ {
		want := eval.NewArray(typ, []int{2, 2})
		want.Set(0, typ.Lowest())
		want.Set(1, typ.Highest())
		if typ.IsReal() {
			want.Set(2, typ.Round(1.0/3))
			want.Set(3, typ.Round(math.Copysign(0, -1)))
		}
		for _, path := range []string{"a.npz", "a.json", "a.csv", "a.npy"} {
			if err := Write(path, []Named{{"x", want}}); err != nil {
				t.Fatal(err)
			}
			files, assignments := []string{path}, []string(nil)
			if path == "a.npy" {
				files, assignments = nil, []string{"x=@a.npy"}
			}
			in, err := Open(system(t, matrix(typ.String())), files, assignments)
			if err != nil {
				t.Fatal(err)
			}
			got, err := in.Arrays(map[string]int64{"n": 2, "m": 2})
			in.Close()
			if diff := cmp.Diff(want, got["x"]); err != nil || diff != "" {
				t.Errorf("%v through %s: %v (-want +got):\n%s", typ, path, err, diff)
			}
		}
	}
}
