package worker

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	"coding-agent/protocol"
)

// Stream answers requests that come one to a line.
type Stream struct {
	Handle Handler
	// Jobs is how many tasks run at once: 1 at the least.
	Jobs int
	// Folder returns one name for every way of writing an output folder. If it is nil, out_dir is that name.
	Folder func(outDir string) string
}

// Serve writes each response as a line, as soon as it is ready. A line that is not a
// request gets a failed response. When in ends or ctx is done, Serve finishes the tasks
// that it has taken up and returns nil; a read of in may then still be waiting. When a
// write fails, it cancels them and returns the error.
func (s Stream) Serve(ctx context.Context, in io.Reader, out io.Writer) error {
	tasks := newSchedule(max(s.Jobs, 1))
	work, abort := context.WithCancelCause(context.WithoutCancel(ctx))
	defer abort(nil)
	defer context.AfterFunc(ctx, tasks.close)()
	defer context.AfterFunc(work, tasks.close)()

	readErr := make(chan error, 1)
	go func() {
		readErr <- s.read(in, tasks)
		tasks.close()
	}()
	responses := lineWriter{make(chan struct{}, 1), out}
	var jobs sync.WaitGroup
	for range tasks.jobs {
		jobs.Go(func() {
			for t, ok := tasks.take(); ok; t, ok = tasks.take() {
				if work.Err() == nil {
					if err := responses.write(respond(work, t.request, t.err, s.Handle)); err != nil {
						abort(fmt.Errorf("cannot write a response: %w", err))
					}
				}
				tasks.finish(t)
			}
		})
	}
	jobs.Wait()
	select {
	case err := <-readErr:
		return errors.Join(err, context.Cause(work))
	default:
		return context.Cause(work)
	}
}

func (s Stream) read(in io.Reader, tasks *schedule) error {
	lines := &lineReader{in: bufio.NewReaderSize(in, headBytes), limit: protocol.MaxRequestBytes}
	for {
		t, err := lines.next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return fmt.Errorf("cannot read the requests: %w", err)
		}
		if t.err == nil {
			t.folder = t.request.Payload.OutDir
		}
		if t.folder != "" && s.Folder != nil {
			t.folder = s.Folder(t.folder)
		}
		if !tasks.add(t) {
			return nil
		}
	}
}

// lineWriter keeps no queue: behind a slow reader the jobs wait, and then so does the input.
type lineWriter struct {
	turn chan struct{}
	out  io.Writer
}

func (w lineWriter) write(response protocol.Response) error {
	line, err := response.Encode()
	if err != nil {
		return err
	}
	w.turn <- struct{}{}
	defer func() { <-w.turn }()
	_, err = w.out.Write(line)
	return err
}
