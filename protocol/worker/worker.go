// Package worker answers one request with one response. It knows no engine: it is given a Handler.
package worker

import (
	"context"
	"fmt"
	"io"
	"time"

	"coding-agent/protocol"
)

// Handler does the task of a request that has been checked.
type Handler func(ctx context.Context, request protocol.Request) (protocol.Response, error)

// Answer reads one request from in, to its end, and returns the response. Whatever
// goes wrong, a panic included, becomes a failed response.
func Answer(ctx context.Context, in io.Reader, handle Handler) (response protocol.Response) {
	var request protocol.Request
	start := time.Now()
	defer func() {
		if value := recover(); value != nil {
			response = protocol.Failure(fmt.Errorf("internal error: %v; please report it, with the request", value))
		}
		response.TaskID, response.RunID, response.Metadata = request.TaskID, request.RunID, request.Metadata
		response.Metrics.ElapsedSeconds = time.Since(start).Round(time.Microsecond).Seconds()
	}()
	data, err := io.ReadAll(io.LimitReader(in, protocol.MaxRequestBytes+1))
	if err != nil {
		return protocol.Failure(fmt.Errorf("cannot read the request: %w", err))
	}
	start = time.Now()
	if request, err = protocol.DecodeRequest(data); err != nil {
		return protocol.Failure(err)
	}
	if response, err = handle(ctx, request); err != nil {
		return protocol.Failure(err)
	}
	return response
}
