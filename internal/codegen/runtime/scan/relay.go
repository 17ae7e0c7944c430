package scan

import "sync/atomic"

// relay is the threads that share some Blocks. Each predicts its block's carry from the summaries of those before it.
// A block is confirmed in order, and one that fails stops the threads and is taken up alone.
type relay[C, S comparable] struct {
	Blocks[C, S]
	team
	first     int
	start     C
	predicted [MaxLevels]baton[C]
	confirmed baton[C]
	failed    atomic.Int64 // the first block that the threads could not confirm
	stalls    atomic.Int64 // waits so long that some thread must have lost its core
}

// baton holds the carry into the block whose number its count has reached.
type baton[C comparable] struct {
	carry C
	progress
}

// share runs blocks on threads until one fails, and returns the next block and the carry into it. It also says whether
// threads had better not be tried again soon.
func (b *Blocks[C, S]) share(first int, carry C, threads int) (_ int, _ C, busy bool) {
	loan, detached := Hide(new(Loan)), *b
	defer loan.Return()
	if detached.Kernel = b.Kernel.Detach(loan); loan.refused {
		return first, carry, true
	}
	r := &relay[C, S]{Blocks: detached, first: first, start: carry}
	r.failed.Store(int64(b.count))
	r.confirmed.carry = carry
	r.confirmed.reach(first)
	for level := range b.Levels {
		r.predicted[level].carry = carry
		r.predicted[level].reach(first)
	}
	r.run(r.work, threads)
	next := int(min(r.failed.Load(), r.confirmed.count.Load()))
	return next, r.confirmed.carry, r.stalled(next)
}

func (r *relay[C, S]) stalled(block int) bool { return r.stalls.Load() > int64(2+(block-r.first)/16) }

func (r *relay[C, S]) work() {
	undo := new(Undo)
	// A block that is claimed is seen through, since later ones may be waiting for it.
	for r.failed.Load() == int64(r.count) && !r.stalled(int(r.confirmed.count.Load())) {
		block := r.first + r.claim()
		if block >= r.count {
			return
		}
		lo, hi := r.fetch(block, r.Way.Scattered || r.Way.Bursts)
		in, next := r.predict(block, lo, hi)
		r.Kernel.Keep(undo, lo, hi)
		out, total, ok := r.Kernel.Finish(Whole, lo, hi, in)

		r.await(&r.confirmed, block)
		if ok = ok && r.failed.Load() > int64(block); ok {
			out, ok = r.Kernel.Settle(lo, hi, total, r.confirmed.carry, out)
		}
		if ok = ok && (block == r.count-1 || r.Kernel.Agree(out, next)); ok {
			r.confirmed.carry = out
		} else {
			r.failed.CompareAndSwap(int64(r.count), int64(block))
		}
		r.confirmed.reach(block + 1)
		r.conclude(undo, lo, hi, ok)
	}
}

// predict returns the carries into and out of a block, and passes the second on.
func (r *relay[C, S]) predict(block, lo, hi int) (in, out C) {
	in, out = r.start, r.start
	for level := range r.Levels {
		baton := &r.predicted[level]
		if block == r.count-1 {
			r.await(baton, block)
			in = baton.carry
			continue
		}
		_, total, _ := r.Kernel.Finish(level, lo, hi, in)
		r.await(baton, block)
		in = baton.carry
		out = r.Kernel.Predict(level, lo, hi, total, in, out)
		baton.carry = out
		baton.reach(block + 1)
	}
	return in, out
}

func (r *relay[C, S]) await(baton *baton[C], block int) {
	if baton.await(block) {
		r.stalls.Add(1)
	}
}
