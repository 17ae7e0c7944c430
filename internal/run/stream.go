package run

// Setting up a run that takes its data a chunk at a time.

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/scandetect/scandetect/internal/chunk"
	"github.com/scandetect/scandetect/internal/compiler"
	"github.com/scandetect/scandetect/internal/data"
	"github.com/scandetect/scandetect/internal/driver"
	"github.com/scandetect/scandetect/internal/load"
	"github.com/scandetect/scandetect/internal/memory"
	"github.com/scandetect/scandetect/internal/schedule"
	"github.com/scandetect/scandetect/lang/eval"
	"github.com/scandetect/scandetect/lang/ir"
)

// chunkBytes is the size of a chunk when none is asked for. It stays in the cache from reading to writing.
const chunkBytes = 2 << 20

func cutOf(sys *ir.System) (*chunk.Cut, error) {
	cut, err := chunk.New(sys)
	if err != nil {
		return nil, chunk.Explain(sys, err)
	}
	return cut, nil
}

// streamInstead streams a run that was too large for the memory, or adds to that error why it cannot.
func (job Job) streamInstead(
	tooLarge error, source *load.Source, c call, given *data.Inputs,
) ([]data.Named, error) {
	cut, err := cutOf(source.System)
	if err != nil {
		return nil, errors.Join(tooLarge, err)
	} else if job.Output == "" && len(cut.Streams) > len(streamedInputs(cut)) {
		return nil, fmt.Errorf("%w; give --output FILE to stream it", tooLarge)
	}
	return job.stream(source, cut, c, given, nil)
}

// stream is Run for a cut. The feed is nil unless it gives the streams.
func (job Job) stream(
	source *load.Source, cut *chunk.Cut, c call, given *data.Inputs, feed *data.Feed,
) ([]data.Named, error) {
	p := &pipeline{Cut: cut, params: c.params, feed: feed}
	if p.progress = job.Progress; feed != nil && job.Progress != nil {
		p.progress = func(done, _ int64) { job.Progress(done, 0) }
	}
	if err := p.chooseRows(job.Chunk); err != nil {
		return nil, err
	}
	size, err := p.layOut(nil)
	if err != nil {
		return nil, err
	}
	whole, err := p.openInputs(c, given, size)
	if err != nil {
		return nil, err
	}
	sink, err := job.openSink(p, c)
	if err != nil {
		return nil, err
	}
	defer sink.Discard()
	memory, stop, err := job.startEngine(source, p, size)
	if err != nil {
		return nil, err
	}
	defer stop()
	if _, err := p.layOut(memory); err != nil {
		return nil, err
	}
	for name, array := range p.shared {
		copy(array.Data, whole[name].Data)
	}
	if err = p.run(sink); err != nil {
		return nil, locate(err, cut.Source, source.Text)
	} else if err := given.Verify(); err != nil {
		return nil, err
	}
	layout, err := p.outputs()
	if err != nil {
		return nil, err
	}
	kept, err := sink.Finish(layout)
	if kept == nil || err != nil {
		return nil, err
	}
	results := arrays{}
	for _, output := range kept {
		results[output.Name] = output.Array
	}
	return job.deliver(c, results)
}

// chooseRows takes the rows that were asked for, or else enough for chunkBytes and to repay passing on the carry.
func (p *pipeline) chooseRows(asked int64) error {
	var row, carry int64
	for _, v := range slices.Concat(p.Block.WithRole(ir.Input), p.Block.WithRole(ir.Output)) {
		shape, err := eval.Shape(v, p.between(0, 0))
		if err != nil {
			return err
		}
		if _, streamed := p.Streams[v.Name]; streamed {
			row += int64(data.Count(shape[1:]) * v.Type.Bits() / 8)
		} else {
			carry += int64(data.Count(shape) * v.Type.Bits() / 8)
		}
	}
	const leastRow = 8 // for the temporaries of a system with no streams
	p.rows = max(min(cmp.Or(asked, max(chunkBytes, carry)/max(row, leastRow)), p.Steps.Eval(nil, p.params)), 1)
	return memory.Check(float64(p.rows) * float64(row) * slots)
}

// openInputs gives each stream a reader, and returns the inputs that are held whole beside some other bytes.
func (p *pipeline) openInputs(c call, given *data.Inputs, others int64) (arrays, error) {
	p.readers = map[string]data.Reader{}
	held, inPieces := float64(others), []string(nil)
	for _, v := range streamedInputs(p.Cut) {
		if name := c.wholeInputs[v.Name]; p.feed != nil || given.InPieces(name) {
			inPieces = append(inPieces, v.Name)
		} else if shape, err := eval.Shape(v, p.params); err == nil {
			held += float64(data.Count(shape) * v.Type.Bits() / 8)
		}
	}
	if err := memory.Check(held); err != nil {
		return nil, err
	}
	whole, err := c.inputs(inPieces...)
	if err != nil || p.feed != nil {
		return whole, err
	}
	for _, v := range streamedInputs(p.Cut) {
		if array, isHeld := whole[v.Name]; isHeld {
			p.readers[v.Name] = data.InMemory(array)
		} else if p.readers[v.Name], err = given.Pieces(c.wholeInputs[v.Name], v.Type, p.Backward); err != nil {
			return nil, err
		}
	}
	return whole, nil
}

// outputs returns those of the system, with no data. While the length is unknown, they have no rows.
func (p *pipeline) outputs() (outputs []data.Named, _ error) {
	for _, v := range p.Source.WithRole(ir.Output) {
		shape, err := eval.Shape(v, p.params)
		if err != nil {
			return nil, err
		} else if _, streamed := p.Streams[v.Name]; streamed && p.feed != nil {
			shape[0] = 0
		}
		outputs = append(outputs, data.Named{Name: v.Name, Array: eval.Array{Type: v.Type, Shape: shape}})
	}
	return outputs, nil
}

// openSink writes straight to the output file where it can, and otherwise keeps the outputs until the end.
func (job Job) openSink(p *pipeline, c call) (data.Sink, error) {
	own, err := p.outputs()
	if err != nil {
		return nil, err
	}
	layout, names := c.wholeOutputs()
	direct := len(own) > 0 && len(names) > 0
	inRows := !p.Backward && !slices.ContainsFunc(own, func(output data.Named) bool {
		_, streamed := p.Streams[output.Name]
		return !streamed || data.Count(output.Array.Shape[1:]) != data.Count(own[0].Array.Shape[1:])
	})
	switch {
	case direct && data.IsNumPy(job.Output):
		p.written = names
		return data.NewNumPySink(job.Output, layout)
	case direct && data.IsCSV(job.Output) && inRows:
		p.written = names
		return data.NewRowSink(job.Output, layout)
	}
	for _, output := range own {
		p.written = append(p.written, output.Name)
	}
	return data.NewSpoolSink(own)
}

// startEngine sets how a pipeline computes, and returns memory for its arrays.
func (job Job) startEngine(source *load.Source, p *pipeline, size int64) (memory []byte, stop func(), err error) {
	var program *compiler.Program
	if !job.Evaluate {
		program, err = compiler.CompileBlock(p.Cut, job.Options)
		if err != nil && !errors.Is(err, schedule.ErrNoOrder) {
			return nil, nil, err
		}
	}
	fullest := p.between(0, min(p.rows, p.Steps.Eval(nil, p.params)))
	if program == nil {
		if err := eval.CheckFits(p.Block, fullest); err != nil {
			return nil, nil, err
		}
		p.compute = p.evaluate
		return eval.NewArray(ir.Uint8, []int{int(size)}).Data, func() {}, nil
	}
	if err := driver.CheckMemory(program, fullest, 1); err != nil {
		return nil, nil, err
	}
	binary, err := job.build(source, program)
	if err != nil {
		return nil, nil, err
	}
	shared, err := driver.StartShared(binary, size)
	if err != nil {
		return nil, nil, err
	}
	p.compute = func(params map[string]int64, all arrays) error { return shared.Call(p.Block, params, all) }
	return shared.Memory, shared.Close, nil
}

func (p *pipeline) evaluate(params map[string]int64, all arrays) error {
	outputs, err := eval.Run(p.Block, params, all)
	for name, output := range outputs {
		copy(all[name].Data, output.Data)
	}
	return err
}
