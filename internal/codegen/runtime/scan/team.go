package scan

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// team runs one job on the calling goroutine and on workers that end with it. Each member claims tasks in order, and a
// task waits only for earlier ones, so the job ends however few members turn up.
type team struct {
	next    atomic.Int64
	members sync.WaitGroup
}

// claim returns the next task.
func (t *team) claim() int { return int(t.next.Add(1) - 1) }

// working counts the workers of all calls.
var working atomic.Int64

// run has up to that many threads call work.
func (t *team) run(work func(), threads int) {
	for helpers := threads - 1; helpers > 0 && enlist(); helpers-- {
		t.members.Add(1)
		go func() {
			work()
			working.Add(-1)
			t.members.Done()
		}()
	}
	work()
	t.members.Wait()
}

// enlist reserves a worker, unless there are already as many as the processors could run.
func enlist() bool {
	if working.Add(1) < int64(runtime.GOMAXPROCS(0)) {
		return true
	}
	working.Add(-1)
	return false
}

// progress is a count that one thread raises and others wait for.
type progress struct {
	count    atomic.Int64
	sleepers atomic.Int32
	mutex    sync.Mutex
	raised   sync.Cond
	_        [cacheLine]byte
}

// A wait is usually shorter than a sleep would be. One that is not means that the other thread has lost its core.
const spins = 1 << 17

// await returns once the count is reached, and reports whether it had to sleep.
func (p *progress) await(count int) (slept bool) {
	for range spins {
		if p.count.Load() >= int64(count) {
			return false
		}
	}
	p.mutex.Lock()
	if p.raised.L == nil {
		p.raised.L = &p.mutex
	}
	p.sleepers.Add(1)
	for p.count.Load() < int64(count) {
		p.raised.Wait()
	}
	p.sleepers.Add(-1)
	p.mutex.Unlock()
	return true
}

func (p *progress) reach(count int) {
	p.count.Store(int64(count))
	if p.sleepers.Load() > 0 {
		p.mutex.Lock()
		p.raised.Broadcast()
		p.mutex.Unlock()
	}
}
