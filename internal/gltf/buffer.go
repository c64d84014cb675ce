package gltf

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"path"
	"strings"
)

// ReadFile returns the contents of a file for Parse, unless it is too large. An error does not name the file.
func ReadFile(files fs.FS, name string) ([]byte, error) {
	return readFile(files, name, maxBytes)
}

func readFile(files fs.FS, name string, room int) ([]byte, error) {
	// Stat comes first, because opening a named pipe would block.
	info, err := fs.Stat(files, name)
	if err != nil {
		return nil, WithoutPath(err)
	}
	if !info.Mode().IsRegular() {
		return nil, errors.New("it is not a regular file")
	}
	if info.Size() > int64(room) {
		return nil, fmt.Errorf("the file and its buffers have more than %d bytes", maxBytes)
	}
	file, err := files.Open(name)
	if err != nil {
		return nil, WithoutPath(err)
	}
	defer file.Close()
	data := make([]byte, info.Size())
	if _, err := io.ReadFull(file, data); err != nil {
		return nil, WithoutPath(err)
	}
	return data, nil
}

// WithoutPath returns the cause of a file system's error, whose own text has the path unquoted.
func WithoutPath(err error) error {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return WithoutPath(failed.Err)
	}
	return err
}

// view returns the bytes of a buffer view, and its stride, which is 0 if its elements are packed.
func (r *reader) view(i integer) (data []byte, stride integer, err error) {
	view, err := entry(r.doc.BufferViews, i, "buffer view")
	if err != nil {
		return nil, 0, err
	}
	data, err = r.buffer(view.Buffer)
	if err != nil {
		return nil, 0, err
	}
	end := view.ByteOffset + view.ByteLength
	if end > integer(len(data)) {
		return nil, 0, fmt.Errorf("buffer view %d is out of range: it ends at byte %d of %d", i, end, len(data))
	}
	return data[view.ByteOffset:end], view.ByteStride, nil
}

// buffer reads a buffer when it is first needed, so one that holds only images or animations is never opened.
func (r *reader) buffer(i integer) ([]byte, error) {
	if data, ok := r.buffers[i]; ok {
		return data, nil
	}
	b, err := entry(r.doc.Buffers, i, "buffer")
	if err != nil {
		return nil, err
	}
	var data []byte
	label := fmt.Sprintf("buffer %d", i)
	switch {
	case b.URI == "" && i == 0 && r.binaryChunk != nil:
		data = r.binaryChunk
	case b.URI == "":
		return nil, fmt.Errorf("%s has no data", label)
	case strings.HasPrefix(b.URI, "data:"):
		data, err = decodeDataURI(b.URI)
	default:
		label = "buffer " + Quote(b.URI)
		data, err = r.external(b.URI)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", label, err)
	}
	if integer(len(data)) < b.ByteLength {
		return nil, fmt.Errorf("%s is cut short: it has %d of %d bytes", label, len(data), b.ByteLength)
	}
	r.buffers[i] = data[:b.ByteLength]
	return r.buffers[i], nil
}

func decodeDataURI(uri string) ([]byte, error) {
	_, encoded, ok := strings.Cut(uri, ";base64,")
	if !ok {
		return nil, errors.New("its data is not in base64")
	}
	return base64.RawStdEncoding.DecodeString(strings.TrimRight(encoded, "="))
}

func (r *reader) external(uri string) ([]byte, error) {
	name, err := url.PathUnescape(uri)
	if err != nil {
		name = uri // some exporters write "100%.bin" as it is
	}
	name = path.Clean(strings.ReplaceAll(name, `\`, "/"))
	// A colon marks a URL's scheme, or a drive on Windows.
	if !fs.ValidPath(name) || strings.Contains(name, ":") {
		return nil, errors.New("it lies outside the level's folder")
	}
	if data, ok := r.files[name]; ok {
		return data, nil
	}
	data, err := readFile(r.folder, name, maxBytes-r.bytesRead)
	if err != nil {
		return nil, err
	}
	if bytes.HasPrefix(data, []byte(lfsPrefix)) {
		return nil, errLFS
	}
	r.bytesRead += len(data)
	r.files[name] = data
	return data, nil
}
