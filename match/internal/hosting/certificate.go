package hosting

import (
	"sync"
	"time"
)

// pollEvery is how often the certificate's files and its dates are looked at. A timer set for the
// expiry would be late after the machine has slept.
const pollEvery = time.Second

// BrowsersUntil returns when browsers will stop accepting the present certificate by its fingerprint.
// It reports false if no page may join, or if browsers verify the certificate by its authority.
func (h *Host) BrowsersUntil() (time.Time, bool) {
	until := h.listeners.QUIC.PinnedUntil()
	return until, len(h.config.QUIC.WebOrigins) > 0 && !until.IsZero()
}

// keepCertificate keeps the certificate current in the background, until stop is called.
func (h *Host) keepCertificate() (stop func()) {
	// Only browsers mind the dates of a pinned certificate, so without them its fingerprint can stay.
	if _, browsers := h.BrowsersUntil(); !browsers && h.config.Certificate.IsSelfSigned() {
		return func() {}
	}
	h.warnOfExpiry() // the first poll could lose the race with a short match
	done := make(chan struct{})
	var keeping sync.WaitGroup
	keeping.Go(func() {
		polls := time.NewTicker(pollEvery)
		defer polls.Stop()
		for {
			select {
			case <-done:
				return
			case <-polls.C:
				h.noteCertificate(h.config.Certificate.Poll())
			case <-h.config.Reload:
				h.noteCertificate(h.config.Certificate.Reload())
			}
		}
	})
	return func() {
		close(done)
		keeping.Wait()
	}
}

func (h *Host) noteCertificate(changed bool, err error) {
	if err != nil {
		h.log.Warn("the certificate could not be replaced, so the old one stays in use", "cause", err.Error())
	}
	if changed && h.config.OnCertificate != nil {
		h.config.OnCertificate(h)
	}
	h.warnOfExpiry()
}

// warnOfExpiry logs a warning once for each certificate whose [Host.BrowsersUntil] has passed.
func (h *Host) warnOfExpiry() {
	if until, expires := h.BrowsersUntil(); expires && time.Now().After(until) && !until.Equal(h.warnedOf) {
		h.warnedOf = until
		h.log.Warn("the certificate has expired, so browsers can no longer join: put a new one in its files")
	}
}
