package statefulset

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/davit-operator/davit/core/port"
)

// BenchmarkEditAmongFiveHundred edits one object of three zones, among 5 and among 500 by turns.
// It counts every request, reads and Events too, up to the start of the three rollouts.
func BenchmarkEditAmongFiveHundred(b *testing.B) {
	put := func(r *rig, i, image int) {
		o := web("zones: [a, b, c], updateOnConfigChange: true", fmt.Sprintf("image: 'web:%d', envFrom: [{configMapRef: {name: shared}}]", image))
		o.SetName(fmt.Sprintf("web%03d", i))
		r.put(Resource, o)
	}
	var rigs [2]*rig
	for i, objects := range []int{5, 500} {
		rigs[i] = newRig()
		for n := range objects {
			put(rigs[i], n, 0)
		}
		rigs[i].start().wait(time.Minute)
	}
	var took [2]time.Duration
	var requests [2]int
	for image := 1; b.Loop(); image++ {
		for i, r := range rigs {
			r.effects = nil
			began := time.Now() //nolint:forbidigo // It times the core, and is no part of it.
			put(r, 3, image)
			r.wait(time.Minute)
			took[i] += time.Since(began) //nolint:forbidigo // The same.
			for _, effect := range r.effects {
				if request, ok := effect.(port.Request); ok {
					if requests[i]++; !strings.HasPrefix(request.Header().Target.Name, "web003") {
						b.Fatalf("the edit led to a request for %s", request.Header().Target)
					}
				}
			}
		}
	}
	b.ReportMetric(float64(requests[1])/float64(b.N), "requests/edit")
	b.ReportMetric(float64(requests[1])/float64(requests[0]), "requests-500/5")
	b.ReportMetric(float64(took[1])/float64(took[0]), "time-500/5")
}
