package journal

import (
	"errors"
	"fmt"
	"math"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/base/text"
	"github.com/tickwire/tickwire/internal/protocol/handshake"
	"github.com/tickwire/tickwire/internal/protocol/session"
	"github.com/tickwire/tickwire/internal/protocol/varint"
	"github.com/tickwire/tickwire/internal/protocol/wire"
	"github.com/tickwire/tickwire/netsys"
)

const (
	// An event, and even more an admission, costs a server more than its bytes do. See [Player.Allowance].
	eventCost, admissionCost = 32, 4096
	// sentPerCost is how many bytes the server may send for the cost of one that it reads. This bounds fan-out.
	sentPerCost = 32
	// maxSecret is far longer than a resume secret with its room's prefix. More is damage.
	maxSecret = 1024
)

// ErrTooMuch is for a record that has used up a [Player.Allowance].
var ErrTooMuch = errors.New("it asks for far more work than a recording of its size holds")

// Player gives a server the records that a [Writer] wrote, and does not trust them. It is that server's
// transport, on which nobody connects.
type Player struct {
	// BeginTick and AfterMatch are called by the server when it needs the record. They call [Player.Load],
	// or if there is no record [Player.Clear].
	BeginTick, AfterMatch func()
	// Warn is told what cannot be repeated.
	Warn func(string)
	// Host is what the server's host said of itself, if it had one.
	Host []byte
	// Allowance is how much more work the records may cause, in about the cost of a byte.
	Allowance int64

	// Actions and Results are those of the present record.
	Actions [InGame][]Action
	Results []Result

	// open is the connections that the server has not closed, by their number.
	open     map[uint32]*playedConn
	conns    uint32
	lastPeer components.PeerID
	// answering is the connections that have answers in the present record.
	answering []*playedConn
}

// Accept has no connection: they come as actions.
func (*Player) Accept() (netsys.Conn, bool) { return nil, false }

// Close does nothing.
func (*Player) Close() error { return nil }

// Spend takes from the allowance.
func (p *Player) Spend(cost int) error {
	p.Allowance -= int64(cost)
	if p.Allowance < 0 {
		return ErrTooMuch
	}
	return nil
}

// Clear forgets the present record.
func (p *Player) Clear() {
	for _, c := range p.answering {
		c.forget()
	}
	p.Actions, p.Results, p.answering = [InGame][]Action{}, nil, p.answering[:0]
}

// Load makes a record's events the present ones. It keeps their bytes until the next Load.
func (p *Player) Load(events []byte) error {
	p.Clear()
	r := varint.Reader{Rest: events}
	for r.More() {
		k, body := kind(r.UpTo(uint64(unrepeatable))), varint.Reader{Rest: r.Sized()}
		r.Fail(p.Spend(eventCost))
		if r.Err() == nil {
			p.loadEvent(k, &body)
			r.Fail(body.Err())
		}
	}
	if r.Err() != nil {
		p.Clear()
	}
	return r.Err()
}

func (p *Player) loadEvent(k kind, r *varint.Reader) {
	switch {
	case k < connKinds:
		p.loadAnswer(k, r)
	case k == workDone:
		p.Results = append(p.Results, readResult(r))
	case k == unrepeatable:
		p.Warn(fmt.Sprintf("the match had a %s, whose function cannot be repeated", text.Printable(string(r.Rest), 64)))
	default:
		at := r.UpTo(uint64(AfterDispatch))
		if a := p.readAction(k, r); r.Err() == nil {
			p.Actions[at] = append(p.Actions[at], a)
		}
	}
}

func (p *Player) loadAnswer(k kind, r *varint.Reader) {
	id, skip := r.Uint32(), readCount(r)
	if id == 0 || id > p.conns {
		r.Fail(fmt.Errorf("there is no connection %d", id))
	}
	// A server that has diverged may have closed the connection.
	if c := p.open[id]; c != nil && r.Err() == nil {
		if !c.listed {
			c.listed, p.answering = true, append(p.answering, c)
		}
		c.load(k, skip, r)
	}
}

func (p *Player) readAction(k kind, r *varint.Reader) Action {
	switch k {
	case admitted:
		return p.readAdmission(r)
	case stopped:
		return Stop{readWhy(r), readCount(r)}
	case sentAway:
		return SendAway{components.PeerID(r.Uint32()), readWhy(r)}
	default:
		return StopWaiting{}
	}
}

func (p *Player) readAdmission(r *varint.Reader) Admission {
	a := Admission{
		Peer: components.PeerID(r.Uint32()), Resumed: readFlag(r), Spectator: readFlag(r), SameSchema: readFlag(r),
		Revision: int(r.UpTo(wire.Revision)), SecretSize: int(r.UpTo(maxSecret)),
		Name: text.Printable(string(r.Sized()), handshake.MaxName), Identity: string(r.Sized()), Data: string(r.Sized()),
		Handover: session.Handover{Polls: int(r.UpTo(math.MaxUint16)), HeardAt: int(r.UpTo(math.MaxUint16)), Unread: r.Sized()},
	}
	if !a.Resumed {
		p.lastPeer++
	}
	if a.Peer == 0 || a.Peer > p.lastPeer || !a.Resumed && a.Peer != p.lastPeer {
		r.Fail(fmt.Errorf("peer %d is admitted out of turn", a.Peer))
	}
	r.Fail(p.Spend(admissionCost))
	if p.open == nil {
		p.open = map[uint32]*playedConn{}
	}
	p.conns++
	c := &playedConn{player: p, id: p.conns}
	a.Conn, p.open[c.id] = c, c
	return a
}

func readCount(r *varint.Reader) int { return int(r.UpTo(math.MaxInt32)) }

func readFlag(r *varint.Reader) bool { return r.UpTo(1) == 1 }

func readWhy(r *varint.Reader) netsys.Disconnect {
	return netsys.Disconnect{Reason: netsys.Reason(r.Sized()), Detail: string(r.Sized())}
}
