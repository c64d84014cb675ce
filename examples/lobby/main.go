// Lobby shows buffered calls that reach a late joiner, a message to one group, and the master
// client leaving.
package main

import (
	"fmt"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/examples/internal/demo"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/netsys/rpc"
	"github.com/tickwire/tickwire/netsys/schema"
)

const redTeam replica.Group = 1

var (
	proto = schema.New("lobby")
	board = replica.DeclareKind(proto, "Board")

	// Anyone may pin a note to the board. It stays there until its sender leaves.
	pin     = rpc.Relay[string](proto, "Board.Pin", rpc.Reliable, rpc.AnyCaller, rpc.Buffered)
	whisper = rpc.Message[string](proto, "Whisper", rpc.Reliable)
)

func server(s *tickwire.Server) error {
	board.Spawn(s.World, components.Server())
	replica.AllowGroups(s.World, func(_ components.PeerID, g replica.Group) bool { return g == redTeam })
	return nil
}

func client(c *tickwire.Client) error {
	pin.Handle(c.World, func(call rpc.Call, note string) error {
		fmt.Printf("  peer %d reads %q from peer %d\n", c.ID(), note, call.From)
		return nil
	})
	whisper.Handle(c.World, func(_ rpc.Call, text string) error {
		fmt.Printf("  peer %d hears %q\n", c.ID(), text)
		return nil
	})
	replica.OnMasterChange(c.World, func(master components.PeerID) {
		if master == c.ID() {
			fmt.Printf("  peer %d is now the master\n", c.ID())
		}
	})
	return nil
}

func pinNote(c *tickwire.Client, note string) {
	e, _ := board.One(c.World)
	demo.Check(pin.Call(c.World, e, rpc.Others, note))
}

func main() {
	s := demo.New(tickwire.Game{Schema: proto, Server: server, Client: client}, 0)

	fmt.Println("Peers 1 and 2 join, and each pins a note.")
	first, second := s.Join("first"), s.Join("second")
	pinNote(first, "let's play the harbour")
	s.Step(3)
	pinNote(second, "back in a minute")
	s.Step(3)

	fmt.Println("Peer 3 joins late.")
	third := s.Join("third")

	fmt.Println("Peers 1 and 3 join the red team, and the server whispers to it.")
	demo.Check(replica.JoinGroup(first.World, redTeam))
	demo.Check(replica.JoinGroup(third.World, redTeam))
	s.Step(3)
	demo.Check(whisper.SendToGroup(s.Server.World, "you start in the north", redTeam))
	s.Step(3)

	fmt.Println("Peer 1 leaves, and its note with it. Peer 4 joins.")
	first.Close()
	s.Step(3)
	s.Join("fourth")
}
