package verify

import (
	"github.com/scandetect/scandetect/internal/driver"
	"github.com/scandetect/scandetect/lang/eval"
	"github.com/scandetect/scandetect/lang/ir"
)

// Accuracy is the largest error in a regrouped output, as a share of the largest magnitude in it.
type Accuracy struct {
	Output    string
	Plain     float64   // of plain evaluation
	Generated []float64 // on each back end
}

// measure compares a variant's regrouped outputs, and plain evaluation's, with a precise evaluation.
func (rig *Rig) measure(reference *Reference, variant Variant) ([]Accuracy, error) {
	var measured []Accuracy
	for _, v := range reference.args.System.WithRole(ir.Output) {
		if reference.Fault != nil || !variant.Regrouped[v.Name] {
			continue
		}
		precise, err := reference.precise()
		if err != nil {
			return nil, err
		}
		plain := reference.values[v.Name]
		scale := Magnitude(plain)
		accuracy := Accuracy{Output: v.Name, Plain: precise.distance(v.Name, plain) / scale}
		for _, process := range rig.processes {
			result, err := process.Call(reference.args, driver.Call{Function: variant.Function})
			if err != nil {
				return nil, err
			}
			accuracy.Generated = append(accuracy.Generated, precise.distance(v.Name, result.Outputs[v.Name])/scale)
		}
		measured = append(measured, accuracy)
	}
	return measured, nil
}

// Doubts returns, for each output of reals, how far the errors of plain evaluation may put it from a result that is as
// good, as a share of its largest magnitude. It leaves out those that have none, being all zero or not finite.
func Doubts(args *driver.Arguments) (map[string]float64, error) {
	precise, err := evaluatePrecisely(args)
	if err != nil {
		return nil, err
	}
	doubts := map[string]float64{}
	for _, v := range args.System.WithRole(ir.Output) {
		if scale := Magnitude(precise.values[v.Name]); scale > Magnitude(eval.NewArray(v.Type, nil)) {
			doubts[v.Name] = precise.doubt(v.Name) / scale
		}
	}
	return doubts, nil
}
