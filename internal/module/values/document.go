package values

import "fmt"

// Document is what a hook reads at VALUES_PATH, and what Helm is given. Module may be nil.
// Unless enabledModules is nil, it is put under that name in global.
func Document(global, module *Section, enabledModules []string) []byte {
	shared := global.json
	if enabledModules != nil {
		shared = encode(Merge(global.values, Map{"enabledModules": enabledModules}))
	}
	return wrap(shared, module, (*Section).JSON)
}

// ConfigDocument is what a hook reads at CONFIG_VALUES_PATH. Module may be nil.
func ConfigDocument(global, module *Section) []byte {
	return wrap(global.configJSON, module, (*Section).ConfigJSON)
}

func wrap(global []byte, module *Section, inside func(*Section) []byte) []byte {
	switch {
	case module == nil:
		return fmt.Appendf(nil, `{"global":%s}`, global)
	case module.key < GlobalKey:
		return fmt.Appendf(nil, `{%s:%s,"global":%s}`, encode(module.key), inside(module), global)
	}
	return fmt.Appendf(nil, `{"global":%s,%s:%s}`, global, encode(module.key), inside(module))
}
