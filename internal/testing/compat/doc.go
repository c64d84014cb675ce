// Package compat holds the tests of what a release promises beside its exported names: the
// commands' flags and JSON keys, the manifest's format, and what a game has to link.
package compat
