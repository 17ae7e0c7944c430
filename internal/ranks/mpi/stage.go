package mpi

// One rank's share of one phase: calling kernels, and passing the carry on.

import (
	"cmp"
	"slices"
)

type stage struct {
	*run
	phase *Phase
	mine  Range
	place int     // of this rank, in the order that the carry takes
	cells []piece // of each slot
}

func (r *run) newStage(phase *Phase) *stage {
	s := &stage{run: r, phase: phase, mine: r.block(phase.Layout, r.comm.rank), cells: make([]piece, len(phase.Slots))}
	s.place = s.rankAt(r.comm.rank)
	for k, slot := range phase.Slots {
		if slot.Wanted != nil {
			s.cells[k] = r.fetch(phase, slot)
		} else if slot.Array != Loose {
			s.cells[k] = r.arrays[slot.Array]
		}
	}
	return s
}

// rankAt returns the rank at a place, or the place of a rank.
func (s *stage) rankAt(place int) int {
	if s.phase.Backward {
		return s.ranks - 1 - place
	}
	return place
}

func (s *stage) isFirst() bool { return s.place == 0 }
func (s *stage) isLast() bool  { return s.place == s.ranks-1 }

// call runs a kernel. Each of its loose outputs is a new slice, so those that were in their slots can be kept.
func (s *stage) call(kernel *Kernel, block, strip Range) error {
	p := s.at(block, strip)
	var arguments [][]byte
	var afterwards []func()
	for k, argument := range slices.Concat(kernel.Inputs, kernel.Outputs) {
		slot, box, written := s.phase.Slots[argument.Slot], argument.Box(p), k >= len(kernel.Inputs)
		cells := s.cells[argument.Slot]
		if slot.Array != Loose {
			whole, copied := cells, false
			if cells, copied = whole.view(box); copied && written {
				afterwards = append(afterwards, func() { whole.take(cells) })
			}
		} else if written || cells.data == nil {
			if cells = newPiece(box, slot.Size); written {
				afterwards = append(afterwards, func() { s.cells[argument.Slot] = cells })
			}
		}
		arguments = append(arguments, cells.data)
	}
	err := kernel.Call(p, arguments)
	for _, keep := range afterwards {
		keep()
	}
	return err
}

// pack returns some loose slots as one message.
func (s *stage) pack(slots []int) (message []byte) {
	for _, slot := range slots {
		message = append(message, s.cells[slot].data...)
	}
	return message
}

// unpack fills some loose slots from a message, given the length of each, and returns the rest of it.
func (s *stage) unpack(slots []int, length func(slot int) int, message []byte) []byte {
	for _, slot := range slots {
		s.cells[slot].data = allocate(length(slot))
		message = message[copy(s.cells[slot].data, message):]
	}
	return message
}

// lengths returns the bytes that a kernel takes of each slot that it reads.
func (s *stage) lengths(kernel *Kernel, block, strip Range) func(slot int) int {
	return func(slot int) int {
		k := slices.IndexFunc(kernel.Inputs, func(a Argument) bool { return a.Slot == slot })
		return kernel.Inputs[k].Box(s.at(block, strip)).Len() * s.phase.Slots[slot].Size
	}
}

func (s *stage) sendCarry(slots []int) {
	if len(slots) > 0 && !s.isLast() {
		s.comm.send(s.rankAt(s.place+1), s.pack(slots))
	}
}

// receiveCarry fills slots from the rank before, or with zeros that no equation reads if there is none.
func (s *stage) receiveCarry(slots []int, strip Range) {
	var message []byte
	if len(slots) > 0 && !s.isFirst() {
		message = s.comm.receive(s.rankAt(s.place - 1))
	}
	s.unpack(slots, s.lengths(s.phase.Finish, s.mine, strip), message)
}

// pipeline runs the block a strip at a time, each from the true carry. A rank starts on the next strip while the
// carry of the last is on its way.
func (s *stage) pipeline(kernel *Kernel) (first error) {
	all := s.extent(s.phase.Strips)
	rows := s.stripRows(all.Hi - all.Lo)
	for done := 0; done == 0 || done < all.Hi-all.Lo; done += rows {
		strip := Range{all.Lo + done, min(all.Lo+done+rows, all.Hi)}
		if s.phase.StripsBackward {
			strip = Range{max(all.Hi-done-rows, all.Lo), all.Hi - done}
		}
		s.receiveCarry(s.phase.Carry, strip)
		// An empty block passes on the carry that it was given.
		if (s.phase.Layout == Whole || s.mine.Lo < s.mine.Hi) && (s.phase.Strips == nil || strip.Lo < strip.Hi) {
			first = cmp.Or(first, s.call(kernel, s.mine, strip))
		}
		s.sendCarry(s.phase.Carry)
	}
	return first
}

// stripRows returns the size of a strip. Filling the pipeline takes one strip for each further rank.
func (s *stage) stripRows(rows int) int {
	const stripsPerRank, gang = 32, 64
	switch {
	case s.comm.Strip > 0:
		return min(s.comm.Strip, max(rows, 1))
	case s.ranks == 1:
		return max(rows, 1)
	}
	// The last row of a strip also writes the carry, so it runs apart from the gangs.
	return (rows/(stripsPerRank*(s.ranks-1))/gang+1)*gang + 1
}
