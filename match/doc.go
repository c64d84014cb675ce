// Package match plays a game between bots, over real QUIC or WebSocket, or a simulated network.
//
//	result, err := match.Run(ctx, game, match.Config{Bots: kinds, Players: 16, Ticks: 300, Net: match.Sim})
//
// Package cli puts this on a command line, and package matchtest steps a match by hand.
package match
