package monitor

// These stand in for net/http/pprof. Importing that would publish profiles on http.DefaultServeMux
// in every game that uses the command line, asked for or not.

import (
	"cmp"
	"fmt"
	"net/http"
	"runtime"
	"runtime/pprof"
	"strconv"
	"time"
)

// profileWriteWait is how long the reader may take over a finished profile. Then its connection is closed.
const profileWriteWait = 10 * time.Second

// maxProfileSeconds bounds how long one request slows the process. More is a bad request.
const maxProfileSeconds = 300

func profileCPU(w http.ResponseWriter, r *http.Request) {
	seconds, err := strconv.Atoi(cmp.Or(r.FormValue("seconds"), "30"))
	if err != nil || seconds < 1 || seconds > maxProfileSeconds {
		http.Error(w, fmt.Sprintf("seconds takes a whole number from 1 to %d", maxProfileSeconds), http.StatusBadRequest)
		return
	}
	length := time.Duration(seconds) * time.Second
	control, deadline := http.NewResponseController(w), time.Now().Add(length+profileWriteWait)
	err = cmp.Or(control.SetReadDeadline(deadline), control.SetWriteDeadline(deadline))
	if err == nil {
		err = pprof.StartCPUProfile(w)
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
		return
	}
	defer pprof.StopCPUProfile()
	select {
	case <-time.After(length):
	case <-r.Context().Done():
	}
}

func profileByName(w http.ResponseWriter, r *http.Request) {
	profile := pprof.Lookup(r.PathValue("name"))
	if profile == nil {
		names := "profile"
		for _, p := range pprof.Profiles() {
			names += ", " + p.Name()
		}
		http.Error(w, "the profiles under /debug/pprof/ are "+names, http.StatusNotFound)
		return
	}
	if r.FormValue("gc") == "1" {
		runtime.GC()
	}
	debug, _ := strconv.Atoi(r.FormValue("debug")) // anything else means the binary form
	_ = profile.WriteTo(w, debug)                  // it fails only when the reader has gone
}
