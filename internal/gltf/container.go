package gltf

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"unicode/utf8"
)

const (
	glbMagic        = "glTF"
	glbHeaderSize   = 12
	chunkHeaderSize = 8
	lfsPrefix       = "version https://git-lfs"
)

var errLFS = errors.New(`the file is a Git LFS pointer: run "git lfs pull"`)

// unpack returns the JSON of a file in either container, and the binary chunk if it has one.
func unpack(data []byte) (text, binaryChunk []byte, err error) {
	text = data
	if bytes.HasPrefix(data, []byte(glbMagic)) {
		text, binaryChunk, err = unpackGLB(data)
		if err != nil {
			return nil, nil, err
		}
	}
	// Some exporters pad the JSON chunk with zeros, where the format asks for spaces.
	text = bytes.TrimRight(bytes.TrimPrefix(text, []byte("\uFEFF")), "\x00")
	start := bytes.TrimSpace(text)
	switch {
	case len(start) == 0:
		return nil, nil, errors.New("the file is empty")
	case bytes.HasPrefix(start, []byte(lfsPrefix)):
		return nil, nil, errLFS
	case bytes.HasPrefix(start, []byte("\xff\xfe")), bytes.HasPrefix(start, []byte("\xfe\xff")):
		return nil, nil, errors.New("the file is in UTF-16: save it as UTF-8")
	case bytes.HasPrefix([]byte(glbMagic), start):
		return nil, nil, errors.New("the file is cut short, inside its header")
	case start[0] != '{':
		return nil, nil, fmt.Errorf("the file is not glTF: it starts with %q", start[:min(len(start), 16)])
	}
	return text, binaryChunk, nil
}

func unpackGLB(data []byte) (text, binaryChunk []byte, err error) {
	if len(data) < glbHeaderSize {
		return nil, nil, errors.New("the file is cut short, inside its header")
	}
	if version := binary.LittleEndian.Uint32(data[4:]); version != 2 {
		return nil, nil, fmt.Errorf("the file is binary glTF %d: export it as glTF 2.0", version)
	}
	length := int64(binary.LittleEndian.Uint32(data[8:]))
	if length > int64(len(data)) {
		return nil, nil, fmt.Errorf("the file is cut short: it has %d of %d bytes", len(data), length)
	}
	for rest := data[glbHeaderSize:max(length, glbHeaderSize)]; len(rest) > 0; {
		if len(rest) < chunkHeaderSize || int64(binary.LittleEndian.Uint32(rest)) > int64(len(rest)-chunkHeaderSize) {
			return nil, nil, errors.New("a chunk is cut short: it runs past the end of the file")
		}
		end := chunkHeaderSize + int(binary.LittleEndian.Uint32(rest))
		switch kind := string(rest[4:chunkHeaderSize]); {
		case kind == "JSON" && text == nil:
			text = rest[chunkHeaderSize:end]
		case kind == "BIN\x00" && binaryChunk == nil:
			binaryChunk = rest[chunkHeaderSize:end]
		}
		rest = rest[end:]
	}
	if text == nil {
		return nil, nil, errors.New("the file has no JSON chunk")
	}
	return text, binaryChunk, nil
}

// checkText refuses JSON that would decode to too much memory, or to other names than were meant.
// It leaves the syntax to the decoder.
func checkText(text []byte) error {
	// encoding/json refuses deeper nesting too.
	const maxDepth = 10_000
	type container struct {
		key    []byte
		commas int
	}
	var open []container
	var lastString []byte
	values := 0
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '"':
			start := i + 1
			for i++; i < len(text) && text[i] != '"'; i++ {
				if text[i] == '\\' {
					i++
				}
			}
			lastString = text[start:min(i, len(text))]
		case '[', '{':
			open = append(open, container{key: lastString})
			if len(open) > maxDepth {
				return fmt.Errorf("the JSON is nested more than %d deep", maxDepth)
			}
		case ']', '}':
			open = open[:max(len(open)-1, 0)]
		case ',':
			if len(open) == 0 {
				continue
			}
			inner := &open[len(open)-1]
			inner.commas++
			values++
			if inner.commas >= maxEntries {
				return fmt.Errorf("%s has more than %d entries", Quote(string(inner.key)), maxEntries)
			}
			if values >= maxValues {
				return fmt.Errorf("the JSON has more than %d values", maxValues)
			}
		}
	}
	// A file that is cut short may end inside a character. The decoder names that cause.
	if len(open) == 0 && !utf8.Valid(text) {
		return errors.New("the JSON is not in UTF-8: save it as UTF-8")
	}
	return nil
}
