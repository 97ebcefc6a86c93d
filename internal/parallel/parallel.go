// Package parallel spreads a loop over all cores.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// minimum is the shortest loop that gains more from other cores than waking them costs.
const minimum = 8

// For calls do for each i in [0, n), and returns the error of the lowest i that
// failed, so the outcome does not depend on timing. After a failure it starts no
// further call. A panic in do is raised again in the caller, who can recover it.
func For(n int, do func(i int) error) error {
	l := loop{n: n, do: do, failedAt: n}
	var helpers sync.WaitGroup
	if n >= minimum {
		for range min(n, runtime.GOMAXPROCS(0)) - 1 {
			helpers.Go(l.work)
		}
	}
	l.work()
	helpers.Wait()
	if l.panicked != nil {
		panic(l.panicked)
	}
	return l.err
}

type loop struct {
	n    int
	do   func(int) error
	next atomic.Int64

	mu       sync.Mutex
	failedAt int
	err      error
	panicked any
}

func (l *loop) work() {
	defer func() {
		if value := recover(); value != nil {
			l.stop(func() { l.panicked = value })
		}
	}()
	for {
		i := int(l.next.Add(1)) - 1
		if i >= l.n {
			return
		}
		if err := l.do(i); err != nil {
			l.stop(func() {
				if i < l.failedAt {
					l.failedAt, l.err = i, err
				}
			})
		}
	}
}

func (l *loop) stop(record func()) {
	l.next.Store(int64(l.n))
	l.mu.Lock()
	defer l.mu.Unlock()
	record()
}
