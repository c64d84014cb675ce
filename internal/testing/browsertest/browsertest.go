// Package browsertest drives a page in headless Chromium, or opens one in Firefox, for tests.
package browsertest

import (
	"context"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"
)

const (
	// requireVariable, if set, makes a missing browser a failure.
	requireVariable = "TICKWIRE_REQUIRE_BROWSER"
	// patience is far more than a test takes on a busy machine. Past it the test fails.
	patience = 2 * time.Minute
)

// InsecureHost is a name for 127.0.0.1 that the browser takes for another machine's. A page from it over http is no secure context.
const InsecureHost = "insecure.test"

// Page is a tab in a browser of its own, which ends with the test.
type Page struct {
	// Context is for chromedp's functions.
	Context context.Context

	t                  testing.TB
	mu                 sync.Mutex
	problems, requests []string
}

// New starts a browser that trusts the given certificates, and refuses other self-signed ones.
// It skips the test under -short, or if there is no browser.
func New(t testing.TB, trusted ...*x509.Certificate) *Page {
	t.Helper()
	options := append(slices.Clone(chromedp.DefaultExecAllocatorOptions[:]), chromedp.ExecPath(find(t, "Chromium", "TICKWIRE_CHROMIUM", "chromium", "chromium-browser", "google-chrome")),
		chromedp.DisableGPU, chromedp.WindowSize(1280, 900), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("ignore-certificate-errors-spki-list", keyHashes(trusted)),
		// No other name resolves, so neither the browser nor a page can reach beyond this machine.
		chromedp.Flag("host-resolver-rules", "MAP "+InsecureHost+" 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"))
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(cancel)
	p := &Page{t: t}
	p.Context, cancel = chromedp.NewContext(ctx, chromedp.WithListener(p.hear))
	t.Cleanup(cancel)
	p.Do(chromedp.Navigate("about:blank"))
	return p
}

// keyHashes lists the certificates' public keys as Chromium's flag wants them.
func keyHashes(certificates []*x509.Certificate) string {
	var hashes []string
	for _, c := range certificates {
		hash := sha256.Sum256(c.RawSubjectPublicKeyInfo)
		hashes = append(hashes, base64.StdEncoding.EncodeToString(hash[:]))
	}
	return strings.Join(hashes, ",")
}

// find looks for the program that a variable names, and then for the usual ones.
func find(t testing.TB, browser, pathVariable string, usual ...string) string {
	t.Helper()
	if testing.Short() {
		t.Skip("a browser is too slow for -short")
	}
	for _, name := range append([]string{os.Getenv(pathVariable)}, usual...) {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	missing := browser + " was not found: put it on the PATH, or name it in " + pathVariable
	require.Empty(t, os.Getenv(requireVariable), missing)
	t.Skip(missing)
	return ""
}

func (p *Page) hear(event any) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch e := event.(type) {
	case *network.EventRequestWillBeSent:
		p.requests = append(p.requests, e.Request.URL)
	case *page.EventJavascriptDialogOpening:
		p.problems = append(p.problems, "a dialog opened: "+e.Message)
	case *runtime.EventExceptionThrown:
		p.problems = append(p.problems, e.ExceptionDetails.Text+" "+describe(e.ExceptionDetails.Exception))
	case *runtime.EventConsoleAPICalled:
		if e.Type == "error" || e.Type == "assert" {
			p.problems = append(p.problems, "console: "+describe(e.Args...))
		}
	case *log.EventEntryAdded:
		if e.Entry.Level == "error" {
			p.problems = append(p.problems, e.Entry.Text+" "+e.Entry.URL)
		}
	}
}

func describe(objects ...*runtime.RemoteObject) (text string) {
	for _, o := range objects {
		if o != nil {
			text += o.Description + string(o.Value) + " "
		}
	}
	return text
}

// Problems returns the console's errors, the uncaught exceptions and the dialogs so far.
func (p *Page) Problems() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.problems)
}

// Requests returns the URL of everything that the tab has asked for, the page itself included.
func (p *Page) Requests() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.requests)
}

// Do runs actions, and fails the test if one does.
func (p *Page) Do(actions ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	require.NoError(p.t, chromedp.Do(p.Context, actions...), "the page's problems: %q", p.Problems())
}

// Await waits until a JavaScript expression is truthy.
func (p *Page) Await(expression string) {
	p.t.Helper()
	// chromedp.Poll would not do: just after a navigation it may still address the old document.
	_, err := chromedp.Run(p.Context, chromedp.Evaluate[bool](`(async () => {
		while (!(`+expression+`)) await new Promise((resume) => setTimeout(resume, 20));
		return true;
	})()`, chromedp.EvalAwaitPromise))
	require.NoError(p.t, err, "waiting for %s; the page's problems: %q", expression, p.Problems())
}

// Text returns the text of the element with that id.
func (p *Page) Text(id string) string {
	p.t.Helper()
	return Eval[string](p, fmt.Sprintf(`document.getElementById(%q).innerText`, id))
}

// AwaitText waits until the element with that id contains the text.
func (p *Page) AwaitText(id, text string) {
	p.t.Helper()
	p.Await(fmt.Sprintf(`document.getElementById(%q).innerText.includes(%q)`, id, text))
}

// Eval returns the value of a JavaScript expression, once it has one if it is a promise.
func Eval[T any](p *Page, expression string) T {
	p.t.Helper()
	value, err := chromedp.Run(p.Context, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
	require.NoError(p.t, err, expression)
	return value
}
