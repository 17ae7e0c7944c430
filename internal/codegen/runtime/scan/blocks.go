package scan

// Kernel is a stretch of a line that can run in blocks. C is its carry, and S the summaries of one block.
type Kernel[C, S comparable] interface {
	// Plain runs the points in order.
	Plain(lo, hi int, in C) C

	// Finish, at the level Whole, runs the points in vectors. It needs only the scans' part of the carry, and leaves the
	// reductions in the summaries. Settle then applies those, and both say whether the block can be trusted.
	//
	// At a lower level it gives only the summaries of the scans there, from the carry of the levels below. Predict sets
	// that level's part of out, and Agree compares the predicted parts of two carries.
	Finish(level, lo, hi int, in C) (out C, total S, ok bool)
	Settle(lo, hi int, total S, in, out C) (settled C, safe bool)
	Predict(level, lo, hi int, total S, in, out C) C
	Agree(a, b C) bool

	// Keep passes to scan.Keep whatever the points overwrite in place.
	Keep(undo *Undo, lo, hi int)

	// Fetch passes to scan.Touch the arrays that the points walk.
	Fetch(lo, hi int)

	// Detach returns a copy for other threads, whose arrays have gone through Lend.
	Detach(loan *Loan) Kernel[C, S]
}

// MaxLevels is the longest chain of scans whose blocks threads can share.
const MaxLevels = 6

// Whole is a level past that of any scan.
const Whole = 1 << 30

// Blocks runs a kernel over many blocks.
//
// The result is defined by one thread: each block in turn is finished and settled from the true carry, and redone
// plainly if it fails. Several threads reach the same bits, in a relay.
type Blocks[C, S comparable] struct {
	Kernel   Kernel[C, S]
	Way      Way
	Levels   int
	Backward bool

	lo, hi, count int
}

// Data that keeps failing should not keep paying for the attempt. Each failure in a row doubles a pause in the attempts.
const maxDoublings = 4

// Run returns the carry after the points from lo up to hi.
func (b *Blocks[C, S]) Run(lo, hi int, carry C) C {
	b.lo, b.hi, b.count = lo, hi, (hi-lo+b.Way.Size-1)/b.Way.Size
	failures, retry := 0, 0
	for block := 0; block < b.count; {
		threads := min(Threads(), b.count-block)
		if b.Way.repays((b.count-block)*b.Way.Size, threads) && failures == 0 && block >= retry {
			var busy bool
			if block, carry, busy = b.share(block, carry, threads); block == b.count {
				break
			}
			if busy {
				retry = block + busyBlocks
			}
		}
		if b.Way.OnlyShared {
			from, to := b.bounds(block)
			carry = b.Kernel.Plain(from, to, carry)
			block++
			continue
		}
		out, trusted := b.alone(block, carry)
		if trusted {
			carry, failures = out, 0
			block++
			continue
		}
		replays := 1 << min(failures, maxDoublings)
		for end := min(block+replays, b.count); block < end; block++ {
			from, to := b.bounds(block)
			carry = b.Kernel.Plain(from, to, carry)
			Replayed()
		}
		failures++
	}
	return carry
}

func (b *Blocks[C, S]) bounds(block int) (lo, hi int) {
	from, to := block*b.Way.Size, min((block+1)*b.Way.Size, b.hi-b.lo)
	if b.Backward {
		return b.hi - to, b.hi - from
	}
	return b.lo + from, b.lo + to
}

// fetch returns the bounds of a block, having brought it into the cache if that is asked for and it may not be there.
func (b *Blocks[C, S]) fetch(block int, asked bool) (lo, hi int) {
	if lo, hi = b.bounds(block); asked && b.hi-b.lo > b.Way.Cached {
		b.Kernel.Fetch(lo, hi)
	}
	return lo, hi
}

func (b *Blocks[C, S]) alone(block int, in C) (out C, trusted bool) {
	lo, hi := b.fetch(block, b.Way.Scattered)
	undo := Hide(new(Undo))
	b.Kernel.Keep(undo, lo, hi)
	out, total, ok := b.Kernel.Finish(Whole, lo, hi, in)
	out, safe := b.Kernel.Settle(lo, hi, total, in, out)
	trusted = ok && safe
	b.conclude(undo, lo, hi, trusted)
	return out, trusted
}

func (b *Blocks[C, S]) conclude(undo *Undo, lo, hi int, ok bool) {
	if !ok {
		undo.Rewind()
		b.Kernel.Keep(undo, lo, hi)
	}
	undo.Release()
}

// On a busy machine, threads that wait for each other at every block are slower than one. It then takes this many
// blocks alone before they try again.
const busyBlocks = 256

// None is the carry of a line that has none, or the summaries of a kernel that needs none.
type None struct{}
