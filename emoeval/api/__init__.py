"""The public functions, which `emoeval` exports. Each imports what it needs when it is called."""
