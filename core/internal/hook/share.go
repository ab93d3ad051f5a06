package hook

import (
	"slices"

	"github.com/davit-operator/davit/core/port"
	"github.com/davit-operator/davit/internal/hook/metricfile"
	"github.com/davit-operator/davit/internal/hook/patchfile"
)

// share makes a run one of a set: it starts in the operator's folder, and has its owner's files in place of a webhook's.
func (r *run) share(request *port.Run, accumulate bool) {
	h := r.hook
	// A later Synchronization stands for events that found no room.
	news := r.line.done == nil && slices.ContainsFunc(r.triggers, func(t trigger) bool { return !t.synchronizes() || t.binding.monitor.synchronized })
	r.exchange = h.set.Owner.Exchange(h.Name, news)
	request.Dir, request.Files = "", append(request.Files[:admissionFile], r.exchange.Files()...)
	request.Fields = append(request.Fields, port.Field{Key: "module", Value: h.set.Module})
	request.Read = sharedReader{hook: h.Name, label: h.label, module: h.set.Module, accumulate: accumulate, owner: r.exchange.Read}.read
	if launch := h.set.Launch; launch != nil {
		launch(h.label, request)
	}
}

type sharedReader struct {
	hook, label, module string
	accumulate          bool
	owner               func(contents [][]byte) port.View
}

// read takes nothing from a hook that has failed.
func (r sharedReader) read(contents [][]byte, failed bool) port.View {
	if failed || len(contents) < admissionFile {
		return &output{}
	}
	groups, warnings, err := metricfile.Parse(r.hook, contents[metricsFile], r.accumulate)
	if err != nil {
		return &output{unreadable: err.Error()}
	}
	for _, group := range groups {
		for _, sample := range group.Samples {
			if sample.Labels["hook"] = r.label; r.module != "" {
				sample.Labels["module"] = r.module
			}
		}
	}
	out := &output{groups: groups, warnings: warnings}
	if out.operations, err = patchfile.Parse(contents[patchFile]); err != nil {
		out.operations, out.refused = nil, []string{err.Error()}
		return out
	}
	out.shared = r.owner(contents[admissionFile:])
	return out
}
