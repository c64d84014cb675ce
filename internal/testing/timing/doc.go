// Package timing tests, through the public API, how a server and its clients keep time with each other.
package timing
