# @package _global_
# What the rows of the slides' tables share: English to French, at a size that two cores can train.
data: {source: en, target: fr, max_pairs: 30000, max_test_sources: 1000}
text: {vocabulary: 5000, placeholders: false} # the paper, too, keeps only the commonest words, and copies none
# The paper's ±0.08 and batches of 128 suit 1,000 cells and 12 million pairs; here they leave the model untrained.
model: {uniform_init: 0.16}
train: {batch_size: 64}
decode: {exact: true}
evaluate:
  # Pairs of equal words in another order, and groups of equal meaning in other words.
  map_sentences:
    - Tom loves Mary.
    - Tom likes Mary.
    - Tom admires Mary.
    - Mary loves Tom.
    - Mary likes Tom.
    - Mary admires Tom.
    - I gave her a book.
    - I gave a book to her.
    - She got a book from me.
    - She gave me a book.
    - She gave a book to me.
    - I got a book from her.
