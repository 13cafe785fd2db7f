"""From sentences to tokens, and from tokens to vectors."""
