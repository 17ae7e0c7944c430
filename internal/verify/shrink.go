package verify

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/scandetect/scandetect/internal/data"
	"github.com/scandetect/scandetect/internal/driver"
	"github.com/scandetect/scandetect/internal/sample"
	"github.com/scandetect/scandetect/lang/eval"
	"github.com/scandetect/scandetect/lang/ir"
)

const (
	mostShrinks  = 400 // trials, of which each may take a second
	mostSpelling = 600 // bytes of arguments in a message
)

// Failure is a difference from plain evaluation, with the smallest arguments found to show it.
type Failure struct {
	Args       *driver.Arguments
	Difference error
}

func (f *Failure) Error() string { return f.Difference.Error() }

// Inputs returns the inputs, in order.
func (f *Failure) Inputs() (inputs []data.Named) {
	for _, v := range f.Args.System.WithRole(ir.Input) {
		inputs = append(inputs, data.Named{Name: v.Name, Array: f.Args.Inputs[v.Name]})
	}
	return inputs
}

// Spelling returns the inputs as JSON, if that is short enough to read.
func (f *Failure) Spelling() (string, bool) {
	var text strings.Builder
	err := data.WriteJSON(&text, f.Inputs())
	return strings.TrimSpace(text.String()), err == nil && text.Len() <= mostSpelling
}

// shrinker looks for smaller and plainer arguments that still fail.
type shrinker struct {
	Failure
	try    func(*driver.Arguments) error
	trials int
}

// shrink lowers each parameter, and then turns ever shorter runs of each input into zeros or ones.
func shrink(args *driver.Arguments, difference error, try func(*driver.Arguments) error) *Failure {
	s := &shrinker{Failure: Failure{args, difference}, try: try}
	for _, name := range args.System.Params {
		for step := s.Args.Params[name]; step > 0; step /= 2 {
			for s.lower(name, step, false) || s.lower(name, step, true) {
			}
		}
	}
	for length := s.longestInput(); length > 0; length /= 2 {
		for _, v := range args.System.WithRole(ir.Input) {
			for from := 0; from < s.Args.Inputs[v.Name].Len() && s.trials < mostShrinks; from += length {
				s.flatten(v.Name, from, length)
			}
		}
	}
	s.Difference = fmt.Errorf("with %s: %w", data.FormatParams(args.System, s.Args.Params), s.Difference)
	return &s.Failure
}

func (s *shrinker) longestInput() (cells int) {
	for _, array := range s.Args.Inputs {
		cells = max(cells, array.Len())
	}
	return cells
}

// adopt takes the arguments if they fail too.
func (s *shrinker) adopt(params map[string]int64, inputs map[string]eval.Array) bool {
	if s.trials++; s.trials > mostShrinks {
		return false
	}
	args := &driver.Arguments{System: s.Args.System, Params: params, Inputs: inputs}
	difference := s.try(args)
	if difference != nil {
		s.Failure = Failure{args, difference}
	}
	return difference != nil
}

// lower takes a step off a parameter, and keeps the start or the end of each input.
func (s *shrinker) lower(name string, step int64, keepEnd bool) bool {
	sys, params := s.Args.System, maps.Clone(s.Args.Params)
	params[name] -= step
	if params[name] < 0 || !maps.Equal(params, sample.NewSizer(sys).Near(params, 0)) {
		return false
	}
	inputs := map[string]eval.Array{}
	for _, v := range sys.WithRole(ir.Input) {
		shape, err := eval.Shape(v, params)
		if err != nil {
			return false
		}
		inputs[v.Name] = eval.NewArray(v.Type, shape)
		crop(inputs[v.Name].Data, s.Args.Inputs[v.Name].Data, shape, s.Args.Inputs[v.Name].Shape, keepEnd)
	}
	return s.adopt(params, inputs)
}

// crop copies a corner of an array into one of another shape.
func crop(to, from []byte, toShape, fromShape []int, keepEnd bool) {
	if len(toShape) == 0 || len(to) == 0 || len(from) == 0 {
		copy(to, from)
		return
	}
	rows, skipped := min(toShape[0], fromShape[0]), 0
	if keepEnd {
		skipped = fromShape[0] - rows
	}
	toRow, fromRow := len(to)/toShape[0], len(from)/fromShape[0]
	for row := range rows {
		crop(to[row*toRow:][:toRow], from[(skipped+row)*fromRow:][:fromRow], toShape[1:], fromShape[1:], keepEnd)
	}
}

// flatten fills a run of an input with zeros, or else ones.
func (s *shrinker) flatten(name string, from, length int) {
	old := s.Args.Inputs[name]
	one := ir.BoolValue(true)
	if old.Type != ir.Bool {
		one = ir.Number(old.Type, 1).Value
	}
	for _, value := range []ir.Value{0, one} {
		array := eval.NewArray(old.Type, slices.Clone(old.Shape))
		copy(array.Data, old.Data)
		for k := from; k < min(from+length, old.Len()); k++ {
			array.Set(k, value)
		}
		inputs := maps.Clone(s.Args.Inputs)
		inputs[name] = array
		if bytes.Equal(array.Data, old.Data) || s.adopt(s.Args.Params, inputs) {
			return
		}
	}
}
