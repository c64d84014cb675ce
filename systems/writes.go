package systems

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/tickwire/tickwire/internal/netstate"
	"github.com/tickwire/tickwire/internal/protocol/session"
	"github.com/tickwire/tickwire/internal/protocol/wire"
)

// write is a value that a client has to send.
type write struct {
	wire.Write
	inCommit bool
}

// gatherWrites lists a client's writes. Each is repeated until the server's value equals it, so
// they need no acknowledgement. One goes in the commit if a call must find it there, or if it is
// too large for a datagram.
func gatherWrites(st *netstate.State, list []write) []write {
	c := st.Client
	c.Writable = slices.DeleteFunc(c.Writable, func(e *netstate.Entity) bool {
		writable := false
		for _, v := range e.Values {
			if e.Dead || e.Writer(v) != c.ID {
				continue
			}
			writable = true
			fresh := st.TakeWrite(e, v)
			large := len(v.Written)+wire.MaxWriteHead > wire.DatagramRoom
			w := write{Write: wire.Write{ID: e.ID, Component: uint32(v.Index), Bytes: v.Written}}
			w.inCommit = e.CalledAt == c.Clock.Steps || fresh && large
			if v.Written != nil && (w.inCommit || fresh || !large && !bytes.Equal(v.Written, v.Bytes)) {
				list = append(list, w)
			}
		}
		return !writable
	})
	return list
}

// takeWrites applies on the server the writes of a client's frame.
func takeWrites(st *netstate.State, p *netstate.Peer, f *session.Frame) error {
	var w wire.Write
	r := wire.ReadWrites(f.Sections[wire.Writes])
	for r.Next(&w) {
		e := st.Find(w.ID)
		if e == nil {
			continue
		}
		v := e.Value(e.Kind.Component(w.Component))
		if v == nil || e.Writer(v) != p.ID || f.Seen < v.Granted || f.Stamp <= v.WrittenAt {
			continue // from an earlier period, or overtaken
		}
		if !netstate.Valid(v.Component, w.Bytes) {
			return fmt.Errorf("its write of %s on entity %d does not decode", v.Name, e.ID)
		}
		v.WrittenAt = f.Stamp
		st.AcceptWrite(p, e, v, w.Bytes)
	}
	return sectionError("writes", r.Err())
}
