package main

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTheUsualMistakesAreNamed(t *testing.T) {
	assert.ErrorContains(t, build("../../examples/minimal", t.TempDir()), filepath.Join("examples", "minimal", "main.go"))
	assert.ErrorContains(t, build("../../ecs", t.TempDir()), "give the game's main package")
}
