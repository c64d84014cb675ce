package codec

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strconv"

	"github.com/tickwire/tickwire/internal/protocol/varint"
)

// appendToken encodes a value that JSON writes as a single token.
func (t *Type) appendToken(b []byte, token json.Token) ([]byte, error) {
	switch t.Kind {
	case Bool:
		switch token {
		case false:
			return append(b, 0), nil
		case true:
			return append(b, 1), nil
		}
		return nil, unexpected(token, "true or false")
	case Float32, Float64:
		f := t.float()
		v, err := parseFloat(token, f.bits)
		if err != nil {
			return nil, err
		}
		return f.append(b, v)
	case String, Bytes:
		return t.appendBlobToken(b, token)
	case Owner:
		return t.appendOwnerToken(b, token)
	default:
		n := t.integer()
		v, ok := n.parse(digits(token))
		if !ok {
			return nil, unexpected(token, "an integer from "+n.bounds())
		}
		return n.append(b, v)
	}
}

// digits takes an integer from a string too: map keys are strings, and so are JavaScript's BigInts.
func digits(token json.Token) string {
	if number, ok := token.(json.Number); ok {
		return string(number)
	}
	text, _ := token.(string)
	return text
}

func parseFloat(token json.Token, bits int) (float64, error) {
	number, _ := token.(json.Number)
	v, err := strconv.ParseFloat(string(number), bits)
	if err != nil {
		return 0, unexpected(token, fmt.Sprintf("a number that fits float%d", bits))
	}
	return v, nil
}

func (t *Type) appendBlobToken(b []byte, token json.Token) ([]byte, error) {
	text, ok := token.(string)
	if t.Kind == String {
		if !ok {
			return nil, unexpected(token, "a string")
		}
		return t.appendBlob(b, []byte(text))
	}
	blob, err := base64.StdEncoding.DecodeString(text)
	if !ok || err != nil {
		return nil, unexpected(token, "a base64 string")
	}
	return t.appendBlob(b, blob)
}

func (t *Type) appendOwnerToken(b []byte, token json.Token) ([]byte, error) {
	n := t.integer()
	switch token {
	case "nobody":
		return n.append(b, varint.OwnerNobody)
	case "server":
		return n.append(b, varint.OwnerServer)
	}
	peer, err := strconv.ParseUint(digits(token), 10, 32)
	if err != nil || peer == 0 {
		return nil, unexpected(token, `"nobody", "server" or a peer's id`)
	}
	return n.append(b, peer+1)
}

func unexpected(token json.Token, want string) error {
	var got string
	switch token := token.(type) {
	case nil:
		got = "null"
	case string:
		got = fmt.Sprintf("%.40q", token)
	case json.Delim:
		got = "an object"
		if token == '[' {
			got = "an array"
		}
	default:
		got = fmt.Sprintf("%.40s", fmt.Sprint(token))
	}
	return fmt.Errorf("expected %s, got %s", want, got)
}
