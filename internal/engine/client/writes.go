package client

import (
	"bytes"
	"slices"

	"github.com/tickwire/tickwire/internal/engine/core"
	"github.com/tickwire/tickwire/internal/protocol/wire"
)

// write is a value that the client has to send.
type write struct {
	wire.Write
	inCommit bool
}

// restartWriting shows the game the server's value. If the client writes it, a new period of
// writing starts from there, with nothing to send yet.
func (c *Client) restartWriting(e *entity, v *core.Value) {
	if o := e.findOverride(v); o != nil {
		o.written = nil
	}
	c.load(e, v, v.Codec, v.Bytes())
}

// takeWrite notes the game's value of a component that the client writes, and reports whether it is new.
func (c *Client) takeWrite(e *entity, o *override) bool {
	v := o.value
	if o.frozen > 0 || v.Game == nil {
		return false
	}
	last := o.written
	if last == nil {
		last = v.Bytes()
	}
	encoded := c.Encode(&e.Entity, v)
	if encoded == nil || bytes.Equal(encoded.Bytes, last) {
		return false
	}
	o.written = append(o.written[:0], encoded.Bytes...)
	return true
}

// gatherWrites appends this step's writes to a list. Each is repeated until the server's value
// equals it, so writes need no acknowledgement. One goes in the commit if a call must find it
// there, or if it is too large for a datagram.
func (c *Client) gatherWrites(list []write) []write {
	c.writable = slices.DeleteFunc(c.writable, func(e *entity) bool {
		writable := false
		for _, v := range e.Values {
			if e.Dead || e.Writer(v) != c.id {
				continue
			}
			writable = true
			o := e.override(v)
			fresh := c.takeWrite(e, o)
			large := len(o.written)+wire.MaxWriteHead > wire.DatagramRoom
			w := write{Write: wire.Write{ID: e.ID, Component: uint32(v.Index), Bytes: o.written}}
			w.inCommit = e.has().calledAt == c.clock.Steps || fresh && large
			if o.written != nil && (w.inCommit || fresh || !large && !bytes.Equal(o.written, v.Bytes())) {
				list = append(list, w)
			}
		}
		return !writable
	})
	return list
}
