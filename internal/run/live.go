package run

// Streaming from standard input as the rows arrive, before their number is known.

import (
	"fmt"
	"maps"
	"math/bits"
	"os"
	"slices"
	"strings"

	"github.com/scandetect/scandetect/internal/chunk"
	"github.com/scandetect/scandetect/internal/data"
	"github.com/scandetect/scandetect/lang/eval"
	"github.com/scandetect/scandetect/lang/ir"
)

// endless stands for the length until the input ends. It is within the limit of generated code.
const endless = 1 << (min(bits.UintSize, 50) - 5)

func streamedInputs(cut *chunk.Cut) []*ir.Variable {
	return slices.DeleteFunc(cut.Source.WithRole(ir.Input), func(v *ir.Variable) bool {
		_, streamed := cut.Streams[v.Name]
		return !streamed
	})
}

// follow returns standard input as a feed, and whether its rows can be taken as they come. They can if it alone holds
// the streams, and those fill its columns alike.
func (job Job) follow(cut *chunk.Cut) (*data.Feed, bool) {
	feed, streams := data.NewFeed(os.Stdin), streamedInputs(cut)
	if cut.NeedsLength != nil || len(streams) == 0 || !slices.Equal(job.Files, []string{data.Standard}) ||
		data.IsNumPy(job.Output) {
		return feed, false
	}
	var names []string
	for _, v := range streams {
		if names = append(names, v.Name); v.Domain.Dims() != streams[0].Domain.Dims() ||
			!cut.Source.Allowed(v.Domain).Equal(cut.Source.Allowed(streams[0].Domain)) {
			return feed, false
		}
	}
	if slices.ContainsFunc(job.Assignments, func(word string) bool {
		name, _, _ := strings.Cut(word, "=")
		return name == cut.Length || slices.Contains(names, name)
	}) {
		return feed, false
	}
	return feed, feed.Follow(cut.Source, names, cut.Length)
}

// liveCall is the call of a system whose streams and length are not among what was given.
func liveCall(cut *chunk.Cut, given *data.Inputs) (c call, err error) {
	for _, v := range cut.Source.WithRole(ir.Input) {
		if _, has := given.Shape(v.Name); !has && !slices.Contains(streamedInputs(cut), v) {
			return c, data.Missing(v.Name)
		}
	}
	params, err := given.Params()
	if err != nil {
		return c, err
	}
	params[cut.Length] = endless
	return callWith(cut.Source, given, params)
}

// readFeed fills the block that starts at a step, unless the feed has no more rows. At its end it sets the length.
func (p *pipeline) readFeed(lo int64, room arrays) (b block, more bool) {
	first := streamedInputs(p.Cut)[0]
	count, err := p.feed.Read(room)
	width := max(data.Count(room[first.Name].Shape[1:]), 1)
	hi := lo + int64(count/width)
	b = block{params: p.between(lo, hi), room: room, err: err}
	if err != nil || hi == lo+p.rows && count > 0 {
		return b, true
	}
	params := maps.Clone(p.params)
	params[p.Length] += hi - p.Streams[first.Name].Rows.Eval(nil, params)
	if b.err = eval.CheckParams(p.Source, params); count%width != 0 {
		b.err = fmt.Errorf("standard input ends within a row of %s, which has %d values", first.Name, width)
	}
	p.feed, p.params = nil, params
	return b, hi > lo || b.err != nil
}
