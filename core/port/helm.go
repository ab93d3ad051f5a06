package port

// Helm acts on one release, or lists those of a namespace. The call has no target, and [Released] answers it.
// It is many requests to the cluster, so a failure or a crash can leave any first part of them done.
type Helm struct {
	Call
	Action             HelmAction
	Namespace, Release string
	// Chart is a folder, and Values are JSON.
	Chart  string
	Values []byte
	// ObjectLabels are set on each object of the manifest, and ReleaseLabels on the new revision.
	ObjectLabels, ReleaseLabels map[string]string
	// Refresh says that the cluster may serve other kinds than at the last call.
	Refresh bool
}

// HelmAction is what a [Helm] request does.
type HelmAction string

// The actions. Only the last two write.
const (
	// Inspect gives the last revision of the release, or with no name of each, in any state and by name.
	Inspect HelmAction = "inspect"
	// Render gives the checksums and the objects of a chart, each unstructured for the call's projection.
	// If the last revision has this checksum, an object that depends on the cluster's state is as that revision has it.
	Render HelmAction = "render"
	// Deploy installs or upgrades, and takes the place of a last revision that is pending. It succeeds only once the
	// new revision is stored as deployed, and then gives that, and the objects as it has applied them.
	Deploy HelmAction = "deploy"
	// Uninstall keeps no history. A release that is gone already is no failure.
	Uninstall HelmAction = "uninstall"
)

// Released answers a [Helm].
type Released struct {
	ID        ID
	Revisions []Revision
	// Checksum is the hex MD5 of the manifest, and HooksChecksum that of Helm's own hooks, tests aside, or empty if there are none.
	Checksum, HooksChecksum string
	Objects                 []Rendered
	// Warnings are about objects that have left the chart, and could not be deleted.
	Warnings []string
	Failure  *Failure
}

// Revision is the state of a release.
type Revision struct {
	Release string
	Number  int
	// Status is as Helm spells it: "deployed", "failed", "pending-upgrade".
	Status string
	// Labels are those that were given for it. A checksum that an old release keeps in its values is here as moduleChecksum.
	Labels map[string]string
}

// Rendered is one object of a manifest.
type Rendered struct {
	// Ref has the release's namespace where the chart names none, and none for a kind that is in none.
	Ref  Ref
	View View
}

// Verb implements [Request].
func (Helm) Verb() string { return "helm" }

// ReplyTo implements [Reply].
func (in Released) ReplyTo() ID { return in.ID }

// Failed implements [Reply].
func (in Released) Failed() *Failure { return in.Failure }

func (Helm) effect()    {}
func (Released) input() {}
