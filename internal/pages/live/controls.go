package live

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tickwire/tickwire/internal/protocol/codec"
	"github.com/tickwire/tickwire/internal/protocol/manifest"
	"github.com/tickwire/tickwire/web"
)

// Control is a web.Control, as the page gets it.
type Control struct {
	Label  string `json:"label"`
	Kind   string `json:"kind,omitempty"`
	Input  string `json:"input,omitempty"`
	Method string `json:"method,omitempty"`
	Key    string `json:"key,omitempty"`
	Value  string `json:"value,omitempty"`
}

const keyPattern = `Mouse(Left|Middle|Right)|Key[A-Z]|Digit\d|Arrow(Up|Down|Left|Right)|(Shift|Control|Alt)(Left|Right)|Space|Enter|Backspace`

// tow is the Method of a control that takes a shared entity and pulls it along.
const tow = "$tow"

// CheckControls finds a control that could never work, so that the game's author hears of it before a player does.
func CheckControls(declared []web.Control, m *manifest.Manifest) (controls []Control, _ error) {
	for _, c := range declared {
		if err := Control(c).check(m); err != nil {
			return nil, fmt.Errorf("the control %q: %w", c.Label, err)
		}
		controls = append(controls, Control(c))
	}
	return controls, nil
}

func (c Control) check(m *manifest.Manifest) error {
	switch {
	case (c.Input == "") == (c.Method == ""):
		return errors.New("give it either an Input or a Method")
	case c.Kind != "" && !slices.ContainsFunc(m.Kinds, func(k manifest.Kind) bool { return k.Name == c.Kind }):
		return fmt.Errorf("the game has no kind %q", c.Kind)
	case c.Key == "" && c.Method != tow && (c.Method != "" || strings.Contains(c.Value, `"$down"`)):
		return errors.New("it needs a Key")
	case !regexp.MustCompile(`^(` + keyPattern + `|)$`).MatchString(c.Key):
		return fmt.Errorf("%q is no key: use a name such as KeyE, Digit1, Space, ShiftLeft or MouseLeft", c.Key)
	}
	if c.Method == tow {
		return c.checkTow(m)
	}
	t, err := c.valueType(m)
	if err != nil {
		return err
	}
	if _, err := t.FromJSON(nil, []byte(c.sample())); err != nil {
		return fmt.Errorf("its Value does not fit %v: %w", t, err)
	}
	return nil
}

func (c Control) checkTow(m *manifest.Manifest) error {
	// A struct would take the keys in any case of letters, which the page does not.
	var rope map[string]json.RawMessage
	var kind string
	var length float64
	if json.Unmarshal([]byte(c.Value), &rope) != nil || len(rope) != 2 ||
		json.Unmarshal(rope["Kind"], &kind) != nil || json.Unmarshal(rope["Length"], &length) != nil || length <= 0 {
		return errors.New(`its Value must be like {"Kind": "Crate", "Length": 3}, with a Length above 0`)
	}
	if !slices.ContainsFunc(m.Kinds, func(k manifest.Kind) bool { return k.Name == kind && k.Mover == "holder" }) {
		return fmt.Errorf("the game has no shared kind %q", kind)
	}
	return nil
}

func (c Control) valueType(m *manifest.Manifest) (*codec.Type, error) {
	for _, in := range m.Inputs {
		if in.Name == c.Input {
			return in.Type, nil
		}
	}
	for _, method := range m.Methods {
		if method.Name == c.Method && slices.Contains([]manifest.MethodKind{manifest.Server, manifest.Relay, manifest.Message}, method.Kind) {
			return method.Args, nil
		}
	}
	return nil, fmt.Errorf("%q is no input, server method, relay or message of the game", c.Input+c.Method)
}

// sample returns the control's Value with an example in place of each placeholder, such as "$x".
func (c Control) sample() string {
	if c.Value == "" {
		return "{}"
	}
	value := regexp.MustCompile(`"\$down(:(`+keyPattern+`))?"`).ReplaceAllString(c.Value, "true")
	value = regexp.MustCompile(`"\$pointer(:\d+(\.\d+)?)?"`).ReplaceAllString(value, `{"X":0,"Y":0,"Z":0}`)
	return strings.NewReplacer(`"$x"`, "-1", `"$z"`, "1").Replace(value)
}
