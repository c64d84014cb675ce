package certs_test

import (
	"io/fs"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/internal/transport/trust"
	"github.com/tickwire/tickwire/match/internal/certs"
	"github.com/tickwire/tickwire/match/internal/certs/certstest"
)

// disk stands for the two files.
type disk struct {
	certs.PEM
	err error
}

func keeperOf(t *testing.T) (*certs.Keeper, *disk) {
	d := &disk{}
	d.PEM, _ = certstest.New(t)
	k, err := certs.FromFiles(d.PEM, func() (certs.PEM, error) { return d.PEM, d.err })
	require.NoError(t, err)
	return k, d
}

func fingerprint(k *certs.Keeper) string { return trust.Fingerprint(k.Certificate().Certificate[0]) }

func requirePoll(t *testing.T, k *certs.Keeper, want bool) {
	t.Helper()
	changed, err := k.Poll()
	require.NoError(t, err)
	require.Equal(t, want, changed)
}

func TestFilesAreLoadedOnceTheyHaveStoppedChanging(t *testing.T) {
	k, d := keeperOf(t)
	requirePoll(t, k, false)
	next, want := certstest.New(t)
	d.Chain = next.Chain
	requirePoll(t, k, false)
	d.Key = next.Key
	requirePoll(t, k, false)
	requirePoll(t, k, true)
	assert.Equal(t, want, fingerprint(k))
	requirePoll(t, k, false)
}

func TestBadFilesKeepTheOldCertificateAndAreReportedOnce(t *testing.T) {
	next, want := certstest.New(t)
	other, _ := certstest.New(t)
	for cause, bad := range map[string]disk{
		"failed to find any PEM data":     {},
		"does not match":                  {PEM: certs.PEM{Chain: next.Chain, Key: other.Key}},
		"in key input":                    {PEM: certs.PEM{Chain: next.Chain, Key: next.Key[:80]}},
		"1 of the chain's 2 certificates": {PEM: certs.PEM{Chain: next.Chain + other.Chain[:200], Key: next.Key}},
		"does not exist":                  {err: fs.ErrNotExist},
	} {
		t.Run(cause, func(t *testing.T) {
			k, d := keeperOf(t)
			old := fingerprint(k)
			*d = bad
			requirePoll(t, k, false)
			_, err := k.Poll()
			assert.ErrorContains(t, err, cause)
			requirePoll(t, k, false)
			_, err = k.Reload()
			assert.ErrorContains(t, err, cause, "whoever asks is told again")
			assert.Equal(t, old, fingerprint(k))

			*d = disk{PEM: next}
			changed, err := k.Reload()
			require.NoError(t, err)
			assert.True(t, changed)
			assert.Equal(t, want, fingerprint(k))
		})
	}
}

func TestBrowsersAlwaysAcceptASelfSignedCertificate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		k, err := certs.SelfSigned()
		require.NoError(t, err)
		seen := map[string]bool{}
		for range 100 * 24 {
			<-time.After(time.Hour) // in virtual time
			_, err := k.Poll()
			require.NoError(t, err)
			require.GreaterOrEqual(t, time.Until(trust.PinnedUntil(k.Certificate().Certificate[0])), 24*time.Hour)
			seen[fingerprint(k)] = true
		}
		assert.Len(t, seen, 1+100/12)
	})
}
