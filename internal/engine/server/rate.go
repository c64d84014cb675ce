package server

import "github.com/tickwire/tickwire/internal/base/bitset"

// due returns the pending entities whose changes a peer is sent in this tick.
func (s *Server) due(p *peer) bitset.Set { return p.view.Pending }
