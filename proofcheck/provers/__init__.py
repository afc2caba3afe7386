"""Provers propose certificates. They may be wrong: the kernel decides."""
