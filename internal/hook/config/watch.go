package config

import (
	"strings"

	"github.com/davit-operator/davit/internal/hook/document"
	"github.com/davit-operator/davit/internal/hook/jq"
)

func readWatch(o object) *Watch {
	w := &Watch{
		APIVersion:      o.get("apiVersion").text(),
		Kind:            o.get("kind").need("the kind to watch, such as ConfigMap").filled().text(),
		Added:           true,
		Modified:        true,
		Deleted:         true,
		Synchronization: o.get("executeHookOnSynchronization").flag(true),
		KeepObjects:     o.get("keepFullObjectsInMemory").flag(true),
		Filter:          readFilter(o.get("jqFilter")),
		Names:           readNameSelector(o.get("nameSelector")),
	}
	if strings.Count(w.APIVersion, "/") > 1 {
		o.get("apiVersion").fault("%q has more than one slash: write v1, or GROUP/VERSION", document.Short(w.APIVersion))
	}
	alias, events := o.get("watchEvent"), o.get("executeHookOnEvent")
	readEvents(w, alias, "Added", "Modified", "Deleted")
	readEvents(w, events, "Added", "Modified", "Deleted")
	if alias.present() && events.present() {
		alias.advise("is ignored beside executeHookOnEvent: remove it")
	}
	if period := o.get("resynchronizationPeriod"); period.text() != "" {
		period.advise("has no effect: remove it, and add a schedule with includeSnapshotsFrom to run the hook regularly")
	}
	_, w.Labels = readLabels(o.get("labelSelector"))
	w.Fields = readFields(o.get("fieldSelector"), len(w.Names) > 0)

	namespace := o.get("namespace").object("nameSelector", "labelSelector")
	namespace.needAny("nameSelector", "labelSelector")
	w.Namespaces = readNameSelector(namespace.get("nameSelector"))
	if labels := namespace.get("labelSelector"); labels.present() {
		w.Namespaces, w.ByNamespaceLabels = nil, true
		_, w.NamespaceLabels = readLabels(labels)
		if names := namespace.get("nameSelector"); names.present() {
			names.advise("is ignored beside labelSelector: remove it, or select on the label kubernetes.io/metadata.name")
		}
	}
	return w
}

// readEvents replaces the watch's events, if the list is there.
func readEvents(w *Watch, f field, added, modified, deleted string) {
	if !f.present() {
		return
	}
	listed := map[string]bool{}
	for _, item := range f.items() {
		listed[item.choice(added, modified, deleted)] = true
	}
	w.Added, w.Modified, w.Deleted = listed[added], listed[modified], listed[deleted]
}

func readFilter(f field) Filter {
	text := f.text()
	if text == "" {
		return nil
	}
	filter, err := jq.Compile(text)
	if err != nil {
		f.fault("%v: try it with jq, and mind the quoting of the script that prints it", err)
	}
	return filter
}
