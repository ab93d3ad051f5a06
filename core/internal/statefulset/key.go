package statefulset

import (
	"github.com/davit-operator/davit/core/internal/digest"
	"github.com/davit-operator/davit/core/port"
)

// key is the digest key that the restart job uses too. It is fetched when an object first needs it.
type key struct {
	task
	asked  bool
	signer *digest.Signer // or nil
}

func (m *Machine) keyRef() port.Ref { return digest.KeyRef(m.settings.Namespace) }

func (m *Machine) needKey() {
	if !m.key.asked {
		m.key.asked = true
		m.readKey()
	}
}

func (m *Machine) readKey() {
	m.await(&m.key.task, port.Get{Call: m.box.Call(m.keyRef(), digest.ProjectKey)}, func(reply port.Reply) {
		switch f := reply.Failed(); {
		case f == nil || f.Class != port.NotFound:
			m.keyAnswered(reply)
		case m.settings.DryRun:
			m.keyAnswered(port.Answered{Object: port.Object{View: digest.Key(m.settings.NewKey[:])}})
		default:
			secret := digest.KeySecret(m.settings.Namespace, m.settings.NewKey[:])
			m.await(&m.key.task, port.Create{Call: m.box.Call(m.keyRef(), digest.ProjectKey), Object: secret}, m.keyAnswered)
		}
	})
}

func (m *Machine) keyAnswered(reply port.Reply) {
	in, _ := reply.(port.Answered)
	found, _ := in.Object.View.(digest.Key)
	f, before := in.Failure, m.key.problem
	if f == nil {
		f = found.Unfit(m.settings.Namespace)
	}
	switch {
	case f == nil:
		m.key.signer = digest.NewSigner(found)
		m.key.recover()
	case f.Class == port.Refused || f.Class == port.NotFound:
		if m.fail(&m.key.task, f); f.Message == before {
			return
		}
	default: // It passes, and is no news for the objects.
		m.fail(&m.key.task, f)
		m.key.problem = before
		return
	}
	for _, namespace := range sorted(m.scopes) {
		sc := m.scopes[namespace]
		for _, name := range sorted(sc.objects) {
			if o := sc.objects[name]; o.view.followsConfigs() {
				m.review(o)
			}
		}
	}
}
