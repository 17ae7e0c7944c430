package tune

// The choices that there are for a system.

import (
	"slices"

	"github.com/scandetect/scandetect/internal/codegen"
	"github.com/scandetect/scandetect/internal/directive"
	"github.com/scandetect/scandetect/internal/load"
)

func (s *subject) directiveOn(subject directive.Subject) (directive.Directive, bool) {
	if k := slices.IndexFunc(s.directives, func(d directive.Directive) bool { return d.Subject == subject }); k >= 0 {
		return s.directives[k], true
	}
	return directive.Directive{}, false
}

// allows reports whether a choice settles every directive that needs measuring.
func (s *subject) allows(c Choice) bool {
	return !slices.ContainsFunc(s.directives,
		func(d directive.Directive) bool { return isMeasured(d) && c.value(d) == "" })
}

func crossed[T any](choices []Choice, values []T, with func(Choice, T) Choice) (all []Choice) {
	for _, choice := range choices {
		for _, value := range values {
			all = append(all, with(choice, value))
		}
	}
	return all
}

// families returns the choices of equations, way and vector width.
func (s *subject) families() []Choice {
	choices := []Choice{{}}
	for _, d := range s.directives {
		if isMeasured(d) && d.Subject != directive.Unroll {
			choices = crossed(choices, valuesOf(d), func(c Choice, value string) Choice { return c.with(d, value) })
		}
	}
	if _, directed := s.directiveOn(directive.Way); !directed {
		methods := append([]codegen.Method{""}, codegen.Methods...)
		choices = crossed(choices, methods, func(c Choice, method codegen.Method) Choice {
			c.Method = method
			return c
		})
	}
	if widestVector() < 512 {
		return choices
	}
	other := 256
	if s.machine.Over(codegen.DefaultTuning).VectorBits < 512 {
		other = 512
	}
	return crossed(choices, []int{0, other}, func(c Choice, bits int) Choice {
		c.VectorBits = bits
		return c
	})
}

// unrollings returns the values of Unroll for a family, and those of them to measure first.
func (s *subject) unrollings(family Choice) (all, samples []int) {
	d, directed := s.directiveOn(directive.Unroll)
	switch {
	case directed && isMeasured(d):
		all = load.Unrollings(d)
		samples = slices.DeleteFunc(slices.Clone(all), func(n int) bool { return !slices.Contains(d.Samples, n) })
		if len(samples) == 0 {
			samples = all
		}
		return all, samples
	case directed || family.Method == codegen.PlainLoop:
		return []int{0}, []int{0}
	}
	all = append([]int{0}, codegen.Unrollings...)
	return all, all
}

func unrolled(c Choice, n int) Choice {
	c.Unroll = n
	return c
}

// ways returns the default and then each family at all its unrollings, or only at the samples.
func (s *subject) ways(onlySamples bool) []Choice {
	choices := []Choice{{}}
	for _, family := range s.families() {
		values, samples := s.unrollings(family)
		if onlySamples {
			values = samples
		}
		choices = append(choices, crossed([]Choice{family}, values, unrolled)...)
	}
	return distinct(choices)
}

// withThresholds returns each choice with other thresholds for threads, blocks and tiles. Threads are either eager or
// reluctant, since it is the run layer that finds the size from which they pay.
func (s *subject) withThresholds(choices []Choice) []Choice {
	const eager = codegen.LeastShared
	usual := s.machine.Over(codegen.DefaultTuning)
	return crossed(choices, []codegen.Tuning{
		{MinShared: codegen.MostShared},
		{MinShared: eager},
		{MinShared: eager, BlockBytes: max(usual.BlockBytes/4, 1<<10)},
		{MinShared: eager, BlockBytes: min(usual.BlockBytes*4, 1<<30)},
		{MinShared: eager, Strip: max(usual.Strip/8, 1<<9)},
	}, func(c Choice, t codegen.Tuning) Choice {
		c.Tuning = t.Over(c.Tuning)
		return c
	})
}

func distinct(choices []Choice) (kept []Choice) {
	for _, choice := range choices {
		if !slices.Contains(kept, choice) {
			kept = append(kept, choice)
		}
	}
	return kept
}
