package server

import (
	"github.com/tickwire/tickwire/internal/engine/core"
)

type sceneChange struct {
	name string
	load func() error
}

// ChangeScene starts a new scene once this tick's frames have left, and then runs load, which may be nil.
func (s *Server) ChangeScene(name string, load func() error) {
	if s.outside() {
		s.writer.Unrepeatable("ChangeScene from outside a tick")
	}
	change := sceneChange{name, load}
	if s.World.Tick() == 0 {
		s.changeScene(change) // nothing has been sent, so this names the first scene
	} else {
		s.sceneChanges = append(s.sceneChanges, change)
	}
}

func (s *Server) changeScenes() {
	changes := s.sceneChanges
	s.sceneChanges = nil
	for _, change := range changes {
		s.changeScene(change)
	}
}

// changeScene ends all that belongs to the old scene, and sends every peer back to loading.
func (s *Server) changeScene(to sceneChange) {
	if s.phase >= ending {
		return
	}
	for _, p := range s.peers {
		p.leaveScene()
	}
	s.FailOldSceneRequests()
	s.Scene, s.sceneSince = to.name, s.now
	for _, e := range s.Entities() {
		switch {
		case e.Dead: // an earlier callback despawned it
		case e.Kind.OutlivesScene:
			e.Inputs = nil
			s.StartStepping(e, s.now)
			s.setHolder(s.record(e), 0)
		default:
			s.Despawn(e, core.Destroyed)
		}
	}
	for _, p := range s.peers {
		if p.viewpoint != nil && p.viewpoint.Dead {
			p.viewpoint = nil
		}
	}
	if to.load != nil {
		s.Guard("Loading a scene", to.load)
	}
}
