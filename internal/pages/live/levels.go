package live

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/tickwire/tickwire/internal/pages/floorplan"
)

// levelHandler serves a level's plan, by its hash.
func levelHandler(levels floorplan.Levels) http.HandlerFunc {
	type encoded struct{ plain, zipped func() []byte }
	files := map[string]encoded{}
	for hash, plan := range levels {
		plain := sync.OnceValue(func() []byte {
			text, _ := json.Marshal(plan()) // its numbers are finite
			return text
		})
		files[hash] = encoded{plain, sync.OnceValue(func() []byte { return gzipped(plain()) })}
	}
	return func(w http.ResponseWriter, r *http.Request) {
		_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(maxDownload))
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Vary", "Accept-Encoding")
		// A write fails only if the reader has gone.
		switch file, known := files[r.PathValue("hash")]; {
		case !known:
			w.WriteHeader(http.StatusNotFound)
			_, _ = io.WriteString(w, `{"error": "the build that serves this page does not have it"}`)
		case strings.Contains(r.Header.Get("Accept-Encoding"), "gzip"):
			w.Header().Set("Content-Encoding", "gzip")
			_, _ = w.Write(file.zipped())
		default:
			_, _ = w.Write(file.plain())
		}
	}
}

func gzipped(data []byte) []byte {
	var out bytes.Buffer
	zipper := gzip.NewWriter(&out)
	_, _ = zipper.Write(data) // a buffer takes everything
	zipper.Close()
	return out.Bytes()
}
