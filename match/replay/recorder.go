package replay

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"sync"
	"time"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/engine"
	"github.com/tickwire/tickwire/internal/engine/inspect"
	"github.com/tickwire/tickwire/internal/protocol/journal"
)

const (
	// flushBytes ends a block before its second is over, so that a busy one stays far below maxBlock.
	flushBytes = 1 << 20
	// keySeconds is the most of a match that a seek has to play through.
	keySeconds = 10
)

// Recorder writes a match as it goes.
type Recorder struct {
	server  *tickwire.Server
	sink    *sink
	encoder tickEncoder
	// detach stops the recorder following the match. It may be called twice.
	detach func()

	// pending is the ticks from first up to next, which have yet to go to the sink.
	pending          []byte
	first, next, key components.Tick
	played           int

	// journal is nil unless the inputs are recorded. inputs is those of the pending ticks.
	journal            *journal.Writer
	inputs, afterMatch []byte
	// due is the blocks that wait for the inputs of their last tick, which ends after it has been encoded.
	due []block

	closed bool
	err    error
}

// beingRecorded is a resource of a server's world.
type beingRecorded bool

// Record writes a server's match to w from its next tick on. Call it, and [Recorder.Close], on the
// server's goroutine and between ticks. A server has one recorder at a time.
//
// With [About.Inputs] it must be called before the first tick.
//
// Another goroutine writes to w, once for each second of the match. If w fails or falls far behind,
// that is logged and the recording ends there; the match never waits for it.
func Record(server *tickwire.Server, w io.Writer, about About) (*Recorder, error) {
	world, recorded := inspect.Of(server.World), ecs.Resource[beingRecorded](server.World)
	if *recorded {
		return nil, errors.New("replay: the server is being recorded already: use io.MultiWriter for two copies")
	}
	if _, over := server.Outcome(); over {
		return nil, errors.New("replay: the match is over, so there is nothing to record")
	}
	var setup []byte
	if about.Inputs {
		var err error
		if setup, err = describeSetup(server); err != nil {
			return nil, fmt.Errorf("replay: %w", err)
		}
	}
	body, err := json.Marshal(storedHeader{
		Manifest: world.Registry().ManifestJSON, Settings: world.Settings(), TickRate: server.World.TickRate(),
		Started: time.Now().UTC().Truncate(time.Second), About: about,
	})
	if err != nil {
		return nil, fmt.Errorf("replay: %w", err)
	}
	now := world.Now()
	r := &Recorder{server: server, encoder: newTickEncoder(world), first: now, next: now, key: now}
	r.sink, err = newSink(w)
	if err != nil {
		return nil, fmt.Errorf("replay: %w", err)
	}
	*recorded = true
	stop := world.Observe(inspect.Observer{OnReceive: r.encoder.received, OnSend: r.encoder.sent, OnTick: r.ticked})
	r.detach = sync.OnceFunc(func() {
		stop()
		r.stopInputs()
		*recorded = false
	})
	if about.Inputs {
		r.journal = journal.NewWriter(r.takeInputs)
		engine.Of(server.World).Server.WriteJournal(r.journal)
	}
	r.add(block{headerBlock, now, body})
	if about.Inputs {
		r.add(block{inputsBlock, now, setup})
	}
	return r, nil
}

func (r *Recorder) ticked(played bool, took time.Duration) {
	r.pending = r.encoder.appendTick(r.pending, played, took)
	r.next++
	if played {
		r.played++
	}
	rate := r.server.World.TickRate()
	if int(r.next-r.first) < rate && max(len(r.pending), len(r.inputs)) < flushBytes {
		return
	}
	r.endBlock()
	if int(r.next-r.key) >= keySeconds*rate {
		r.key = r.next
		r.due = append(r.due, block{keyBlock, r.next, r.encoder.keyframe(r.played)})
	}
	if r.journal == nil {
		r.flush()
	}
}

func (r *Recorder) takeInputs(record []byte) {
	r.inputs = append(r.inputs, record...)
	r.flush()
}

func (r *Recorder) stopInputs() {
	if r.journal != nil {
		engine.Of(r.server.World).Server.WriteJournal(nil)
		r.afterMatch = r.journal.Close()
	}
}

// flush writes the blocks that are due, after their inputs.
func (r *Recorder) flush() {
	if len(r.due) > 0 && len(r.inputs) > 0 {
		r.add(block{inputsBlock, r.due[0].tick, bytes.Clone(r.inputs)})
		r.inputs = r.inputs[:0]
	}
	for _, b := range r.due {
		r.add(b)
	}
	r.due = nil
}

func (r *Recorder) endBlock() {
	if len(r.pending) > 0 {
		r.due = append(r.due, block{ticksBlock, r.first, bytes.Clone(r.pending)})
	}
	r.pending, r.first = r.pending[:0], r.next
}

func (r *Recorder) add(b block) {
	if r.err != nil {
		return
	}
	r.err = r.sink.add(b)
	if r.err != nil {
		r.detach()
		r.encoder.world.Log().Error("the recording has stopped, and the match goes on", slog.Uint64("tick", uint64(b.tick)), slog.Any("error", r.err))
	}
}

// Close writes what is left, and the outcome if the match has one: without it the recording reads
// as cut short. It returns whatever stopped the recording, gives up on a writer that is stalled for
// five seconds, and does not close the writer.
func (r *Recorder) Close() error {
	if !r.closed {
		r.closed = true
		r.detach()
		r.endBlock()
		r.flush()
		if len(r.afterMatch) > 0 {
			r.add(block{inputsBlock, r.next, r.afterMatch})
		}
		if outcome, over := r.server.Outcome(); over {
			r.add(block{outcomeBlock, r.next, appendOutcome(nil, outcome)})
		}
		r.err = cmp.Or(r.err, r.sink.close())
	}
	if r.err != nil {
		return fmt.Errorf("the recording is incomplete: %w", r.err)
	}
	return nil
}
