// Package gltf reads the static geometry and the markers of a glTF 2.0 scene, in the engine's axes.
// It reads no materials, images or animations.
//
// A file gives the same bits on every platform. For that, each product that feeds a sum is wrapped in a
// conversion, which stops the compiler from fusing the two, and the only inexact function used is math.Sqrt.
package gltf

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"strconv"

	"github.com/tickwire/tickwire/components"
)

// A file that passes one of these limits is refused, before the memory for the excess is taken.
const (
	// maxBytes bounds the file and the buffers read for it, together. It leaves room for embedded textures.
	maxBytes = 1 << 30
	// maxEntries bounds each array of the JSON, and so the nodes. A three-byte entry decodes to hundreds of bytes.
	maxEntries = 500_000
	// maxValues bounds all the JSON's arrays and objects together. It is enough for maxEntries placed nodes.
	maxValues = 10_000_000
	// maxInstances bounds the copies that EXT_mesh_gpu_instancing places, each of which costs as much as a node.
	maxInstances = 1_000_000
	// maxTriangles keeps the triangles within 180 MB. A solid mesh counts each time that it is placed,
	// and a marker's mesh once.
	maxTriangles = 5_000_000
	// maxSparse bounds the replacements of all sparse accessors, which could share one buffer without end.
	maxSparse = 3 * maxTriangles
	// maxMarkers keeps the list of markers short enough to copy and to draw.
	maxMarkers = 100_000
	// maxMarkerBytes bounds the names and extras of all markers, which a level holds for as long as it lives.
	maxMarkerBytes = 16 << 20
	// maxCoordinate is in metres. Neighbouring float32 values are 8 mm apart there, too coarse to collide with.
	maxCoordinate = 100_000
)

// Scene is what a game can see of a file, in world space.
type Scene struct {
	// Triangles are wound so that (b-a) × (c-a) points out of the front.
	Triangles [][3]components.Vec3
	Markers   []Marker
}

// Marker is a node that marks a place and is not solid.
type Marker struct {
	Name      string
	Transform components.Transform
	HalfSize  components.Vec3
	Extras    json.RawMessage
}

// Parse reads the contents of a .gltf or .glb file. Its external buffers must lie in folder.
// An error is one line, and does not name the file.
func Parse(data []byte, folder fs.FS) (Scene, error) {
	text, binaryChunk, err := unpack(data)
	if err != nil {
		return Scene{}, err
	}
	doc, err := decode(text)
	if err != nil {
		return Scene{}, err
	}
	r := reader{
		doc:         doc,
		folder:      folder,
		binaryChunk: binaryChunk,
		bytesRead:   len(data),
		files:       map[string][]byte{},
		buffers:     map[integer][]byte{},
		accessors:   map[integer]*elements{},
		shapes:      map[integer]*shape{},
	}
	return r.scene()
}

// reader holds what has been read of one document, so that nothing is read twice, and its use of the limits.
type reader struct {
	doc         *document
	folder      fs.FS
	binaryChunk []byte

	files     map[string][]byte
	buffers   map[integer][]byte
	accessors map[integer]*elements
	shapes    map[integer]*shape

	bytesRead, instances, triangles, sparse, markerBytes int
}

// entry returns list[i], or an error that calls the entry a kind.
func entry[T any](list []T, i integer, kind string) (*T, error) {
	if int(i) >= len(list) {
		return nil, fmt.Errorf("%s %d is out of range: the file has %d", kind, i, len(list))
	}
	return &list[i], nil
}

// Quote makes text from a file safe and short enough for a one-line message.
func Quote(text string) string {
	const maxRunes = 60
	runes := 0
	for i := range text {
		if runes == maxRunes {
			return strconv.Quote(text[:i]) + "..."
		}
		runes++
	}
	return strconv.Quote(text)
}
