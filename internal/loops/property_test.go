package loops_test

import (
	"errors"
	"flag"
	"fmt"
	"testing"

	"github.com/scandetect/scandetect/detect"
	"github.com/scandetect/scandetect/internal/loops"
	"github.com/scandetect/scandetect/internal/loops/internal/sample"
	"github.com/scandetect/scandetect/internal/schedule"
	"github.com/scandetect/scandetect/lang"
	"github.com/scandetect/scandetect/lang/eval"
)

var (
	programs  = flag.Uint64("programs", 20, "how many random programs to compare")
	firstSeed = flag.Uint64("seed", 0, "the seed of the first random program")
)

// TestRandomPrograms compares the model of each program with an interpreter, and checks the system as a .sys file.
func TestRandomPrograms(t *testing.T) {
	var compared, uncovered, refused int
	for seed := *firstSeed; seed < *firstSeed+*programs; seed++ {
		p := []func(uint64) *sample.Program{sample.New, sample.NewRich}[seed%2](seed)
		model, refusal := loops.Translate(p.Function)
		if refusal != nil {
			t.Logf("seed %d: %s", seed, refusal.Message)
			refused++
			continue
		}
		if err := compiles(model); err != nil {
			t.Errorf("seed %d: %v", seed, err)
		}
		for k, sizes := range [][2]int64{{0, 0}, {1, 0}, {0, 2}, {1, 1}, {2, 3}, {4, 1}, {5, 4}, {7, 7}} {
			switch err := compare(p, model, p.Arguments(sizes[0], sizes[1], uint64(k))); {
			case errors.Is(err, sample.ErrNotAssumed):
				uncovered++
			case err != nil:
				t.Errorf("seed %d, sizes %v: %v", seed, sizes, err)
			default:
				compared++
			}
		}
	}
	t.Logf("%d runs compared, %d not covered; %d programs refused", compared, uncovered, refused)
	if refused*3 > int(*programs) || uncovered*4 > compared {
		t.Error("too few programs are modelled")
	}
}

func compare(p *sample.Program, model *loops.Model, arguments sample.Data) error {
	want, fault := p.Interpret(arguments)
	got, err := sample.Evaluate(model, arguments)
	if _, faults := errors.AsType[*eval.Fault](err); faults && fault != nil {
		return nil
	} else if err != nil {
		return err
	} else if fault != nil {
		return fmt.Errorf("the model runs, but %w", fault)
	}
	return sample.Compare(got, want)
}

// compiles returns an error unless the system of a model prints as a valid .sys file, and can be put in loops.
func compiles(model *loops.Model) error {
	result, err := detect.Run(model.System, detect.Options{})
	if err != nil {
		return err
	}
	text, err := result.Source()
	if err != nil {
		return err
	}
	if _, err = lang.Parse("printed.sys", []byte(text)); err != nil {
		return err
	}
	_, err = schedule.New(result.System, schedule.Options{})
	return err
}
