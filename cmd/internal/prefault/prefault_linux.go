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
	go populate(next, amount)
}

// ForSpec maps what reading and planning a spec of this size will take. Those stages leave a core idle.
func ForSpec(bytes int) {
	const heapPerByte, most = 120, 40 << 20
	if size := min(bytes, most/heapPerByte) * heapPerByte; size > amount/2 && runtime.GOMAXPROCS(0) > 1 {
		go populate(skip(step), uintptr(size))
	}
}

// populate waits a little at the end of a chunk, for the runtime to map the next.
func populate(at, size uintptr) {
	const mostWaits, waitNanoseconds = 40, 250_000
	for end, waits := at+size, 0; at < end && waits < mostWaits; runtime.Gosched() {
		if _, _, errno := syscall.RawSyscall(syscall.SYS_MADVISE, at, step, madvPopulateWrite); errno == 0 {
			at, waits = at+step, 0
		} else {
			waits++
			_ = syscall.Nanosleep(&syscall.Timespec{Nsec: waitNanoseconds}, nil)
		}
	}
}

// skip allocates whole pages, and returns the address after them, where the heap goes on.
func skip(size uintptr) uintptr {
	probe = make([]byte, size)
	end := uintptr(unsafe.Pointer(&probe[0])) + size //nolint:gosec // only ever used as a number
	probe = nil
	return end
}
