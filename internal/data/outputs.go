package data

import (
	"fmt"
	"io"

	"github.com/scandetect/scandetect/internal/atomicfile"
	"github.com/scandetect/scandetect/lang/eval"
)

// Named is an array with its name.
type Named struct {
	Name  string
	Array eval.Array
}

var writers = map[string]func(io.Writer, []Named) error{
	".npz":  writeNPZ,
	".json": WriteJSON,
	".csv":  writeCSV,
	".npy": func(w io.Writer, outputs []Named) error {
		if len(outputs) != 1 {
			return fmt.Errorf("a .npy file holds one array, and there are %d outputs; use .npz", len(outputs))
		}
		return writeNPY(w, outputs[0].Array)
	},
}

// CheckOutputPath returns an error unless the path's ending names a format that can be written.
func CheckOutputPath(path string) error {
	if writers[extension(path)] == nil {
		return fmt.Errorf("%s: an output file must end in .npz, .npy, .json or .csv", path)
	}
	return nil
}

// Write replaces the file at path with the outputs, in the format that its ending names.
func Write(path string, outputs []Named) error {
	if err := CheckOutputPath(path); err != nil {
		return err
	}
	return atomicfile.Write(path, func(w io.Writer) error { return writers[extension(path)](w, outputs) })
}
