package metrics_test

import (
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"regexp"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/schema"
	"github.com/tickwire/tickwire/rooms"
	"github.com/tickwire/tickwire/rooms/metrics"
)

// A program mounts the handler beside its own routes.
func ExampleHandler() {
	host, err := rooms.NewHost(tickwire.Game{Schema: schema.New("empty")}, netsys.Combine(), rooms.Config{Addr: "127.0.0.1:7777"})
	if err != nil {
		log.Fatal(err)
	}
	routes := http.NewServeMux()
	routes.Handle("GET /metrics", metrics.Handler(host))

	host.Drain()
	w := httptest.NewRecorder()
	routes.ServeHTTP(w, httptest.NewRequest(http.MethodGet, "/metrics", nil))
	fmt.Println(regexp.MustCompile(`(?m)^tickwire_(draining|hosts).*`).FindAllString(w.Body.String(), -1))
	// Output: [tickwire_draining 1 tickwire_hosts 1]
}
