package compat_test

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/internal/arena"
	"github.com/tickwire/tickwire/match/cli"
)

type site struct {
	ready string
	// stop ends the command, and returns what it printed.
	stop func() string

	HTTP  string `json:"http_addr"`
	Lobby string `json:"lobby_url"`
}

// startSite runs serve or host with every listener on loopback.
func startSite(t *testing.T, line string) (s site) {
	readyFile, status := filepath.Join(t.TempDir(), "ready"), make(chan int)
	args := append(strings.Fields(line+" --json --listen 127.0.0.1:0 --ws 127.0.0.1:0 --http 127.0.0.1:0 --ready-file"), readyFile)
	ctx, cancel := context.WithCancel(t.Context())
	var stdout bytes.Buffer
	go func() { status <- cli.Run(ctx, arena.Game(), args, &stdout, t.Output(), cli.Bots(arena.Bots()...)) }()
	s.stop = sync.OnceValue(func() string {
		cancel()
		assert.Zero(t, <-status)
		return stdout.String()
	})
	t.Cleanup(func() { s.stop() })
	s.ready = string(awaitFile(t, readyFile))
	require.NoError(t, json.Unmarshal([]byte(s.ready), &s))
	return s
}

func fetch(t *testing.T, method, url, body string) string {
	request, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	require.NoError(t, err)
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	assert.Equal(t, http.StatusOK, response.StatusCode, "%s %s: %s", method, url, text)
	return string(text)
}

const sharedMetrics = ` ticks_total skipped_ticks_total tick_seconds{stat= joins_total faults_total sent_bytes_total received_bytes_total
	refusals_total{reason= websocket_refusals_total{reason= ignored_packets_total{reason= `

func (s site) hasMetrics(t *testing.T, names string) {
	scraped := fetch(t, "GET", "http://"+s.HTTP+"/metrics", "")
	for name := range strings.FieldsSeq(names) {
		if !strings.Contains(name, "{") {
			name += " "
		}
		assert.True(t, strings.Contains(scraped, "\ntickwire_"+name), "the metric %s is gone, and dashboards may read it", name)
	}
}

func TestReleasedMetricsAndWebSocketKeysOfServeRemain(t *testing.T) {
	s := startSite(t, "serve")
	hasKeys(t, s.ready, "ws_addr")
	s.hasMetrics(t, sharedMetrics+`tick_duration_seconds_count peers entities sent_packets_total lost_packets state_bytes_total
		sent_datagrams_total dropped_datagrams_total unknown_calls_total inputs_total late_inputs_total clamped_rewinds_total`)
	hasKeys(t, s.stop(), `refusals/address ignored_packets/unreadable ignored_packets/unknown_key ignored_packets/forged ignored_packets/replayed`)
}

func TestReleasedRoutesKeysAndMetricsOfHostRemain(t *testing.T) {
	s := startSite(t, "host --lobby 127.0.0.1:0 --room-size 2 --ticks 5 --drain-for 1ms")
	hasKeys(t, s.ready, "addr fingerprint http_addr ws_addr lobby_addr lobby_url")
	hasKeys(t, headless(t, "bots --json --bots 2 --net ws --lobby", s.Lobby), "rooms lanes/tcp")

	const ticketKeys = "room code addr ws_addr fingerprint tokens"
	public := fetch(t, "POST", s.Lobby+"/rooms", `{"properties": {"mode": "duel"}, "settings": {"Teams": 2}, "seats": 2}`)
	private := fetch(t, "POST", s.Lobby+"/rooms", `{"private": true}`)
	for text, key := range map[string]string{public: "room", private: "code"} {
		hasKeys(t, text, ticketKeys)
		var ticket map[string]json.RawMessage
		require.NoError(t, json.Unmarshal([]byte(text), &ticket))
		assert.Contains(t, fetch(t, "POST", s.Lobby+"/rooms/join", `{"`+key+`": `+string(ticket[key])+`}`), string(ticket["room"]))
	}
	hasKeys(t, fetch(t, "POST", s.Lobby+"/rooms/join", `{"party": 2}`), ticketKeys)
	hasKeys(t, fetch(t, "GET", s.Lobby+"/rooms?limit=1", ""), "next rooms/id rooms/players rooms/seats rooms/state rooms/properties rooms/settings rooms/open")
	for _, route := range []string{"/healthz", "/readyz"} {
		fetch(t, "GET", s.Lobby+route, "")
		fetch(t, "GET", "http://"+s.HTTP+route, "")
	}
	s.hasMetrics(t, sharedMetrics+`rooms{state= rooms_opened_total rooms_started_total rooms_failed_total players reservations hosts
		draining lobby_requests_total{status= tick_time_seconds_total`)
	hasKeys(t, s.stop(), "game rooms rooms_failed joined ticks skipped_ticks tick_us/p50 disconnects refusals/full bytes_sent faults")
}
