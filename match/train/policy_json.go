package train

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	policyFormat = 1
	// maxPolicyFile holds about three million weights, more than a bot can multiply in each tick.
	// A larger file is refused.
	maxPolicyFile = 64 << 20
	// maxPolicyParts bounds the values other than weights. Two bytes of JSON can decode to a layer of 64,
	// so a file with more is refused before it is decoded.
	maxPolicyParts = 1 << 20
)

func readPolicy(file io.Reader) (*policyFile, error) {
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxPolicyFile+1))
	if err != nil {
		return nil, err
	}
	if len(text) > maxPolicyFile {
		return nil, fmt.Errorf("the policy is over %d MiB", maxPolicyFile>>20)
	}
	if bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) && countParts(text) > maxPolicyParts {
		return nil, fmt.Errorf("the policy has more than %d layers, rows and biases", maxPolicyParts)
	}
	var p policyFile
	err = json.Unmarshal(text, &p)
	switch {
	case p.Format > policyFormat:
		return nil, fmt.Errorf("the policy is in format %d, and this build reads up to %d: use a newer build", p.Format, policyFormat)
	case err != nil:
		return nil, fmt.Errorf("it is not a policy as tickwire.save_policy writes them: %w", explainJSON(err, text))
	case p.Format < 1:
		return nil, errors.New("it is not a policy as tickwire.save_policy writes them: it has no format")
	}
	return &p, nil
}

// countParts counts the commas outside the rows of weights. It leaves the syntax to the decoder.
func countParts(text []byte) (parts int) {
	const rowDepth = 5 // the file, its layers, a layer, its weights, a row
	depth, quoted := 0, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '[' || c == '{':
			depth++
		case c == ']' || c == '}':
			depth--
		case c == ',' && depth < rowDepth:
			parts++
		}
	}
	return parts
}

// explainJSON puts a decoder's error in the file's terms.
func explainJSON(err error, text []byte) error {
	switch start := bytes.TrimSpace(text); {
	case len(start) == 0:
		return errors.New("it is empty")
	case start[0] != '{':
		return fmt.Errorf("it starts with %.32q, not with a JSON object", start)
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		// Only a decoder of streams tells an early end from a wrong last byte.
		if errors.Is(json.NewDecoder(bytes.NewReader(text)).Decode(&struct{}{}), io.ErrUnexpectedEOF) {
			return errors.New("it is cut short")
		}
		at := max(syntax.Offset-1, 0)
		return fmt.Errorf("line %d is not valid JSON where it has %.16q", 1+bytes.Count(text[:at], []byte("\n")), text[at:])
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		wanted := map[reflect.Kind]string{
			reflect.Int: "a whole number", reflect.Bool: "true or false", reflect.String: "a string", reflect.Slice: "a list", reflect.Struct: "an object",
		}
		return fmt.Errorf("%s cannot be a JSON %.64s: it takes %s", strings.TrimPrefix(wrong.Field, "spaces."), wrong.Value, wanted[wrong.Type.Kind()])
	}
	return err
}
