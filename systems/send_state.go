package systems

import (
	"github.com/tickwire/tickwire/internal/engine/server/view"
	"github.com/tickwire/tickwire/internal/netstate"
	"github.com/tickwire/tickwire/internal/protocol/session"
	"github.com/tickwire/tickwire/internal/protocol/wire"
)

const (
	// maxRecordBody is the largest record that a datagram holds. A larger one goes in the commit.
	maxRecordBody = wire.DatagramRoom - wire.MaxRecordHead
)

// record is an entity's changes, waiting for room in a datagram.
type record struct {
	wire.Record
	entity   *netstate.Entity
	track    *view.Track
	priority float32
}

// gatherState goes through the entities that the peer may be behind on. Their changes go in the
// commit if something there depends on them, and otherwise wait in s.records.
func (s *serverSender) gatherState() {
	p, sv, seen := s.peer, s.st.Server, s.session.Seen()
	s.records = s.records[:0]
	s.state.Reset()
	predicting := p.Arrived > p.Timed && !s.st.Ending
	if predicting {
		for slot := range p.Owned.And(p.View.Visible) {
			if isPredicted(sv.Slots[slot]) {
				p.View.Touch(slot, s.now())
			}
		}
	}
	for slot := range p.View.Pending.All() {
		e, track := sv.Slots[slot], p.View.Track(slot)
		owned := e.OwnedBy(p.ID)
		r := wire.Record{ID: e.ID, Body: s.st.Delta(e, track.Base, owned)}
		if track.Needs > seen {
			r.Needs = track.Needs
		}
		large := len(r.Body) > maxRecordBody
		called := e.Dead || p.Confirm.Has(slot) || p.Pack != nil && p.Pack.Called.Has(slot)
		switch {
		// An owner that predicts must also hear that nothing changed.
		case len(r.Body) == 0 && (!predicting || !owned || !isPredicted(e) || track.Base == s.now()):
			if r.Needs == 0 {
				p.View.Settle(slot)
			}
		// Large state waits for its last commit to arrive, so that it cannot pile up on the stream.
		case called || large && r.Needs == 0:
			s.state.Add(wire.Record{ID: r.ID, Body: r.Body}, s.now())
			s.countUpdate(track)
			if large {
				p.View.Rebase(slot, s.now())
			}
		case !large:
			s.records = append(s.records, record{Record: r, entity: e, track: track})
		}
	}
	s.st.Counts.UpdateBytes += uint64(len(s.state.Bytes))
	s.commit[wire.State] = s.keep(wire.State, append(s.reuse(wire.State), s.state.Bytes...))
}

func isPredicted(e *netstate.Entity) bool { return e.Kind.Predicted && len(e.Drives) > 0 }

func (s *serverSender) countUpdate(track *view.Track) {
	track.Sent = s.now()
	s.st.Counts.Updates++
}

// sendState fills datagrams with records, and leaves the last one open for calls to join. If state
// and calls do not both fit, each gets half.
func (s *serverSender) sendState() {
	if len(s.records) == 0 {
		return
	}
	share, datagrams := s.session.Allowance(), s.session.DatagramsLeft()
	if pack := s.peer.Pack; pack != nil {
		share = max(share-cost(pack.ChunkBytes, len(pack.Chunks)), share/2)
		datagrams -= min(len(pack.Chunks), datagrams/2)
	}
	s.state.Reset()
	records, start := s.fit(share), 0
	if len(records) > session.MaxDatagramsPerTick/2 {
		// Large records can run out of datagrams before they run out of bytes.
		start = int(s.now()) * session.MaxDatagramsPerTick / 2 % len(records)
	}
	for i := range records {
		r := &records[(start+i)%len(records)]
		if len(s.state.Bytes)+len(r.Body)+wire.MaxRecordHead > wire.DatagramRoom {
			datagrams--
			if datagrams == 0 {
				break
			}
			s.addState()
			s.closeDatagram()
			s.state.Reset()
		}
		s.state.Add(r.Record, s.now())
		s.slots = append(s.slots, int32(r.entity.Slot))
		s.countUpdate(r.track)
	}
	s.addState()
}

// addState puts the records written so far in the open datagram, whose acknowledgement will settle them.
func (s *serverSender) addState() {
	if len(s.slots) == 0 {
		return
	}
	s.datagram[wire.State] = s.state.Bytes
	s.peer.View.Sent(s.session.NextDatagram(), s.now(), s.slots)
	s.st.Counts.UpdateBytes += uint64(len(s.state.Bytes))
	s.slots = s.slots[:0]
}
