package server

import (
	"slices"
	"time"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/protocol/wire"
)

// This file is the jitter buffer for moves: a client's writes of the Transform of an interpolated
// entity. Observers replay the server's ticks, so each tick must get one step of the client's motion.

const (
	// maxMoveHold is the most delay that smooth motion is worth. A move is applied once it has passed.
	maxMoveHold = 250 * time.Millisecond
	// maxHeldMoveFrames is four datagrams a tick for that long at the highest rate. Past it the
	// oldest moves are applied early.
	maxHeldMoveFrames = 256
)

// heldMoves is the moves of one datagram, which have been checked to decode.
type heldMoves struct {
	writes               []byte
	stamp, seen, arrived components.Tick
}

func (s *Server) holdMoves(p *peer, h heldMoves) {
	q := &p.pending
	at := len(q.moves)
	for at > 0 && q.moves[at-1].stamp > h.stamp {
		at--
	}
	q.moves = slices.Insert(q.moves, at, h)
	if len(q.moves) > maxHeldMoveFrames {
		s.flushMoves(p, q.moves[0].stamp)
	}
}

// releaseMoves applies the moves whose tick has come.
func (s *Server) releaseMoves(p *peer) {
	q := &p.pending
	q.playout.Adapt(s.now, s.World.TickRate())
	longest := components.Tick(maxMoveHold.Seconds() * float64(s.World.TickRate()))
	for _, h := range slices.Backward(q.moves) {
		if q.playout.Due(h.stamp, s.now) || s.now-h.arrived >= longest {
			s.flushMoves(p, h.stamp)
			return
		}
	}
}

// flushMoves applies the held moves up to a stamp. Those that have lost their right since they
// arrived, by an overrule or a change of writer or scene, are dropped.
func (s *Server) flushMoves(p *peer, upTo components.Tick) {
	q, n := &p.pending, 0
	for ; n < len(q.moves) && q.moves[n].stamp <= upTo; n++ {
		h := q.moves[n]
		if p.inOldScene(h.seen) {
			continue
		}
		var w wire.Write
		for r := wire.ReadWrites(h.writes); r.Next(&w); {
			if e, v := s.writable(p, &w, h.stamp, h.seen); v != nil {
				v.writtenAt = h.stamp
				s.acceptWrite(p, e, v, w.Bytes)
			}
		}
	}
	q.moves = slices.Delete(q.moves, 0, n)
}
