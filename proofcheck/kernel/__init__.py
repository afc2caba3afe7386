"""The only maker of refutations and theorems. It checks what it is given, exactly, and never searches."""
