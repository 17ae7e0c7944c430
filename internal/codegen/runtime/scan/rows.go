package scan

import "sync"

// Rows is a loop whose iterations are independent.
type Rows interface {
	Run(lo, hi int) Fault
	Detach(loan *Loan) Rows // as in Kernel
}

// Worthwhile reports whether a nest with these extents has the least points that repay threads.
func Worthwhile(least int, extents ...int) bool {
	cells := Cells(extents...)
	return (cells < 0 || cells >= least) && extents[0] > 1 && Threads() > 1
}

// firstFault keeps the fault of the earliest task, so that the error does not depend on timing. A restart wins.
type firstFault struct {
	mutex sync.Mutex
	task  int
	fault Fault
}

func (f *firstFault) note(task int, fault Fault) {
	if fault.None() {
		return
	}
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if f.fault.None() || task < f.task {
		f.task, f.fault = task, fault
	}
}

type rowsRun struct {
	team
	firstFault
	rows Rows
	span Span
	size int
}

// Several tasks for each thread even out rows of unequal length.
const tasksPerThread = 8

// Parallel shares the iterations of a span among threads.
func Parallel(rows Rows, span Span) Fault {
	loan, threads := Hide(new(Loan)), Threads()
	defer loan.Return()
	detached := rows.Detach(loan)
	if loan.refused {
		return rows.Run(span.Lo, span.Hi)
	}
	r := &rowsRun{rows: detached, span: span, size: span.roundUp(span.length() / (threads * tasksPerThread))}
	r.run(r.work, min(threads, span.Parts(r.size)))
	return r.fault
}

func (r *rowsRun) work() {
	for task := r.claim(); task < r.span.Parts(r.size); task = r.claim() {
		r.note(task, r.rows.Run(r.span.Part(task, r.size)))
	}
}
