"""Working on tracks: names, gaps, filters, synchronisation, head correction and gestures."""
