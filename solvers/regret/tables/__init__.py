"""Tables on disk, read a batch at a time: `scan.decompose_table` is the way in."""
