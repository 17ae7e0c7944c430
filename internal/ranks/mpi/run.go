package mpi

// One call of a plan.

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
)

type run struct {
	comm *Comm
	grid
	arrays []piece
}

// Run computes a plan, given this rank's part of each input and each output. Every rank returns the same error.
func (p *Plan) Run(c *Comm, params []int, parts ...[]byte) error {
	defer c.link.drain()
	r := &run{comm: c, grid: grid{p, params, c.size}}
	if err := c.Agree(r.accept(parts)); err != nil {
		return err
	}
	r.addTemporaries()
	failed, err := r.phases(false)
	// Every rank computes the verdict from the same values, so all start again together.
	if p.Checked && r.arrays[p.Inputs+p.Outputs].data[0] == 0 {
		c.traffic.InOrder++
		failed, err = r.phases(true)
	}
	// An error in an earlier phase may be the cause of those in later ones.
	return c.agree(failed, err)
}

// phases runs them all even after an error, so that no rank is left waiting, and returns the first that failed.
func (r *run) phases(inOrder bool) (failed int, first error) {
	for k := range r.Phases {
		s := r.newStage(&r.Phases[k])
		var err error
		switch {
		case inOrder && s.phase.InOrder != nil:
			err = s.pipeline(s.phase.InOrder)
		case inOrder || s.phase.Levels == nil:
			err = s.pipeline(s.phase.Finish)
		default:
			err = s.scan()
		}
		if first == nil {
			failed, first = k, err
		}
	}
	return failed, first
}

// Agree returns on every rank the error of the lowest rank that has one.
func (c *Comm) Agree(err error) error { return c.agree(0, err) }

func (c *Comm) agree(precedence int, err error) error {
	key, text := math.MaxInt32, ""
	if err != nil {
		key, text = precedence*c.size+c.rank, err.Error()
	}
	if key, text = c.least(key, text); key == math.MaxInt32 {
		return nil
	}
	return fmt.Errorf("%s (on rank %d)", text, key%c.size)
}

// accept checks the arguments, and keeps the parts.
func (r *run) accept(parts [][]byte) error {
	if !r.matchesNeighbour() {
		return errors.New("the ranks were given different parameters or strips")
	} else if r.comm.Strip < 0 {
		return errors.New("the size of a strip is negative")
	} else if err := r.Check(r.params); err != nil {
		return err
	}
	for k, part := range parts {
		a, box := r.Arrays[k], r.held(k, r.comm.rank)
		if len(part) != box.Len()*a.Size {
			return fmt.Errorf("%s has %d elements, and this rank's part of it has %d", a.Name, len(part)/a.Size, box.Len())
		}
		// A block may have to be run again, so its inputs must last.
		other := slices.IndexFunc(parts[:k], func(b []byte) bool { return overlap(part, b) })
		if k >= r.Inputs && other >= 0 {
			return fmt.Errorf("%s overlaps %s", a.Name, r.Arrays[other].Name)
		}
		r.arrays = append(r.arrays, piece{box, part, a.Size})
	}
	return nil
}

func (r *run) matchesNeighbour() bool {
	if r.ranks == 1 {
		return true
	}
	var sizes []byte
	for _, size := range append(slices.Clip(r.params), r.comm.Strip) {
		sizes = binary.LittleEndian.AppendUint64(sizes, uint64(size))
	}
	r.comm.send(r.comm.around(1), sizes)
	return slices.Equal(sizes, r.comm.receive(r.comm.around(-1)))
}

// addTemporaries finds room for what one phase leaves for another, and keeps it for the next call.
func (r *run) addTemporaries() {
	if r.comm.temporaries == nil {
		r.comm.temporaries = map[*Array][]byte{}
	}
	for k := r.Inputs + r.Outputs; k < len(r.Arrays); k++ {
		a, box := &r.Arrays[k], r.own(k, r.comm.rank)
		if len(r.comm.temporaries[a]) != box.Len()*a.Size {
			r.comm.temporaries[a] = allocate(box.Len() * a.Size)
		}
		r.arrays = append(r.arrays, piece{box, r.comm.temporaries[a], a.Size})
	}
}
