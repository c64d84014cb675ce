// Package revision2 holds recorded sessions at revision 2 of the protocol, and the tests by which
// the present client must still follow their server, and the present server their client.
package revision2
