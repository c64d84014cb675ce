package registry

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"

	"github.com/tickwire/tickwire/internal/protocol/codec"
)

// Settings is the values that a match is started with.
type Settings struct {
	GoType   reflect.Type
	Codec    *codec.Codec
	Defaults []byte
}

// AddSettings declares the settings. Defaults points to a struct.
func (r *Registry) AddSettings(defaults reflect.Value) {
	t := defaults.Type().Elem()
	if t.Kind() != reflect.Struct {
		Panicf("the settings are a %v: make them a struct, whose fields become flags", t)
	}
	s := &Settings{GoType: t, Codec: compile("settings", t.String(), t)}
	var err error
	s.Defaults, err = s.Codec.Append(nil, defaults.UnsafePointer())
	if err != nil {
		Panicf("the default settings: %v", err)
	}
	if r.Settings != nil {
		Panicf("the settings are declared twice: put all of them in one struct")
	}
	r.declare("settings", []string{r.Game}, func() { r.Settings = s })
}

// EncodeSettings lays a JSON object of fields over the defaults and returns the encoded result.
func (r *Registry) EncodeSettings(overrides []byte) ([]byte, error) {
	s := r.Settings
	switch {
	case s == nil && len(overrides) > 0:
		return nil, errors.New("settings: the game declares none")
	case s == nil:
		return nil, nil
	case len(overrides) == 0:
		return s.Defaults, nil
	}
	value := s.New()
	decoder := json.NewDecoder(bytes.NewReader(overrides))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(value.Interface()); err != nil {
		return nil, fmt.Errorf("settings: %w", err)
	}
	encoded, err := s.Codec.Append(nil, value.UnsafePointer())
	if err != nil {
		return nil, fmt.Errorf("settings: %w", err)
	}
	return encoded, nil
}

// New returns a pointer to a fresh copy of the defaults.
func (s *Settings) New() reflect.Value {
	value := reflect.New(s.GoType)
	_, _ = s.Codec.Decode(s.Defaults, value.UnsafePointer()) // the codec wrote these bytes
	return value
}
