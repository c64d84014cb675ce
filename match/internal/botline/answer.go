package botline

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/engine/core"
)

const (
	// maxActions is more inputs and calls than a server takes from a peer in a tick. An answer with more is an error.
	maxActions = 4096
	// maxQuoted is how many characters of a bad line an error shows.
	maxQuoted = 80

	helloForm = `{"protocol":1}`
	tickForm  = `{"tick":N,"inputs":[{"name","entity","value"}],"calls":[{"name","entity","args"}]}`
)

type answer struct {
	Tick   whole   `json:"tick"`
	Inputs []input `json:"inputs"`
	Calls  []call  `json:"calls"`
}

type input struct {
	Name   string          `json:"name"`
	Entity whole           `json:"entity"`
	Value  json.RawMessage `json:"value"`
}

type call struct {
	Name   string          `json:"name"`
	Entity whole           `json:"entity"`
	Args   json.RawMessage `json:"args"`
}

// whole takes 18.0 for 18, which is how a language with only floats writes an id back.
type whole uint32

func (w *whole) UnmarshalJSON(text []byte) error {
	var n float64
	if err := json.Unmarshal(text, &n); err != nil {
		return err
	}
	if n < 0 || n > math.MaxUint32 || n != math.Trunc(n) {
		return &json.UnmarshalTypeError{Value: "number"}
	}
	*w = whole(n)
	return nil
}

// CheckGreeting checks the answer to the first line.
func (*Talk) CheckGreeting(line []byte) error {
	var greeting struct {
		Protocol whole `json:"protocol"`
	}
	if err := parse(line, &greeting, helloForm); err != nil {
		return err
	}
	if greeting.Protocol != Version {
		return fmt.Errorf("its first answer was %s, and this build speaks only %s", quote(line), helloForm)
	}
	return nil
}

// Act sets the inputs and makes the calls of the answer to the last view. Its error is for nonsense.
// An action on an entity that has gone or changed hands is only dropped, since a late answer does that.
func (t *Talk) Act(line []byte) error {
	var a answer
	if err := parse(line, &a, tickForm); err != nil {
		return err
	}
	if components.Tick(a.Tick) != t.shown {
		return fmt.Errorf(`it wrote %s when an answer with "tick":%d was due (answer each line once)`, quote(line), t.shown)
	}
	if n := len(a.Inputs) + len(a.Calls); n > maxActions {
		return fmt.Errorf("its answer has %d inputs and calls, and the limit is %d", n, maxActions)
	}
	for i, in := range a.Inputs {
		if err := t.setInput(in); err != nil {
			return fmt.Errorf("inputs[%d]: %w", i, err)
		}
	}
	for i, c := range a.Calls {
		if err := t.makeCall(c); err != nil {
			return fmt.Errorf("calls[%d]: %w", i, err)
		}
	}
	return nil
}

func (t *Talk) setInput(in input) error {
	at := slices.IndexFunc(t.side.Inputs, func(known core.Input) bool { return known.Name == in.Name })
	if at < 0 {
		return fmt.Errorf("no input is named %s; the game has [%s]", quote([]byte(in.Name)), strings.Join(t.inputNames(), ", "))
	}
	kind := &t.side.Inputs[at]
	if in.Entity == 0 || in.Value == nil {
		return fmt.Errorf(`%s needs an "entity" and a "value"`, in.Name)
	}
	value, err := kind.Codec.Type().FromJSON(nil, in.Value)
	if err != nil {
		return fmt.Errorf("%s: %w; expected %v", in.Name, err, kind.Codec.Type())
	}
	e := t.side.Find(components.NetID(in.Entity))
	if e == nil || !e.OwnedBy(t.side.Client.ID()) {
		t.side.LogThrottled(slog.LevelWarn, in.Name, "not its own", fmt.Sprintf("input %s dropped: entity %d is gone, or is not the bot's", in.Name, in.Entity))
		return nil
	}
	return t.side.SetInput(e.Handle, kind, func(b []byte) ([]byte, error) { return append(b, value...), nil })
}

func (t *Talk) inputNames() (names []string) {
	for _, in := range t.side.Inputs {
		names = append(names, in.Name)
	}
	return names
}

func (t *Talk) makeCall(c call) error {
	if c.Entity == 0 && slices.ContainsFunc(t.side.Methods, func(m core.Method) bool { return m.Name == c.Name && m.OnEntity }) {
		return fmt.Errorf(`%s needs an "entity"`, c.Name)
	}
	if c.Args == nil {
		c.Args = json.RawMessage("{}")
	}
	var on ecs.Entity
	if e := t.side.Find(components.NetID(c.Entity)); e != nil {
		on = e.Handle
	}
	if err := t.side.CallByName(on, c.Name, c.Args); !core.IsDrop(err) {
		return err
	}
	return nil
}

func parse[T any](line []byte, into *T, form string) error {
	if !utf8.Valid(line) {
		return fmt.Errorf("it wrote %s, which is not UTF-8", quote(line))
	}
	if !bytes.HasPrefix(line, []byte("{")) {
		return fmt.Errorf("it wrote %s, which is not a JSON object (print anything else to standard error)", quote(line))
	}
	decoder := json.NewDecoder(bytes.NewReader(line))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(into)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		err = fmt.Errorf("%q cannot be this %s", mismatch.Field, mismatch.Value)
	} else if err == nil && decoder.InputOffset() < int64(len(line)) {
		err = errors.New("more follows the object")
	}
	if err != nil {
		return fmt.Errorf("it wrote %s: %w; expected one line of the form %s", quote(line), err, form)
	}
	return nil
}

func quote(text []byte) string {
	if utf8.RuneCount(text) > maxQuoted {
		return fmt.Sprintf("%#.*q…", maxQuoted, text)
	}
	return fmt.Sprintf("%#q", text)
}
