package live_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/pages/floorplan"
	"github.com/tickwire/tickwire/internal/pages/live"
	"github.com/tickwire/tickwire/internal/testing/browsertest"
	"github.com/tickwire/tickwire/internal/testing/house"
)

// levelTools reads the stage at a place in the world.
const levelTools = `
var stage = document.getElementById("stage");
var pixelOf = (X, Z) => live.visit.stage.scene.pixelOf({ X, Z });
var colorAt = (X, Z) => [...stage.getContext("2d").getImageData(...pixelOf(X, Z), 1, 1).data];
var isWall = (X, Z) => colorAt(X, Z).every((c) => c > 150);
var isBright = (X, Z, channel) => colorAt(X, Z)[channel] === 255;
var cutAt = (y) => Object.assign(document.getElementById("height"), { value: y }).dispatchEvent(new Event("input"));
true`

func TestThePageDrawsTheStoreyOfThePlayer(t *testing.T) {
	game := house.NewGame(10)
	p, s := browsertest.New(t), setup{certificate: browsertest.Certificate(t), game: &game.Game, controls: []live.Control{
		{Label: "point", Method: "Guest.Point", Key: "MouseLeft", Value: `{"At": "$pointer"}`},
		{Label: "poke", Method: "Guest.Point", Key: "KeyE", Value: `{"At": "$pointer:2"}`},
	}}.serve(t)
	p.Do(chromedp.EmulateViewport(1200, 900))
	s.open(p)
	browsertest.Eval[bool](p, levelTools)
	const downstairs, upstairs = `isWall(8, 0) && !isWall(5, -3) && isBright(7, 3, 0)`, `isWall(5, -3) && !isWall(8, 0) && !isBright(7, 3, 0)`
	p.Await(`live.visit?.stage?.scene.hasLevel && ` + downstairs)
	assert.True(t, browsertest.Eval[bool](p, `pixelOf(-10, 0)[0] > 0 && pixelOf(-10, 0)[0] < 40 && pixelOf(10, 0)[0] < stage.width`), "the view fits the level")
	assert.True(t, browsertest.Eval[bool](p, `String(colorAt(-0.3, 0)) === String(colorAt(-3, 0))`), "the level's entity is no dot")
	browsertest.Eval[bool](p, `cutAt(5)`)
	p.Await(upstairs + ` && colorAt(7, 3)[0] > colorAt(7, 3)[2]`) // the cat still shows, dimly
	assert.True(t, browsertest.Eval[bool](p, `colorAt(-8, 0)[2] < colorAt(-2.25, 4)[2] && colorAt(-2.25, 4)[2] < colorAt(2, 2)[2]`), "a lower floor is darker")
	p.Do(chromedp.Click(chromedp.ID("height-auto")))
	p.Await(downstairs)

	p.Do(chromedp.Click(chromedp.ID("play")))
	p.Await(`live.visit.client.ready && live.visit.client.mine("Guest")[0] && ` + upstairs + ` && isBright(8, -3, 1)`)
	browsertest.Eval[bool](p, `{ const { client } = live.visit, call = client.call.bind(client); client.call = (e, name, args) => call(e, name, window.sent = args); true }`)
	aim := func(x, z float32) components.Vec3 {
		at := browsertest.Eval[[2]float64](p, fmt.Sprintf(`(([x, y], box) => [box.x + x, box.y + y])(pixelOf(%v, %v), stage.getBoundingClientRect())`, x, z))
		p.Do(chromedp.MouseClickXY(at[0], at[1]))
		return browsertest.Eval[components.Vec3](p, `sent.At`)
	}
	assert.InDelta(t, house.GuestAt.Y, aim(7, 2).Y, 0.02, "on its own floor a player aims level")
	assert.InDelta(t, house.GuestAt.Y, aim(5, -3).Y, 0.02, "and at a wall")
	assert.InDelta(t, 0.9, aim(-8, -3).Y, 0.02, "but down into the yard")
	browsertest.Eval[bool](p, `document.getElementById("height").focus(), true`)
	press(p, "keydown", "KeyE")
	poke := browsertest.Eval[components.Vec3](p, `sent.At`).Sub(house.GuestAt)
	assert.InDelta(t, 2, math.Hypot(float64(poke.X), float64(poke.Y)), 0.02, "the reach counts the height, and the slider does not take the key")
	assert.Negative(t, poke.Y)

	// Turned a quarter and raised, the manor's long yard points up the screen, and its lower wall lies along X = 100.
	s.do(t, func() {
		s.ChangeScene("manor", func() error {
			turned := components.Quat{Y: math.Sqrt2 / 2, W: math.Sqrt2 / 2}
			game.Manor.Spawn(s.World, components.Server(), ecs.With(components.Transform{Position: components.Vec3{X: 100, Y: 20}, Rotation: turned}))
			return nil
		})
	})
	p.Await(`isWall(100, -8) && !isWall(100, 8) && pixelOf(100, 40)[1] > 0 && pixelOf(8, 0)[0] < 0`)
	assert.Equal(t, "Y 21.9", p.Text("height-figure"))
	p.Do(chromedp.EmulateViewport(360, 700))
	assert.LessOrEqual(t, browsertest.Eval[int](p, `document.documentElement.scrollWidth`), 360)
	assert.Empty(t, p.Problems())
}

func TestThePageSaysThatItLacksALevel(t *testing.T) {
	game := house.NewGame(10)
	p, s := browsertest.New(t), setup{
		certificate: browsertest.Certificate(t), game: &game.Game, levels: floorplan.Of(house.NewGame(11).Schema),
	}.serve(t)
	s.open(p)
	browsertest.Eval[bool](p, levelTools)
	p.AwaitText("no-level", "The level House is not drawn: the build that serves this page does not have it.")
	p.Await(`isBright(7, 3, 0)`)
}
