package level

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tickwire/tickwire/internal/gltf"
	"github.com/tickwire/tickwire/systems"
)

// Load reads a .gltf or .glb file, and its buffers, from a file system such as an embed.FS.
// The buffers must lie in the file's folder or below it. An error is one line, with the file's name and the cause.
//
// For a file on disk use [LoadFile], because os.DirFS follows symbolic links out of a folder.
func Load(files fs.FS, name string) (*Level, error) {
	data, err := gltf.ReadFile(files, name)
	if err != nil {
		return nil, loadError(name, err)
	}
	folder, err := fs.Sub(files, path.Dir(name))
	if err != nil {
		return nil, loadError(name, gltf.WithoutPath(err))
	}
	return parse(name, data, folder)
}

// LoadFile is like [Load] for a file on disk. A buffer cannot lie outside the file's folder,
// even through a symbolic link.
func LoadFile(path string) (*Level, error) {
	// The caller chose the file itself, so it may be a link to anywhere.
	data, err := gltf.ReadFile(disk{}, path)
	if err != nil {
		return nil, loadError(path, err)
	}
	folder, err := os.OpenRoot(filepath.Dir(path))
	if err != nil {
		return nil, loadError(path, gltf.WithoutPath(err))
	}
	defer folder.Close()
	return parse(path, data, folder.FS())
}

// disk opens any path that the operating system does.
type disk struct{}

func (disk) Open(path string) (fs.File, error)     { return os.Open(path) }
func (disk) Stat(path string) (fs.FileInfo, error) { return os.Stat(path) }

// Must returns l, or panics with err. It is for a package-level variable:
//
//	var keep = level.Must(level.Load(files, "keep.glb"))
func Must(l *Level, err error) *Level {
	if err != nil {
		panic(err)
	}
	return l
}

func parse(name string, data []byte, folder fs.FS) (*Level, error) {
	scene, err := gltf.Parse(data, folder)
	if err != nil {
		return nil, loadError(name, err)
	}
	l := &Level{triangles: scene.Triangles, markers: make([]Marker, len(scene.Markers))}
	for i, m := range scene.Markers {
		l.markers[i] = Marker(m)
	}
	slices.SortStableFunc(l.markers, func(a, b Marker) int { return strings.Compare(a.Name, b.Name) })
	l.lo, l.hi = boundsOf(l.triangles)
	l.hash = hashOf(l.triangles, l.markers)
	l.mesh, err = systems.NewMesh(l.triangles, 0)
	if err != nil {
		return nil, loadError(name, err)
	}
	return l, nil
}

func loadError(name string, cause error) error {
	return fmt.Errorf("level %q: %w", name, cause)
}
