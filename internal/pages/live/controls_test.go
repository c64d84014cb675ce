package live_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/arena"
	"github.com/tickwire/tickwire/internal/pages/live"
	"github.com/tickwire/tickwire/internal/protocol/manifest"
	"github.com/tickwire/tickwire/internal/testing/browsertest"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/netsys/schema"
	"github.com/tickwire/tickwire/web"
)

const towCrate = `{"Kind": "Crate", "Length": 3}`

// place teleports the entity that a JavaScript expression gives, and waits until the page draws it there.
func (s *site) place(t *testing.T, p *browsertest.Page, entity string, x, z float32) {
	id := browsertest.Eval[components.NetID](p, entity+".id")
	s.do(t, func() {
		e, _ := replica.Resolve(s.World, id)
		assert.NoError(t, replica.Teleport(s.World, e, components.At(components.Vec3{X: x, Z: z})))
	})
	p.Await(fmt.Sprintf(`(({ X, Z }) => Math.hypot(X - (%v), Z - (%v)) < 0.1)(live.visit.client.transformOf(%s))`, x, z, entity))
}

// awaitOneRun waits until the server has run a method, and checks that it did so once and did not refuse it.
func (s *site) awaitOneRun(t *testing.T, method string) {
	var stats tickwire.Stats
	require.Eventually(t, func() bool {
		s.do(t, func() { stats = s.Stats() })
		return stats.Calls[method].Executed > 0
	}, 30*time.Second, 5*time.Millisecond, method)
	assert.EqualValues(t, 1, stats.Calls[method].Executed, method)
	assert.Zero(t, stats.Calls[method].Refused, method)
}

// spot returns a point of an element, given in shares of its width and height.
func spot(p *browsertest.Page, selector string, across, down float64) (x, y float64) {
	at := browsertest.Eval[[2]float64](p, fmt.Sprintf(
		`((box) => [box.x + %v * box.width, box.y + %v * box.height])(document.querySelector(%q).getBoundingClientRect())`, across, down, selector))
	return at[0], at[1]
}

func touch(p *browsertest.Page, event input.DispatchTouchEventType, fingers ...*input.TouchPoint) {
	p.Do(chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		_, err := chromedp.Call(ctx, input.DispatchTouchEvent, input.DispatchTouchEventParams{Type: event, TouchPoints: append([]*input.TouchPoint{}, fingers...)})
		return err
	}))
}

func inView(p *browsertest.Page, selector string) bool {
	return browsertest.Eval[bool](p, fmt.Sprintf(`((box) => box.height > 0 && box.top > -1 && box.bottom < innerHeight + 1 && box.right < innerWidth + 1)`+
		`(document.querySelector(%q).getBoundingClientRect())`, selector))
}

func TestControlsThatCouldNeverWorkAreRefused(t *testing.T) {
	m, err := manifest.Parse(arena.Game().Schema.Manifest())
	require.NoError(t, err)
	for _, c := range []struct{ method, value, want string }{
		{"$tow", towCrate, ""},
		{"$tow", `{"Kind": "Wall", "Length": 3}`, `no shared kind "Wall"`},
		{"$tow", `{"Kind": "Crate", "Length": 0}`, "Length above 0"},
		{"$tow", `{"kind": "Crate", "length": 3}`, "must be like"},
		{"$tow", "", "must be like"},
		{"Tank.Fire", `{"Target": "$pointer:12.5"}`, ""},
		{"Tank.Fire", `{"Target": "$pointer:far"}`, "does not fit"},
	} {
		_, err := live.CheckControls([]web.Control{{Method: c.method, Key: "KeyE", Value: c.value}}, m)
		if c.want == "" {
			assert.NoError(t, err, c.value)
		} else {
			assert.ErrorContains(t, err, c.want, c.value)
		}
	}
}

func TestAShotOutOfRangeOrRefusedIsShown(t *testing.T) {
	p, s := browsertest.New(t), setup{certificate: browsertest.Certificate(t)}.serve(t)
	s.open(p)
	play(p)
	s.place(t, p, "tank", -38, -38)
	x, y := spot(p, "#stage", 0.9, 0.1)
	p.Do(chromedp.MouseClickXY(x, y))
	p.AwaitText("notice", "cannon: out of range. It reaches 30")
	s.awaitOneRun(t, "Tank.Fire")

	// The cannon is locked while the tank aims.
	press(p, "keydown", "Space")
	p.Await(`tank.components.Aim.On && tank.components.Guns.Cannon > 0`)
	p.Await(`live.visit.client.serverTick > 6 * live.visit.client.tickRate`) // the call at nightfall would pass for an effect
	p.Do(chromedp.MouseClickXY(x, y))
	p.AwaitText("notice", "cannon: nothing came of it")
	assert.Empty(t, p.Problems())
}

func TestAPersonTowsTheCrateToTheDepotAndScores(t *testing.T) {
	p, s := browsertest.New(t), setup{certificate: browsertest.Certificate(t), settings: `{"Size": 60}`, controls: []live.Control{
		{Input: "Drive", Value: `{"X": "$x", "Z": "$z"}`}, {Method: "$tow", Value: towCrate},
	}}.serve(t)
	s.open(p)
	play(p)
	p.Await(`window.crate = [...live.visit.client.entities.values()].find((e) => e.kind === "Crate")`)
	// No wall stands so near the centre.
	s.place(t, p, "crate", -7, 0)
	s.place(t, p, "tank", -11, 0)
	press(p, "keydown", "KeyD")
	p.Await(`tank.components.Score.Crates === 1`)
	s.end(t)
	p.AwaitText("reason", "state equals the server's")
	assert.Empty(t, p.Problems())
}

func TestATowWithAKeyLetsGoAndAMoveThatIsRefusedIsNotRepeated(t *testing.T) {
	proto := schema.New("yard")
	walkers, crates := replica.DeclareKind(proto, "Tank", replica.OwnerMoves), replica.DeclareKind(proto, "Crate", replica.Shared(0))
	game := tickwire.Game{Schema: proto, Server: func(s *tickwire.Server) error {
		crates.Spawn(s.World, components.Nobody())
		walkers.ValidateMove(s.World, func(move replica.Write[components.Transform]) error {
			if move.Now.Position.X < 0 {
				return errors.New("a fence")
			}
			return nil
		})
		s.OnJoin(func(peer tickwire.Peer) error { walkers.Spawn(s.World, components.OwnedBy(peer.ID)); return nil })
		return nil
	}}
	p, s := browsertest.New(t), setup{certificate: browsertest.Certificate(t), game: &game, controls: []live.Control{
		{Method: "$tow", Key: "KeyE", Value: towCrate},
	}}.serve(t)
	s.open(p)
	play(p)
	p.Await(`window.client = live.visit.client, window.crate = [...client.entities.values()].find((e) => e.kind === "Crate")`)
	thrown := func(call string) string {
		return browsertest.Eval[string](p, `(async () => `+call+`)().catch(String)`)
	}
	assert.Contains(t, thrown(`client.move(crate, crate.transform)`), "neither holds it")
	assert.Contains(t, thrown(`client.takeControl(tank)`), "for a shared kind")

	run(p, `client.move(tank, { ...tank.transform, X: -1 }); window.movedAt = client.serverTick`)
	var refused uint64
	for range 2 {
		p.Await(`client.serverTick > movedAt + 30`)
		run(p, `movedAt = client.serverTick`)
		s.do(t, func() { refused = s.Stats().RefusedWrites })
		assert.EqualValues(t, 1, refused)
	}

	press(p, "keydown", "KeyE")
	p.Await(`crate.holder === client.welcome.peer`)
	run(p, `client.move(tank, { ...tank.transform, X: 10 })`)
	p.Await(`crate.transform.X === 7`)
	// The last move goes with the release.
	run(p, `client.move(crate, { ...crate.transform, X: 8 }); client.releaseControl(crate)`)
	press(p, "keyup", "KeyE")
	p.Await(`crate.holder === 0 && crate.transform.X === 8`)
	press(p, "keydown", "KeyE")
	p.Await(`crate.holder !== 0`)
	press(p, "keyup", "KeyE")
	p.Await(`crate.holder === 0`)
	assert.Empty(t, p.Problems())
}

func TestOnAPhoneAPersonDrivesShootsAndInspects(t *testing.T) {
	p := browsertest.New(t)
	for name, size := range map[string][2]int64{"upright": {380, 700}, "on its side": {780, 360}} {
		t.Run(name, func(t *testing.T) {
			s := setup{certificate: browsertest.Certificate(t)}.serve(t)
			p.Do(chromedp.EmulateViewport(size[0], size[1], chromedp.EmulateMobile, chromedp.EmulateTouch))
			s.open(p)
			play(p)
			s.place(t, p, "tank", -38, -38)
			for _, selector := range []string{"#stage", "#pad .stick", "#pad .buttons"} {
				assert.True(t, inView(p, selector), selector)
			}
			finger := func(id float64, selector string, across, down float64) *input.TouchPoint {
				x, y := spot(p, selector, across, down)
				return &input.TouchPoint{X: x, Y: y, ID: &id}
			}
			thumb := finger(1, "#pad .stick", 0.9, 0.5)
			touch(p, "touchStart", thumb)
			p.Await(`tank.transform.X > -37 && tank.transform.Z === -38`)
			// A second finger fires while the first steers.
			touch(p, "touchStart", thumb, finger(2, "#stage", 0.5, 0.3))
			s.awaitOneRun(t, "Tank.Fire")
			touch(p, "touchEnd")
			p.Do(chromedp.TapXY(spot(p, "#pad .taps button:last-child", 0.5, 0.5)), chromedp.TapXY(spot(p, "#stage", 0.5, 0.3)))
			s.awaitOneRun(t, "Tank.Beam")
			touch(p, "touchStart", finger(1, "#pad .buttons > button", 0.5, 0.5))
			p.Await(`tank.components.Aim.On`)
			touch(p, "touchEnd")
			p.Await(`!tank.components.Aim.On`)
			s.awaitOneRun(t, "Tank.Fire")

			p.Do(chromedp.Click(chromedp.ID("watch")))
			p.Await(`live.visit.spectator && (window.crate = [...live.visit.client.entities.values()].find((e) => e.kind === "Crate"))`)
			browsertest.Eval[float64](p, `new Promise(requestAnimationFrame)`)
			assert.False(t, inView(p, "#pad .buttons, #pad"))
			x, y := spot(p, "#stage", 0, 0)
			at := browsertest.Eval[[2]float64](p, `live.visit.stage.scene.pixelOf(crate.transform)`)
			p.Do(chromedp.TapXY(x+at[0], y+at[1]))
			p.AwaitText("entity", "Owner")
			assert.True(t, inView(p, "#entity-panel"))
			p.Do(chromedp.TapXY(spot(p, "#close-entity", 0.5, 0.5)))
			p.Await(`document.getElementById("entity-panel").hidden`)
			assert.Empty(t, p.Problems())
		})
	}
}
