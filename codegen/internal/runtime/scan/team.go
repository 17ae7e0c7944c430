package scan

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// team runs one job on the calling goroutine and on any idle workers. Each member claims tasks in order, and a task
// waits only for earlier ones, so the job ends however few members turn up.
type team struct {
	next    atomic.Int64
	members sync.WaitGroup
}

// member is the loop that each thread of a team runs.
type member interface {
	work()
	leave()
}

func (t *team) leave() { t.members.Done() }

// claim returns the next task.
func (t *team) claim() int { return int(t.next.Add(1) - 1) }

// The workers are shared by all calls, and sleep on the channel between jobs.
var (
	jobs          = make(chan member, 1024)
	started, idle atomic.Int64
)

func (t *team) run(job member, threads int) {
	t.next.Store(0)
	for helpers := threads - 1; helpers > 0 && enlist(); helpers-- {
		t.members.Add(1)
		jobs <- job
	}
	job.work()
	t.members.Wait()
}

// enlist reserves an idle worker, or starts one if there are fewer than the processors could run.
func enlist() bool {
	if idle.Add(-1) >= 0 {
		return true
	}
	idle.Add(1)
	if started.Add(1) >= int64(runtime.GOMAXPROCS(0)) {
		started.Add(-1)
		return false
	}
	go func() {
		for job := range jobs {
			job.work()
			idle.Add(1)
			job.leave()
		}
	}()
	return true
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
