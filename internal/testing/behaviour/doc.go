// Package behaviour holds the suites that test a server and its clients together, through the public API.
package behaviour
