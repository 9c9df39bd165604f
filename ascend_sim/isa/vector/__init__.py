"""Vector instructions on UB: `extents` says which elements a call covers, and `lanewise` builds most of them."""
