package mcp

import (
	"context"
	"errors"
	"io"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// patientTransport lets a script pipe in its calls and read the answers. By itself the
// SDK drops whatever is unanswered when the input ends. A client that will not wait sends a signal.
type patientTransport struct{ sdk.Transport }

func (t *patientTransport) Connect(ctx context.Context) (sdk.Connection, error) {
	conn, err := t.Transport.Connect(ctx)
	serving, stop := context.WithCancel(ctx)
	return &patientConn{Connection: conn, answered: make(chan struct{}, 1), stopped: serving.Done(), stop: stop}, err
}

type patientConn struct {
	sdk.Connection
	// open holds the id of each call that has no answer yet.
	open     sync.Map
	answered chan struct{}
	stopped  <-chan struct{}
	stop     func()
}

func (c *patientConn) Close() error {
	c.stop()
	return c.Connection.Close()
}

func (c *patientConn) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := c.Connection.Read(ctx)
	// A subscription lasts as long as the client does.
	if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() && request.Method != "subscriptions/listen" {
		c.open.Store(request.ID, true)
	}
	if !errors.Is(err, io.EOF) {
		return message, err
	}
	for c.hasOpenCall() {
		select {
		case <-c.answered:
		case <-c.stopped:
			return nil, err
		}
	}
	return nil, err
}

func (c *patientConn) hasOpenCall() bool {
	for range c.open.Range {
		return true
	}
	return false
}

func (c *patientConn) Write(ctx context.Context, message jsonrpc.Message) error {
	err := c.Connection.Write(ctx, message)
	if response, ok := message.(*jsonrpc.Response); ok {
		c.open.Delete(response.ID)
		select {
		case c.answered <- struct{}{}:
		default:
		}
	}
	return err
}
