// Package profiler serves Go's profiler.
package profiler

import (
	"net/http"
	"net/http/pprof"
)

// Handler serves /debug/pprof/. It leaves out cmdline, since the command line may hold a webhook's URL.
func Handler() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("/debug/pprof/", pprof.Index)
	mux.HandleFunc("/debug/pprof/profile", pprof.Profile)
	mux.HandleFunc("/debug/pprof/symbol", pprof.Symbol)
	mux.HandleFunc("/debug/pprof/trace", pprof.Trace)
	return mux
}
