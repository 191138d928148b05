package runtime

import "internal/stringslite"

// PodsimOnRecover is told of each panic that controller-runtime recovers. That logs it, but the program may have no logger.
var PodsimOnRecover func(value string)

// podsimRecovered is called from within recover.
func podsimRecovered(value any) {
	const deferredFunction = 2
	pc, _, _, _ := Caller(deferredFunction)
	if PodsimOnRecover == nil || !stringslite.HasPrefix(FuncForPC(pc).Name(), "sigs.k8s.io/controller-runtime/") {
		return
	}
	switch value := value.(type) {
	case error:
		PodsimOnRecover(value.Error())
	case stringer:
		PodsimOnRecover(value.String())
	case string:
		PodsimOnRecover(value)
	default:
		PodsimOnRecover("a value of type " + toRType(efaceOf(&value)._type).string())
	}
}
