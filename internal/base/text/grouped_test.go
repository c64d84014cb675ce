package text_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tickwire/tickwire/internal/base/text"
)

func TestDigitsAreGroupedInThrees(t *testing.T) {
	for n, want := range map[int]string{0: "0", 999: "999", 1000: "1,000", 1002003: "1,002,003", -999: "-999", -123456: "-123,456"} {
		assert.Equal(t, want, text.Grouped(n))
	}
	assert.Equal(t, "18,446,744,073,709,551,615", text.Grouped(uint64(math.MaxUint64)))
}
