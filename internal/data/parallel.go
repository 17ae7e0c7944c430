package data

import (
	"cmp"
	"io"
	"runtime"
	"sync"

	"golang.org/x/sync/errgroup"
)

// inParallel does some jobs on all threads, and returns the error of the first that has one.
func inParallel(jobs int, do func(k int) error) error {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	faults := make([]error, jobs)
	for k := range jobs {
		group.Go(func() error {
			faults[k] = do(k)
			return nil
		})
	}
	group.Wait()
	return cmp.Or(faults...)
}

// itemsPerPiece keeps the text of a piece within the cache.
const itemsPerPiece = 1 << 13

// writeItems writes some items in order, while all threads spell those that come next.
func writeItems(w io.Writer, count int, spell func(text []byte, k int) []byte) error {
	pieces := (count + itemsPerPiece - 1) / itemsPerPiece
	slots := make([]chan []byte, min(pieces, 4*runtime.GOMAXPROCS(0)))
	var spelling sync.WaitGroup
	defer spelling.Wait() // after a failed write too, the caller is free to change the items
	fill := func(piece int, text []byte) {
		for k := piece * itemsPerPiece; k < min(count, (piece+1)*itemsPerPiece); k++ {
			text = spell(text, k)
		}
		slots[piece%len(slots)] <- text
	}
	for piece := range slots {
		slots[piece] = make(chan []byte, 1)
		spelling.Go(func() { fill(piece, nil) })
	}
	for piece := range pieces {
		text := <-slots[piece%len(slots)]
		if _, err := w.Write(text); err != nil {
			return err
		}
		if next := piece + len(slots); next < pieces {
			spelling.Go(func() { fill(next, text[:0]) })
		}
	}
	return nil
}
