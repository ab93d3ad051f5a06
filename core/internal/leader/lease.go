package leader

import (
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"

	"github.com/davit-operator/davit/core/port"
)

func leases() port.Resource {
	return port.Resource{Group: "coordination.k8s.io", Version: "v1", Plural: "leases", Kind: "Lease"}
}

// lease is the whole object, since an update must carry what others have put on it.
type lease struct{ *coordinationv1.Lease }

// Projected implements [port.View].
func (lease) Projected() {}

func project(object runtime.Object) port.View {
	stored, ok := object.(*coordinationv1.Lease)
	if !ok {
		return nil
	}
	kept := stored.DeepCopy()
	kept.ManagedFields = nil // An update without them leaves them as they are.
	return lease{kept}
}

// claim tells one acquisition from every other, even by a process with the same identity.
type claim struct {
	holder      string
	transitions int32
	acquired    int64 // in microseconds, as the API keeps it
}

func claimOf(spec *coordinationv1.LeaseSpec) claim {
	c := claim{holder: ptr.Deref(spec.HolderIdentity, ""), transitions: ptr.Deref(spec.LeaseTransitions, 0)}
	if spec.AcquireTime != nil {
		c.acquired = spec.AcquireTime.UnixMicro()
	}
	return c
}

// lifeOf is how long the holder has asked others to wait.
func lifeOf(spec *coordinationv1.LeaseSpec) time.Duration {
	if seconds := ptr.Deref(spec.LeaseDurationSeconds, 0); seconds > 0 {
		return time.Duration(seconds) * time.Second
	}
	return leaseDuration
}

func (c claim) writeTo(spec *coordinationv1.LeaseSpec, now time.Time) {
	spec.HolderIdentity, spec.LeaseTransitions = ptr.To(c.holder), ptr.To(c.transitions)
	spec.AcquireTime = ptr.To(metav1.NewMicroTime(time.UnixMicro(c.acquired).UTC()))
	spec.RenewTime = ptr.To(metav1.NewMicroTime(now.UTC().Truncate(time.Microsecond)))
	spec.LeaseDurationSeconds = ptr.To(int32(leaseDuration / time.Second))
	if c.holder == "" {
		spec.LeaseDurationSeconds = ptr.To[int32](1) // as client-go releases
	}
}
