package campaign_test

import "github.com/tickwire/tickwire/netsys/replica"

func (r *run) changeScene() {
	r.tell("the scene will change")
	r.sceneName += "I"
	for _, e := range r.entities {
		if e.kind == idol && !e.dead && e.holder != 0 {
			r.count("a holder released by a scene")
		}
	}
	r.match.Server.ChangeScene(r.sceneName, func() error {
		r.modelSceneChange()
		r.populate()
		return nil
	})
}

func (r *run) modelSceneChange() {
	r.scene++
	for _, c := range r.clients {
		c.expectEmptyReplica()
	}
	for _, e := range r.entities {
		e.dead, e.holder = !outlivesScene(e.kind), 0
	}
	r.buryTheDead()
	for _, c := range r.clients {
		switch {
		case c.viewpoint == nil:
		case c.viewpoint.dead:
			r.count("a viewpoint reset by a scene")
			c.viewpoint = nil
		default:
			r.count("a viewpoint that outlives a scene")
		}
	}
}

func (c *client) expectEmptyReplica() {
	if c.served == nil {
		return
	}
	for _, e := range c.r.entities {
		if !c.served.view[e].sent() {
			continue
		}
		gone := event{despawn: c.served.view[e], why: replica.Destroyed, tick: c.r.world.Tick() + 1}
		if outlivesScene(e.kind) {
			gone.why = replica.OutOfView
		}
		c.served.due = append(c.served.due, gone)
	}
	c.served.clearView()
}
