package server

import (
	"time"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/protocol/journal"
)

// This file is the server's tick, from top to bottom. tickwire.Server.Step calls the Begin and End
// methods around the world's phases, and the steps between them run as systems.

// BeginTick starts the next tick, runs what other goroutines have asked for, and delivers the work that they have finished.
func (s *Server) BeginTick() {
	s.tickStart, s.tickPlayed = time.Now(), false
	s.beginRecord(journal.Tick)
	s.now = max(s.now, s.World.Tick()+1) // the game may have moved the world on
	s.World.Advance(s.now)
	s.endBeforeLastTick()
	if s.mailbox.Run(s.World) && s.writer != nil {
		s.writer.Unrepeatable("Server.Do")
	}
	s.at = journal.InGame
	s.deliverJobs(s.now)
}

// Phase Receive.

// AdmitAll is the system "Admit". It takes new connections, reads their hellos and admits them.
func (s *Server) AdmitAll(*ecs.World) error {
	s.at = journal.AtAdmit
	defer func() { s.at = journal.InGame }()
	s.playActions(journal.AtAdmit)
	for conn, ok := s.transport.Accept(); ok; conn, ok = s.transport.Accept() {
		s.AddConn(conn)
	}
	s.pollApplicants()
	greeted, refused := s.acceptor.Poll()
	s.countRefusals(refused...)
	for _, c := range greeted {
		s.Admit(c)
	}
	return nil
}

// Receive takes in what has arrived on every connection, and tops up what each peer may send.
func (s *Server) Receive() {
	s.RefreshLevel()
	for _, p := range s.peers {
		if p.session != nil {
			s.setTimeouts(p)
			p.session.Poll()
			s.topUp(p)
		}
	}
	s.payDebts()
}

// Dispatch takes each peer's inputs, writes and calls, and then lets go of what has run out.
func (s *Server) Dispatch() {
	// The first turn rotates, so that no peer always wins a race within a tick.
	for i, n := 0, len(s.peers); i < n; i++ {
		s.dispatch(s.peers[(i+int(s.now))%n])
	}
	s.chargeLargeChanges()
	s.removeDeparted()
	s.releaseIdleHolders()
	s.ExpireRequests()
	s.playActions(journal.AfterDispatch)
}

// Phases BeforeUpdate, Update and AfterUpdate: the game's own systems.

// BeginPlay reports whether the game's systems run in this tick.
func (s *Server) BeginPlay() bool {
	s.advanceStart()
	s.tickPlayed = s.phase == playing
	return s.tickPlayed
}

// ApplyInputs runs each entity's step functions, once, with this tick's inputs.
func (s *Server) ApplyInputs() {
	s.placeAll()
	s.SortStepped()
	for _, e := range s.Stepped {
		if !e.Dead && e.IsStepped() {
			s.simulate(e, s.World.Tick())
		}
	}
}

// EndPlay counts a tick in which the game's systems ran.
func (s *Server) EndPlay() {
	s.counts.Ticks++
	if s.counts.Ticks == s.config.Ticks {
		s.End("all ticks were played")
	}
}

// Phase Send.

// BeginSend stops the game if it has been asked to, so that this tick's frames say so.
func (s *Server) BeginSend() {
	if s.phase == stopping {
		s.beginEnding()
	}
}

// Interest puts attached entities on their parents, and chooses what each peer observes in this tick.
func (s *Server) Interest() {
	s.placeAll()
	s.listAttached()
	s.indexPositions()
	for _, p := range s.peers {
		if p.phase == ready {
			p.view.Retarget(s.chooseVisible(p))
		}
	}
}

// Replicate finds what the game changed in this tick, and marks it in every observer's view.
func (s *Server) Replicate() {
	s.captureActive()
	s.findCorners()
	s.chargeEntities()
	s.flush.lacking = s.flush.lacking[:0]
	for _, p := range s.peers {
		if p.phase == ready {
			s.chooseWhole(p)
		}
		p.view.MarkChanged(s.changed, s.now)
	}
}

// systems.RecordColliders runs here. It is in that package with the colliders.

// FlushRPCs drains every RpcQueue, and packs for each peer the calls that it may see.
func (s *Server) FlushRPCs() {
	calls := s.drain()
	s.captureCalled(calls)
	for _, q := range calls {
		s.plan(q)
	}
	for _, p := range s.peers {
		s.pack(p)
	}
}

// Send gives each connection its commit, if it has one, and in a send tick as many datagrams as its budget holds.
func (s *Server) Send() {
	s.findNotDue()
	for _, p := range s.peers {
		if p.session != nil && p.session.Ended() == nil {
			s.send(p)
		}
		p.whole.Clear()
		p.confirm.Clear()
	}
	for _, p := range s.peers {
		if p.session != nil {
			p.session.EndTick()
		}
	}
	s.sender.codes = s.sender.codes[:0]
	s.countSentCalls()
	s.keepWaitingCalls()
	clear(s.carried)
	s.entitiesSent()
	s.now++
}

// EndTick shows the tick to the observers and clears up after it. Once an ending match has nothing
// left to deliver, it says goodbye to every peer.
func (s *Server) EndTick() {
	for _, o := range s.Observers {
		if o.OnTick != nil {
			o.OnTick(s.tickPlayed, time.Since(s.tickStart))
		}
	}
	s.Sweep()
	s.freeSlots()
	s.changeScenes()
	if s.tickPlayed {
		s.tickTimes.Add(time.Since(s.tickStart))
	}
	if s.phase == ending {
		s.finishIfDelivered()
	}
	s.endRecord()
}
