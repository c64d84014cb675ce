// Package live serves the page that watches a match from a browser, and joins it.
package live

import (
	"embed"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"mime"
	"net"
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"

	"github.com/tickwire/tickwire/internal/pages/floorplan"
	"github.com/tickwire/tickwire/internal/pages/topdown"
	"github.com/tickwire/tickwire/web"
)

//go:embed index.html *.js live.css
var files embed.FS

// maxDownload is how long a slow link may take over the WebAssembly or a level's plan. Then its connection is closed.
const maxDownload = 5 * time.Minute

// Server is what the page must know to join. None of it is secret.
type Server struct {
	Game    string `json:"game"`
	Version string `json:"version,omitempty"`
	// Host is empty for a server that listens on every address. The page then uses its own host.
	Host string `json:"host,omitempty"`
	Port int    `json:"port"`
	// Fingerprint and PinnedUntil are empty for a certificate that browsers verify by its authority.
	Fingerprint string    `json:"fingerprint,omitempty"`
	PinnedUntil time.Time `json:"pinned_until,omitzero"`
	// WebSocket is the URL to fall back on, as in wss://play.example.com:7778. It is empty if there is none.
	WebSocket  string    `json:"websocket,omitempty"`
	Spectators bool      `json:"spectators"`
	NeedsToken bool      `json:"needs_token"`
	Controls   []Control `json:"controls,omitempty"`
	// Lobby is the path of a host's lobby. The page then takes its addresses from a ticket.
	Lobby string `json:"lobby,omitempty"`
	// Predicts says whether Wasm has a game.wasm now.
	Predicts bool `json:"wasm,omitempty"`

	// Levels is what the page draws of the game's levels.
	Levels floorplan.Levels `json:"-"`
	// Wasm, if set, is the folder that web/build writes to.
	Wasm fs.FS `json:"-"`
	// Complete, if set, fills in for each request what changes with the certificate, or depends on
	// the host name by which the page was asked for.
	Complete func(s *Server, pageHost string) `json:"-"`
}

// forRequest returns the description to answer a request with.
func (s Server) forRequest(r *http.Request) Server {
	s.Predicts = HasWasm(s.Wasm)
	if s.Complete != nil {
		s.Complete(&s, (&url.URL{Host: r.Host}).Hostname())
	}
	return s
}

// HasWasm reports whether a folder, which may be nil, has a game's WebAssembly.
func HasWasm(folder fs.FS) bool {
	if folder == nil {
		return false
	}
	_, err := fs.Stat(folder, "game.wasm")
	return err == nil
}

// policy returns the page's Content-Security-Policy. It names ports and no hosts, as a policy cannot name an IPv6 address.
func (s Server) policy() string {
	connect := fmt.Sprintf("'self' https://*:%d", s.Port)
	if u, err := url.Parse(s.WebSocket); err == nil && u.Host != "" {
		connect += " " + u.Scheme + "://" + strings.TrimSuffix("*:"+u.Port(), ":")
	}
	if s.Lobby != "" {
		connect = "'self' https: wss: ws:" // a room may be on any host
	}
	scripts := "'self'"
	if s.Wasm != nil {
		scripts += " 'wasm-unsafe-eval'"
	}
	return "default-src 'none'; script-src " + scripts + "; style-src 'self'; img-src data:; connect-src " + connect +
		"; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
}

// Origins returns the page's origins on this machine. Only those may use WebTransport without https.
func Origins(page *net.TCPAddr) []string {
	hosts := []string{"localhost", "127.0.0.1", "::1"}
	if page.IP.IsLoopback() {
		hosts = []string{"localhost", page.IP.String()}
	}
	for i, host := range hosts {
		hosts[i] = "http://" + net.JoinHostPort(host, fmt.Sprint(page.Port))
	}
	return hosts
}

// Route adds the page, at /, and its files. Their paths are such that the scripts' relative imports
// resolve both here and in the source tree.
func Route(mux *http.ServeMux, s Server) {
	handle := func(pattern string, h http.Handler) {
		mux.HandleFunc("GET "+pattern, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Security-Policy", s.forRequest(r).policy())
			w.Header().Set("X-Content-Type-Options", "nosniff")
			w.Header().Set("Cache-Control", "no-store") // a restart or a renewal changes the fingerprint
			h.ServeHTTP(w, r)
		})
	}
	handle("/{$}", http.FileServerFS(files))
	handle("/live/{file}", http.StripPrefix("/live", http.FileServerFS(files)))
	handle("/live/levels/{hash}", levelHandler(s.Levels))
	handle("/topdown/plan.js", text("text/javascript", topdown.PlanScript))
	handle("/topdown/cutaway.js", text("text/javascript", topdown.CutawayScript))
	handle("/web/client/{file}", http.StripPrefix("/web/client", http.FileServerFS(web.Client())))
	if s.Wasm != nil {
		for _, name := range []string{"game.wasm", "wasm_exec.js"} {
			handle("/wasm/"+name, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				w.Header().Set("Cache-Control", "no-cache") // it is large, so a browser should only ask whether it has changed
				_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(maxDownload))
				serveSmallest(w, r, s.Wasm, name)
			}))
		}
	}
	// Release 1 served these two under /view/, where a game's own page may still load them.
	for _, stem := range []string{"/topdown/topdown", "/view/view"} {
		handle(stem+".js", text("text/javascript", topdown.Script))
		handle(stem+".css", text("text/css", topdown.Style))
	}
	handle("/server.json", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(s.forRequest(r)) // the reader has gone
	}))
}

// serveSmallest sends a file's gzipped copy, if there is one that is no older.
func serveSmallest(w http.ResponseWriter, r *http.Request, folder fs.FS, name string) {
	w.Header().Set("Vary", "Accept-Encoding")
	plain, plainErr := fs.Stat(folder, name)
	packed, packedErr := fs.Stat(folder, name+".gz")
	if plainErr == nil && packedErr == nil && !packed.ModTime().Before(plain.ModTime()) && strings.Contains(r.Header.Get("Accept-Encoding"), "gzip") {
		w.Header().Set("Content-Type", mime.TypeByExtension(path.Ext(name)))
		w.Header().Set("Content-Encoding", "gzip")
		name += ".gz"
	}
	http.ServeFileFS(w, r, folder, name)
}

func text(contentType, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", contentType+"; charset=utf-8")
		_, _ = io.WriteString(w, body) // the reader has gone
	}
}
