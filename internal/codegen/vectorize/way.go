package vectorize

import "github.com/scandetect/scandetect/internal/codegen/lir"

// Way is a way of running a line. Each has a file of its own, in which it adds itself to Ways.
type Way interface {
	Traits() Traits

	// Sizes returns the numbers of vectors in a turn that are worth trying, the least first. There are none if the way
	// does not suit the body.
	Sizes(b *Body, target lir.Target) []int

	// begin lays out the lanes, and sets the kernel's step.
	begin(k *kernel, p Plan) runner
}

// runner builds one of a way's loops.
type runner interface {
	name() string        // for a reader
	finish()             // computes a block
	summarise(level int) // gives only the summaries of the scans at one level
}

// Ways lists them all.
var Ways []Way

// Traits is what the choice among ways, and the runtime, must know of one.
type Traits struct {
	Method   string // as a tuning asks for it
	Long     bool   // a turn takes hundreds of points, so short lines need another way beside it
	Scatters bool   // its lanes walk stretches along which a processor does not fetch ahead
	Mixes    bool   // its lanes have several widths
}

// Plan is a way of running on one back end.
type Plan struct {
	Way     Way
	Target  lir.Target
	Vectors int

	// Eager spends operations and registers to shorten the chains that are carried from turn to turn.
	Eager bool
}

// Loop is a plan that has been built.
type Loop struct {
	Code       *lir.Kernel
	Plan       Plan
	Name       string // of the way, for a reader
	Points     int    // the range must be a whole number of these; in passes, a turn takes several times as many
	Summarises bool   // it stores nothing
}

// InPasses reports whether it takes a strip of turns through one pass after another, and so stores in bursts.
func (l *Loop) InPasses() bool { return l.Code.Step > l.Points }

// Finish builds the loop that computes a block.
func (b *Body) Finish(p Plan) *Loop { return b.build(p, true, runner.finish) }

// Summarise builds the loop that gives only the summaries of the scans at one level.
func (b *Body) Summarise(p Plan, level int) *Loop {
	loop := b.build(p, true, func(r runner) { r.summarise(level) })
	loop.Summarises = true
	return loop
}

// roller is a way that can write some of its loops with less code, for the same work.
type roller interface {
	rolled(l *Loop) (_ Way, can bool)
}

// Roll rebuilds a loop with less code, if its way can.
func (b *Body) Roll(l *Loop, level int) {
	p, can := l.Plan, false
	if r, isRoller := p.Way.(roller); isRoller {
		p.Way, can = r.rolled(l)
	}
	if can && l.Summarises {
		*l = *b.Summarise(p, level)
	} else if can {
		*l = *b.Finish(p)
	}
}

// AsWritten builds the plain loop, to price it.
func (b *Body) AsWritten() *Loop {
	plain := *b
	plain.chain = chain{LaneBits: b.LaneBits}
	return plain.build(Plan{Way: inLanes{}, Target: lir.Portable, Vectors: 1}, false, runner.finish)
}

func (b *Body) build(p Plan, approximates bool, build func(runner)) *Loop {
	k := newKernel(b, p.Target, b.LaneBits, b.Line.Backward)
	k.approximates = approximates
	r := p.Way.begin(k, p)
	loop := &Loop{Plan: p, Name: r.name(), Points: k.b.Step}
	build(r)
	loop.Code = k.b.Built()
	return loop
}
