// Package compat holds the tests of what a release promises beside its exported names: the
// commands' flags and JSON keys, the lobby's routes, the metrics, the manifest's format, what a game
// has to link, and play between the released build and this one.
package compat
