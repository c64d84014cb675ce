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
func (s *Site) BrowsersUntil() (time.Time, bool) {
	until := s.listeners.QUIC.PinnedUntil()
	return until, len(s.config.QUIC.WebOrigins) > 0 && !until.IsZero()
}

// keepCertificate keeps the certificate current in the background, until stop is called.
func (s *Site) keepCertificate() (stop func()) {
	// Only browsers mind the dates of a pinned certificate, so without them its fingerprint can stay.
	if _, browsers := s.BrowsersUntil(); !browsers && s.config.Certificate.IsSelfSigned() {
		return func() {}
	}
	s.warnOfExpiry() // the first poll could lose the race with a short match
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
				s.noteCertificate(s.config.Certificate.Poll())
			case <-s.config.Reload:
				s.noteCertificate(s.config.Certificate.Reload())
			}
		}
	})
	return func() {
		close(done)
		keeping.Wait()
	}
}

func (s *Site) noteCertificate(changed bool, err error) {
	if err != nil {
		s.log.Warn("the certificate could not be replaced, so the old one stays in use", "cause", err.Error())
	}
	if changed && s.config.OnCertificate != nil {
		s.config.OnCertificate(s)
	}
	s.warnOfExpiry()
}

// warnOfExpiry logs a warning once for each certificate whose [Site.BrowsersUntil] has passed.
func (s *Site) warnOfExpiry() {
	if until, expires := s.BrowsersUntil(); expires && time.Now().After(until) && !until.Equal(s.warnedOf) {
		s.warnedOf = until
		s.log.Warn("the certificate has expired, so browsers can no longer join: put a new one in its files")
	}
}
