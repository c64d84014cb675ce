package browsertest

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// firefoxPreferences let no name resolve, and stop Firefox's own requests and dialogs.
const firefoxPreferences = `
user_pref("network.dns.disabled", true);
user_pref("network.captive-portal-service.enabled", false);
user_pref("network.connectivity-service.enabled", false);
user_pref("datareporting.policy.dataSubmissionEnabled", false);
user_pref("browser.shell.checkDefaultBrowser", false);
user_pref("browser.aboutwelcome.enabled", false);
user_pref("browser.preonboarding.enabled", false);
`

// FindFirefox returns Firefox's path, and skips the test as [New] does if there is none.
func FindFirefox(t testing.TB) string {
	t.Helper()
	return find(t, "Firefox", "TICKWIRE_FIREFOX", "firefox-esr", "firefox")
}

// OpenInFirefox shows a page in headless Firefox until the test ends. The page has to report by itself.
func OpenInFirefox(t testing.TB, url string) {
	t.Helper()
	path, profile := FindFirefox(t), t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(profile, "user.js"), []byte(firefoxPreferences), 0o600))
	firefox := exec.Command(path, "--headless", "--no-remote", "--profile", profile, url)
	firefox.Env = append(os.Environ(), "HOME="+profile)
	// Its other processes hold this pipe, so Wait returns only when they have ended too, and left the profile alone.
	firefox.Stderr, firefox.WaitDelay = &strings.Builder{}, 10*time.Second
	require.NoError(t, firefox.Start())
	t.Cleanup(func() {
		_ = firefox.Process.Kill() // it may have ended
		_ = firefox.Wait()
	})
}
