package browsertest_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"

	"github.com/tickwire/tickwire/internal/testing/browsertest"
)

// Other tests assert that these lists are empty, which means something only if they can fill.
func TestAPageReportsItsErrorsAndRequests(t *testing.T) {
	p := browsertest.New(t)
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/" {
			http.NotFound(w, r)
			return
		}
		fmt.Fprint(w, `<html><script src="gone.js"></script><script>console.error("logged"); throw new Error("thrown")</script>`)
	}))
	defer site.Close()
	p.Do(chromedp.Navigate(site.URL))
	p.Await(`document.readyState === "complete"`)

	assert.Contains(t, p.Requests(), site.URL+"/gone.js")
	for _, problem := range []string{"404", "logged", "thrown"} {
		assert.Contains(t, strings.Join(p.Problems(), "\n"), problem)
	}
}
