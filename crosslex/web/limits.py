"""What one request may ask. Each limit lies above real use."""

MOST_BODY_BYTES = 25_000_000
MOST_CHARACTERS = 3_000_000  # of a text, or of all the documents in the files of one field
MOST_FILES = 20
MOST_UPLOADED_DOCUMENTS = 20_000
MOST_HITS = 1000  # `k`
MOST_QUERIES = 1000  # in a batch
MOST_BATCH_HITS = 20_000  # queries times `k`
MOST_FILTERS = 200  # labels, languages or conditions
