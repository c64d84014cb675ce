package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/tickwire/tickwire/internal/protocol/registry"
)

// settingFlags is a flag for each field of the game's settings.
type settingFlags struct {
	registry *registry.Registry
	fields   []*setting
}

// settingFlags adds the game's settings to a command that has all its own flags.
func (a *app) settingFlags(cmd *cobra.Command) *settingFlags {
	s := &settingFlags{registry: registry.Of(a.game.Schema)}
	if s.registry.Settings != nil {
		s.collect(s.registry.Settings.New().Elem(), "", nil)
	}
	for _, field := range s.fields {
		if cmd.Flags().Lookup(field.flag) != nil || field.flag == "help" || field.flag == logLevelFlag {
			a.setupErr = cmp.Or(a.setupErr, fmt.Errorf(`the game's setting %s would be --%s, which %s has already: rename the field, or tag it flag:"another-name"`,
				strings.Join(field.path, "."), field.flag, cmd.Name()))
			continue
		}
		if flag := cmd.Flags().VarPF(field, field.flag, "", field.help); field.value.Kind() == reflect.Bool {
			flag.NoOptDefVal = "true"
		}
	}
	return s
}

// collect finds the fields of a struct, and those of the structs within it.
func (s *settingFlags) collect(settings reflect.Value, prefix string, path []string) {
	for field, value := range settings.Fields() {
		key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if key == "-" || field.Tag.Get("net") == "-" || !field.IsExported() && !field.Anonymous {
			continue
		}
		flag := prefix + cmp.Or(field.Tag.Get("flag"), kebab(field.Name))
		within := append(slices.Clone(path), cmp.Or(key, field.Name))
		switch isStruct := value.Kind() == reflect.Struct; {
		case isStruct && field.Anonymous && key == "":
			s.collect(value, prefix, path)
		case isStruct:
			s.collect(value, flag+"-", within)
		case field.IsExported():
			help := cmp.Or(field.Tag.Get("help"), "the game's setting "+field.Name)
			s.fields = append(s.fields, &setting{registry: s.registry, flag: flag, help: help, path: within, value: value})
		}
	}
}

// overrides returns the settings that were given, for tickwire.ServerConfig.
func (s *settingFlags) overrides() json.RawMessage {
	given := slices.DeleteFunc(slices.Clone(s.fields), func(f *setting) bool { return !f.given })
	if len(given) == 0 {
		return nil
	}
	return asObject(given...)
}

func asObject(fields ...*setting) json.RawMessage {
	root := map[string]any{}
	for _, f := range fields {
		object, last := root, len(f.path)-1
		for _, key := range f.path[:last] {
			if object[key] == nil {
				object[key] = map[string]any{}
			}
			object = object[key].(map[string]any)
		}
		object[f.path[last]] = f.value.Interface()
	}
	text, _ := json.Marshal(root) // each value has been read from JSON, or is a default
	return text
}

// setting is one field, as a flag's value.
type setting struct {
	registry   *registry.Registry
	flag, help string
	// path is its keys in JSON.
	path  []string
	value reflect.Value
	given bool
	// refusal is why the game's codec turned down a value of the right type.
	refusal error
}

func (s *setting) Set(text string) error {
	if err := s.parse(text); err != nil {
		return err
	}
	s.given = true
	_, s.refusal = s.registry.EncodeSettings(asObject(s))
	return s.refusal
}

func (s *setting) parse(text string) error {
	switch s.Type() {
	case "TEXT":
		s.value.SetString(text)
		return nil
	case "TIME":
		d, err := time.ParseDuration(text)
		s.value.SetInt(int64(d))
		return err
	case "NUMBER":
		n, ok := parseRate(text)
		if !ok {
			return errors.New("not a number")
		}
		text = strconv.FormatFloat(n, 'g', -1, 64)
	}
	s.value.SetZero()
	return json.Unmarshal([]byte(text), s.value.Addr().Interface())
}

func (s *setting) String() string {
	if s.Type() == "JSON" {
		text, _ := json.Marshal(s.value.Interface()) // at worst the help lacks a default
		return string(text)
	}
	return fmt.Sprint(s.value)
}

func (s *setting) Type() string {
	switch v := s.value; {
	case v.Type() == reflect.TypeFor[time.Duration]():
		return "TIME"
	case v.Kind() == reflect.Bool:
		return "bool"
	case v.Kind() == reflect.String:
		return "TEXT"
	case v.CanInt() || v.CanUint():
		return "N"
	case v.CanFloat():
		return "NUMBER"
	}
	return "JSON"
}

func (s *setting) accepts() string {
	t := s.value.Type()
	switch kind := s.Type(); {
	case s.refusal != nil:
		return fmt.Sprintf("a value that the game allows (%v)", s.refusal)
	case kind == "N" && s.value.CanUint():
		return fmt.Sprintf("a whole number from 0 to %d", ^uint64(0)>>(64-t.Bits()))
	case kind == "N":
		return fmt.Sprintf("a whole number from %d to %d", int64(-1)<<(t.Bits()-1), ^uint64(0)>>(65-t.Bits()))
	default:
		return map[string]string{
			"TIME": "a time with its unit, such as 50ms", "bool": "true or false", "TEXT": "text",
			"NUMBER": "a number", "JSON": "JSON for a " + t.String(),
		}[kind]
	}
}

// kebab turns MaxHP into max-hp, and HPRegen into hp-regen.
func kebab(name string) string {
	var out []rune
	letters := []rune(name)
	for i, r := range letters {
		if i > 0 && unicode.IsUpper(r) && (!unicode.IsUpper(letters[i-1]) || i+1 < len(letters) && unicode.IsLower(letters[i+1])) {
			out = append(out, '-')
		}
		out = append(out, unicode.ToLower(r))
	}
	return string(out)
}
