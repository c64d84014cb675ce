package rpc_test

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/match/matchtest"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/netsys/rpc"
	"github.com/tickwire/tickwire/netsys/schema"
)

func TestARelaysArgumentsCountOnceTowardsAClientsTick(t *testing.T) {
	s := schema.New("relays")
	room, send := replica.DeclareKind(s, "Room"), rpc.Relay[[]byte](s, "Send", rpc.Reliable, rpc.AnyCaller)
	m := matchtest.New(t, tickwire.Game{Schema: s})
	e := room.Spawn(m.Server.World, components.Server())
	client := m.Join()
	var sent, ran [][]byte
	send.Handle(client.World, func(_ rpc.Call, b []byte) error { ran = append(ran, b); return nil })

	for i := range byte(17) {
		sent = append(sent, bytes.Repeat([]byte{i}, 60_000))
		require.NoError(t, send.Call(client.World, client.Replica(e), rpc.All, sent[i]))
	}
	assert.Equal(t, sent, ran)
	assert.ErrorContains(t, send.Call(client.World, client.Replica(e), rpc.All, sent[0]), "one tick holds at most")
}
