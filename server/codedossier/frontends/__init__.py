"""Translation between a protocol and the operations. URIs and UTF-16 columns stop here."""
