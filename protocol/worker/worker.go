// Package worker answers requests, singly or as a stream. It knows no engine: it is given a Handler.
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
func Answer(ctx context.Context, in io.Reader, handle Handler) protocol.Response {
	data, err := io.ReadAll(io.LimitReader(in, protocol.MaxRequestBytes+1))
	if err != nil {
		return protocol.Failure(fmt.Errorf("cannot read the request: %w", err))
	}
	request, err := decode(data)
	return respond(ctx, request, err, handle)
}

func decode(data []byte) (_ protocol.Request, err error) {
	defer catch(&err)
	return protocol.DecodeRequest(data)
}

func call(ctx context.Context, request protocol.Request, handle Handler) (_ protocol.Response, err error) {
	defer catch(&err)
	return handle(ctx, request)
}

func catch(err *error) {
	if value := recover(); value != nil {
		*err = fmt.Errorf("internal error: %v; please report it, with the request", value)
	}
}

// respond does the task, unless err says what is wrong with the request.
func respond(ctx context.Context, request protocol.Request, err error, handle Handler) (response protocol.Response) {
	start := time.Now()
	if err == nil {
		response, err = call(ctx, request, handle)
	}
	if err != nil {
		response = protocol.Failure(err)
	}
	response.TaskID, response.RunID, response.Metadata = request.TaskID, request.RunID, request.Metadata
	response.Metrics.ElapsedSeconds = time.Since(start).Round(time.Microsecond).Seconds()
	return response
}
