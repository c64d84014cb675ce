package server

import (
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
)

func TestAMovingEntitysHistoryTakesAtMost500Bytes(t *testing.T) {
	assert.LessOrEqual(t, unsafe.Sizeof(history{})+unsafe.Sizeof(poses{}), uintptr(500))
	t.Log(unsafe.Sizeof(history{}), unsafe.Sizeof(poses{}), unsafe.Sizeof(series{}))
}
