package mpi

// Scans and reductions, after Kawabata, Taniguchi and Tsuda: each rank summarises its block, all exchange their
// summaries, and each finishes its block from the carry that those predict. Seams then test the predictions.

import (
	"slices"
)

// prediction is what the summaries say. All ranks reach the same verdicts.
type prediction struct {
	start, end []piece // the slots before this rank's summary, and after the last rank's
	safe       bool
}

func (s *stage) scan() error {
	replays := s.Replayed()
	if last := s.block(s.phase.Layout, s.ranks-1); s.ranks == 1 || last.Hi-last.Lo <= 2*Margin { // no other is shorter
		return s.pipeline(s.phase.Finish)
	}
	p := s.predict()
	if s.phase.Reduces && p.safe {
		if done, err := s.finishEnd(p, replays); done {
			return err
		}
	}
	return s.finish(p)
}

// ends returns the first Margin points of this rank's block, the last, and what a summary covers.
func (s *stage) ends() (head, tail, summarised Range) {
	summarised = s.mine
	if s.comm.rank == 0 {
		summarised.Lo += Margin
	}
	if s.comm.rank == s.ranks-1 {
		summarised.Hi -= Margin
	}
	head, tail = Range{s.mine.Lo, summarised.Lo}, Range{summarised.Hi, s.mine.Hi}
	if s.phase.Backward {
		head, tail = tail, head
	}
	return head, tail, summarised
}

func states(levels ...Level) (slots []int) {
	for _, level := range levels {
		for _, scan := range level.Scans {
			slots = append(slots, scan.State...)
		}
	}
	return slots
}

func (s *stage) predict() prediction {
	head, _, summarised := s.ends()
	if s.isFirst() {
		s.call(s.phase.Finish, head, Range{}) // an error here comes again when the block is finished
	}
	p := prediction{start: slices.Clone(s.cells), safe: true}
	for _, level := range s.phase.Levels {
		copy(s.cells, p.start)
		s.call(level.Summarise, summarised, Range{})
		s.exchange(level, &p)
	}
	p.end = slices.Clone(s.cells)
	return p
}

// exchange gives every rank every summary of a level, and the first rank's state, and applies them in order. Summaries
// are not combined, so one that is long cannot overflow.
func (s *stage) exchange(level Level, p *prediction) {
	state, length := states(level), s.lengths(level.Apply, Range{}, Range{})
	sent := func(rank int) []int {
		if rank == s.rankAt(0) {
			return slices.Concat(level.Summary, state)
		}
		return level.Summary
	}
	all := s.comm.gather(s.pack(sent(s.comm.rank)), func(rank int) (bytes int) {
		for _, slot := range sent(rank) {
			bytes += length(slot)
		}
		return bytes
	})
	for place := range s.ranks {
		s.unpack(sent(s.rankAt(place)), length, all[s.rankAt(place)])
		if place == s.place {
			for _, slot := range state {
				p.start[slot] = s.cells[slot]
			}
		}
		s.call(level.Apply, Range{}, Range{}) // it has nothing that can fault
		p.safe = p.safe && s.cells[level.Safe].data[0] != 0
	}
}

// finishEnd computes only the end of a reduction, unless some rank has doubts. The summary of the last level has run
// the earlier ones, so their seams can be tested.
func (s *stage) finishEnd(p prediction, replays int64) (done bool, err error) {
	earlier, doubt := s.phase.Levels[:len(s.phase.Levels)-1], 1
	s.sendCarry(states(earlier...))
	s.receiveCarry(states(earlier...), Range{})
	if s.Replayed() != replays || !s.isFirst() && !s.agrees(earlier, p.start) {
		doubt = 0
	}
	if doubt, _ = s.comm.least(doubt, ""); doubt == 0 {
		return false, nil
	}
	if _, tail, _ := s.ends(); s.isLast() {
		s.restore(states(s.phase.Levels...), p.end)
		err = s.call(s.phase.Finish, tail, Range{})
	}
	return true, err
}

// restore gives the carry the states that it once had.
func (s *stage) restore(state []int, from []piece) {
	for _, slot := range s.phase.Carry {
		s.cells[slot] = piece{}
	}
	for _, slot := range state {
		s.cells[slot] = from[slot]
	}
}

// finish runs the block from its predicted carry. From the first seam that fails, the true carry passes on in order.
func (s *stage) finish(p prediction) error {
	state := states(s.phase.Levels...)
	if s.restore(state, p.start); s.isFirst() {
		s.restore(nil, nil)
	}
	err := s.call(s.phase.Finish, s.mine, Range{})
	finished := slices.Clone(s.cells)
	s.sendCarry(state)
	s.receiveCarry(state, Range{})

	failed := s.ranks
	if !s.isFirst() && !s.agrees(s.phase.Levels, p.start) {
		failed = s.place
	}
	if failed, _ = s.comm.least(failed, ""); failed == s.ranks {
		return err
	}
	s.comm.traffic.InOrder++
	if s.place < failed {
		return err
	} else if s.place > failed {
		s.receiveCarry(state, Range{})
	}
	if s.agrees(s.phase.Levels, p.start) {
		copy(s.cells, finished)
	} else {
		s.restore(state, slices.Clone(s.cells))
		err = s.call(s.phase.Finish, s.mine, Range{})
	}
	s.sendCarry(state)
	return err
}
