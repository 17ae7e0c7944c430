package gen

import (
	"errors"
	"fmt"

	"github.com/scandetect/scandetect/internal/chunk"
	"github.com/scandetect/scandetect/internal/codegen"
	"github.com/scandetect/scandetect/internal/compiler"
	"github.com/scandetect/scandetect/internal/schedule"
)

// Streams says what sort of stream type a system gets.
type Streams string

// The sorts.
const (
	NoStreams    Streams = "none"
	PlainStreams Streams = "plain" // the plain loop, wherever a system can have one
	FastStreams  Streams = "fast"  // vectors and threads; a system that can have none is an error
)

// With returns the generator of stream types under some options.
func (s Streams) With(compile compiler.Options) Extra {
	return func(program *compiler.Program, options codegen.Options) (*codegen.Package, error) {
		if s == NoStreams {
			return nil, nil
		}
		generated, err := s.generate(program, compile, options)
		if s == PlainStreams && (chunk.IsRefusal(err) || errors.Is(err, schedule.ErrNoOrder)) {
			return nil, nil
		}
		return generated, err
	}
}

func (s Streams) generate(
	program *compiler.Program, compile compiler.Options, options codegen.Options,
) (*codegen.Package, error) {
	cut, err := chunk.New(program.Source)
	if err == nil && cut.Backward {
		err = &chunk.Refusal{Reason: "it runs backwards, so it needs the end of its data first"}
	}
	if err != nil {
		return nil, chunk.Explain(program.Source, err)
	}
	if s == PlainStreams {
		compile.Strict, options.Tuning.Method = true, codegen.PlainLoop
		compile.Disable = append([]string{"tile", "threads"}, compile.Disable...)
	}
	block, err := compiler.CompileBlock(cut, compile)
	if err != nil {
		return nil, fmt.Errorf("%s: its stream: %w", program.Source.File, err)
	}
	return compiler.GenerateStream(cut, block, options)
}
