package fanoutbench

import (
	"math"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/netsys/rpc"
	"github.com/tickwire/tickwire/netsys/schema"
)

// maxGap is the most NetIDs that the pattern Mixed leaves unused between two players.
const maxGap = 7

// With [Args], these are the arguments of the pattern Mixed: 16, 8, 15 and 28 bytes. Each can be
// turned into Args, so that one handler checks them all.
type (
	aimArgs struct {
		Yaw float32
		Sum uint32
	}
	hitArgs struct {
		X, Y     float32
		Damage   uint16
		Critical bool
		Sum      uint32
	}
	throwArgs struct {
		X, Y, Z float64
		Sum     uint32
	}
)

func (a aimArgs) args() Args { return Args{X: a.Yaw, Sum: a.Sum} }

func (a hitArgs) args() Args {
	z := float32(a.Damage)
	if a.Critical {
		z += math.MaxUint16 + 1
	}
	return Args{a.X, a.Y, z, a.Sum}
}

func (a throwArgs) args() Args { return Args{float32(a.X), float32(a.Y), float32(a.Z), a.Sum} }

// mixedMethods is the methods of the pattern Mixed.
type mixedMethods struct {
	act   *rpc.MulticastMethod[Args]
	aim   *rpc.MulticastMethod[aimArgs]
	hit   *rpc.MulticastMethod[hitArgs]
	throw *rpc.MulticastMethod[throwArgs]
}

func declareMixed(s *schema.Schema, act *rpc.MulticastMethod[Args], d rpc.Delivery) *mixedMethods {
	return &mixedMethods{
		act, rpc.Multicast[aimArgs](s, "Caller.Aim", d), rpc.Multicast[hitArgs](s, "Caller.Hit", d),
		rpc.Multicast[throwArgs](s, "Caller.Throw", d),
	}
}

// call calls one of the methods, at random. sum returns the checksum that the arguments are to carry.
func (m *mixedMethods) call(w *ecs.World, c caller, sum func(Args, components.NetID) uint32) error {
	r := w.Rand()
	switch r.IntN(4) {
	case 0:
		a := Args{X: r.Float32(), Y: r.Float32(), Z: r.Float32()}
		a.Sum = sum(a, c.id)
		return m.act.Call(w, c.entity, a)
	case 1:
		a := aimArgs{Yaw: r.Float32()}
		a.Sum = sum(a.args(), c.id)
		return m.aim.Call(w, c.entity, a)
	case 2:
		a := hitArgs{X: r.Float32(), Y: r.Float32(), Damage: uint16(r.Uint32()), Critical: r.IntN(2) == 0}
		a.Sum = sum(a.args(), c.id)
		return m.hit.Call(w, c.entity, a)
	default:
		a := throwArgs{X: r.Float64(), Y: r.Float64(), Z: r.Float64()}
		a.Sum = sum(a.args(), c.id)
		return m.throw.Call(w, c.entity, a)
	}
}

// handleOthers passes the calls of every method but act to act's handler.
func (m *mixedMethods) handleOthers(w *ecs.World, handle func(rpc.Call, Args) error) {
	m.aim.Handle(w, func(c rpc.Call, a aimArgs) error { return handle(c, a.args()) })
	m.hit.Handle(w, func(c rpc.Call, a hitArgs) error { return handle(c, a.args()) })
	m.throw.Handle(w, func(c rpc.Call, a throwArgs) error { return handle(c, a.args()) })
}
