package emit

import "github.com/scandetect/scandetect/internal/codegen/lir"

// inlined returns the nodes that are spelt within their users, with no store between.
func inlined(k *lir.Kernel, nodes []*lir.Node) map[*lir.Node]bool {
	uses, user, carrier := map[*lir.Node]int{}, map[*lir.Node]*lir.Node{}, map[*lir.Node]*lir.Node{}
	storesBefore, far := map[*lir.Node]int{}, map[*lir.Node]bool{}
	stores := 0
	for _, n := range nodes {
		storesBefore[n] = stores
		if n.Op.Stores() || n.Op == lir.Exit {
			stores++
		}
		for _, arg := range n.Args {
			uses[arg]++
			user[arg] = n
			if storesBefore[arg] != stores || arg.Phase != n.Phase || n.Next != nil {
				far[arg.Uncast()] = true
			}
		}
		if n.Next != nil {
			far[n.Next.Uncast()] = true
			uses[n.Next]++
			carrier[n.Next] = n
		}
	}
	for _, n := range k.Results() {
		uses[n], far[n.Uncast()] = uses[n]+2, true
	}
	inline := map[*lir.Node]bool{}
	for _, n := range nodes {
		u := user[n]
		switch {
		case n.Next != nil || isStatement(n):
		case n.Op == lir.Copy, n.Op == lir.Cast && n.Type == n.Args[0].Type, k.Repeats && isCall(n.Uncast()) && !far[n.Uncast()]:
			inline[n] = true
		case n.Op == lir.Broadcast && k.Target == lir.Portable:
			_, inline[n] = n.Constant()
			inline[n] = inline[n] && uses[n] == 1 && u != nil && u.Next != nil
		case uses[n] != 1:
		case u == nil: // only the next turn wants it
			inline[n] = n.Phase == carrier[n].Phase && n.Loop == carrier[n].Loop && storesBefore[n] == stores
		case u.Next != nil:
			inline[n] = (u.Phase == lir.During || n.Phase == lir.During) && (n.Phase == lir.Before || storesBefore[u] == storesBefore[n])
		case n.Phase == lir.Before && u.Phase == lir.Before:
			inline[n] = true // nothing is loaded yet, and no order of work is worth keeping
		default:
			inline[n] = u.Phase == n.Phase && storesBefore[u] == storesBefore[n] && (n.Hint == "" || n.Op == lir.Load)
		}
	}
	return inline
}

// isStatement reports whether a node takes lines of its own.
func isStatement(n *lir.Node) bool {
	return n.Op.Stores() || n.Op == lir.Keep || n.Op == lir.Exit || n.Op == lir.Lanewise || n.Op == lir.MulAddAsGo
}

// isCall reports whether n is a load, or a call of the runtime on loads.
func isCall(n *lir.Node) bool {
	return n.Op.Loads() || n.Op == lir.Halves && n.Args[0].Uncast().Op.Loads()
}
