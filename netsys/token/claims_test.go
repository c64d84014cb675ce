package token_test

import (
	"fmt"
	"maps"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// foreign signs a token as another issuer would. It is a good one, but for the changes.
func foreign(t *testing.T, method jwt.SigningMethod, changes jwt.MapClaims) string {
	claims := jwt.MapClaims{"sub": "ada", "aud": "tanks", "exp": time.Now().Unix() + 3600}
	maps.Copy(claims, changes)
	text, err := jwt.NewWithClaims(method, claims).SignedString([]byte(secret))
	require.NoError(t, err)
	return text
}

func TestOtherIssuersOrdinaryTokensAreAccepted(t *testing.T) {
	key, now := newKey(t, "tanks", secret), time.Now().Unix()
	for _, changes := range []jwt.MapClaims{
		{"nbf": now + 2}, {"nbf": now + 55}, {"nbf": nil}, {"iat": now + 5},
		{"exp": float64(now) + 60.5}, {"exp": fmt.Sprint(now + 60)}, {"exp": time.Now().AddDate(100, 0, 0).Unix()},
		{"aud": []string{"chess", "tanks"}}, {"role": "admin"}, {"role": 7}, {"jti": 7},
	} {
		identity, err := key.Verify(foreign(t, jwt.SigningMethodHS256, changes))
		assert.NoError(t, err, changes)
		assert.Equal(t, "ada", identity)
	}
}

func TestARefusalNamesTheClaimAtFault(t *testing.T) {
	key, now := newKey(t, "tanks", secret), time.Now().Unix()
	for _, c := range []struct {
		changes jwt.MapClaims
		want    string
	}{
		{jwt.MapClaims{"nbf": now + 600}, "not valid yet"},
		{jwt.MapClaims{"nbf": now * 1000}, "nbf claim is centuries away: give it in seconds"},
		{jwt.MapClaims{"nbf": true}, "nbf claim must be a number"},
		{jwt.MapClaims{"exp": now * 1000}, "exp claim is centuries away: give it in seconds"},
		{jwt.MapClaims{"exp": 1e30}, "exp claim is centuries away"},
		{jwt.MapClaims{"exp": "tomorrow"}, "exp claim must be a number"},
		{jwt.MapClaims{"exp": nil}, "no exp claim"},
		{jwt.MapClaims{"exp": now - 2}, "expired"},
		{jwt.MapClaims{"sub": 42}, "sub claim must be a string"},
		{jwt.MapClaims{"aud": 42}, "aud claim must be"},
		{jwt.MapClaims{"aud": nil}, "no aud claim"},
	} {
		_, err := key.Verify(foreign(t, jwt.SigningMethodHS256, c.changes))
		assert.ErrorContains(t, err, c.want)
	}
	_, err := key.Verify(foreign(t, jwt.SigningMethodHS512, nil))
	assert.ErrorContains(t, err, "its alg is HS512, and must be HS256")
}

func TestATokenThatWouldBeRefusedIsNotIssued(t *testing.T) {
	key := newKey(t, "tanks", secret)
	_, err := key.Issue("ada", time.Now().AddDate(500, 0, 0))
	assert.ErrorContains(t, err, "200 years")
}

func TestAnIdentityThatJSONWouldChangeIsNotIssued(t *testing.T) {
	_, err := newKey(t, "tanks", secret).Issue("ada\xff", time.Now())
	assert.ErrorContains(t, err, "UTF-8")
}
