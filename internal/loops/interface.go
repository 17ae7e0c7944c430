package loops

import (
	"errors"
	"slices"
)

// CheckInterface returns an error unless another model's system can run on whatever arguments suit m's.
func (m *Model) CheckInterface(other *Model) error {
	if err := m.System.CheckInterface(other.System); err != nil {
		return err
	}
	sameSizes := slices.EqualFunc(m.Parameters, other.Parameters, func(a, b Parameter) bool {
		return a.Name == b.Name && a.Dimension == b.Dimension && a.Formula == b.Formula && a.Defined == b.Defined &&
			(a.Argument == nil) == (b.Argument == nil) && (a.Argument == nil || a.Argument.Name == b.Argument.Name)
	})
	sameLayout := slices.EqualFunc(m.Bindings, other.Bindings, func(a, b Binding) bool {
		return a.Variable.Name == b.Variable.Name && a.Flat == b.Flat
	})
	if !sameSizes || !sameLayout {
		return errors.New("it takes its sizes or its arrays from the arguments in another way")
	}
	if !m.Assumed.SubsetOf(other.Assumed) || slices.ContainsFunc(other.Preconditions, func(p Precondition) bool {
		return !slices.ContainsFunc(m.Preconditions, func(q Precondition) bool { return p.Condition == q.Condition })
	}) {
		return errors.New("it assumes more of the arguments")
	}
	return nil
}
