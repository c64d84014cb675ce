package replay

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/base/text"
	"github.com/tickwire/tickwire/internal/engine/inspect"
	"github.com/tickwire/tickwire/internal/protocol/journal"
)

// maxWarnings bounds the warnings that differ in more than their tick. Further ones are dropped.
const maxWarnings = 32

// Resimulation runs a game's server again on the inputs in a recording, and compares each tick's state
// with the recorded one. It runs no Auth and no work off the tick, and opens no socket.
type Resimulation struct {
	// Server is the game's. Between ticks its world may be read and changed.
	Server *tickwire.Server

	inputs   *inputs
	comparer comparer
	// comparing is set while the reader is at the tick that the server is in.
	comparing  bool
	divergence *Divergence
	// hash is the state's at the end of the last whole block, where a recording may be cut.
	hash     string
	ended    bool
	warnings []string
	warned   map[string]bool
}

// Resimulate sets a game's server up as it was for a recording that was made with [About.Inputs]. The
// file need not be trusted. The server logs to log, which is by default slog's.
func Resimulate(file io.ReadSeeker, game tickwire.Game, log *slog.Logger) (*Resimulation, error) {
	reader, err := NewReader(file)
	if err != nil {
		return nil, err
	}
	if game.Schema != nil && game.Schema.Game() != reader.Header.Game {
		return nil, fmt.Errorf("the recording is of the game %.64q, and this is %q: resimulate it with its own game", reader.Header.Game, game.Schema.Game())
	}
	r := &Resimulation{comparer: comparer{map[int]components.NetID{}, map[components.NetID]bool{}}, warned: map[string]bool{}}
	var s setup
	if r.inputs, s, err = openInputs(reader); err != nil {
		return nil, err
	}
	player := &r.inputs.player
	player.Host, player.BeginTick, player.AfterMatch = s.Room, r.beginTick, r.inputs.loadAfterMatch
	player.Warn = func(what string) { r.warn(what, fmt.Sprintf(" (first in tick %d)", reader.tick.Number)) }
	config := s.config(reader.Header.TickRate)
	config.Logger = log
	if r.Server, err = tickwire.NewServer(game, player, config); err != nil {
		return nil, fmt.Errorf("the recording's server cannot be set up: %w", err)
	}
	*ecs.Resource[*tickwire.Server](r.Server.World) = r.Server // for rooms.Room.Server
	world := inspect.Of(r.Server.World)
	world.Observe(inspect.Observer{OnTick: r.ticked})
	r.hash = inspect.Digest(nil)
	r.compareSetup(s, world)
	return r, nil
}

func (r *Resimulation) compareSetup(s setup, world inspect.World) {
	header := r.inputs.reader.Header
	if s.Build != thisBuild() {
		r.warn(fmt.Sprintf("it was recorded by another build, %.200s, and this is %s", s.Build, thisBuild()), "")
	}
	if s.Platform != thisPlatform {
		r.warn(fmt.Sprintf("it was recorded on %.64s and this is %s, where floating point may round differently", s.Platform, thisPlatform), "")
	}
	if !sameJSON(header.Manifest, world.Registry().ManifestJSON) {
		r.warn("the game's declarations have changed, so what the clients sent may be misread", "")
	} else if !bytes.Equal(header.Settings.bytes, world.Settings()) {
		r.warn("the defaults of the game's settings have changed", "")
	}
	present := gameSystems(r.Server.World)
	if i := slices.IndexFunc(s.Systems, func(name string) bool { return !slices.Contains(present, name) }); i >= 0 {
		r.warn(fmt.Sprintf("the match had a system %.64q, which the Game does not add", s.Systems[i]), "")
	}
}

func (r *Resimulation) warn(what, when string) {
	if !r.warned[what] && len(r.warnings) < maxWarnings {
		r.warned[what], r.warnings = true, append(r.warnings, text.Printable(what, 1024)+when)
	}
}

// Step runs the next recorded tick. Its error is one of these:
//
//   - What the game's systems returned in this tick, as from the server's own Step. The next Step goes on.
//   - A [*Divergence], once, in the first tick that differs. The next Step goes on, with the recorded inputs.
//   - [io.EOF] after the last tick, or in its place [ErrCut] for a recording that is cut short.
//   - Why the file cannot be read further.
//
// The first two may come together. [Resimulation.Done] tells them from the others.
func (r *Resimulation) Step() error {
	before := r.divergence
	next, ok := r.inputs.peek()
	_, over := r.Server.Outcome()
	var err error
	switch {
	case r.ended:
		return r.endErr()
	case !ok || over:
		r.end(ok, over)
		if r.divergence == before {
			return r.endErr()
		}
	case next == journal.LastTick:
		err = r.Server.Close()
	default:
		err = r.Server.Step()
	}
	if err != nil {
		err = fmt.Errorf("the server failed in tick %d: %w", r.Server.World.Tick(), err)
	}
	if r.divergence != before {
		return errors.Join(r.divergence, err)
	}
	return err
}

// Done reports whether there is no tick left to run.
func (r *Resimulation) Done() bool { return r.ended }

// RunTo steps until a tick has run, or with 0 to the end of the recording, even one that is cut short. It
// stops early at an error of [Resimulation.Step], and may then be called again.
func (r *Resimulation) RunTo(tick components.Tick) error {
	if now := r.Server.World.Tick(); tick != 0 && tick < now {
		return fmt.Errorf("replay: tick %d is past, and the server is at %d: start again with Resimulate", tick, now)
	}
	for tick == 0 || r.Server.World.Tick() < tick {
		switch err := r.Step(); {
		case err == nil:
		case !r.ended || !errors.Is(err, io.EOF) && !errors.Is(err, ErrCut):
			return err
		case tick == 0:
			return nil
		default:
			return fmt.Errorf("replay: there is no tick %d: the last is %d", tick, r.Server.World.Tick())
		}
	}
	return nil
}

func (r *Resimulation) endErr() error { return cmp.Or(r.inputs.err, io.EOF) }

// end compares how the two matches ended. The recording has more ticks, or the server is over, or neither.
func (r *Resimulation) end(more, over bool) {
	r.ended = true
	reader := r.inputs.reader
	was, complete := reader.Outcome()
	now, _ := r.Server.Outcome()
	d := &Divergence{Tick: reader.tick.Number}
	switch {
	case more:
		d.Recorded, d.Resimulated = "going on", "over"
	case complete && !over:
		d.Recorded, d.Resimulated = "over", "going on"
	case complete && was.StateHash != now.StateHash:
		d.Recorded, d.Resimulated = "at the state hash "+was.StateHash, "at "+now.StateHash
	case complete && scores(was.Standings) != scores(now.Standings):
		d.Recorded, d.Resimulated = "scored "+text.Printable(scores(was.Standings), maxShown), "scored "+text.Printable(scores(now.Standings), maxShown)
	default:
		d = nil
	}
	r.divergence = cmp.Or(r.divergence, d)
	if over {
		_ = r.Server.Close() // it only delivers the last work
	}
}

func scores(standings []tickwire.Standing) string {
	each := make([]string, len(standings))
	for i, s := range standings {
		each[i] = fmt.Sprintf("peer %d: %v", s.Peer, s.Score)
	}
	return "[" + strings.Join(each, ", ") + "]"
}

func (r *Resimulation) beginTick() { r.comparing = r.inputs.loadTick(r.Server.World) }

func (r *Resimulation) ticked(bool, time.Duration) {
	if !r.comparing {
		return
	}
	world, reader := inspect.Of(r.Server.World), r.inputs.reader
	if r.divergence == nil {
		r.divergence = r.comparer.compare(world, reader)
	}
	if !reader.ticks.More() {
		r.hash = world.Hash()
	}
}

// Divergence returns the first difference from the recording so far, or nil.
func (r *Resimulation) Divergence() *Divergence { return r.divergence }

// StateHash sums up the server's state, as [Reader.StateHash] does the recorded one.
func (r *Resimulation) StateHash() string {
	if outcome, over := r.Server.Outcome(); over {
		return outcome.StateHash
	}
	if r.ended {
		return r.hash
	}
	return inspect.Of(r.Server.World).Hash()
}

// Warnings says, for people, what has been met so far that can make the match go differently: another
// build or architecture, a Server.Do, or a result that could not be stored.
func (r *Resimulation) Warnings() []string { return slices.Clone(r.warnings) }
