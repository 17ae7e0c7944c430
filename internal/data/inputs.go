// Package data reads a system's parameters and inputs from the command line and from .npz, .npy, .json and .csv files,
// and writes its outputs.
//
// Reading has two steps. Open learns only the shapes, from which the parameters follow; Arrays then reads the values.
// So a run that cannot fit in memory is refused before any large array is loaded.
package data

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/scandetect/scandetect/internal/region"
	"github.com/scandetect/scandetect/lang/eval"
	"github.com/scandetect/scandetect/lang/ir"
)

// value is what was given for one name, before it is read as any type.
type value struct {
	origin string // where it came from, for messages
	shape  []int
	flat   bool // a CSV column, which may hold an array of any shape in row-major order
	read   func(ir.Type) (eval.Array, error)
	full   *value  // if not nil, the same column of reals down to the last row
	stored *stored // nil unless it can be used where it lies

	// pieces, if not nil, reads the value a part at a time. It is told if they will be asked for last first.
	pieces func(t ir.Type, backward bool) (Reader, error)
}

// Inputs holds what was given for a system's parameters and inputs.
type Inputs struct {
	system   *ir.System
	ranks    map[string]int // of each parameter and input
	values   map[string]value
	types    map[string]ir.Type       // of each input
	files    map[*os.File]os.FileInfo // as each was when it was opened
	lent     map[string]bool          // the names whose Region was taken
	streamed bool                     // some value was read in Pieces
	feed     *Feed
	spools   []*os.File

	held         []item          // all that the files hold
	taken        map[string]item // what each name is read from
	encodingHint string          // about the files that are not UTF-8
}

// Open reads files of named arrays, then NAME=VALUE assignments. A later one overrides an earlier one.
func Open(sys *ir.System, files, assignments []string) (*Inputs, error) {
	return OpenWith(nil, sys, files, assignments)
}

// OpenWith is Open where the file Standard is a feed. With none, that is a new one on standard input.
func OpenWith(feed *Feed, sys *ir.System, files, assignments []string) (*Inputs, error) {
	in := newInputs(sys)
	in.feed = feed
	var faults []error
	for _, path := range files {
		faults = append(faults, in.addFile(path))
	}
	for _, assignment := range assignments {
		faults = append(faults, in.assign(assignment))
	}
	if err := errors.Join(faults...); err != nil {
		in.Close()
		return nil, err
	}
	return in, nil
}

func newInputs(sys *ir.System) *Inputs {
	in := &Inputs{
		system: sys, ranks: map[string]int{}, values: map[string]value{}, types: map[string]ir.Type{},
		files: map[*os.File]os.FileInfo{}, lent: map[string]bool{}, taken: map[string]item{},
	}
	for _, name := range sys.Params {
		in.ranks[name] = 0
	}
	for _, v := range sys.WithRole(ir.Input) {
		in.ranks[v.Name], in.types[v.Name] = v.Domain.Dims(), v.Type
	}
	return in
}

// Close releases the files that are still open.
func (in *Inputs) Close() {
	for file := range in.files {
		file.Close()
	}
	for _, file := range in.spools {
		region.Discard(file)
	}
}

// names returns the parameters, then the inputs.
func (in *Inputs) names() []string {
	names := slices.Clone(in.system.Params)
	for _, v := range in.system.WithRole(ir.Input) {
		names = append(names, v.Name)
	}
	return names
}

// match returns the position among a file's labels of each name that it holds. An input that is not there as spelt may
// be there in another letter case.
func (in *Inputs) match(labels []string) (map[string]int, error) {
	found := map[string]int{}
	for _, name := range in.names() {
		is := func(label string) bool { return label == name }
		if !slices.Contains(labels, name) && !slices.Contains(in.system.Params, name) {
			is = func(label string) bool {
				_, taken := in.ranks[label]
				return !taken && strings.EqualFold(label, name)
			}
		}
		if k := slices.IndexFunc(labels, is); k >= 0 {
			if slices.ContainsFunc(labels[k+1:], is) {
				return nil, fmt.Errorf("the name %s appears twice", name)
			}
			found[name] = k
		}
	}
	return found, nil
}

func extension(path string) string { return strings.ToLower(filepath.Ext(path)) }

func (in *Inputs) addFile(path string) error {
	if path == Standard {
		return in.addFeed()
	}
	switch extension(path) {
	case ".npz":
		file, size, err := in.open(path)
		if err != nil {
			return err
		}
		return in.addNPZ(path, file, size)
	case ".json":
		raw, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		text := decodeText(raw)
		in.encodingHint += encodingHint(path, io.NewSectionReader(bytes.NewReader(text), 0, int64(len(text))))
		return in.addJSON(path, text)
	case ".csv":
		text, err := in.openCSV(path)
		if err != nil {
			return err
		}
		return in.addCSV(path, text)
	case ".npy":
		return fmt.Errorf("%s holds one array and no name: give it as NAME=@%[1]s", path)
	}
	return fmt.Errorf("%s: an input file must end in .npz, .json or .csv", path)
}

func (in *Inputs) assign(assignment string) (err error) {
	name, text, _ := strings.Cut(assignment, "=")
	if _, known := in.ranks[name]; !known {
		return fmt.Errorf("%s has no parameter or input named %q; it takes: %s",
			in.system.Name, name, strings.Join(in.names(), ", "))
	}
	const origin = "the command line"
	delete(in.taken, name)
	switch text = strings.TrimSpace(text); {
	case strings.HasPrefix(text, "@"):
		in.values[name], err = in.fileValue(name, text[1:])
	case strings.HasPrefix(text, "["):
		in.values[name], err = jsonValue(origin, []byte(text))
	default:
		in.values[name] = textValue(origin, nil, []string{text}, func(int) string { return "" })
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

// fileValue reads a file that holds the one array name.
func (in *Inputs) fileValue(name, path string) (value, error) {
	if parts := labelledColumn.FindStringSubmatch(path); parts != nil {
		return in.columnValue(name, parts[1], parts[2])
	}
	switch extension(path) {
	case ".npy":
		file, size, err := in.open(path)
		if err != nil {
			return value{}, err
		}
		in.hold(path, []string{"its array"}, map[string]int{name: 0})
		open := func() (io.Reader, error) { return io.NewSectionReader(file, 0, size), nil }
		return in.npyValue(path, region.Region{File: file, Size: size}, open)
	case ".csv":
		text, err := in.openCSV(path)
		if err != nil {
			return value{}, err
		}
		return in.csvValue(name, path, text, name)
	}
	return value{}, fmt.Errorf("%s: a file after @ must end in .npy or .csv; give others with --input", path)
}

func (in *Inputs) open(path string) (file *os.File, size int64, err error) {
	if file, err = os.Open(path); err != nil {
		return nil, 0, err
	}
	info, err := file.Stat()
	if in.files[file] = info; err != nil {
		return nil, 0, err
	}
	return file, info.Size(), nil
}

// openCSV returns a file as UTF-8 with line feeds. That is the file itself, unless it must be converted or is a pipe.
func (in *Inputs) openCSV(path string) (*io.SectionReader, error) {
	file, size, err := in.open(path)
	if err != nil {
		return nil, err
	}
	return csvText(file, size)
}

func csvText(file *os.File, size int64) (*io.SectionReader, error) {
	head := make([]byte, min(size, 1<<16))
	if readAt(file, head, 0) == nil && bytes.Contains(head, []byte("\n")) && head[0] < 0xfe { // not UTF-16's mark
		mark := int64(len(head) - len(bytes.TrimPrefix(head, []byte("\ufeff"))))
		return io.NewSectionReader(file, mark, size-mark), nil
	}
	raw, err := io.ReadAll(file)
	return csvInMemory(raw), err
}

func csvInMemory(raw []byte) *io.SectionReader {
	text := decodeText(raw)
	if !bytes.Contains(text, []byte("\n")) {
		text = bytes.ReplaceAll(text, []byte("\r"), []byte("\n")) // Excel's "CSV (Macintosh)"
	}
	return io.NewSectionReader(bytes.NewReader(text), 0, int64(len(text)))
}

func decodeText(raw []byte) []byte {
	text, _, _ := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), raw) // bad bytes become U+FFFD
	return text
}

// Complete returns an error that names each input for which nothing was given.
func (in *Inputs) Complete() error {
	var faults []error
	for _, v := range in.system.WithRole(ir.Input) {
		if _, given := in.values[v.Name]; !given {
			faults = append(faults, Missing(v.Name))
		}
	}
	return errors.Join(faults...)
}

// Missing returns the error for an input that was not given.
func Missing(name string) error { return missingError(name) }

type missingError string

func (name missingError) Error() string {
	return fmt.Sprintf("the input %s is missing: give %[1]s=VALUE, or %[1]s=@FILE, "+
		"or an --input file that holds that name", string(name))
}

// Shape returns the shape of what was given for a name.
func (in *Inputs) Shape(name string) (shape []int, given bool) {
	v, given := in.values[name]
	return v.shape, given
}

// Array reads what was given for a name, in its own shape.
func (in *Inputs) Array(name string, t ir.Type) (eval.Array, error) {
	given := in.values[name]
	array, err := given.read(t)
	if err != nil {
		return array, given.fault(name, err)
	}
	array.Shape = given.shape
	return array, nil
}

// CheckShapes checks the shapes of the inputs that were given against the parameters.
func (in *Inputs) CheckShapes(params map[string]int64) error {
	_, err := in.Arrays(params, in.names()...)
	return err
}

// Arrays checks the shapes of the inputs that were given against the parameters, and reads all but some.
func (in *Inputs) Arrays(params map[string]int64, except ...string) (map[string]eval.Array, error) {
	arrays := map[string]eval.Array{}
	for _, v := range in.system.WithRole(ir.Input) {
		given, ok := in.values[v.Name]
		if !ok {
			continue
		}
		shape, err := eval.Shape(v, params)
		if err != nil {
			return nil, err
		}
		if !given.fits(shape) {
			return nil, fmt.Errorf("%s (from %s) has %s, but with %s it must have %s", v.Name, given.origin,
				DescribeShape(given.shape), FormatParams(in.system, params), DescribeShape(shape))
		}
		if slices.Contains(except, v.Name) {
			continue
		}
		array, err := in.Array(v.Name, v.Type)
		if err != nil {
			return nil, err
		}
		array.Shape = shape
		arrays[v.Name] = array
	}
	return arrays, nil
}

// shaped reports whether the value's shape is that of an array of a rank, and not just a count of its values.
func (v value) shaped(rank int) bool { return len(v.shape) == rank }

// unshaped reports whether the value can stand for an array of another rank: a column can, and so can an empty array,
// since JSON cannot spell the shape of one.
func (v value) unshaped() bool { return v.flat || Count(v.shape) == 0 }

func (v value) fits(shape []int) bool {
	if v.shaped(len(shape)) {
		return slices.Equal(v.shape, shape) || Count(v.shape) == 0 && Count(shape) == 0
	}
	return v.unshaped() && Count(v.shape) == Count(shape)
}

// Count returns the number of elements in an array of some shape.
func Count(shape []int) int {
	n := 1
	for _, extent := range shape {
		n *= extent
	}
	return n
}

// DescribeShape words a shape for a message, after "has".
func DescribeShape(shape []int) string {
	switch {
	case len(shape) == 0:
		return "a single value"
	case len(shape) == 1:
		return fmt.Sprintf("length %d", shape[0])
	}
	return "shape " + strings.ReplaceAll(strings.Trim(fmt.Sprint(shape), "[]"), " ", " x ")
}

// Position spells the place of element k in a row-major array, counting from 0, as "[2][0]".
func Position(shape []int, k int) string {
	position := ""
	for _, extent := range slices.Backward(shape) {
		position = fmt.Sprintf("[%d]%s", k%extent, position)
		k /= extent
	}
	return position
}
