package loops

// Translate models a function, or says why it cannot.
func Translate(f *Function) (*Model, *Refusal) {
	return nil, &Refusal{f.File, f.Pos, "dataflow", "the dataflow of loops is not analysed yet"}
}
