package data

import (
	"fmt"
	"io"
	"os"

	"github.com/scandetect/scandetect/internal/atomicfile"
	"github.com/scandetect/scandetect/lang/eval"
)

// Named is an array with its name.
type Named struct {
	Name  string
	Array eval.Array
}

var textWriters = map[string]func(io.Writer, []Named) error{".json": WriteJSON, ".csv": writeCSV}

// CheckOutputPath returns an error unless the path's ending names a format that can be written.
func CheckOutputPath(path string) error {
	if path != Standard && !IsNumPy(path) && textWriters[extension(path)] == nil {
		return fmt.Errorf("%s: an output file must end in .npz, .npy, .json or .csv", path)
	}
	return nil
}

// Write replaces the file at path with the outputs, in the format that its ending names.
func Write(path string, outputs []Named) error {
	if err := CheckOutputPath(path); err != nil {
		return err
	}
	if path == Standard {
		return writeCSV(os.Stdout, outputs)
	} else if IsNumPy(path) {
		return writeNumPy(path, outputs)
	}
	return atomicfile.Write(path, func(w io.Writer) error { return textWriters[extension(path)](w, outputs) })
}
