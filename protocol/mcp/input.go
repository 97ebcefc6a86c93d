package mcp

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"coding-agent/protocol"
)

const parseError = `{"jsonrpc":"2.0","id":null,"error":{"code":-32700,"message":"the line is not a JSON-RPC 2.0 message; send one to a line"}}` + "\n"

// screenedInput answers the lines that are not messages itself, batches too, which MCP has dropped. At the first of them the SDK would end the session.
type screenedInput struct {
	io.Closer
	lines   *bufio.Scanner
	out     io.Writer
	pending []byte
}

func screen(in io.ReadCloser, out io.Writer) *screenedInput {
	lines := bufio.NewScanner(in)
	lines.Buffer(nil, protocol.MaxRequestBytes)
	return &screenedInput{Closer: in, lines: lines, out: out}
}

func (s *screenedInput) Read(p []byte) (int, error) {
	for len(s.pending) == 0 {
		if !s.lines.Scan() {
			return 0, cmp.Or(s.lines.Err(), io.EOF)
		}
		line := bytes.TrimSpace(bytes.TrimPrefix(s.lines.Bytes(), []byte("\ufeff")))
		if len(line) == 0 {
			continue
		}
		if _, err := jsonrpc.DecodeMessage(line); json.Valid(line) && err == nil {
			s.pending = append(bytes.Clone(line), '\n')
		} else if _, err := io.WriteString(s.out, parseError); err != nil {
			return 0, err
		}
	}
	n := copy(p, s.pending)
	s.pending = s.pending[n:]
	return n, nil
}

// sharedOutput keeps the SDK's messages and ours whole.
type sharedOutput struct {
	io.WriteCloser
	mu sync.Mutex
}

func (o *sharedOutput) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.WriteCloser.Write(p)
}
