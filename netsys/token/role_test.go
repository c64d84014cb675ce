package token_test

import (
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/netsys/token"
)

func TestARoleDecidesWhoPlaysAndWhoWatchesOnlyWhereItIsRequired(t *testing.T) {
	key := newKey(t, "tanks", secret)
	as := func(role token.Role) string {
		text, err := key.IssueAs("ada", role, time.Now().Add(time.Hour))
		require.NoError(t, err)
		return text
	}
	for name, c := range map[string]struct {
		token          string
		plays, watches bool
	}{
		"no role":          {issue(t, key, time.Hour), true, false},
		"player":           {as(token.Player), true, false},
		"spectator":        {as(token.Spectator), false, true},
		"both":             {foreign(t, jwt.SigningMethodHS256, jwt.MapClaims{"role": []string{"player", "spectator"}}), true, true},
		"the issuer's own": {foreign(t, jwt.SigningMethodHS256, jwt.MapClaims{"role": "admin"}), true, false},
		"another type":     {foreign(t, jwt.SigningMethodHS256, jwt.MapClaims{"role": 7}), true, false},
	} {
		for spectator, admitted := range map[bool]bool{false: c.plays, true: c.watches} {
			request := tickwire.JoinRequest{Token: c.token, Spectator: spectator}
			identity, err := key.AuthByRole(t.Context(), request)
			if admitted {
				assert.NoError(t, err, name)
				assert.Equal(t, "ada", identity, name)
			} else {
				assert.ErrorIs(t, err, token.ErrWrongRole, name)
			}
			_, err = key.Auth(t.Context(), request)
			assert.NoError(t, err, name)
		}
	}
	_, err := key.AuthByRole(t.Context(), tickwire.JoinRequest{Token: issue(t, key, -time.Hour)})
	assert.ErrorIs(t, err, token.ErrExpired)
	_, err = key.IssueAs("ada", "spectater", time.Now())
	assert.ErrorContains(t, err, "player or spectator")
}
