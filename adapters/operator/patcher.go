package operator

import (
	"time"

	"k8s.io/client-go/rest"
)

// ClientLimits bound the requests of one client.
type ClientLimits struct {
	// QPS is the most requests a second, over time. A negative one is no limit.
	QPS   float32
	Burst int
	// Timeout is for each request. Zero stands for 30s.
	Timeout time.Duration
}

// connectPatcher gives the operations in patch files a rate limit of their own, if there are limits for one.
func (d *Driver) connectPatcher(cluster *rest.Config, limits ClientLimits) error {
	if limits == (ClientLimits{}) {
		return nil
	}
	cluster = rest.CopyConfig(cluster)
	cluster.QPS, cluster.Burst, cluster.RateLimiter = limits.QPS, limits.Burst, nil
	ports, err := connect(cluster)
	d.client.Patcher, d.client.PatchTimeout = ports.Dynamic, limits.Timeout
	return err
}
