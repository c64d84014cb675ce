package hosting

import "time"

// BrowsersUntil returns when browsers will stop accepting the certificate by its fingerprint. It
// reports false if no page may join, or if browsers verify the certificate by its authority.
func (h *Host) BrowsersUntil() (time.Time, bool) {
	until := h.listener.PinnedUntil()
	return until, len(h.config.QUIC.WebOrigins) > 0 && !until.IsZero()
}

// warnOfExpiry logs a warning once [Host.BrowsersUntil] has passed, unless stop is called first.
func (h *Host) warnOfExpiry() (stop func()) {
	until, expires := h.BrowsersUntil()
	if !expires {
		return func() {}
	}
	warn := func() {
		h.log.Warn("the certificate has expired, so browsers can no longer join: restart the server, or give it a longer-lived one with --cert")
	}
	if time.Now().After(until) {
		warn() // a timer could lose the race with a short match
		return func() {}
	}
	timer := time.AfterFunc(time.Until(until), warn)
	return func() { timer.Stop() }
}
