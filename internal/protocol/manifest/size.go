package manifest

import (
	"bytes"
	"encoding/json"
	"fmt"
)

// Three bytes of JSON can become a struct of 160, so a manifest is measured before it is decoded.
// One past either limit is refused.
const (
	// maxMarks bounds the commas and opening braces, and with them every object and list element.
	// It holds about 8,000 methods of ten fields each.
	maxMarks = 1 << 19
	// maxDeclarations bounds each of the four lists, whose elements are the largest.
	maxDeclarations = 1 << 16
)

var errTooManyDeclarations = fmt.Errorf("the manifest is too large: a list has more than %d declarations", maxDeclarations)

// checkSize leaves JSON that does not parse for the decoding to report.
func checkSize(data []byte) error {
	if marks := bytes.Count(data, []byte(",")) + bytes.Count(data, []byte("{")); marks > maxMarks {
		return fmt.Errorf("the manifest is too large: it has %d commas and opening braces, and the limit is %d", marks, maxMarks)
	}
	var lists struct{ Kinds, Components, Inputs, Methods longestList }
	_ = json.Unmarshal(data, &lists)
	if max(lists.Kinds, lists.Components, lists.Inputs, lists.Methods) > maxDeclarations {
		return errTooManyDeclarations
	}
	return nil
}

// longestList is the length of a JSON array or, if its key is repeated, of the longest.
type longestList int

func (n *longestList) UnmarshalJSON(list []byte) error {
	var elements []ignored
	_ = json.Unmarshal(list, &elements) // what is not a list has no elements
	*n = max(*n, longestList(len(elements)))
	return nil
}

// ignored is any JSON value, in no memory.
type ignored struct{}

func (*ignored) UnmarshalJSON([]byte) error { return nil }
