// Package core is what a server and a client both have: networked entities and their values, the
// game's handlers, the queues of outgoing RPCs, open requests, and the log of faults.
//
// It never asks which side it is on. Packages server and client each embed a [State], keep their own
// records beside its entities, and call down into it.
package core
