package rooms_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/transport/pipe"
	"github.com/tickwire/tickwire/match/replay"
	"github.com/tickwire/tickwire/rooms"
)

// relay is laps with a game that uses its room. The room whose goal is 7 notes what it learns.
func relay(notes *[]string) tickwire.Game {
	game := laps()
	game.Server = func(s *tickwire.Server) error {
		room, _ := rooms.Of(s.World)
		if rules.Get(s.World).Goal != 7 {
			return laps().Server(s)
		}
		note := func(values ...any) { *notes = append(*notes, fmt.Sprintln(s.World.Tick(), values)) }
		s.OnReady(func(p tickwire.Peer) error {
			note(p, room.ID(), room.Code(), room.Seed(), string(room.Settings()), room.Info().Properties, room.Server() == s)
			return room.SetProperty("last", p.Identity)
		})
		s.World.AddSystem("hand over", func(*ecs.World) error {
			if s.Stats().Ticks == 60 {
				room.Move([]components.PeerID{2}, rooms.Request{Create: true}, nil)
				room.Move([]components.PeerID{1}, rooms.Request{Code: "NOWHERE"}, func(err error) {
					refusal, _ := errors.AsType[*rooms.Error](err)
					note(refusal.Status, refusal.Message)
				})
			}
			return nil
		})
		return laps().Server(s)
	}
	return game
}

func TestARoomResimulatesWithoutItsHostAndHoldsNoToken(t *testing.T) {
	for _, bot := range []func(int) (string, func(*tickwire.Client) error){nil, func(int) (string, func(*tickwire.Client) error) { return "bot", nil }} {
		var file bytes.Buffer
		var notes, tokens []string
		var outcome tickwire.Outcome
		synctest.Test(t, func(t *testing.T) {
			s := newSiteOf(t, relay(&notes), rooms.Config{
				Seats: 3, StartAfter: time.Second, Bot: bot, Server: tickwire.ServerConfig{ResumeGrace: 3 * time.Second},
				Setup: func(r *rooms.Room) error {
					if r.Settings() == nil {
						return nil
					}
					recorder, err := replay.Record(r.Server(), &file, replay.About{Inputs: true})
					r.AtEnd(recorder.Close)
					return err
				},
			})
			ticket, err := s.Reserve(t.Context(), rooms.Request{Create: true, Settings: []byte(`{"Goal":7}`), Players: []rooms.Player{{Identity: "ada", Data: "gold"}, {Identity: "bob"}}})
			require.NoError(t, err)
			players := s.join(ticket)
			pass(2 * time.Second)
			players[0].conn.Close()
			require.Error(t, players[0].wait())
			ours, theirs := pipe.New()
			s.port <- theirs
			require.NoError(t, players[0].Resume(ours))
			go func() { _ = players[0].Run(t.Context()) }()
			next, moved := rooms.Moved(players[1].wait())
			require.True(t, moved)
			tokens = append([]string{next.Tokens[0], next.Code}, ticket.Tokens...)
			pass(time.Second)
			t.Cleanup(func() {
				<-s.stopped
				for _, r := range s.ended() {
					if r.Ticks > 0 {
						outcome = r.Outcome
					}
				}
			})
		})
		require.GreaterOrEqual(t, len(notes), 4, "two joins, a resume and a refused move")

		var again []string
		r, err := replay.Resimulate(bytes.NewReader(file.Bytes()), relay(&again), quiet)
		require.NoError(t, err)
		require.NoError(t, r.RunTo(0))
		assert.Equal(t, notes, again)
		assert.Equal(t, outcome.StateHash, r.StateHash())
		assert.Empty(t, r.Warnings())

		unpacked := unpack(t, file.Bytes())
		assert.Contains(t, unpacked, "gold")
		for _, token := range tokens {
			assert.NotContains(t, unpacked, token)
		}
	}
}

func unpack(t *testing.T, file []byte) string {
	var all []byte
	for file = file[10:]; len(file) > 0; {
		end := 17 + binary.LittleEndian.Uint32(file[5:])
		var err error
		all, err = zstd.DecodeTo(all, file[17:end])
		require.NoError(t, err)
		file = file[end:]
	}
	return string(all)
}
