package cli

import (
	"os"
	"os/signal"
	"syscall"

	"github.com/tickwire/tickwire/match/internal/certs"
	"github.com/tickwire/tickwire/match/internal/hosting"
)

// certificateFiles are what --cert and --key name.
type certificateFiles struct{ chain, key string }

// load returns a self-signed certificate if neither file was given.
func (f certificateFiles) load() (*certs.Keeper, error) {
	if f == (certificateFiles{}) {
		return certs.SelfSigned()
	}
	if f.chain == "" || f.key == "" {
		return nil, usagef("--cert and --key go together: give both PEM files, or neither for a self-signed certificate")
	}
	first, err := f.read()
	if err != nil {
		return nil, err
	}
	again := f.read
	if !isRegular(f.chain) || !isRegular(f.key) {
		again = func() (certs.PEM, error) { return first, nil } // a pipe can be read only once
	}
	keeper, err := certs.FromFiles(first, again)
	if err != nil {
		return nil, usagef("--cert and --key take a certificate and its private key, in PEM: %w", err)
	}
	return keeper, nil
}

func (f certificateFiles) read() (certs.PEM, error) {
	chain, err := readText("cert", f.chain)
	if err != nil {
		return certs.PEM{}, err
	}
	key, err := readText("key", f.key)
	return certs.PEM{Chain: string(chain), Key: string(key)}, err
}

func isRegular(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// reloadAtHangup makes SIGHUP reload the certificate's files, if there are any, until stop is called.
func (c *serverOptions) reloadAtHangup() (stop func()) {
	if c.host.Certificate.IsSelfSigned() {
		return func() {}
	}
	hangups := make(chan os.Signal, 1)
	signal.Notify(hangups, syscall.SIGHUP)
	c.host.Reload = hangups
	return func() { signal.Stop(hangups) }
}

// announceCertificate tells scripts and people of a certificate that has replaced the last.
func (a *app) announceCertificate(readyFile string, host *hosting.Site) {
	// A pipe's reader has had its one line, and a second write would wait for another reader.
	if isRegular(readyFile) {
		if err := writeReadyFile(readyFile, host.Addresses()); err != nil {
			a.log.Warn("the ready file still has the old fingerprint", "cause", err.Error())
		}
	}
	printFact(a.stderr, "fingerprint", "%s (a new certificate)", host.Addresses().Fingerprint)
	a.announceExpiry(host)
}

func (a *app) announceExpiry(host *hosting.Site) {
	if until, expires := host.BrowsersUntil(); expires {
		printFact(a.stderr, "browsers", "accept this certificate until %s", until.UTC().Format("2006-01-02 15:04 MST"))
	}
}
