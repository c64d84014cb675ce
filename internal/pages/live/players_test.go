package live_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/testing/browsertest"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/netsys/schema"
)

func TestThePlayersAreLeadersFirstWithTheirTeamsAndNamesAndTheRestAreCounted(t *testing.T) {
	type crew struct {
		Name string
		Team uint8
	}
	type tally struct{ A, B, C, D, Score int }
	proto := schema.New("crowd")
	replica.Declare[crew](proto, "Crew")
	replica.Declare[tally](proto, "Tally")
	tanks := replica.DeclareKind(proto, "Tank", replica.Look{Size: 3, Color: "#ffffff"})
	// Peer n has the score n, apart from the page's player, who comes last and has none.
	const crowd = 109
	game := tickwire.Game{Schema: proto, Server: func(s *tickwire.Server) error {
		s.OnJoin(func(p tickwire.Peer) error {
			n := int(p.ID)
			at := components.At(components.Vec3{X: float32(n % 11 * 5), Z: float32(n / 11 * 5)})
			if n > crowd {
				n = 0
			}
			tanks.Spawn(s.World, components.OwnedBy(p.ID), ecs.With(at), ecs.With(crew{p.Name, uint8(1 + n%2)}), ecs.With(tally{Score: n}))
			return nil
		})
		return nil
	}}
	p, s := browsertest.New(t), setup{certificate: browsertest.Certificate(t), game: &game}.serve(t)
	var clients []*tickwire.Client
	for i := range crowd {
		s.do(t, func() {
			name := []string{"   ", "\u200b\u3164", "ada"}[min(crowd-1-i, 2)]
			c, err := tickwire.NewClient(game, s.LocalConn(), tickwire.ClientConfig{Name: name})
			require.NoError(t, err)
			require.NoError(t, c.Step())
			clients = append(clients, c)
		})
	}
	s.do(t, func() {
		s.World.AddSystem("Clients", func(*ecs.World) error {
			for _, c := range clients {
				_ = c.Step() // one that fails is missed in the table
			}
			return nil
		})
	})
	s.open(p)
	play(p)
	p.AwaitText("more-players", "and 10 more")
	assert.Equal(t, "Name\tTeam\tA\tB\tC\tScore\n", p.Text("columns"))
	rows := browsertest.Eval[[]string](p, `[...document.getElementById("players").rows].map((row) => row.innerText)`)
	require.Len(t, rows, 100)
	assert.Equal(t, []string{"peer 109\t2\t0\t0\t0\t109", "peer 108\t1\t0\t0\t0\t108", "ada\t2\t0\t0\t0\t107"}, rows[:3])
	assert.Equal(t, "guest\t1\t0\t0\t0\t0", rows[99])

	colours := browsertest.Eval[map[string][]string](p, `{
		const colours = { 1: [], 2: [] }, pen = document.getElementById("stage").getContext("2d");
		for (const e of live.visit.client.entities.values()) {
			const colour = pen.getImageData(...live.visit.stage.scene.pixelOf(e.transform), 1, 1).data.join();
			if (!colours[e.components.Crew.Team].includes(colour)) colours[e.components.Crew.Team].push(colour);
		}
		colours;
	}`)
	assert.Len(t, colours["1"], 1)
	assert.Len(t, colours["2"], 1)
	assert.NotEqual(t, colours["1"], colours["2"])
	assert.Empty(t, p.Problems())
}
