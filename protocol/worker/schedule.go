package worker

import "sync"

// The most that a stream holds of the requests that it has not answered.
const (
	maxHeldTasks = 1024
	maxHeldBytes = 64 << 20
)

// schedule hands out tasks so that those of one folder run one at a time, in order
// of arrival, while the folders take turns.
type schedule struct {
	mu sync.Mutex
	// hasWork wakes the jobs, and hasRoom the reader.
	hasWork, hasRoom sync.Cond
	jobs             int
	ready            []task
	// behind has an entry for each folder with a task that is ready or running: the tasks after that one.
	behind               map[string][]task
	heldTasks, heldBytes int
	closed               bool
}

func newSchedule(jobs int) *schedule {
	s := &schedule{jobs: jobs, behind: map[string][]task{}}
	s.hasWork.L, s.hasRoom.L = &s.mu, &s.mu
	return s
}

// add waits for room, and reports false once the schedule is closed.
func (s *schedule) add(t task) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	for !s.closed && s.isFull() {
		s.hasRoom.Wait()
	}
	if s.closed {
		return false
	}
	s.heldTasks, s.heldBytes = s.heldTasks+1, s.heldBytes+t.size
	if waiting, busy := s.behind[t.folder]; busy {
		s.behind[t.folder] = append(waiting, t)
		return true
	}
	if t.folder != "" {
		s.behind[t.folder] = nil
	}
	s.ready = append(s.ready, t)
	s.hasWork.Signal()
	return true
}

// isFull lets the reader run far ahead only in search of a folder that is free, so that a stop has little to finish.
func (s *schedule) isFull() bool {
	return len(s.ready) >= s.jobs || s.heldTasks >= s.jobs+maxHeldTasks || s.heldBytes >= maxHeldBytes
}

// take waits for a task, and reports false when none will come.
func (s *schedule) take() (task, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for len(s.ready) == 0 {
		if s.closed && s.heldTasks == 0 {
			s.hasWork.Broadcast()
			return task{}, false
		}
		s.hasWork.Wait()
	}
	s.hasRoom.Signal()
	return pop(&s.ready), true
}

// finish sends the folder's next task to the back of the line. The caller must call take again.
func (s *schedule) finish(t task) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.heldTasks, s.heldBytes = s.heldTasks-1, s.heldBytes-t.size
	if waiting := s.behind[t.folder]; len(waiting) > 0 {
		s.ready = append(s.ready, pop(&waiting))
		s.behind[t.folder] = waiting
	} else {
		delete(s.behind, t.folder)
	}
	s.hasRoom.Signal()
}

// close admits no more tasks. Those that are held are still handed out.
func (s *schedule) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = true
	s.hasWork.Broadcast()
	s.hasRoom.Signal()
}

func pop(tasks *[]task) task {
	first := (*tasks)[0]
	(*tasks)[0], *tasks = task{}, (*tasks)[1:]
	return first
}
