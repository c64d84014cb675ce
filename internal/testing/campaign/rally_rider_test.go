package campaign_test

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/match/matchtest"
	"github.com/tickwire/tickwire/netsys/replica"
)

// rider is a client in a rally.
type rider struct {
	*matchtest.Client
	r        *rally
	revision int
	resumes  int
	// served is set once the server has written to the present connection.
	served bool
	// quitsInputs is set if it gives no more inputs once the links heal.
	quitsInputs bool
	// lives has each entity from its OnSpawn to its OnDespawn.
	lives map[ecs.Entity]*life
	// heard is the calls that have run, and due the reliable ones that must.
	heard map[uint32]bool
	due   []uint32
}

// life is what a rider knows of one of its entities.
type life struct {
	// id is 0 until a predicted spawn is confirmed.
	id components.NetID
	// lastBang is the newest reliable call that has run on it.
	lastBang uint32
	// steppedAt is the last tick that was predicted for it.
	steppedAt components.Tick
	// shot numbers the last press of Fire on it.
	shot uint16
}

func (r *rally) join() {
	c := &rider{r: r, revision: min(1+r.below(4), 2), quitsInputs: r.chance(2), lives: map[ecs.Entity]*life{}, heard: map[uint32]bool{}}
	c.Client = r.match.Connect(r.game(), tickwire.ClientConfig{Revision: c.revision, Setup: c.setUp, Timeout: 1500 * time.Millisecond})
	r.riders = append(r.riders, c)
	r.tell("rider %d joins at revision %d", len(r.riders), c.revision)
	c.watchLink()
}

func (c *rider) watchLink() {
	link := c.Link
	if c != c.r.riders[0] {
		link.Set(c.r.anyConditions())
	}
	link.Down.Tap(func([]byte, [][]byte) { c.served = c.served || link == c.Link })
}

func (c *rider) resume() {
	c.r.tell("peer %d resumes", c.ID())
	c.resumes++
	c.Resume()
	c.served, c.due = false, nil
	c.watchLink()
}

// isServed reports whether the server sends entities and calls on the present connection.
func (c *rider) isServed() bool {
	return c.served && slices.ContainsFunc(c.r.match.Server.Peers(), func(p tickwire.Peer) bool { return p.ID == c.ID() && p.Ready })
}

func (c *rider) setUp(client *tickwire.Client) error {
	w := client.World
	for _, kind := range rallyKinds {
		kind.OnSpawn(w, c.onSpawn)
		kind.OnDespawn(w, c.onDespawn)
	}
	bang.Handle(w, c.onBang)
	fizz.Handle(w, c.onFizz)
	pad.Simulate(w, c.predict)
	rocket.Simulate(w, func(s replica.Step) { stepRocket(s) })
	client.OnResume(func() error {
		c.r.count("a resumed rider")
		return nil
	})
	w.AddSystem("play", c.play)
	return nil
}

func (c *rider) play(w *ecs.World) error {
	r := c.r
	c.checkPoses()
	for e := range raft.Mine(w) {
		if !r.healing && r.chance(2) {
			*transformOf(w, e) = r.anyPose(lineLength / 2)
		}
	}
	for _, e := range allOf(steeredKinds, w) {
		switch {
		case replica.RoleOf(w, e) != replica.OwningClient:
		case !r.healing && !r.chance(8):
			c.press(e, c.anyPad())
		case r.healing && !c.quitsInputs:
			r.must(pad.Set(w, e, Pad{Shot: c.lives[e].shot}))
		}
	}
	return nil
}

func (c *rider) anyPad() Pad {
	r := c.r
	in := Pad{
		X: int8(r.below(5) - 2), Turn: int8(r.below(3) - 1), Salvo: uint8(r.below(maxSalvo + 1)),
		Fire: replica.Press(r.chance(12)), Guard: replica.Press(r.chance(8)), Board: replica.Press(r.chance(15)),
	}
	if !r.chance(3) {
		in.Ride = replica.IDOf(c.World, pick(r, allOf(rallyKinds, c.World)))
	}
	return in
}

func (c *rider) predict(s replica.Step, in Pad) {
	w, e := s.World, s.Entity
	had := ecs.Has[Shield](w, e)
	was, _, _ := replica.Parent(w, e)
	if err := stepPad(s, in); err != nil {
		c.r.check(strings.Contains(err.Error(), "cycle"), "peer %d cannot board: %v", c.ID(), err)
	}
	if l := c.lives[e]; l != nil {
		l.steppedAt = s.Tick
	}
	if now, _, attached := replica.Parent(w, e); attached && now != was {
		c.r.count("a predicted boarding")
		c.r.noteLink(replica.IDOf(w, e), replica.IDOf(w, now))
	}
	switch has := ecs.Has[Shield](w, e); {
	case s.Replay:
		c.r.count("a replayed step")
	case has && !had:
		c.r.count("a predicted addition")
	case had && !has:
		c.r.count("a predicted removal")
	}
}

func (c *rider) checkReplica() {
	c.checkLives()
	c.checkParents()
	c.checkPoses()
	if progress := c.ViewProgress(); progress > 0 && progress < 1 {
		c.r.count("a view in parts")
	}
	for _, e := range allOf(rallyKinds, c.World) {
		if latest, _ := shield.Latest(c.World, e); replica.RoleOf(c.World, e) != replica.OwningClient {
			c.r.check(valueOf[Shield](c.World, e) == latest, "peer %d keeps a predicted Shield on entity %d, which is not its own", c.ID(), c.lives[e].id)
		}
	}
}

// sameSpot allows for the wire's rounding of each pose in a chain of parents.
const sameSpot = 0.3

// difference returns something in which the rider shows the world unlike the server, or "".
func (c *rider) difference() string {
	server, w, observed := c.r.world, c.World, 0
	for _, theirs := range allOf(rallyKinds, server) {
		if !replica.Observes(server, c.ID(), theirs) {
			continue
		}
		observed++
		id := c.r.id(theirs)
		ours, ok := replica.Resolve(w, id)
		if !ok {
			return fmt.Sprint("lacks entity ", id)
		}
		if has, want := summarise(w, ours), summarise(server, theirs); has != want {
			return fmt.Sprintf("has entity %d as %+v, and the server as %+v", id, has, want)
		}
		if has, want := transformOf(w, ours).Position, transformOf(server, theirs).Position; has.Distance(want) > sameSpot {
			return fmt.Sprintf("has entity %d at %v, and the server at %v", id, has, want)
		}
	}
	for _, e := range allOf(rallyKinds, w) {
		if c.lives[e].id == 0 {
			return fmt.Sprintf("breaks one spawn: %+v is neither confirmed nor withdrawn", valueOf[Origin](w, e))
		}
	}
	if len(c.lives) != observed {
		return fmt.Sprintf("has %d entities, and observes %d", len(c.lives), observed)
	}
	return ""
}

type summary struct {
	Owner  components.Owner
	Parent components.NetID
	Shield Shield
	Fuse   Fuse
	Origin Origin
	Tenure Tenure
}

func summarise(w *ecs.World, e ecs.Entity) summary {
	return summary{replica.OwnerOf(w, e), poseOf(w, e).parent, valueOf[Shield](w, e), valueOf[Fuse](w, e), valueOf[Origin](w, e), valueOf[Tenure](w, e)}
}
