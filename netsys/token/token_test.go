package token_test

import (
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/match/matchtest"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/schema"
	"github.com/tickwire/tickwire/netsys/token"
)

const secret = "0123456789abcdef0123456789abcdef"

func newKey(t *testing.T, game, secret string) *token.Key {
	key, err := token.NewKey(game, []byte(secret))
	require.NoError(t, err)
	return key
}

func issue(t *testing.T, key *token.Key, life time.Duration) string {
	text, err := key.Issue("ada", time.Now().Add(life))
	require.NoError(t, err)
	return text
}

func TestAServerAdmitsATokensHolderUnderItsIdentity(t *testing.T) {
	game, key := tickwire.Game{Schema: schema.New("tanks")}, newKey(t, "tanks", secret)
	m := matchtest.NewWith(t, game, matchtest.Config{Server: tickwire.ServerConfig{Auth: key.Auth}})
	holder := m.Connect(game, tickwire.ClientConfig{Token: issue(t, key, time.Hour)})
	stranger := m.Connect(game, tickwire.ClientConfig{})
	// Auth runs on a goroutine, so simulated time must not outrun it.
	require.Eventually(t, func() bool {
		m.Step(1)
		return holder.Ready() && stranger.Disconnected() != nil
	}, time.Minute, 10*time.Millisecond)
	m.Await(holder)

	require.Len(t, m.Server.Peers(), 1)
	assert.Equal(t, "ada", m.Server.Peers()[0].Identity)
	assert.Equal(t, &netsys.Disconnect{Reason: netsys.Unauthorized, Detail: token.ErrMissing.Error()}, stranger.Disconnected())
}

func TestEachBadTokenIsRefusedWithItsCause(t *testing.T) {
	key, soon := newKey(t, "tanks", secret), time.Now().Add(time.Hour).Unix()
	sign := func(method jwt.SigningMethod, with any, claims jwt.MapClaims) string {
		text, err := jwt.NewWithClaims(method, claims).SignedString(with)
		require.NoError(t, err)
		return text
	}
	whole := jwt.MapClaims{"sub": "ada", "aud": "tanks", "exp": soon}
	identity, err := key.Verify(sign(jwt.SigningMethodHS256, []byte(secret), whole))
	require.NoError(t, err, "another issuer's token")
	assert.Equal(t, "ada", identity)

	for name, c := range map[string]struct {
		token string
		want  error
	}{
		"missing":        {"", token.ErrMissing},
		"expired":        {issue(t, key, -time.Second), token.ErrExpired},
		"another secret": {issue(t, newKey(t, "tanks", strings.ToUpper(secret)), time.Hour), token.ErrAltered},
		"another game":   {issue(t, newKey(t, "chess", secret), time.Hour), token.ErrOtherGame},
		"unsigned":       {sign(jwt.SigningMethodNone, jwt.UnsafeAllowNoneSignatureType, whole), token.ErrMalformed},
		"another method": {sign(jwt.SigningMethodHS512, []byte(secret), whole), token.ErrMalformed},
		"no expiry":      {sign(jwt.SigningMethodHS256, []byte(secret), jwt.MapClaims{"sub": "ada", "aud": "tanks"}), token.ErrMalformed},
		"no identity":    {sign(jwt.SigningMethodHS256, []byte(secret), jwt.MapClaims{"aud": "tanks", "exp": soon}), token.ErrMalformed},
		"not a token":    {"let me in", token.ErrMalformed},
	} {
		identity, err := key.Verify(c.token)
		assert.ErrorIs(t, err, c.want, name)
		assert.Empty(t, identity, name)
	}
}

func TestChangingAnyCharacterSpoilsAToken(t *testing.T) {
	key := newKey(t, "tanks", secret)
	good := issue(t, key, time.Hour)
	for i := range good {
		altered := []byte(good)
		altered[i] ^= 1
		_, err := key.Verify(string(altered))
		assert.ErrorContains(t, err, "altered", "character %d", i)
	}
}

func TestAWeakSecretAndAnEmptyIdentityAreRefused(t *testing.T) {
	_, err := token.NewKey("tanks", []byte("hunter2"))
	assert.ErrorContains(t, err, "needs at least 32")
	_, err = newKey(t, "tanks", secret).Issue("", time.Now())
	assert.ErrorContains(t, err, "identity")
}
