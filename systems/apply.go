package systems

import (
	"errors"
	"fmt"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/calls"
	"github.com/tickwire/tickwire/internal/engine/timeline"
	"github.com/tickwire/tickwire/internal/netstate"
	"github.com/tickwire/tickwire/internal/protocol/session"
	"github.com/tickwire/tickwire/internal/protocol/wire"
	"github.com/tickwire/tickwire/netsys"
)

// applyFrames is a client's half of Dispatch.
func applyFrames(st *netstate.State) {
	c := st.Client
	st.ShowNewest()
	// A few bytes can ask for very many calls, so past a frame's worth the rest wait for the next step.
	for limit := st.Counts.Delivered + wire.MaxCallsPerFrame; st.Counts.Delivered < limit; {
		f, ok := c.Session.Next()
		if !ok {
			return
		}
		if err := applyFrame(st, f); err != nil {
			c.Session.Closef(netsys.Malformed, "tick %d: %v", f.Stamp, err)
		}
	}
}

func applyFrame(st *netstate.State, f *session.Frame) error {
	if f.Stamp > timeline.LastTick {
		return errors.New("no match lasts that long")
	}
	st.Client.Clock.Heard(f.Stamp)
	if f.Commit {
		return applyCommit(st, f)
	}
	return applyDatagram(st, f)
}

func applyDatagram(st *netstate.State, f *session.Frame) error {
	if timing := f.Sections[wire.Timing]; len(timing) > 0 {
		step, err := wire.ParseNumber[components.Tick](timing)
		if err != nil {
			return fmt.Errorf("bad timing: %w", err)
		}
		st.Client.Clock.Arrived(step, f.Stamp)
	}
	if err := applyState(st, f); err != nil {
		return err
	}
	st.Answer(0)
	if f.Early {
		return nil
	}
	return runCalls(st, f)
}

// applyCommit follows the order that gives the guarantees: state, then the callbacks about it,
// then calls, and despawns last.
func applyCommit(st *netstate.State, f *session.Frame) error {
	for _, step := range [...]func(*netstate.State, *session.Frame) error{applyMaster, applyScene, applyEntities, applyState} {
		if err := step(st, f); err != nil {
			return err
		}
	}
	st.Answer(f.Seen)
	if err := runCalls(st, f); err != nil {
		return err
	}
	if err := applyDespawns(st, f); err != nil {
		return err
	}
	if waiting := f.Sections[wire.Waiting]; len(waiting) > 0 {
		st.Waiting = waiting[0] != 0
	}
	if len(f.Sections[wire.Ending]) > 0 && !st.Ending {
		_ = calls.Builtin(st, st.Registry.Builtin.Done, ecs.Entity{}, struct{}{}) // without it the server waits out its deadline
		st.Ending = true
		stopPredicting(st)
	}
	return nil
}

func applyMaster(st *netstate.State, f *session.Frame) error {
	if len(f.Sections[wire.Master]) == 0 {
		return nil
	}
	master, err := wire.ParseNumber[components.PeerID](f.Sections[wire.Master])
	if err != nil {
		return fmt.Errorf("bad master: %w", err)
	}
	st.SetMaster(master)
	return nil
}

func applyScene(st *netstate.State, f *session.Frame) error {
	if len(f.Sections[wire.Scene]) == 0 {
		return nil
	}
	name, err := wire.ParseScene(f.Sections[wire.Scene])
	if err != nil {
		return fmt.Errorf("bad scene: %w", err)
	}
	if st.Client.SceneAt != 0 {
		calls.DiscardOldScene(st)
	}
	st.ClearReplica(func(e *netstate.Entity) netstate.DespawnReason {
		if e.Kind.OutlivesScene {
			return netstate.OutOfView
		}
		return netstate.Destroyed
	})
	st.Scene, st.Client.SceneAt = name, f.Stamp
	st.Client.Load()
	return nil
}

func applyEntities(st *netstate.State, f *session.Frame) error {
	var e wire.Entity
	r := wire.ReadEntities(f.Sections[wire.Entities])
	for r.Next(&e) {
		if err := st.ApplyEntity(&e, f.Stamp); err != nil {
			return err
		}
	}
	return sectionError("entities", r.Err())
}

func applyState(st *netstate.State, f *session.Frame) error {
	var record wire.Record
	r := wire.ReadState(f.Sections[wire.State], f.Stamp)
	for r.Next(&record) {
		if record.Needs > st.Client.Session.Applied() {
			continue // the datagram comes again at its gate
		}
		if err := st.ApplyRecord(&record, f.Stamp); err != nil {
			return err
		}
	}
	return sectionError("state", r.Err())
}

func runCalls(st *netstate.State, f *session.Frame) error {
	return calls.Deliver(st, f.Sections[wire.Calls], calls.Arrival{
		Stamp: f.Stamp, Tick: f.Stamp, Commit: f.Commit, OldEpoch: f.Stamp < st.Client.SceneAt,
	})
}

func applyDespawns(st *netstate.State, f *session.Frame) error {
	r := wire.ReadDespawns(f.Sections[wire.Despawns])
	for id, destroyed, ok := r.Next(); ok; id, destroyed, ok = r.Next() {
		if e := st.Find(id); e != nil && destroyed {
			st.Despawn(e, netstate.Destroyed)
		} else if e != nil {
			st.Despawn(e, netstate.OutOfView)
		}
	}
	st.Answer(0)
	return sectionError("despawns", r.Err())
}

func sectionError(section string, err error) error {
	if err != nil {
		return fmt.Errorf("bad %s: %w", section, err)
	}
	return nil
}
