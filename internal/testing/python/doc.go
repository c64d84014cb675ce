// Package python runs the tests of clients/python against games that it builds.
package python
