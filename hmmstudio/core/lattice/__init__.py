"""The one lattice that serves every model, and the recurrences over it.

Read `lattice`, then `layout`, then `viterbi`, `forward` and `backward`. `trellis` keeps every cell of one
sentence, and `inference` runs many. `dense` and `scaled` are forward-backward again, by matrix products.
"""
