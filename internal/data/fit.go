package data

// Empty cells at the foot of a CSV column are either its end or missing values. The sizes decide.

import (
	"errors"
	"fmt"
	"maps"
	"slices"
)

// Fit calls bind, which checks the shapes of what was given, until it succeeds: first with each column ending at its
// last value, and then with as few as it needs going on to the last row. The last call of bind is on the shapes that
// stay. If none succeeds, the error is the first.
func (in *Inputs) Fit(bind func() error) error {
	first := bind()
	if _, missing := errors.AsType[missingError](first); missing {
		return fmt.Errorf("%w%s", first, in.encodingHint)
	} else if first == nil {
		return nil
	}
	ended := map[string]value{}
	short := slices.DeleteFunc(in.names(), func(name string) bool { return in.values[name].full == nil })
	slices.SortStableFunc(short, func(a, b string) int { return in.values[b].shape[0] - in.values[a].shape[0] })
	for k, name := range short {
		ended[name] = in.values[name]
		if in.values[name] = *ended[name].full; bind() != nil {
			continue
		}
		for _, other := range short[:k] {
			if in.values[other] = ended[other]; bind() != nil {
				in.values[other] = *ended[other].full
			}
		}
		return bind()
	}
	maps.Copy(in.values, ended)
	return first
}
