package token

import (
	"context"
	"fmt"
	"slices"

	"github.com/tickwire/tickwire"
)

// Role is a token's "role" claim. Only [Key.AuthByRole] heeds it.
type Role string

const (
	// Player may play, and may not watch. A token with no role counts as a player's.
	Player Role = "player"
	// Spectator may watch, and may not play.
	Spectator Role = "spectator"
)

// AuthByRole is [Key.Auth] for a server with spectators, who see the whole world. Only a
// [Spectator]'s token may watch. That token may not play, unless its claim lists [Player] too.
func (k *Key) AuthByRole(_ context.Context, r tickwire.JoinRequest) (identity string, err error) {
	c, err := k.parse(r.Token)
	switch {
	case err != nil:
		return "", err
	case r.Spectator && !c.has(Spectator):
		return "", fmt.Errorf("%w: watching needs a token with the role %s", ErrWrongRole, Spectator)
	case !r.Spectator && c.has(Spectator) && !c.has(Player):
		return "", fmt.Errorf("%w: a spectator's token cannot play", ErrWrongRole)
	}
	return c.identity, nil
}

func (c claims) has(role Role) bool { return slices.Contains(c.roles, string(role)) }
