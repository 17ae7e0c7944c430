// Package native compares the models of C and Fortran functions with what gcc and gfortran make of them. It serves
// the tests of those front ends.
package native

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/scandetect/scandetect/internal/loops"
	"github.com/scandetect/scandetect/internal/loops/internal/sample"
	"github.com/scandetect/scandetect/lang/eval"
	"github.com/scandetect/scandetect/lang/ir"
)

// Call is one run of a function that returns nothing.
type Call struct {
	Model     *loops.Model
	Order     []string // the names of its arguments
	ByValue   []string // those of them that are not passed by address
	Arguments sample.Data
}

var cTypes = map[ir.Type]string{
	ir.Bool: "_Bool", ir.Int8: "signed char", ir.Int16: "short", ir.Int32: "int", ir.Int: "long",
	ir.Uint8: "unsigned char", ir.Uint16: "unsigned short", ir.Uint32: "unsigned", ir.Uint: "unsigned long",
	ir.Real32: "float", ir.Real: "double",
}

// Compare compiles a file once, makes each call, and fails unless the model leaves the same bits in every argument.
// It returns how many calls the models cover. Without the compiler, it skips the test.
func Compare(t *testing.T, file, source string, calls []Call) (covered int) {
	t.Helper()
	compiler, isFortran := "gcc", filepath.Ext(file) != ".c"
	if isFortran {
		compiler = "gfortran"
	}
	if _, err := exec.LookPath(compiler); err != nil {
		t.Skipf("%s is not installed, so nothing is compared with it", compiler)
	}
	var input bytes.Buffer
	for _, call := range calls {
		for _, name := range call.Order {
			input.Write(layOut(call.Arguments[name], isFortran, false).Data)
		}
	}
	folder := t.TempDir()
	for name, text := range map[string]string{file: source, "main.c": driver(calls, isFortran)} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	run(t, folder, nil, compiler, "-w", "-fwrapv", "-ffp-contract=off", "-fsigned-char", "-ffree-line-length-none",
		file, "main.c", "-lm", "-o", "main")
	output := bytes.NewBuffer(run(t, folder, input.Bytes(), filepath.Join(folder, "main")))
	for _, call := range calls {
		want := maps.Clone(call.Arguments)
		for _, name := range call.Order {
			array := want[name]
			array.Data = output.Next(len(array.Data))
			want[name] = layOut(array, isFortran, true)
		}
		got, err := sample.Evaluate(call.Model, call.Arguments)
		if errors.Is(err, sample.ErrNotAssumed) {
			continue
		}
		if covered++; err == nil {
			err = sample.Compare(got, want)
		}
		if err != nil {
			t.Errorf("%s, against %s: %v", call.Model.Function.Name, compiler, err)
		}
	}
	return covered
}

func run(t *testing.T, folder string, input []byte, program string, arguments ...string) []byte {
	t.Helper()
	var complaints strings.Builder
	command := exec.CommandContext(t.Context(), program, arguments...)
	command.Dir, command.Stdin, command.Stderr = folder, bytes.NewReader(input), &complaints
	output, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", program, err, &complaints)
	}
	return output
}

// layOut moves a matrix to Fortran's order, or back.
func layOut(a eval.Array, isFortran, back bool) eval.Array {
	if !isFortran || len(a.Shape) != 2 {
		return a
	}
	moved := eval.NewArray(a.Type, a.Shape)
	for from := range a.Len() {
		to := from%a.Shape[1]*a.Shape[0] + from/a.Shape[1]
		if back {
			from, to = to, from
		}
		moved.Set(to, a.At(from))
	}
	return moved
}

// prelude gives each argument a row of memory, which is far larger than any in the tests.
const prelude = `#include <stdio.h>
static long memory[32][1 << 14];
static void move(int in, const long *sizes) {
  for (int k = 0; sizes[k] >= 0; k++)
    in ? fread(memory[k], 1, sizes[k], stdin) : fwrite(memory[k], 1, sizes[k], stdout);
}
int main(void) {
`

// driver returns a C program that, for each call, reads its arguments, makes it and writes them again.
func driver(calls []Call, isFortran bool) string {
	text := prelude
	for _, call := range calls {
		var types, values []string
		sizes, symbol := "", call.Model.Function.Name
		for k, name := range call.Order {
			array, typ, value := call.Arguments[name], "void *", fmt.Sprintf("memory[%d]", k)
			if slices.Contains(call.ByValue, name) {
				typ = cTypes[array.Type]
				value = "*(" + typ + " *)" + value
			}
			types, values, sizes = append(types, typ), append(values, value), fmt.Sprint(sizes, len(array.Data), ", ")
		}
		if isFortran {
			symbol += "_"
		}
		text += fmt.Sprintf(
			"{ void %[1]s(%[2]s); long sizes[] = {%[3]s-1}; move(1, sizes); %[1]s(%[4]s); move(0, sizes); }\n",
			symbol, strings.Join(types, ", "), sizes, strings.Join(values, ", "))
	}
	return text + "}\n"
}
