package cost

import "reflect"

// Figure is one number of the table, named as the source spells it, such as vector.product.latency.
type Figure struct {
	Name  string
	Value float64
}

// Figures lists the whole table, in order. It reads the structs, so that a new figure cannot be left out.
func Figures() (figures []Figure) {
	var list func(name string, v reflect.Value)
	list = func(name string, v reflect.Value) {
		switch v.Kind() {
		case reflect.Float64:
			figures = append(figures, Figure{name, v.Float()})
		case reflect.Struct:
			for k := range v.NumField() {
				list(name+"."+v.Type().Field(k).Name, v.Field(k))
			}
		}
	}
	list("Machine", reflect.ValueOf(Machine))
	list("vector", reflect.ValueOf(vector))
	list("scalar", reflect.ValueOf(scalar))
	list("core", reflect.ValueOf(core))
	return figures
}
