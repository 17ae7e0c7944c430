package mpi

// The test that a rank started where the one before it ended.

import (
	"bytes"
	"cmp"
	"math"
)

// tolerance is how far a prediction may be from the true carry, as a share of it, by the bytes in a real.
var tolerance = map[int]float64{4: 0x1p-14, 8: 0x1p-36}

// agrees reports whether the carries in the slots are as predicted.
func (s *stage) agrees(levels []Level, predicted []piece) bool {
	for _, level := range levels {
		for _, scan := range level.Scans {
			if !scan.Rough && !s.scanAgrees(scan, predicted) {
				return false
			}
		}
	}
	return true
}

func (s *stage) scanAgrees(scan Scan, predicted []piece) bool {
	var apart, allowed float64
	for _, slot := range scan.State {
		size, reached := s.phase.Slots[slot].Size, s.cells[slot].data
		if !s.phase.Slots[slot].Real && !bytes.Equal(reached, predicted[slot].data) {
			return false
		}
		for at := 0; s.phase.Slots[slot].Real && at < len(reached); at += size {
			truth, guess := realAt(reached[at:], size), realAt(predicted[slot].data[at:], size)
			if !math.IsInf(truth, 0) && !math.IsNaN(truth) {
				allowed = max(allowed, tolerance[size]*math.Abs(truth))
			}
			if math.Float64bits(truth) == math.Float64bits(guess) || math.IsNaN(truth) && math.IsNaN(guess) {
				continue
			}
			if scan.Exact || !s.keepsDirection(scan, truth, guess) {
				return false
			}
			apart = max(apart, math.Abs(truth-guess))
		}
	}
	return apart <= allowed
}

// keepsDirection reports whether a running sum rises, falls or stays level across the seam as it does in its block.
// Its zeros must have the same sign.
func (s *stage) keepsDirection(scan Scan, truth, guess float64) bool {
	if scan.First == Loose || s.cells[scan.First].data == nil {
		return true
	}
	first := realAt(s.cells[scan.First].data, s.phase.Slots[scan.First].Size)
	return truth != guess && cmp.Compare(first, truth) == cmp.Compare(first, guess)
}

func realAt(raw []byte, size int) float64 {
	if size == 4 {
		return float64(View[float32](raw)[0])
	}
	return View[float64](raw)[0]
}
