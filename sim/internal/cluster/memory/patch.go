package memory

import (
	"fmt"

	jsonpatch "github.com/evanphx/json-patch/v5"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/strategicpatch"

	"github.com/davit-operator/davit/sim/internal/cluster"
	"github.com/davit-operator/davit/sim/internal/kinds"
)

// Patch implements [cluster.Backend].
func (s *Store) Patch(key kinds.Key, how types.PatchType, body []byte, status bool) error {
	old := s.state.Get(key)
	if old == nil {
		return notFound(key)
	}
	fields, err := patched(key.Kind, old, how, body)
	if err != nil {
		return apierrors.NewBadRequest(err.Error())
	}
	next, err := cluster.FromFields(key.Kind, fields)
	if err != nil {
		return apierrors.NewBadRequest(err.Error())
	}
	if status {
		return s.UpdateStatus(key, next)
	}
	return s.Update(key, next)
}

func patched(kind *kinds.Kind, old cluster.Object, how types.PatchType, body []byte) (map[string]any, error) {
	fields, err := cluster.ToFields(kind, old)
	if err != nil {
		return nil, err
	}
	if how == types.JSONPatchType {
		return applyOperations(fields, body)
	}
	var patch map[string]any
	if err := json.Unmarshal(body, &patch); err != nil {
		return nil, err
	}
	switch how {
	case types.StrategicMergePatchType:
		return strategicpatch.StrategicMergeMapPatch(fields, patch, old)
	case types.MergePatchType:
		return merge(fields, patch), nil
	}
	return nil, fmt.Errorf("the memory backend cannot apply a patch of type %s", how)
}

// merge is RFC 7386 on decoded values. The libraries for it work on text, at twice the cost.
func merge(target, patch map[string]any) map[string]any {
	if target == nil {
		target = map[string]any{}
	}
	for key, value := range patch {
		switch value := value.(type) {
		case nil:
			delete(target, key)
		case map[string]any:
			inner, _ := target[key].(map[string]any)
			target[key] = merge(inner, value)
		default:
			target[key] = value
		}
	}
	return target
}

func applyOperations(fields map[string]any, body []byte) (map[string]any, error) {
	operations, err := jsonpatch.DecodePatch(body)
	if err != nil {
		return nil, err
	}
	text, err := json.Marshal(fields)
	if err != nil {
		return nil, err
	}
	if text, err = operations.Apply(text); err != nil {
		return nil, err
	}
	var result map[string]any
	return result, json.Unmarshal(text, &result)
}
