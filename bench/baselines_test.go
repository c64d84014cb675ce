package bench_test

import (
	"encoding/binary"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/tools/fanoutbench"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/rpc"
)

// The baselines are written by hand for this one method, with no world, acknowledgements or
// reflection, so they cost less than an engine that works their way. A call's record has the fields
// of Mirror's:
//
//	message type (2)  entity (4)  component (1)  method (2)  arguments (16)
//
// The server opens each tick of a stream, and each datagram, with
//
//	message type (2)  tick (4)
const (
	recordSize, headerSize = 25, 6
	typeTick, typeCall     = 1, 2
	theMethod              = 0xbeef
)

var (
	le          = binary.LittleEndian
	errBadFrame = errors.New("a baseline's client cannot decode what it got")
)

// baseline is what the two servers share. Both serialise a call once.
type baseline struct {
	fanoutbench.Workload
	observers []netsys.Conn
	rand      *rand.Rand
	tick      components.Tick
	args      fanoutbench.Args
	// message is the tick's header, and then the current call's record.
	message [headerSize + recordSize]byte
}

func (s *baseline) beginTick() {
	s.tick++
	s.args = fanoutbench.NewArgs(s.rand, s.tick, 0)
	le.PutUint32(le.AppendUint16(s.message[:0], typeTick)[2:headerSize], uint32(s.tick))
}

func (s *baseline) serialise(entity int) (record []byte) {
	if s.Pattern == fanoutbench.Distinct {
		s.args = fanoutbench.NewArgs(s.rand, s.tick, 0)
	}
	b := le.AppendUint32(le.AppendUint16(s.message[headerSize:headerSize], typeCall), uint32(entity))
	b = le.AppendUint16(append(b, 0), theMethod)
	for _, f := range [...]float32{s.args.X, s.args.Y, s.args.Z} {
		b = le.AppendUint32(b, math.Float32bits(f))
	}
	return le.AppendUint32(b, s.args.Sum)
}

// perCallServer sends a message per call per observer.
type perCallServer struct {
	baseline
	one [1][]byte
}

func (s *perCallServer) Step() error {
	s.beginTick()
	for entity := range s.Calls() {
		stream, datagrams := s.serialise(entity), s.one[:0]
		if s.Delivery == fanoutbench.Unreliable {
			stream, datagrams = nil, append(datagrams, s.message[:])
		} else if entity == 0 {
			stream = s.message[:]
		}
		for _, conn := range s.observers {
			if err := conn.Send(stream, datagrams); err != nil {
				return err
			}
		}
	}
	return nil
}

// batchServer appends each call to each observer's batch, as Mirror does, and sends the batches at
// the end of the tick.
type batchServer struct {
	baseline
	// batches holds each observer's output. Full datagrams lie end to end in it.
	batches   [][]byte
	datagrams [][]byte
}

const (
	recordsPerDatagram = (netsys.MaxDatagram - headerSize) / recordSize
	fullDatagram       = headerSize + recordsPerDatagram*recordSize
)

func (s *batchServer) Step() error {
	s.beginTick()
	for entity := range s.Calls() {
		record := s.serialise(entity)
		if entity == 0 || s.Delivery == fanoutbench.Unreliable && entity%recordsPerDatagram == 0 {
			record = s.message[:]
		}
		for i := range s.batches {
			s.batches[i] = append(s.batches[i], record...)
		}
	}
	for i, conn := range s.observers {
		stream := s.batches[i]
		s.batches[i], s.datagrams = stream[:0], s.datagrams[:0]
		if s.Delivery == fanoutbench.Unreliable {
			stream, s.datagrams = nil, slices.AppendSeq(s.datagrams, slices.Chunk(stream, fullDatagram))
		}
		if err := conn.Send(stream, s.datagrams); err != nil {
			return err
		}
	}
	return nil
}

// handWrittenClient is the least that a safe client can do: decode with bounds checked, look the
// entity up, and call the handler through a func value.
type handWrittenClient struct {
	conn     netsys.Conn
	world    *ecs.World
	entities []ecs.Entity
	handle   handler
	tick     components.Tick
	stream   []byte
}

func (c *handWrittenClient) Step() error {
	c.stream = c.conn.ReadStream(c.stream[:0])
	for b, more := c.stream, true; more; b, more = c.conn.ReadDatagram() {
		if err := c.dispatch(b); err != nil {
			return err
		}
	}
	return nil
}

func (c *handWrittenClient) dispatch(b []byte) error {
	for len(b) > 0 {
		if len(b) >= headerSize && le.Uint16(b) == typeTick {
			c.tick, b = components.Tick(le.Uint32(b[2:])), b[headerSize:]
		}
		if len(b) < recordSize || le.Uint16(b) != typeCall || le.Uint16(b[7:]) != theMethod {
			return errBadFrame
		}
		id := le.Uint32(b[2:])
		if int(id) >= len(c.entities) {
			return errBadFrame
		}
		args := fanoutbench.Args{
			X: math.Float32frombits(le.Uint32(b[9:])), Y: math.Float32frombits(le.Uint32(b[13:])),
			Z: math.Float32frombits(le.Uint32(b[17:])), Sum: le.Uint32(b[21:]),
		}
		if err := c.handle(rpc.Call{World: c.world, Entity: c.entities[id], Tick: c.tick}, args); err != nil {
			return err
		}
		b = b[recordSize:]
	}
	return nil
}

func baselineRig(tb testing.TB, w fanoutbench.Workload, handle handler) (*rig, baseline) {
	r, server := &rig{tb: tb}, baseline{Workload: w, rand: rand.New(rand.NewPCG(1, 1))}
	world := ecs.NewWorld(ecs.Config{})
	entities := make([]ecs.Entity, w.Calls())
	for i := range entities {
		entities[i] = world.Spawn()
	}
	for range w.Players {
		r.clients = append(r.clients, &handWrittenClient{conn: r.network.dial(), world: world, entities: slices.Clone(entities), handle: handle})
	}
	server.observers = r.network.waiting
	return r, server
}

func perCallRig(tb testing.TB, w fanoutbench.Workload, handle handler) *rig {
	r, server := baselineRig(tb, w, handle)
	r.server = &perCallServer{baseline: server}
	return r
}

func batchRig(tb testing.TB, w fanoutbench.Workload, handle handler) *rig {
	r, server := baselineRig(tb, w, handle)
	r.server = &batchServer{baseline: server, batches: make([][]byte, w.Players)}
	return r
}
