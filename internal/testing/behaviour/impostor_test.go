package behaviour_test

import (
	"encoding/binary"
	"log/slog"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/protocol/manifest"
	"github.com/tickwire/tickwire/internal/protocol/motion"
	"github.com/tickwire/tickwire/internal/protocol/registry"
	"github.com/tickwire/tickwire/internal/protocol/wire"
	"github.com/tickwire/tickwire/internal/transport/pipe"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/replica"
)

// joinImpostor returns a client of the yard, and the end of its connection on which a test plays the server.
func joinImpostor(t *testing.T, tick components.Tick) (*tickwire.Client, netsys.Conn) {
	t.Helper()
	ours, theirs := pipe.New()
	c, err := tickwire.NewClient(yardGame(), theirs, tickwire.ClientConfig{Logger: slog.New(slog.NewTextHandler(t.Output(), nil))})
	require.NoError(t, err)
	require.NoError(t, ours.Send(wire.AppendWelcome(nil, wire.Welcome{Peer: 1, Tick: tick, TickRate: 30, Settings: yardSettingsBytes(t)}), nil))
	return c, ours
}

func yardSettingsBytes(t *testing.T) []byte {
	m, _ := openYard(t)
	return knock(t, m, wire.AppendHello(nil, yardHello())).welcome.Settings
}

// longRun is a Calls section of one shared run on NetIDs that ascend from 1, or stay there.
func longRun(t *testing.T, method string, count, stay uint64) (section []byte) {
	m, err := manifest.Parse(yard.Manifest())
	require.NoError(t, err)
	index := slices.IndexFunc(m.Methods, func(m manifest.Method) bool { return m.Name == method })
	for _, n := range []uint64{uint64(index)<<2 | 2, 0, count, 2<<1 | 1, (count-2)<<1 | stay} {
		section = binary.AppendUvarint(section, n)
	}
	return section
}

func TestALongRunOfDroppedCallsIsCountedWithoutAnErrorForEach(t *testing.T) {
	const count = 1 << 16
	for method, reason := range map[string]netsys.Drop{"Blink": netsys.DropUnknownEntity, "Nudge": netsys.DropWrongSide} {
		for stay := range uint64(2) {
			c, server := joinImpostor(t, 1)
			require.NoError(t, c.Step())
			sections, seq := wire.Sections{wire.Calls: longRun(t, method, count, stay)}, uint32(0)
			allocations := testing.AllocsPerRun(1, func() {
				seq++
				require.NoError(t, server.Send(nil, [][]byte{wire.AppendDatagram(nil, wire.Header{Seq: seq, Stamp: 2}, &sections)}))
				require.NoError(t, c.Step())
			})
			assert.Less(t, allocations, count/100.0, method)
			assert.EqualValues(t, seq*count, c.Stats().Calls[method].Dropped[reason], method)
		}
	}
}

func TestAClientRefusesATickThatItsClockWouldOverflow(t *testing.T) {
	c, _ := joinImpostor(t, math.MaxUint32)
	assert.ErrorContains(t, c.Step(), "malformed: bad welcome")

	c, server := joinImpostor(t, 1)
	require.NoError(t, server.Send(wire.AppendCommit(nil, wire.Header{Stamp: math.MaxUint32}, &wire.Sections{}), nil))
	assert.ErrorContains(t, c.Step(), "malformed: tick 4294967295")
}

func TestMotionFromABaselineThatTheClientLacksIsAnError(t *testing.T) {
	c, server := joinImpostor(t, 1)
	transform := registry.Of(yard).Kinds[0].Transform.Neutral
	spawn := wire.Sections{wire.Entities: wire.AppendEntity(nil, &wire.Entity{ID: 1, Components: []wire.Component{{Bytes: transform}}})}
	require.NoError(t, server.Send(wire.AppendCommit(nil, wire.Header{Stamp: 2}, &spawn), nil))
	require.NoError(t, c.Step())

	var w motion.Writer
	w.Reset()
	from := motion.Baselines{Ages: motion.Ages{Newer: 3}}
	w.Add(1, new(motion.Steady(motion.Pose{}, &from)), nil)
	datagram := wire.AppendDatagram(nil, wire.Header{Seq: 1, Stamp: 9, Gate: 2}, &wire.Sections{wire.Motion: w.AppendTo(nil)})
	require.NoError(t, server.Send(nil, [][]byte{datagram}))
	assert.ErrorContains(t, c.Step(), "malformed: tick 9: the motion of entity 1 names a baseline that the client lacks")
}

// A client keeps a shorter history until its link first reorders, which must lose it nothing.
func TestTheFirstOvertakenItemFindsTheOldestBaselineThatItMayName(t *testing.T) {
	poseAt := func(tick components.Tick) motion.Pose { return motion.Pose{Position: [3]int32{int32(tick * tick)}} }
	transform := registry.Of(yard).Kinds[0].Transform
	rotation := motion.Of(transform.Parts, transform.Neutral).Rotation
	for late := components.Tick(30); late < 30+2*(motion.MaxAge+1); late++ {
		c, server := joinImpostor(t, 1)
		spawn := wire.Sections{wire.Entities: wire.AppendEntity(nil, &wire.Entity{ID: 1, Components: []wire.Component{{Bytes: transform.Neutral}}})}
		require.NoError(t, server.Send(wire.AppendCommit(nil, wire.Header{Stamp: 2}, &spawn), nil))
		send := func(tick components.Tick, age uint8) {
			pose, from := poseAt(tick), motion.Baselines{Ages: motion.Ages{Newer: age}, NewerPose: poseAt(tick - components.Tick(age))}
			pose.Rotation, from.NewerPose.Rotation = rotation, rotation
			code := motion.Absolute(pose)
			if age > 0 {
				code = motion.Steady(pose, &from)
			}
			var w motion.Writer
			w.Reset()
			w.Add(1, &code, nil)
			header := wire.Header{Seq: uint32(tick - 2), Stamp: tick, Gate: 2}
			require.NoError(t, server.Send(nil, [][]byte{wire.AppendDatagram(nil, header, &wire.Sections{wire.Motion: w.AppendTo(nil)})}))
			require.NoError(t, c.Step())
		}
		last := late + motion.MaxAge
		for tick := components.Tick(3); tick < last; tick++ {
			if tick != late {
				send(tick, 0)
			}
		}
		send(late, motion.MaxAge)
		send(last, motion.MaxAge)
		e, _ := replica.Resolve(c.World, 1)
		require.InDelta(t, float32(poseAt(last).Position[0])/100, valueOf[components.Transform](c.World, e).Position.X, 0.001)
	}
}
