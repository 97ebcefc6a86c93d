package tmpl

import (
	"bytes"
	"cmp"
	"sync"
)

// Printer runs templates and keeps the first failure, so that its callers need not check each.
type Printer struct {
	Set *Set
	Err error
}

// Fail records err, unless it is nil or there was an earlier one.
func (p *Printer) Fail(err error) { p.Err = cmp.Or(p.Err, err) }

// Print appends what a template prints to out.
func (p *Printer) Print(out *bytes.Buffer, name string, data any) {
	p.Fail(p.Set.Execute(out, name, data))
}

// Text returns what a template prints.
func (p *Printer) Text(name string, data any) string {
	out := Buffer()
	defer Release(out)
	p.Print(out, name, data)
	return out.String()
}

// buffers are used again, since growing a new one for each file and function is most of what rendering would allocate.
var buffers = sync.Pool{New: func() any { return &bytes.Buffer{} }}

// Buffer returns an empty buffer, to be given to Release.
func Buffer() *bytes.Buffer { return buffers.Get().(*bytes.Buffer) }

// Release takes back a buffer. Its bytes may not be used afterwards.
func Release(buffer *bytes.Buffer) {
	buffer.Reset()
	buffers.Put(buffer)
}
