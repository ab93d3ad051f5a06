package operator

import (
	"log/slog"
	"strings"
	"sync/atomic"

	"github.com/davit-operator/davit/core/port"
)

// configMapLog is what the parameter log.configmap.events switches on. It logs versions, and no values.
type configMapLog struct {
	on              atomic.Bool
	namespace, name string
	logger          *slog.Logger
}

var changeNames = map[port.Change]string{port.Added: "added", port.Modified: "modified", port.Deleted: "deleted"}

func (c *configMapLog) note(request port.Request, reply port.Reply) {
	if !c.on.Load() {
		return
	}
	target := request.Header().Target
	event, ok := reply.(port.Observed)
	ours := event.Object.Namespace == c.namespace && event.Object.Name == c.name
	if ok && ours && target.Resource.Plural == "configmaps" && isOfModules(request) && event.Change != port.Bookmark {
		target.Namespace, target.Name = c.namespace, c.name
		c.logger.Info("ConfigMapEvent", "object", target.String(), "detail", changeNames[event.Change]+" at the resource version "+event.Object.Version)
	}
}

func isOfModules(request port.Request) bool {
	return strings.HasPrefix(request.Header().ID.Owner, "module")
}
