package main

import (
	"errors"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
)

func server(s *tickwire.Server) error {
	w := s.World
	paths, err := newPathfinder(w)
	if err != nil {
		return err
	}
	scenery.Spawn(w, components.Server())
	addPlayers(s)
	addGates(w, paths)
	addMonsters(w, paths)
	return errors.Join(addLifts(w), addWells(w))
}
