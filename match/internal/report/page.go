package report

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"html/template"
	"regexp"
	"strings"

	"github.com/tickwire/tickwire/internal/base/text"
	"github.com/tickwire/tickwire/internal/pages/topdown"
)

var (
	//go:embed *.html
	templates embed.FS
	//go:embed report.css
	style string
	//go:embed player.js
	player string
	//go:embed unpack.js
	unpack string
	//go:embed level.js
	levelScript string
)

// layout is what every page has.
type layout struct {
	Title  string
	Style  template.CSS
	Script template.JS
	// Policy lets the page run its one script, and load nothing.
	Policy string
}

// newLayout joins ES modules into one script, and drops their imports of each other.
func newLayout(title string, modules ...string) layout {
	script := strings.ReplaceAll(strings.Join(modules, "\n"), "\r", "") // a browser would drop these before hashing
	script = regexp.MustCompile(`(?m)^import .*\n`).ReplaceAllString(script, "")
	sum := sha256.Sum256([]byte(script))
	return layout{
		Title: title, Style: template.CSS(topdown.Style + style), Script: template.JS(script),
		Policy: "default-src 'none'; style-src 'unsafe-inline'; img-src data:; script-src 'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'",
	}
}

func render(name string, page any) ([]byte, error) {
	t, err := template.New(name).Funcs(template.FuncMap{
		"rounded": rounded, "grouped": text.Grouped[uint64], "count": text.Count[int],
		"bytes":  func(n uint64) string { return byteSize(float64(n)) },
		"micros": func(us float64) string { return duration(us / 1e6) },
	}).ParseFS(templates, name, "head.html")
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = t.Execute(&out, page)
	return out.Bytes(), err
}
