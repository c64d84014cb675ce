package gltf

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"
)

// document is the part of glTF's schema that bears on geometry.
type document struct {
	header
	Scene  integer `json:"scene"`
	Scenes []struct {
		Nodes []integer `json:"nodes"`
	} `json:"scenes"`
	Nodes []node `json:"nodes"`
	Skins []struct {
		Joints []integer `json:"joints"`
	} `json:"skins"`
	Meshes []struct {
		Primitives []primitive `json:"primitives"`
	} `json:"meshes"`
	Accessors   []accessor   `json:"accessors"`
	BufferViews []bufferView `json:"bufferViews"`
	Buffers     []buffer     `json:"buffers"`
}

type header struct {
	Asset struct {
		Version json.Number `json:"version"`
	} `json:"asset"`
	ExtensionsRequired []string `json:"extensionsRequired"`
}

type node struct {
	Name        string          `json:"name"`
	Children    []integer       `json:"children"`
	Mesh        *integer        `json:"mesh"`
	Camera      *integer        `json:"camera"`
	Skin        *integer        `json:"skin"`
	Matrix      []number        `json:"matrix"`
	Translation []number        `json:"translation"`
	Rotation    []number        `json:"rotation"`
	Scale       []number        `json:"scale"`
	Extras      json.RawMessage `json:"extras"`
	Extensions  struct {
		Instancing *struct {
			Attributes map[string]integer `json:"attributes"`
		} `json:"EXT_mesh_gpu_instancing"`
	} `json:"extensions"`
}

type primitive struct {
	Attributes struct {
		Position *integer `json:"POSITION"`
	} `json:"attributes"`
	Indices *integer `json:"indices"`
	Mode    *integer `json:"mode"`
}

type accessor struct {
	BufferView    *integer `json:"bufferView"`
	ByteOffset    integer  `json:"byteOffset"`
	ComponentType integer  `json:"componentType"`
	Normalized    bool     `json:"normalized"`
	Count         integer  `json:"count"`
	Type          string   `json:"type"`
	Sparse        *struct {
		Count   integer    `json:"count"`
		Indices sparsePart `json:"indices"`
		Values  sparsePart `json:"values"`
	} `json:"sparse"`
}

type sparsePart struct {
	BufferView    integer `json:"bufferView"`
	ByteOffset    integer `json:"byteOffset"`
	ComponentType integer `json:"componentType"`
}

type bufferView struct {
	Buffer     integer `json:"buffer"`
	ByteOffset integer `json:"byteOffset"`
	ByteLength integer `json:"byteLength"`
	ByteStride integer `json:"byteStride"`
}

type buffer struct {
	URI        string  `json:"uri"`
	ByteLength integer `json:"byteLength"`
}

// integer is an index, a count or a size. It is never negative, and the product of two cannot overflow.
// glTF allows it to be written as 1.0.
type integer int64

func (i *integer) UnmarshalJSON(text []byte) error {
	f, err := strconv.ParseFloat(string(text), 64)
	if err != nil || f < 0 || f > math.MaxInt32 || f != math.Trunc(f) {
		return &json.UnmarshalTypeError{Value: string(text), Type: reflect.TypeFor[integer]()}
	}
	*i = integer(f)
	return nil
}

// number is finite. A plain float64 would read null, which is how JavaScript writes NaN, as zero.
type number float64

func (n *number) UnmarshalJSON(text []byte) error {
	f, err := strconv.ParseFloat(string(text), 64)
	if err != nil {
		return &json.UnmarshalTypeError{Value: string(text), Type: reflect.TypeFor[number]()}
	}
	*n = number(f)
	return nil
}

func decode(text []byte) (*document, error) {
	if err := checkText(text); err != nil {
		return nil, err
	}
	var doc document
	if err := json.Unmarshal(text, &doc); err != nil {
		// Another version, or an extension, explains a strange shape better than the shape does.
		var h header
		if json.Unmarshal(text, &h) == nil && h.check() != nil {
			return nil, h.check()
		}
		return nil, explainJSON(err, text)
	}
	return &doc, doc.check()
}

func explainJSON(err error, text []byte) error {
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		at := max(syntax.Offset-1, 0)
		line := 1 + bytes.Count(text[:at], []byte("\n"))
		switch {
		case strings.HasPrefix(syntax.Error(), "unexpected end"), int(syntax.Offset) == len(text) && text[at] != '}':
			return errors.New("the file is cut short: its JSON does not end")
		case bytes.HasPrefix(text[at:], []byte("NaN")), bytes.HasPrefix(text[at:], []byte("Infinity")):
			return fmt.Errorf("line %d has a number that is not finite", line)
		}
		return fmt.Errorf("line %d is not valid JSON: %w", line, err)
	}
	wrong, ok := errors.AsType[*json.UnmarshalTypeError](err)
	if !ok {
		return fmt.Errorf("the JSON is not glTF: %s", Quote(err.Error()))
	}
	switch wrong.Type {
	case reflect.TypeFor[integer]():
		return fmt.Errorf("%s is out of range: %s is not a whole number from 0 to %d", Quote(wrong.Field), Quote(wrong.Value), math.MaxInt32)
	case reflect.TypeFor[number]():
		return fmt.Errorf("%s has a number that is not finite: %s", Quote(wrong.Field), Quote(wrong.Value))
	}
	return fmt.Errorf("%s cannot be a JSON %s", Quote(wrong.Field), wrong.Value)
}

func (h header) check() error {
	version := string(h.Asset.Version)
	if version == "" {
		return errors.New(`the file is not glTF: it has no "asset.version"`)
	}
	if major, _, _ := strings.Cut(version, "."); major != "2" {
		return fmt.Errorf("the file is glTF %s: export it as glTF 2.0", Quote(version))
	}
	for _, name := range h.ExtensionsRequired {
		switch {
		case name == "KHR_draco_mesh_compression", strings.HasSuffix(name, "_meshopt_compression"):
			return fmt.Errorf("the file needs the extension %s: export it without mesh compression", Quote(name))
		case !supported(name):
			return fmt.Errorf("the file needs the extension %s, which is not supported: export it without", Quote(name))
		}
	}
	return nil
}

// supported reports whether an extension is either read, or has no bearing on static geometry.
func supported(extension string) bool {
	switch extension {
	case "KHR_mesh_quantization", "EXT_mesh_gpu_instancing", "GODOT_single_root", "KHR_techniques_webgl":
		return true
	case "KHR_node_visibility", "KHR_node_hoverability", "KHR_node_selectability": // a hidden wall is still a wall
		return true
	}
	// A name is a vendor, a topic and a feature, as in KHR_materials_unlit.
	_, rest, _ := strings.Cut(extension, "_")
	topic, _, _ := strings.Cut(rest, "_")
	switch topic {
	case "materials", "texture", "lights", "animation", "audio", "xmp":
		return true
	}
	return false
}
