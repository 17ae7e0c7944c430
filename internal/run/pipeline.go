package run

// The loop of a streamed run. Reading, computing and writing each take their own chunk at the same time.

import (
	"context"
	"maps"
	"slices"

	"github.com/scandetect/scandetect/internal/atomicfile"
	"github.com/scandetect/scandetect/internal/chunk"
	"github.com/scandetect/scandetect/internal/data"
	"github.com/scandetect/scandetect/lang/eval"
	"github.com/scandetect/scandetect/lang/ir"
)

type arrays = map[string]eval.Array

// slots is how many chunks are under way at most.
const slots = 4

// block is a chunk on its way.
type block struct {
	params map[string]int64 // with the steps
	room   arrays           // for each stream, enough for any chunk
	last   bool
	err    error
}

// pipeline runs the blocks of a cut.
type pipeline struct {
	*chunk.Cut
	params map[string]int64
	rows   int64 // in a chunk

	readers map[string]data.Reader
	feed    *data.Feed // gives the streams instead, and params has a length that is never reached

	compute  func(params map[string]int64, all arrays) error
	shared   arrays // all but the streams
	rooms    [slots]arrays
	written  []string // the outputs, in the order of the sink
	progress func(done, steps int64)
}

// layOut gives each array its place in some memory, and returns how much that takes. With none it only measures.
func (p *pipeline) layOut(memory []byte) (size int64, err error) {
	const alignment = 4096
	take := func(v *ir.Variable, shape []int) eval.Array {
		array, bytes := eval.Array{Type: v.Type, Shape: shape}, int64(data.Count(shape))*int64(v.Type.Bits()/8)
		if memory != nil {
			array.Data = memory[size:][:bytes:bytes]
		}
		size += (bytes/alignment + 1) * alignment
		return array
	}
	p.shared = arrays{}
	for k := range p.rooms {
		p.rooms[k] = arrays{}
	}
	for _, v := range slices.Concat(p.Block.WithRole(ir.Input), p.Block.WithRole(ir.Output)) {
		shape, err := eval.Shape(v, p.between(0, 0))
		if err != nil {
			return 0, err
		}
		if _, streamed := p.Streams[v.Name]; !streamed {
			p.shared[v.Name] = take(v, shape)
			continue
		}
		shape[0] = int(p.rows)
		for _, room := range p.rooms {
			room[v.Name] = take(v, shape)
		}
	}
	return size + alignment, nil
}

func (p *pipeline) between(lo, hi int64) map[string]int64 {
	params := maps.Clone(p.params)
	params[chunk.Lo], params[chunk.Hi] = lo, hi
	return params
}

// piece returns a block's part of a stream.
func (p *pipeline) piece(b block, name string) data.Piece {
	from, to := p.Span(name, b.params, b.params[chunk.Lo], b.params[chunk.Hi])
	array := b.room[name]
	array.Shape = append([]int{int(to - from)}, array.Shape[1:]...)
	array.Data = array.Data[:array.Len()*array.Type.Bits()/8]
	return data.Piece{Array: array, Before: from * int64(data.Count(array.Shape[1:]))}
}

// read fills the block that starts at a step.
func (p *pipeline) read(lo int64, room arrays) block {
	if p.feed != nil {
		if b, more := p.readFeed(lo, room); more {
			return b
		}
	}
	steps := p.Steps.Eval(nil, p.params)
	hi := min(lo+p.rows, steps)
	b := block{params: p.between(lo, hi), room: room, last: hi == steps}
	for _, v := range p.Source.WithRole(ir.Input) {
		if read := p.readers[v.Name]; read != nil && b.err == nil {
			piece := p.piece(b, v.Name)
			b.err = read(piece.Array, piece.Before)
		}
	}
	return b
}

// run passes every block to a sink. It leaves the true length in params.
func (p *pipeline) run(sink data.Sink) error {
	ctx, stop := context.WithCancel(sink.Interrupted())
	defer stop()
	free, filled, computed := make(chan arrays, slots), make(chan block, slots), make(chan block, slots)
	for _, room := range p.rooms {
		free <- room
	}
	// Nobody waits for the reader, which may be held up by a pipe for ever.
	go func() {
		for b := (block{}); !b.last && b.err == nil; filled <- b {
			select {
			case room := <-free:
				b = p.read(b.params[chunk.Hi], room)
			case <-ctx.Done():
				return
			}
		}
	}()
	go func() {
		defer close(computed)
		for b := (block{}); !b.last && b.err == nil; computed <- b {
			select {
			case b = <-filled:
			case <-ctx.Done():
				return
			}
			if b.err == nil {
				b.err = p.computeBlock(b)
			}
		}
	}()
	var err error
	for b := range computed {
		if err == nil {
			if err = b.err; err == nil {
				err = p.write(b, sink)
			}
		}
		if err != nil {
			stop()
		}
		free <- b.room
	}
	if sink.Interrupted().Err() != nil {
		return atomicfile.ErrInterrupted
	}
	return err
}

func (p *pipeline) computeBlock(b block) error {
	all := maps.Clone(p.shared)
	for name := range p.Streams {
		all[name] = p.piece(b, name).Array
	}
	err := p.compute(b.params, all)
	for _, c := range p.Carries {
		copy(all[c.Before.Name].Data, all[c.After.Name].Data)
	}
	return err
}

func (p *pipeline) write(b block, sink data.Sink) error {
	var pieces []data.Piece
	for _, name := range p.written {
		piece := data.Piece{Array: p.shared[name]}
		if _, streamed := p.Streams[name]; streamed {
			piece = p.piece(b, name)
		} else if !b.last {
			piece.Array.Data = nil
		}
		pieces = append(pieces, piece)
	}
	err := sink.Write(pieces)
	if p.progress != nil {
		p.progress(b.params[chunk.Hi], p.Steps.Eval(nil, b.params))
	}
	return err
}
