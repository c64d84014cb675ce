package server

// history is an entity's recent Transforms, shared by all connections.
type history struct{}
