package bench

// Checking and timing several functions on the same arguments.

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/scandetect/scandetect/internal/driver"
	"github.com/scandetect/scandetect/internal/verify"
	"github.com/scandetect/scandetect/lang/eval"
)

// Contestant is a function in a running driver.
type Contestant struct {
	Name     string
	Process  *driver.Process
	Function driver.Function
	Threads  int // 0 for all
}

// Pace says how long a race lasts. Each contestant runs for about a turn in each round. Short turns in rotation let a
// busy machine slow them all alike, and the best of many is the one that was least disturbed.
type Pace struct {
	Turn   time.Duration
	Rounds int           // at least
	Time   time.Duration // at least
	Behind float64       // if not 0, a contestant that takes this many times as long as the leader drops out
}

// Thorough is the pace for figures that are to be shown.
var Thorough = Pace{Turn: 4 * time.Millisecond, Rounds: 5, Time: 600 * time.Millisecond}

// Agree runs each contestant once, and checks that it agrees with the first, up to rounding in the regrouped outputs.
// It returns the blocks that each replayed.
func Agree(
	args *driver.Arguments, points float64, regrouped map[string]bool, contestants []Contestant,
) (replayed []int64, _ error) {
	var want map[string]eval.Array
	for k, c := range contestants {
		result, err := c.Process.Call(args, driver.Call{Function: c.Function, Threads: c.Threads})
		if err := cmp.Or(err, result.Fault); err != nil {
			return nil, fmt.Errorf("%s: %w", c.Name, err)
		}
		if k == 0 {
			want = result.Outputs
		} else if err := verify.CompareOutputs(args, result.Outputs, want, regrouped, points); err != nil {
			return nil, fmt.Errorf("%s differs from %s: %w", c.Name, contestants[0].Name, err)
		}
		replayed = append(replayed, result.Replayed)
	}
	return replayed, nil
}

// Time returns the nanoseconds of one call in each contestant's best turn.
func Time(args *driver.Arguments, contestants []Contestant, pace Pace) ([]float64, error) {
	const fairChance = 2 // whole turns, as the first may find its memory cold
	best := slices.Repeat([]float64{math.Inf(1)}, len(contestants))
	wholeTurns := make([]int, len(contestants))
	for round, start := 0, time.Now(); round < pace.Rounds || time.Since(start) < pace.Time; round++ {
		for k, c := range contestants {
			if pace.Behind > 0 && wholeTurns[k] >= fairChance && best[k] > pace.Behind*slices.Min(best) {
				continue
			}
			repeats := 1 + int(float64(pace.Turn)/best[k])
			if math.IsInf(best[k], 0) {
				repeats <<= min(4*round, 24) // a coarse clock has read 0 so far
			}
			result, err := c.Process.Call(args, driver.Call{Function: c.Function, Threads: c.Threads, Repeats: repeats})
			if err := cmp.Or(err, result.Fault); err != nil {
				return nil, fmt.Errorf("%s: %w", c.Name, err)
			}
			if result.Elapsed > 0 {
				best[k] = min(best[k], float64(result.Elapsed)/float64(repeats))
			}
			if result.Elapsed >= pace.Turn/2 {
				wholeTurns[k]++
			}
		}
	}
	return best, nil
}
