package replay

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/engine"
	"github.com/tickwire/tickwire/internal/protocol/journal"
)

// A small file must not keep a server busy for long. It may cause baseWork, and workPerByte more for each
// of its bytes, in about the cost of one unpacked byte. Past that, resimulating stops with an error.
const (
	baseWork, workPerByte = maxBlock + 1<<20, 1000
	// tickWork is charged for each tick, and peerWork for each peer in each tick.
	tickWork, peerWork = 128, 4
)

// inputs reads a recording's inputs in step with its ticks.
type inputs struct {
	reader *Reader
	player journal.Player
	// records is what is left of the latest block, and paidTo how much of the file has earned its work.
	records cursor
	paidTo  int64
	// next is the record that the reader has moved on to, and the server has yet to take.
	next *record
	err  error
}

type record struct {
	kind   journal.RecordType
	events []byte
}

func openInputs(reader *Reader) (*inputs, setup, error) {
	if !reader.Header.Inputs {
		return nil, setup{}, errors.New("the recording has no inputs: make it with --record-inputs, or About.Inputs")
	}
	b, err := reader.source.read()
	if err != nil {
		return nil, setup{}, err
	}
	if b.kind != inputsBlock {
		return nil, setup{}, reader.source.damaged(errors.New("its inputs have no set-up"))
	}
	in := &inputs{reader: reader, player: journal.Player{Allowance: baseWork}}
	reader.onInputs = in.takeBlock
	s, err := parseSetup(b.body)
	return in, s, err
}

func (in *inputs) takeBlock(c *cursor) {
	if in.records.More() {
		c.Fail(errors.New("it has inputs for more ticks than it has"))
	}
	in.records = *c
	in.spend(len(c.Rest))
}

func (in *inputs) spend(work int) {
	read := in.reader.source.next
	in.player.Allowance += (read - in.paidTo) * workPerByte
	in.paidTo = read
	in.fail(in.player.Spend(work))
}

func (in *inputs) fail(err error) {
	switch {
	case err == nil || in.err != nil:
	case errors.Is(err, journal.ErrTooMuch):
		in.err = fmt.Errorf("the recording is refused at tick %d: %w", in.reader.tick.Number, err)
	default:
		in.err = in.reader.source.damaged(fmt.Errorf("in the inputs of tick %d, %w", in.reader.tick.Number, err))
	}
}

func (in *inputs) readRecord(most journal.RecordType) *record {
	r := &record{journal.RecordType(in.records.UpTo(uint64(most))), in.records.Sized()}
	in.fail(in.records.Err())
	return r
}

// peek moves the reader to the next tick, unless it is there already, and returns the type of its record.
func (in *inputs) peek() (journal.RecordType, bool) {
	if in.next == nil && in.err == nil {
		if in.reader.Next() {
			in.next = in.readRecord(journal.LastTick)
		} else if in.err == nil {
			in.err = in.reader.Err()
		}
	}
	if in.next == nil || in.err != nil {
		return 0, false
	}
	return in.next.kind, true
}

// loadTick gives the player the next tick's inputs, and reports whether there were any.
func (in *inputs) loadTick(w *ecs.World) bool {
	in.player.Clear()
	if _, ok := in.peek(); !ok {
		return false
	}
	in.spend(tickWork + peerWork*engine.Of(w).Server.PeerCount())
	in.fail(in.player.Load(in.next.events))
	in.next = nil
	return in.err == nil
}

// loadAfterMatch gives the player the work that finished after the last tick.
func (in *inputs) loadAfterMatch() {
	in.player.Clear()
	if _, more := in.peek(); !more && in.err == nil && in.records.More() {
		in.fail(in.player.Load(in.readRecord(journal.AfterMatch).events))
	}
}

// sameJSON reports whether a text that has been through a header is still the original.
func sameJSON(stored, original json.RawMessage) bool {
	again, err := json.Marshal(original)
	return err == nil && bytes.Equal(stored, again)
}
