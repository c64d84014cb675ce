package bridge

import (
	"errors"
	"fmt"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/engine/core"
	"github.com/tickwire/tickwire/internal/protocol/varint"
	"github.com/tickwire/tickwire/internal/protocol/wire"
	"github.com/tickwire/tickwire/netsys"
)

// command is the first number of something that the page asks for.
type command uint64

// The commands, each with what follows its number. Arguments and values run to the end.
const (
	streamCommand   command = iota // bytes
	datagramCommand                // bytes
	stepCommand
	loadedCommand
	callCommand   // method id, a relay's prefix, arguments
	askCommand    // id method timeout arguments
	answerCommand // id turn body
	inputCommand  // id input given value
	closeCommand
	endCommand  // sized: reason detail
	holdCommand // id wanted
	moveCommand // id transform
)

// Do carries out one command, and delivers the events that follow from it.
func (b *Bridge) Do(message []byte) error {
	r := &varint.Reader{Rest: message}
	switch c := command(r.Uint64()); c {
	case streamCommand:
		b.conn.PushStream(r.Rest)
	case datagramCommand:
		b.conn.PushDatagram(r.Rest)
	default:
		defer b.flush()
		defer b.emitStatus()
		return core.Try(func() error { return b.do(c, r) })
	}
	return nil
}

// do trusts the page's numbers, since the page has them from this build's manifest. A wrong one panics, and becomes its error.
func (b *Bridge) do(c command, r *varint.Reader) error {
	switch c {
	case stepCommand:
		b.step()
	case loadedCommand:
		b.loaded()
	case callCommand:
		m, on := &b.side.Methods[r.Uint64()], ecs.Entity{}
		if e := b.side.Find(components.NetID(r.Uint32())); e != nil {
			on = e.Handle
		}
		to, args, err := wire.SplitTarget(r.Rest)
		if err != nil {
			return err
		}
		return b.call(m, on, to, args)
	case askCommand:
		id, m, timeout := r.Uint64(), &b.side.Methods[r.Uint64()], int(r.Uint32())
		return b.ask(id, m, timeout, r.Rest)
	case answerCommand:
		id, turn := r.Uint64(), wire.Turn(r.Uint64())
		b.answer(id, turn, r.Rest)
	case inputCommand, holdCommand, moveCommand:
		e := b.side.Find(components.NetID(r.Uint32()))
		if e == nil {
			return errors.New("the entity has despawned")
		}
		return b.act(c, e, r)
	case closeCommand:
		b.client.Close()
	case endCommand:
		b.end(netsys.Reason(r.Sized()), string(r.Sized()))
	}
	return nil
}

func (b *Bridge) act(c command, e *core.Entity, r *varint.Reader) error {
	client, transform := b.side.Client, e.Values[0]
	switch {
	case c == inputCommand:
		in := &b.side.Inputs[r.Uint64()]
		if given := r.Uint64() != 0; !given {
			return b.hold(e, in, nil)
		}
		return b.hold(e, in, r.Rest)
	case c == moveCommand && !client.Controls(e):
		return fmt.Errorf("a move of entity %d is for its holder, or for an owner that may move it", e.ID)
	case c == moveCommand:
		_, err := transform.Codec.Decode(r.Rest, transform.Game)
		return err
	case r.Uint64() != 0:
		return client.TakeControl(e, nil)
	case client.Controls(e):
		return client.ReleaseControl(e)
	default:
		return nil
	}
}
