note: This is no CRD, and its name keeps it from being read.
