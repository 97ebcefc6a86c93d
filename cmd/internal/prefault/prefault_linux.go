package prefault

import (
	"runtime"
	"syscall"
	"unsafe"
)

const (
	// amount is about what the shortest run allocates.
	amount = 2560 << 10
	// step is short, since the runtime cannot map memory of its own during one.
	step = 64 << 10
	// chunk is how much of its heap the runtime maps at a time.
	chunk = 4 << 20
	// madvPopulateWrite changes no content, and fails harmlessly where nothing is mapped.
	madvPopulateWrite = 23
)

// probe makes allocations escape to the heap.
var probe []byte

func init() {
	if runtime.GOMAXPROCS(0) == 1 {
		return
	}
	next := skip(step)
	// The heap starts at a random place in its first chunk. Untouched pages cost nothing to pass over.
	if left := chunk - next%chunk; left < amount {
		next = skip(left + step)
	}
	go func() {
		for at := next; at < next+amount; at += step {
			_, _, _ = syscall.RawSyscall(syscall.SYS_MADVISE, at, step, madvPopulateWrite)
		}
	}()
}

// skip allocates whole pages, and returns the address after them, where the heap goes on.
func skip(size uintptr) uintptr {
	probe = make([]byte, size)
	end := uintptr(unsafe.Pointer(&probe[0])) + size //nolint:gosec // only ever used as a number
	probe = nil
	return end
}
