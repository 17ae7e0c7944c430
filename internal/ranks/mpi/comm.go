// Package mpi runs a generated plan on the ranks of an MPI job. It imports only the standard library, and reaches MPI
// through one file, which is built with the tag mpi.
package mpi

import (
	"encoding/binary"
	"slices"
)

// link is what a Comm needs of MPI. Messages from one rank to another arrive in order.
type link interface {
	post(to int, message []byte) // returns at once
	receive(from int) []byte
	drain() // waits until all that was posted has gone
	close()
}

// Comm is a group of ranks that make the same calls in the same order, one at a time.
type Comm struct {
	// Strip is how many rows of a pipeline a rank runs between messages. It must be the same on every rank. With 0,
	// each rank gets about 32 strips for every other rank.
	Strip int

	rank, size  int
	link        link
	traffic     Traffic
	temporaries map[*Array][]byte
}

// Traffic counts what one rank has sent.
type Traffic struct {
	Messages, Bytes int64
	InOrder         int64 // the scans whose summaries were not trusted, so that the true carry went from rank to rank
}

// Rank returns the number of this process, from 0.
func (c *Comm) Rank() int { return c.rank }

// Size returns the number of ranks.
func (c *Comm) Size() int { return c.size }

// Traffic returns the counts so far.
func (c *Comm) Traffic() Traffic { return c.traffic }

// Close frees the group, and ends MPI if Join started it. Every rank must call it.
func (c *Comm) Close() { c.link.close() }

// longest keeps the length of a message within a C int. One of just that length has a sequel.
const longest = 1 << 30

func (c *Comm) send(to int, message []byte) {
	for {
		part := message[:min(len(message), longest)]
		c.link.post(to, part)
		c.traffic.Messages++
		c.traffic.Bytes += int64(len(part))
		if message = message[len(part):]; len(part) < longest {
			return
		}
	}
}

func (c *Comm) receive(from int) []byte {
	message := c.link.receive(from)
	if len(message) == longest {
		return append(message, c.receive(from)...)
	}
	return message
}

// around returns the rank that is some places further round the ring.
func (c *Comm) around(places int) int { return (c.rank + places + c.size) % c.size }

// gather returns every rank's message, given their sizes, in log2(ranks) rounds by Bruck's algorithm.
func (c *Comm) gather(mine []byte, size func(rank int) int) [][]byte {
	known := [][]byte{mine} // of this rank and those that follow it
	for distance := 1; distance < c.size; distance *= 2 {
		count, wanted := min(distance, c.size-distance), 0
		if message := slices.Concat(known[:count]...); len(message) > 0 {
			c.send(c.around(-distance), message)
		}
		for k := range count {
			wanted += size(c.around(distance + k))
		}
		var message []byte
		if wanted > 0 {
			message = c.receive(c.around(distance))
		}
		for k := range count {
			length := size(c.around(distance + k))
			known, message = append(known, message[:length]), message[length:]
		}
	}
	return slices.Concat(known[c.size-c.rank:], known[:c.size-c.rank])
}

// least returns the least of the ranks' keys and the text that goes with it, in log2(ranks) rounds.
func (c *Comm) least(key int, text string) (int, string) {
	for distance := 1; distance < c.size; distance *= 2 {
		c.send(c.around(distance), append(binary.LittleEndian.AppendUint32(nil, uint32(key)), text...))
		message := c.receive(c.around(-distance))
		if other := int(int32(binary.LittleEndian.Uint32(message))); other < key {
			key, text = other, string(message[4:])
		}
	}
	return key, text
}
